"""Which camera a shot uses, and the markers that cut between cameras."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import bpy

from . import shot_list, store
from .undoing import remove_blocks

if TYPE_CHECKING:  # it needs scipy, and the operators import this module when the add-on is enabled
    from .transaction import Transaction

NEW_CAMERA_LENS = 24  # millimetres: wide enough for rooms


def existing_camera(shot: Any) -> Any:
    """None if the shot needs a new one."""
    scene, source = shot.id_data, store.source_of(shot)
    if shot.camera or (shot.opening == "FLOW" and source and source.camera):
        return shot.camera or source.camera
    cameras = sorted((obj for obj in scene.objects if obj.type == "CAMERA"), key=lambda obj: obj.name)
    camera = next((obj for obj in (scene.camera, *cameras) if obj and obj.camon.part.role == "NONE"), None)
    is_taken = any(other.camera == camera for other in scene.camon.shots)
    return None if is_taken and not shot.from_arguments else camera


@contextmanager
def camera_for(shot: Any, changes: "Transaction | None") -> Iterator[Any]:
    """A new camera stays only if the block succeeds, and is given `changes` to stay with."""
    if camera := existing_camera(shot):
        yield camera
        return
    scene, name = shot.id_data, f"{shot.name} Camera" if shot.id_data.camera else "Camera"
    if scene.camera and scene.camera.type == "CAMERA" and scene.camera.data.type == "PERSP":
        data = scene.camera.data.copy()
        data.animation_data_clear()
        data.name, data.dof.focus_object = name, None
    else:
        data = bpy.data.cameras.new(name)
        data.lens = NEW_CAMERA_LENS
    camera = bpy.data.objects.new(name, data)
    scene.collection.objects.link(camera)
    kept = False
    try:
        yield camera
        if changes:
            changes.created += [camera, data]
            kept = True
    finally:
        if not kept:
            remove_blocks([camera, data])


def bind_markers(scene: Any) -> None:
    """Make playback and rendering cut to each ready shot's camera at its first frame."""
    markers = scene.timeline_markers
    for shot in scene.camon.shots:
        if (own := markers.get(shot.result.marker)) and not _is_waited_for(scene, own):
            markers.remove(own)
        shot.result.marker = ""
    shots = store.in_order(filter(store.is_shot_ready, scene.camon.shots))
    if len({shot.camera for shot in shots}) < 2 and not any(marker.camera for marker in markers):
        scene.camera = shots[0].camera if shots else scene.camera
        return
    for shot in shots:
        first = store.frame_range(shot)[0]
        here = [marker for marker in markers if marker.frame == first]
        if not here:
            names = (f"{shot.name[:50]}{f' {number}' * (number > 1)}" for number in range(1, len(markers) + 2))
            here = [markers.new(next(name for name in names if name not in markers), frame=first)]
            shot.result.marker = here[0].name
        for marker in [marker for marker in here if marker.camera] or here[:1]:
            marker.camera = shot.camera
        if first <= scene.frame_current or shot == shots[0]:
            scene.camera = shot.camera


def _is_waited_for(scene: Any, marker: Any) -> bool:
    bounds = (bound for shot in scene.camon.shots for bound in (shot.start, shot.end))
    return any(bound.kind == "MARKER" and bound.marker == marker.name for bound in bounds)


def add_shots_from_markers(scene: Any, subjects: list[Any]) -> int:
    """One shot from each marker at which none starts yet, up to the next marker. Returns how many."""
    by_frame = {marker.frame: marker for marker in sorted(scene.timeline_markers, key=lambda m: bool(m.camera))}
    markers = [marker for frame, marker in sorted(by_frame.items()) if frame <= scene.frame_end]
    starts = {store.frame_range(shot)[0] for shot in scene.camon.shots}
    names = scene.timeline_markers.keys()
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        if marker.frame in starts:
            continue
        shot = shot_list.add_shot(scene)
        shot.name, shot.camera, shot.use_range, shot.frame_start = marker.name, marker.camera, True, marker.frame
        shot.frame_end = following.frame - 1 if following else scene.frame_end
        for bound, at in ((shot.start, marker), (shot.end, following)):
            if at and names.count(at.name) == 1:  # markers are found by name, so namesakes stay plain frames
                bound.kind, bound.marker = "MARKER", at.name
        for subject in subjects:
            shot_list.add_subject(shot, subject)
        if len(subjects) > 1:
            shot_list.frame_as_group(shot)
    return sum(marker.frame not in starts for marker in markers)
