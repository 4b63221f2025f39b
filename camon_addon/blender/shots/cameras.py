"""Which camera each shot uses, and the timeline markers that cut to it."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Object, Scene, TimelineMarker

from ..data.deleted_data import remove_blocks
from ..data.keys.clock import Clock
from ..data.keys.markers import add_marker, remove_marker
from ..data.narrowing import camera_data, present
from ..data.transaction import Transaction, transaction
from ..properties.access import part_settings, scene_of
from ..properties.shot import CamOnShot
from ..properties.shot_queries import asked_range, frame_range, in_order, moved_cuts, ready_shots, shots_of, source_of

NEW_CAMERA_LENS = 24  # millimetres: wide enough for rooms


def existing_camera(shot: CamOnShot) -> Object | None:
    """The camera that a solve would use, or None if the shot needs a new one."""
    scene, source = scene_of(shot), source_of(shot)
    if shot.camera:
        return shot.camera
    if shot.opening == "FLOW" and source and source.camera:
        return source.camera
    cameras = sorted((obj for obj in scene.objects if obj.type == "CAMERA"), key=lambda obj: obj.name)
    camera = next((obj for obj in (scene.camera, *cameras) if obj and part_settings(obj).role == "NONE"), None)
    is_taken = any(other.camera == camera for other in shots_of(scene))
    return None if is_taken and not shot.from_arguments else camera


def new_camera(scene: Scene, name: str) -> Object:
    """Add a camera with the lens data of the scene's, if that is a perspective one."""
    if scene.camera and scene.camera.type == "CAMERA" and camera_data(scene.camera).type == "PERSP":
        data = camera_data(scene.camera).copy()
        data.animation_data_clear()
        data.name, present(data.dof).focus_object = name, None
    else:
        data = bpy.data.cameras.new(name)
        data.lens = NEW_CAMERA_LENS
    camera = bpy.data.objects.new(name, data)
    scene.collection.objects.link(camera)
    return camera


@contextmanager
def camera_for(shot: CamOnShot, changes: Transaction | None) -> Iterator[Object]:
    """The shot's camera, or a new one. A new one becomes part of `changes`; without those it is only temporary."""
    if camera := existing_camera(shot):
        yield camera
        return
    scene = scene_of(shot)
    camera = new_camera(scene, f"{shot.name} Camera" if scene.camera else "Camera")
    data = camera_data(camera)
    with transaction() as attempt:  # Solve All keeps its `changes` when one shot fails
        attempt.remove_on_failure(camera, data)
        yield camera
    if changes:
        changes.remove_on_failure(camera, data)
    else:
        remove_blocks([camera, data])


def settle_moved_cuts(scene: Scene, changes: Transaction) -> None:
    """Store the ranges that dragged markers have given the shots."""
    for shot in shots_of(scene):
        if (moved := moved_cuts(shot)) == [None, None]:
            continue
        first, last = asked_range(shot)
        for bound, frame in zip((shot.start, shot.end), moved, strict=True):
            if frame is not None or not shot.use_range:
                changes.set(bound, kind="FRAME")
        changes.set(shot, use_range=True, frame_start=first, frame_end=last)


def bind_markers(scene: Scene, changes: Transaction) -> None:
    """Make playback and rendering cut to each ready shot's camera at its first frame."""
    markers, clock = scene.timeline_markers, Clock.of(scene)
    settle_moved_cuts(scene, changes)
    for shot in shots_of(scene):
        if own := removable_marker(shot):
            remove_marker(own, changes)
        changes.set(shot.result, marker="", end_marker="")
    shots = in_order(ready_shots(scene))
    if len({shot.camera for shot in shots}) < 2 and not any(marker.camera for marker in markers):
        changes.set(scene, camera=shots[0].camera if shots else scene.camera)
        return
    ending_before = {frame_range(shot)[1] + 1: shot for shot in shots_of(scene)}
    for shot in shots:
        first = frame_range(shot)[0]
        time = clock.marker_time(first)
        here = [each for each in markers if each.frame == time or clock.first_frame_from(each.frame) == first]
        for marker in [marker for marker in here if marker.camera] or here[:1]:
            changes.set(marker, camera=shot.camera)
        if not here:
            names = [shot.name[:50], *(f"{shot.name[:50]} {number}" for number in range(2, len(markers) + 3))]
            name = next(name for name in names if name and name not in markers)
            name = add_marker(scene, name, time, shot.camera, changes).name
            changes.set(shot.result, marker=name, marker_frames=(time, shot.result.marker_frames[1]))
            if before := ending_before.get(first):
                changes.set(before.result, end_marker=name, marker_frames=(before.result.marker_frames[0], time))
        if first <= scene.frame_current or shot == shots[0]:
            changes.set(scene, camera=shot.camera)


def removable_marker(shot: CamOnShot) -> TimelineMarker | None:
    """The marker that CamOn made for the shot, unless another shot now starts or ends at it."""
    name, scene = shot.result.marker, scene_of(shot)
    bounds = (bound for other in shots_of(scene) for bound in (other.start, other.end))
    is_waited_for = any(bound.kind == "MARKER" and bound.marker == name for bound in bounds)
    return scene.timeline_markers.get(name) if name and not is_waited_for else None
