"""Running one job, here or on a cluster's worker. A job is skipped if its receipt shows that nothing has changed."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from ...core import child_processes
from ...core.errors import CamOnError
from ...core.files import scratch_folder, write_together
from ...core.progress import Work
from . import digests
from .plan import Job

GRACE_SECONDS = 3  # for a stopped job to remove its drafts
MESSAGE = re.compile(r"^ *(?:camon: |(?=Error: |Warning: ))(.+)$", re.MULTILINE)
MOST_MESSAGES = 5


class Settings(NamedTuple):
    """What all jobs of a batch share."""

    receipts: Path  # the folder of receipts and logs
    presets: str  # the user's scripts folder
    force: bool


class Result(NamedTuple):
    """How one job went."""

    state: Literal["done", "up to date", "failed", "not run"]
    messages: tuple[str, ...] = ()
    written: tuple[str, ...] = ()


def run_job(job: Job, settings: Settings) -> Work[Result]:
    name = f"{job.arguments[0]}-{job.source.stem[:40]}-{digests.of_text(job.arguments)[:16]}"
    receipt_path, log_path = settings.receipts / f"{name}.json", settings.receipts / f"{name}.log"
    program = digests.of_program()
    if not settings.force and (skipped := _skipped(receipt_path, program)):
        return skipped
    try:
        receipt_path.unlink(missing_ok=True)  # first, so that a job that is killed has none
        with scratch_folder() as scratch:
            (scratch / "request.json").write_text(json.dumps({"arguments": job.arguments, "presets": settings.presets}))
            ended = yield from child_processes.run("cli.batch.child", scratch, GRACE_SECONDS)
            write_together({log_path: ended.stdout.encode()})
            messages = tuple(MESSAGE.findall(ended.stdout)[-MOST_MESSAGES:])
            if ended.returncode:
                return Result("failed", (f"Its process {child_processes.last_words(ended)}.", f"See {log_path}"))
            if not (scratch / "receipt.json").exists():
                return Result("failed", (*messages, f"See {log_path}"))
            receipt = json.loads((scratch / "receipt.json").read_bytes())
        write_together({receipt_path: json.dumps(receipt | {"program": program}, indent=1).encode()})
    except (CamOnError, OSError) as error:
        return Result("failed", (str(error),))
    return Result("done", messages, tuple(receipt["written"]))


def _skipped(receipt_path: Path, program: str) -> Result | None:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # a damaged receipt is none
        receipt = json.loads(receipt_path.read_bytes())
        files = receipt["digests"].items()
        if receipt["program"] == program and all(digests.of_files(pattern) == digest for pattern, digest in files):
            return Result("up to date", (), tuple(receipt["written"]))
    return None
