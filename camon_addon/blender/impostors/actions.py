"""Giving an action to the objects of a source."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ..members import main_rig

REST = {"location": (0, 0, 0), "rotation_euler": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "scale": (1, 1, 1)}


def animated_blocks(members: Sequence[Any]) -> Iterator[Any]:
    for obj in members:
        yield obj
        if keys := getattr(obj.data, "shape_keys", None):
            yield keys


def slot_users(action: Any, members: Sequence[Any]) -> dict[Any, Any]:
    """The slot for each data-block: by name, or else the first of its kind for the rig, the root or shape keys."""
    blocks, users = list(animated_blocks(members)), {}
    rig, shape_keys = main_rig(members), [block for block in blocks if block.id_type == "KEY"]
    for slot in action.slots:
        kind = "OBJECT" if slot.target_id_type == "UNSPECIFIED" else slot.target_id_type
        fitting = [block for block in blocks if block.id_type == kind and block not in users]
        named = (b for b in fitting if b in slot.users() or slot.name_display in (b.name, getattr(b, "user", b).name))
        moves_bones = any(curve.data_path.startswith("pose.") for curve in curves_of(action, slot))
        usual = [rig.armature if rig and moves_bones else members[0]] if kind == "OBJECT" else shape_keys[:1]
        if user := next(named, None) or next((block for block in usual if block in fitting), None):
            users[user] = slot
    return users


def curves_of(action: Any, slot: Any) -> list[Any]:
    bags = (strip.channelbag(slot) for layer in action.layers for strip in layer.strips)
    return [curve for bag in bags if bag for curve in bag.fcurves]


def play_alone(block: Any, action: Any, slot: Any) -> None:
    """Bones that the last action moved go back to rest, in case this one leaves them out."""
    animation = block.animation_data or block.animation_data_create()
    if animation.action and animation.action != action and animation.action_slot:
        for curve in curves_of(animation.action, animation.action_slot):
            owner, _, name = curve.data_path.rpartition(".")
            if owner.startswith("pose.bones") and name in REST:
                with suppress(ValueError):  # the curve outlived its bone
                    setattr(block.path_resolve(owner), name, REST[name])
    animation.use_tweak_mode = animation.use_nla = False
    animation.action, animation.action_influence, animation.action_blend_type = action, 1, "REPLACE"
    animation.action_slot = slot
