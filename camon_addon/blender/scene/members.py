"""Which objects make up a subject or a view layer, and which rig poses them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..data.animation import moving_paths
from ..properties.part_roles import SHAPED


class CharacterRig(NamedTuple):
    armature: Any
    instancers: tuple[Any, ...]  # outermost first, where the armature is inside a collection instance


def with_attached(roots: Iterable[Any], objects: Iterable[Any]) -> set[Any]:
    """The roots with all that they carry: by parenting, an Armature modifier, or Child Of."""
    return attached_to(roots, carried_by(objects))


def carried_by(objects: Iterable[Any]) -> dict[Any, list[Any]]:
    carried = defaultdict(list)
    for obj in objects:
        for carrier in _carriers(obj):
            carried[carrier].append(obj)
    return carried


def attached_to(roots: Iterable[Any], carried: dict[Any, list[Any]]) -> set[Any]:
    members, waiting = set(), list(roots)
    while waiting:
        if (obj := waiting.pop()) not in members:
            members.add(obj)
            waiting += carried[obj]
    return members


def _carriers(obj: Any) -> Iterator[Any]:
    yield obj.parent
    yield from (modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE")
    yield from (constraint.target for constraint in _child_of(obj))


def _child_of(obj: Any) -> list[Any]:
    """Those that are on, or are switched by keys."""
    grips = [constraint for constraint in obj.constraints if constraint.type == "CHILD_OF"]
    keyed = moving_paths(obj) if grips else set()
    return [grip for grip in grips if grip.enabled or keyed & {grip.path_from_id("enabled"), grip.path_from_id("mute")}]


def carrying_bone(obj: Any, armature: Any) -> str:
    """The bone that carries the whole object, if one does."""
    while obj:
        if obj.parent == armature and obj.parent_type == "BONE":
            return obj.parent_bone
        for constraint in _child_of(obj):
            if constraint.target == armature:
                return constraint.subtarget
        obj = obj.parent
    return ""


def rendered_by(layer_collection: Any) -> set[Any]:
    """The objects in those of a view layer's collections that render."""
    inner = (rendered_by(child) for child in layer_collection.children if not child.collection.hide_render)
    return set(() if layer_collection.exclude else layer_collection.collection.objects).union(*inner)


def instanced_collection(obj: Any) -> Any:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def main_rig(members: Iterable[Any], bone: str = "") -> CharacterRig | None:
    """The armature that has the bone, or else the one that deforms the most."""
    rigs = list(_rigs(members, ()))
    deforming = [rig for rig, skins in rigs if skins]
    candidates = [rig for rig, _ in rigs if not bone or bone in rig.armature.data.bones]
    return max(candidates, key=lambda rig: (deforming.count(rig), len(rig.armature.data.bones)), default=None)


def _rigs(objects: Iterable[Any], instancers: tuple[Any, ...]) -> Iterator[tuple[CharacterRig, bool]]:
    for obj in sorted(objects, key=lambda member: member.name_full):
        if obj.type == "ARMATURE":
            yield CharacterRig(obj, instancers), False
        elif armature := obj.find_armature():
            yield CharacterRig(armature, instancers), True
        elif collection := instanced_collection(obj):
            yield from _rigs(collection.all_objects, (*instancers, obj))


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
