"""Adding, moving and removing the shots and subjects stored on a scene."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import bpy

from ..data import versions
from ..data.animation import channelbag
from ..data.clock import Clock
from ..properties import scene_checks
from ..properties.shot_queries import frame_range
from .cut_markers import spare_marker


def add_shot(scene: Any) -> Any:
    scene_checks.check_scene(scene)
    shots = versions.stamp(scene.camon).shots
    taken = {shot.name for shot in shots}
    shot = versions.stamp(shots.add())
    shot.name = next(name for number in range(1, len(shots) + 1) if (name := f"Shot {number}") not in taken)
    scene.camon.last_uid = shot.uid = scene.camon.last_uid + 1
    for group in (shot.start, shot.end, shot.follow, shot.result):
        versions.stamp(group)
    shot.frame_start, shot.frame_end = scene.frame_start, scene.frame_end
    scene.camon.active_shot = len(shots) - 1
    return shot


def add_subject(shot: Any, target: Any, bone: str = "") -> Any:
    subject = versions.stamp(shot.subjects.add())
    if isinstance(target, bpy.types.Collection):
        subject.kind, subject.collection = "COLLECTION", target
    else:
        subject.object, subject.bone = target, bone
    shot.active_subject = len(shot.subjects) - 1
    return subject


def add_cast(shot: Any, targets: Sequence[Any]) -> None:
    for target in targets:
        add_subject(shot, target)
    if len(targets) > 1:
        frame_as_group(shot)


def frame_as_group(shot: Any) -> None:
    """What several subjects get when nothing else is asked: sizes of their own would pull against each other."""
    shot.use_group = True
    for subject in shot.subjects:
        subject.use_size = False


def remove_shot(scene: Any, index: int) -> None:
    marker = spare_marker(scene.camon.shots[index])
    _remove(scene, scene.camon.shots, index)
    if marker:
        scene.timeline_markers.remove(marker)
    if scene.camon.active_shot >= index:
        scene.camon.active_shot -= 1


def remove_subject(shot: Any, index: int) -> None:
    _remove(shot.id_data, shot.subjects, index)
    shot.active_subject = min(index, len(shot.subjects) - 1)


def make_main_subject(shot: Any, index: int) -> None:
    _renumber(shot.id_data, shot.subjects, lambda old: 0 if old == index else old + (old < index))
    shot.subjects.move(index, 0)
    shot.active_subject = 0


def _remove(scene: Any, items: Any, index: int) -> None:
    items.remove(index)
    _renumber(scene, items, lambda old: None if old == index else old - (old > index))


def _renumber(scene: Any, items: Any, new_index: Callable[[int], int | None]) -> None:
    """Curves find list items by position, so they must move when the items do."""
    pattern = re.compile(re.escape(items.path_from_id()) + r"\[(\d+)\]")
    animation = scene.animation_data
    bag = channelbag(animation)
    for curves in filter(None, [bag and bag.fcurves, animation and animation.drivers]):
        for curve in list(curves):
            if not (match := pattern.match(curve.data_path)):
                continue
            if (index := new_index(int(match[1]))) is None:
                curves.remove(curve)
            else:
                curve.data_path = f"{items.path_from_id()}[{index}]{curve.data_path[match.end() :]}"


def add_following_shot(scene: Any) -> Any:
    """A new shot takes the frames after the others, or else the rest of the shot under the playhead."""
    ranges = [frame_range(shot) for shot in scene.camon.shots]
    shot = add_shot(scene)
    if not ranges:
        return shot
    shot.use_range, shot.frame_start = True, max(last for _, last in ranges) + 1
    shot.frame_end = max(
        scene.frame_end, shot.frame_start + 2 * scene.render.fps * (shot.frame_start > scene.frame_end)
    )
    for other, (first, last) in zip(scene.camon.shots, ranges, strict=False):
        plain_end = not other.use_range or other.end.kind == "FRAME"
        if shot.frame_start > scene.frame_end and first < scene.frame_current <= last and plain_end:
            if not other.use_range:
                other.use_range, other.frame_start, other.start.kind, other.end.kind = True, first, "FRAME", "FRAME"
            other.frame_end, shot.frame_start, shot.frame_end = scene.frame_current - 1, scene.frame_current, last
    return shot


def add_shots_from_markers(scene: Any, subjects: list[Any]) -> int:
    """One shot from each marker at which none starts yet, up to the next marker. Returns how many."""
    frame_of = Clock.of(scene).first_frame_from
    by_frame = {frame_of(m.frame): m for m in sorted(scene.timeline_markers, key=lambda m: (bool(m.camera), m.frame))}
    markers = [marker for frame, marker in sorted(by_frame.items()) if frame <= scene.frame_end]
    starts = {frame_range(shot)[0] for shot in scene.camon.shots}
    names = scene.timeline_markers.keys()
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        if frame_of(marker.frame) in starts:
            continue
        shot = add_shot(scene)
        shot.name, shot.camera, shot.use_range = marker.name, marker.camera, True
        shot.frame_start = frame_of(marker.frame)
        shot.frame_end = frame_of(following.frame) - 1 if following else scene.frame_end
        for bound, at in ((shot.start, marker), (shot.end, following)):
            if at and names.count(at.name) == 1:  # markers are found by name, so namesakes stay plain frames
                bound.kind, bound.marker = "MARKER", at.name
        add_cast(shot, subjects)
    return sum(frame_of(marker.frame) not in starts for marker in markers)
