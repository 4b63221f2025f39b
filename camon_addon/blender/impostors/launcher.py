"""Running a job in a child process, on a copy of the open file: a render cannot be sliced or cancelled."""

import json
import subprocess
import sys
from pathlib import Path

import bpy

from ... import children
from ...errors import CamOnError
from ...files import scratch_folder
from ...progress import Work
from ...records import decode, encode
from ..blend_files import save_blend
from .job import Answer, Gpus, Job


def run(job: Job) -> Work[Answer]:
    """A job that fails on the GPU, whose memory or driver may be at fault, is done again on the CPU."""
    with scratch_folder() as scratch:
        yield children.STARTING
        _save_copy(scratch / "source.blend")
        answer = yield from _attempt(job, scratch)
        if job.gpus.kind and answer.has_render_failed:
            answer = yield from _attempt(job._replace(gpus=Gpus()), scratch)
            note = (
                f"The GPU ({job.gpus.kind}) failed, so the CPU rendered instead. "
                "Check its memory and driver, or set Device to CPU under Maps."
            )
            answer = answer._replace(notes=(*answer.notes, note))
        if answer.error:
            raise CamOnError(answer.error)
        return answer


def _save_copy(path: Path) -> None:
    """Automatically Pack Resources would pack images in the open file too, and fail on one that is missing."""
    packs, bpy.data.use_autopack = bpy.data.use_autopack, False
    try:
        save_blend(path)
    finally:
        bpy.data.use_autopack = packs


def _attempt(job: Job, scratch: Path) -> Work[Answer]:
    (scratch / "answer.json").unlink(missing_ok=True)
    (scratch / "job.json").write_text(json.dumps(encode(job)))
    return _answer(scratch, (yield from children.run("blender.impostors.child", scratch)))


def _answer(scratch: Path, ended: subprocess.CompletedProcess[str]) -> Answer:
    if not (scratch / "answer.json").exists():
        error = (
            f"The baking process {children.last_words(ended)}. It may lack memory or disk: "
            f"try a smaller bake, or check the free space in {str(scratch.parent)!r}."
        )
        return Answer(error, has_render_failed=True)
    answer = decode(Answer, json.loads((scratch / "answer.json").read_bytes()))
    if "Traceback" in ended.stdout and answer.error:
        print(ended.stdout[ended.stdout.rindex("Traceback") :], file=sys.stderr)
    return answer
