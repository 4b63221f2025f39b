"""Running a job in a child process, on a copy of the open file: a render cannot be sliced or cancelled."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...errors import CamOnError
from ...progress import Progress, Work
from ...records import decode, encode
from ..blend_files import save_blend
from .job import Answer, Job

POLL_SECONDS = 0.02
PROGRAM = "from camon_addon.blender.impostors.child import main; main()"


def with_devices(job: Job) -> Job:
    """The GPUs that the user has set up for Cycles."""
    context: Any = bpy.context
    cycles = context.preferences.addons.get("cycles")
    kind = cycles.preferences.compute_device_type if cycles else "NONE"
    chosen = [device for device in cycles.preferences.devices if device.use] if cycles else []
    if kind == "NONE" or not any(device.type == kind for device in chosen):
        return job
    return job._replace(device_type=kind, devices=tuple(device.id for device in chosen))


def run(job: Job) -> Work[Answer]:
    with tempfile.TemporaryDirectory(prefix="camon-", ignore_cleanup_errors=True) as folder:
        scratch, progress = Path(folder), Progress(0, "Starting Blender")
        yield progress
        save_blend(scratch / "source.blend")
        (scratch / "job.json").write_text(json.dumps(encode(with_devices(job))))
        with (scratch / "log").open("wb") as log:
            child = subprocess.Popen(
                _command(), env=_environment(scratch), cwd=scratch, stdin=subprocess.PIPE, stdout=log, stderr=log
            )
        with child:
            try:
                while child.poll() is None:
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(POLL_SECONDS)
                    progress = _progress(scratch) or progress
                    yield progress
            finally:
                child.kill()
        return _answer(scratch, child.returncode)


def _command() -> list[str]:
    if not bpy.app.binary_path:  # Blender is a module of this Python
        return [sys.executable, "-c", PROGRAM]
    return [
        bpy.app.binary_path,
        "--background",
        "--factory-startup",
        "--python-use-system-env",
        "--python-expr",
        PROGRAM,
    ]


def _environment(scratch: Path) -> dict[str, str]:
    """The child has no add-ons, so it is told where this package and its wheels are."""
    scipy = importlib.util.find_spec("scipy")
    places = [Path(__file__).parents[3], *([Path(scipy.origin).parents[1]] if scipy and scipy.origin else [])]
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONHOME" or not bpy.app.binary_path}
    own = {"PYTHONPATH": os.pathsep.join(map(str, places)), "CAMON_SCRATCH": str(scratch), "TMPDIR": str(scratch)}
    return inherited | own | {"BLENDER_USER_RESOURCES": str(scratch)}


def _progress(scratch: Path) -> Progress | None:
    with suppress(OSError):
        fraction, _, stage = (scratch / "progress").read_text().partition(" ")
        if stage.endswith("\n"):  # or else it is half written
            return Progress(float(fraction), stage.strip())
    return None


def _answer(scratch: Path, status: int) -> Answer:
    log = (scratch / "log").read_text(errors="replace").strip()
    if not (scratch / "answer.json").exists():
        last = log.rpartition("\n")[2][:200]
        raise CamOnError(
            f"The baking process ended with status {status} ({last}). It may lack memory: try a smaller bake."
        )
    answer = decode(Answer, json.loads((scratch / "answer.json").read_bytes()))
    if "Traceback" in log and answer.error:
        print(log[log.rindex("Traceback") :], file=sys.stderr)
    if answer.error:
        raise CamOnError(answer.error)
    return answer
