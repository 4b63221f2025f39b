"""The cut as it plays, and writing it as OpenTimelineIO."""

from pathlib import Path

from bpy.types import Scene

from ....core.errors import CamOnError
from ....core.files import write_together
from ....core.ownership import refuse_blend
from ....shots.editing.otio import Clip, timeline_json
from ...data.blend_files import resolved
from ...data.narrowing import present
from ...data.units import frame_rate
from ...properties.scene_checks import check_scene
from ...properties.shot_queries import frame_range, in_order, ready_shots

BROADCAST_RATES = (24000 / 1001, 30000 / 1001, 60000 / 1001)


def clips_of(scene: Scene) -> list[Clip]:
    """Return a clip for each shot that has a camera to show, within the scene's range."""
    check_scene(scene)
    clips: list[Clip] = []
    for shot in in_order(ready_shots(scene)):
        first, last = frame_range(shot)
        first, last = max(first, clips[-1].last + 1 if clips else scene.frame_start), min(last, scene.frame_end)
        if first <= last:
            clips.append(Clip(shot.name, present(shot.camera).name, first, last))
    if not clips:
        raise CamOnError("There is no solved shot within the scene's range. Solve some, or cover the scene.")
    return clips


def otio_bytes(scene: Scene) -> bytes:
    fps = frame_rate(scene)
    rate = next(
        (exact for exact in BROADCAST_RATES if abs(exact - fps) < 0.005), fps
    )  # editors know only the exact ones
    return timeline_json(scene.name, clips_of(scene), range(scene.frame_start, scene.frame_end + 1), rate)


def export_otio(scene: Scene, path: str | Path) -> Path:
    refuse_blend(file := resolved(path))
    write_together({file: otio_bytes(scene)})
    return file
