"""Adding, finding and removing the shots stored on a scene."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import bpy

from . import formats
from .animation import channelbag
from .levels.roles import SHAPED


def active_shot(scene: Any) -> Any:
    return _active(scene.camon.shots, scene.camon.active_shot)


def active_subject(shot: Any) -> Any:
    return _active(shot.subjects, shot.active_subject) if shot else None


def _active(items: Any, index: int) -> Any:
    return items[min(index, len(items) - 1)] if len(items) else None


def index_of(shot: Any) -> int:
    return list(shot.id_data.camon.shots).index(shot)


def add_shot(scene: Any) -> Any:
    formats.check_scene(scene)
    shots = formats.stamp(scene.camon).shots
    taken = {shot.name for shot in shots}
    shot = formats.stamp(shots.add())
    shot.name = next(name for number in range(1, len(shots) + 1) if (name := f"Shot {number}") not in taken)
    scene.camon.last_uid = shot.uid = scene.camon.last_uid + 1
    for group in (shot.start, shot.end, shot.follow, shot.result):
        formats.stamp(group)
    shot.frame_start, shot.frame_end = scene.frame_start, scene.frame_end
    scene.camon.active_shot = len(shots) - 1
    return shot


def add_subject(shot: Any, target: Any, bone: str = "") -> Any:
    subject = formats.stamp(shot.subjects.add())
    if isinstance(target, bpy.types.Collection):
        subject.kind, subject.collection = "COLLECTION", target
    else:
        subject.object, subject.bone = target, bone
    shot.active_subject = len(shot.subjects) - 1
    return subject


def frame_as_group(shot: Any) -> None:
    """What several subjects get when nothing else is asked: sizes of their own would pull against each other."""
    shot.use_group = True
    for subject in shot.subjects:
        subject.use_size = False


def remove_shot(scene: Any, index: int) -> None:
    if marker := scene.timeline_markers.get(scene.camon.shots[index].result.marker):
        scene.timeline_markers.remove(marker)
    _remove(scene, scene.camon.shots, index)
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
    _renumber(scene, items, lambda old: None if old == index else old - (old > index))
    items.remove(index)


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


def subject_target(subject: Any) -> Any:
    return subject.collection if subject.kind == "COLLECTION" else subject.object


def subject_bone(subject: Any) -> str:
    return subject.bone if subject.kind == "OBJECT" else ""


def subject_name(subject: Any) -> str:
    target, bone = subject_target(subject), subject_bone(subject)
    return "(none)" if target is None else f"{target.name}:{bone}" if bone else target.name


def frame_range(shot: Any) -> tuple[int, int]:
    """As far as it is known without playing the scene: events count as they fell at the last solve."""
    scene = shot.id_data
    if not shot.use_range:
        return scene.frame_start, scene.frame_end

    def frame_of(bound: Any, plain: int, shift: int) -> int:
        if bound.kind == "MARKER":
            marker = scene.timeline_markers.get(bound.marker)
            return marker.frame + shift if marker else plain
        return plain if bound.kind == "FRAME" else bound.event_frame + shift

    return frame_of(shot.start, shot.frame_start, 0), frame_of(shot.end, shot.frame_end, -1)


def in_order(shots: Iterable[Any]) -> list[Any]:
    """By start; a shot comes before those that re-solve part of it."""
    return sorted(shots, key=lambda shot: (frame_range(shot)[0], -frame_range(shot)[1]))


def sets_lens(shot: Any) -> bool:
    return shot.use_lens or shot.use_zoom or shot.opening != "CUT"


def is_shot_ready(shot: Any) -> bool:
    """Whether its camera shows what the shot is meant to."""
    return shot.camera is not None and (shot.locked or bool(shot.result.digest))


def shot_before(shot: Any) -> Any:
    first = frame_range(shot)[0]
    earlier = [other for other in shot.id_data.camon.shots if other != shot and frame_range(other)[1] < first]
    return max(earlier, key=lambda other: frame_range(other)[1], default=None)


def source_of(shot: Any) -> Any:
    """The shot whose camera this one's opening is taken from."""
    if shot.opening == "FLOW":
        return shot_before(shot)
    sources = (other for other in shot.id_data.camon.shots if other.uid == shot.source_uid and other != shot)
    return next(sources, None) if shot.opening != "CUT" else None


def helper_objects(scene: Any) -> set[Any]:
    """The volumes and curves that shots use as guides. They are no obstacles, even if they render."""
    helpers = set()
    for shot in scene.camon.shots:
        helpers |= {limit.volume for limit in shot.volume_limits}
        helpers |= {bound.volume for bound in (shot.start, shot.end) if bound.kind == "ENTERS"}
        helpers |= {shot.curve} if shot.motion == "CURVE" else set()
    return helpers - {None}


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


def characters_among(objects: Iterable[Any]) -> list[Any]:
    """What a selection means as subjects: clicking a character's arm picks the whole character."""
    found = []
    for obj in objects:
        if obj.type in ("CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER") or obj.camon.part.role in SHAPED:
            continue
        rigs = (ancestor if ancestor.type == "ARMATURE" else ancestor.find_armature() for ancestor in lineage(obj))
        found.append(next(filter(None, rigs), obj))
    return topmost(found)


def topmost(objects: list[Any]) -> list[Any]:
    """Those that are no descendants of the others."""
    among = dict.fromkeys(objects)
    return [obj for obj in among if not any(ancestor in among for ancestor in lineage(obj)[1:])]


def lineage(obj: Any) -> list[Any]:
    return [obj, *lineage(obj.parent)] if obj else []
