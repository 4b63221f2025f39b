"""Running a job in a child process, on a copy of the open file: a render cannot be sliced or cancelled."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy

from ... import children
from ...errors import CamOnError
from ...files import scratch_folder
from ...progress import Work
from ...records import decode, encode
from ..blend_files import save_blend
from .job import Answer, Job


def _with_devices(job: Job) -> Job:
    """The GPUs that the user has set up for Cycles."""
    context: Any = bpy.context
    cycles = context.preferences.addons.get("cycles")
    kind = cycles.preferences.compute_device_type if cycles else "NONE"
    chosen = [device for device in cycles.preferences.devices if device.use] if cycles else []
    if kind == "NONE" or not any(device.type == kind for device in chosen):
        return job
    return job._replace(device_type=kind, devices=tuple(device.id for device in chosen))


def run(job: Job) -> Work[Answer]:
    with scratch_folder() as scratch:
        yield children.STARTING
        save_blend(scratch / "source.blend")
        (scratch / "job.json").write_text(json.dumps(encode(_with_devices(job))))
        return _answer(scratch, (yield from children.run("blender.impostors.child", scratch)))


def _answer(scratch: Path, ended: subprocess.CompletedProcess[str]) -> Answer:
    if not (scratch / "answer.json").exists():
        raise CamOnError(
            f"The baking process {children.last_words(ended)}. It may lack memory or disk: "
            f"try a smaller bake, or check the free space in {str(scratch.parent)!r}."
        )
    answer = decode(Answer, json.loads((scratch / "answer.json").read_bytes()))
    if "Traceback" in ended.stdout and answer.error:
        print(ended.stdout[ended.stdout.rindex("Traceback") :], file=sys.stderr)
    if answer.error:
        raise CamOnError(answer.error)
    return answer
