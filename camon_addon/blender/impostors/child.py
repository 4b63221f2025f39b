"""The child process: it bakes or compares, and leaves its answer in a file."""

import json
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from ...errors import CamOnError
from ...impostors.atlas import Atlas
from ...impostors.metadata import SUFFIX
from ...json_files import write_record
from ...progress import Progress, Work, drain, portion
from ...records import decode
from ..images import write_image
from .baker import bake_source
from .job import Answer, Job


def main() -> None:
    scratch = Path(os.environ["CAMON_SCRATCH"])
    job = decode(Job, json.loads((scratch / "job.json").read_bytes()))

    def report(progress: Progress) -> None:
        if _is_orphan():
            os._exit(1)
        (scratch / "progress").write_text(f"{progress.fraction:.3f} {progress.stage}\n")

    try:
        answer = drain(_compare(job, scratch) if job.compares else _bake(job, scratch), report)
    except CamOnError as error:
        answer = Answer(str(error))
    except MemoryError:
        answer = Answer("The bake ran out of memory. Use a smaller cell or page, or fewer views and frames.")
    except OSError as error:
        answer = Answer(f"The bake cannot write its files: {error.strerror}. Check the free space and the folder.")
    except Exception as error:
        traceback.print_exc()
        answer = Answer(f"The bake hit a fault of its own and changed nothing: {error!r}. Please report it.")
    write_record(scratch / "answer.json", answer)
    sys.stderr.flush()
    os._exit(0)  # Blender's own shutdown is slow, and can hang


def _is_orphan() -> bool:
    """The parent holds our standard input open for as long as it lives."""
    with suppress(AttributeError, OSError):  # nothing to read yet, or Windows before Python 3.12
        os.set_blocking(0, False)
        return not os.read(0, 1)
    return False


def _compare(job: Job, scratch: Path) -> Work[Answer]:
    from .comparing import compare

    return Answer(comparisons=((yield from compare(job, scratch)),))


def _bake(job: Job, scratch: Path) -> Work[Answer]:
    notes: list[str] = []
    waiting, count, folder = [], len(job.sources), Path(job.folder)
    for index, source in enumerate(job.sources):
        waiting.append(
            (yield from portion(bake_source(job, source, scratch, notes), index / count, (index + 0.92) / count))
        )
        if job.shared_name and index < count - 1:
            continue
        atlas = Atlas(job.shared_name or source.name, waiting)
        for files in (atlas.images(), atlas.loose_frames()):
            for name, pixels in files:
                yield Progress((index + 0.95) / count, "Writing pages")
                write_image(folder / name, pixels)
        for place, baked in enumerate(waiting):
            write_record(folder / f"{baked.name}{SUFFIX}", atlas.metadata(place))
        waiting = []
    return Answer(notes=tuple(dict.fromkeys(notes)))
