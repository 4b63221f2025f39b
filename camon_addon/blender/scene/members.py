"""Which objects make up a subject or a view layer, and which rig poses them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bpy.types import Armature, ArmatureBones, ArmatureModifier, ChildOfConstraint, Collection, LayerCollection, Object

from ..data.keys.animation import moving_paths
from ..data.narrowing import instance_of
from ..properties.access import part_settings
from ..properties.part_roles import WIRE_ROLES


class CharacterRig(NamedTuple):
    """An armature, with the collection instances that bring it into the scene."""

    armature: Object
    instancers: tuple[Object, ...]  # outermost first

    @property
    def bones(self) -> ArmatureBones:
        return instance_of(Armature, self.armature.data).bones


def with_attached(roots: Iterable[Object], objects: Iterable[Object]) -> set[Object]:
    """Return the roots and all that they carry: by parenting, an Armature modifier, or Child Of."""
    return attached_to(roots, carried_by(objects))


def carried_by(objects: Iterable[Object]) -> dict[Object, list[Object]]:
    """Map each object to those that it carries directly. Build it once for many calls of `attached_to`."""
    carried = defaultdict(list)
    for obj in objects:
        rigs = (modifier.object for modifier in obj.modifiers if isinstance(modifier, ArmatureModifier))
        for carrier in filter(None, (obj.parent, *rigs, *(constraint.target for constraint in _child_of(obj)))):
            carried[carrier].append(obj)
    return carried


def attached_to(roots: Iterable[Object], carried: dict[Object, list[Object]]) -> set[Object]:
    members, waiting = set(), list(roots)
    while waiting:
        if (obj := waiting.pop()) not in members:
            members.add(obj)
            waiting += carried[obj]
    return members


def _child_of(obj: Object) -> list[ChildOfConstraint]:
    """Return the Child Of constraints that are on, or are switched by keyframes."""
    found = [constraint for constraint in obj.constraints if isinstance(constraint, ChildOfConstraint)]
    keyed = moving_paths(obj) if found else set()
    return [each for each in found if each.enabled or keyed & {each.path_from_id("enabled"), each.path_from_id("mute")}]


def carrying_bone(obj: Object, armature: Object) -> str:
    """Return the name of the bone that carries the whole object, or "" if none does."""
    for ancestor in lineage(obj):
        if ancestor.parent == armature and ancestor.parent_type == "BONE":
            return ancestor.parent_bone
        for constraint in _child_of(ancestor):
            if constraint.target == armature:
                return constraint.subtarget
    return ""


def posing_armature(obj: Object) -> Object | None:
    """Return the nearest armature that deforms or carries the object."""
    for ancestor in lineage(obj):
        carriers = (ancestor, ancestor.find_armature(), *(constraint.target for constraint in _child_of(ancestor)))
        if armature := next((each for each in carriers if each and each.type == "ARMATURE"), None):
            return armature
    return None


def rendered_by(layer_collection: LayerCollection) -> set[Object]:
    """Return the objects in those of a view layer's collections that render."""
    inner = (rendered_by(child) for child in layer_collection.children if not child.collection.hide_render)
    return set(() if layer_collection.exclude else layer_collection.collection.objects).union(*inner)


def instanced_collection(obj: Object) -> Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def main_rig(members: Iterable[Object], bone: str = "") -> CharacterRig | None:
    """Return the armature that has the bone, or else the one that deforms the most objects."""
    rigs = list(_rigs(members, ()))
    deforming = [rig for rig, skins in rigs if skins]
    candidates = [rig for rig, _ in rigs if not bone or bone in rig.bones]
    return max(candidates, key=lambda rig: (deforming.count(rig), len(rig.bones)), default=None)


def _rigs(objects: Iterable[Object], instancers: tuple[Object, ...]) -> Iterator[tuple[CharacterRig, bool]]:
    for obj in sorted(objects, key=lambda member: member.name_full):
        if obj.type == "ARMATURE":
            yield CharacterRig(obj, instancers), False
        elif armature := obj.find_armature():
            yield CharacterRig(armature, instancers), True
        elif collection := instanced_collection(obj):
            yield from _rigs(collection.all_objects, (*instancers, obj))


def characters_among(objects: Iterable[Object]) -> list[Object]:
    """Turn a selection into subjects: clicking a character's arm picks the whole character."""
    found = []
    for obj in objects:
        if obj.type in ("CAMERA", "LIGHT", "LIGHT_PROBE", "SPEAKER") or part_settings(obj).role in WIRE_ROLES:
            continue
        rigs = (ancestor if ancestor.type == "ARMATURE" else ancestor.find_armature() for ancestor in lineage(obj))
        found.append(next(filter(None, rigs), obj))
    return topmost(found)


def topmost(objects: list[Object]) -> list[Object]:
    """Return the objects that have no ancestor among the others."""
    among = dict.fromkeys(objects)
    return [obj for obj in among if not any(ancestor in among for ancestor in lineage(obj)[1:])]


def lineage(obj: Object | None) -> list[Object]:
    """Return the object, its parent, its parent's parent, and so on."""
    return [obj, *lineage(obj.parent)] if obj else []
