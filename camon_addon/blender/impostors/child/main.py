"""The child process: it bakes or compares, and leaves its answer in a file."""

import json
import traceback
from collections.abc import Callable
from pathlib import Path

from ....core.errors import CamOnError
from ....core.json_files import write_record
from ....core.progress import Progress, Work, drain, portion
from ....core.records import decode
from ....impostors.atlas import Atlas
from ....impostors.metadata import SUFFIX
from ...data.images import write_image
from ..job import Answer, ChildJob, RenderError
from .sprite_baker import bake_source


def work(scratch: Path, report: Callable[[Progress], None]) -> None:
    job = decode(ChildJob, json.loads((scratch / "job.json").read_bytes()))
    try:
        answer = drain(_compare(job, scratch) if job.compares else _bake(job, scratch), report)
    except CamOnError as error:
        answer = Answer(str(error), has_render_failed=isinstance(error, RenderError))
    except MemoryError:
        answer = Answer("The bake ran out of memory. Use a smaller cell or page, or fewer views and frames.")
    except OSError as error:
        answer = Answer(f"The bake cannot write its files: {error.strerror}. Check the free space and the folder.")
    except Exception as error:
        traceback.print_exc()
        answer = Answer(f"The bake hit a fault of its own and changed nothing: {error!r}. Please report it.")
    write_record(scratch / "answer.json", answer)


def _compare(job: ChildJob, scratch: Path) -> Work[Answer]:
    from .comparing import compare

    return Answer(comparisons=((yield from compare(job, scratch)),))


def _bake(job: ChildJob, scratch: Path) -> Work[Answer]:
    notes: list[str] = []
    waiting, count, folder = [], len(job.sources), Path(job.folder)
    for index, source in enumerate(job.sources):
        baked = yield from portion(bake_source(job, source, scratch, notes), index / count, (index + 0.92) / count)
        waiting.append(baked)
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
