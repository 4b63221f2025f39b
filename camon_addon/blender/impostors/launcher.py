"""Running a job in a child process, on a copy of the open file: a render cannot be sliced or cancelled."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import bpy

from ...core import child_processes
from ...core.errors import CamOnError
from ...core.files import scratch_folder
from ...core.progress import Work
from ...core.records import decode, encode
from ..data.blend_files import save_blend
from .job import Answer, ChildJob, Gpus


def run(job: ChildJob) -> Work[Answer]:
    """Run the job. If it fails on the GPU, whose memory or driver may be at fault, run it again on the CPU."""
    with scratch_folder() as scratch:
        yield child_processes.STARTING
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
    """Save a copy of the open file, without add-ons' save handlers and without packing images.

    Both would change the open file, and packing fails on an image that is missing.
    """
    with ExitStack() as restore:
        restore.callback(setattr, bpy.data, "use_autopack", bpy.data.use_autopack)
        bpy.data.use_autopack = False
        for handlers in (bpy.app.handlers.save_pre, bpy.app.handlers.save_post):
            restore.callback(handlers.extend, list(handlers))
            handlers.clear()
        save_blend(path)


def _attempt(job: ChildJob, scratch: Path) -> Work[Answer]:
    (scratch / "answer.json").unlink(missing_ok=True)
    (scratch / "job.json").write_text(json.dumps(encode(job)))
    ended = yield from child_processes.run("blender.impostors.child.main", scratch)
    if not (scratch / "answer.json").exists():
        error = (
            f"The baking process {child_processes.last_words(ended)}. It may lack memory or disk: "
            f"try a smaller bake, or check the free space in {str(scratch.parent)!r}."
        )
        return Answer(error, has_render_failed=True)
    answer = decode(Answer, json.loads((scratch / "answer.json").read_bytes()))
    if "Traceback" in ended.stdout and answer.error:
        print(ended.stdout[ended.stdout.rindex("Traceback") :], file=sys.stderr)
    return answer
