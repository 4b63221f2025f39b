"""Adding, finding and removing the shots stored on a scene."""

import re
from collections.abc import Iterable
from typing import Any

import bpy

from . import formats
from .animation import channelbag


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


def remove_shot(scene: Any, index: int) -> None:
    _remove(scene, scene.camon.shots, index)
    if scene.camon.active_shot >= index:
        scene.camon.active_shot -= 1


def remove_subject(shot: Any, index: int) -> None:
    _remove(shot.id_data, shot.subjects, index)
    shot.active_subject = min(index, len(shot.subjects) - 1)


def _remove(scene: Any, items: Any, index: int) -> None:
    """Curves find list items by position, so those of the later items must move up with them."""
    pattern = re.compile(re.escape(items.path_from_id()) + r"\[(\d+)\]")
    animation = scene.animation_data
    bag = channelbag(animation)
    for curves in filter(None, [bag and bag.fcurves, animation and animation.drivers]):
        for curve in list(curves):
            match = pattern.match(curve.data_path)
            if match and int(match[1]) == index:
                curves.remove(curve)
            elif match and int(match[1]) > index:
                curve.data_path = f"{items.path_from_id()}[{int(match[1]) - 1}]{curve.data_path[match.end() :]}"
    items.remove(index)


def subject_target(subject: Any) -> Any:
    return subject.collection if subject.kind == "COLLECTION" else subject.object


def subject_bone(subject: Any) -> str:
    return subject.bone if subject.kind == "OBJECT" else ""


def subject_name(subject: Any) -> str:
    target, bone = subject_target(subject), subject_bone(subject)
    return "(none)" if target is None else f"{target.name}:{bone}" if bone else target.name


def frame_range(shot: Any) -> tuple[int, int]:
    source = shot if shot.use_range else shot.id_data
    return source.frame_start, source.frame_end


def characters_among(objects: Iterable[Any]) -> list[Any]:
    """What a selection means as subjects: clicking a character's arm picks the whole character."""
    found = []
    for obj in objects:
        if obj.type in ("CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER"):
            continue
        rigs = (ancestor if ancestor.type == "ARMATURE" else ancestor.find_armature() for ancestor in lineage(obj))
        found.append(next(filter(None, rigs), obj))
    return [obj for obj in dict.fromkeys(found) if not any(ancestor in found for ancestor in lineage(obj)[1:])]


def lineage(obj: Any) -> list[Any]:
    return [obj, *lineage(obj.parent)] if obj else []
