"""Giving an action to the objects of a source."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import bpy

from ..data.animation import channelbag, unkeyed_poses_kept, write_property
from ..data.property_values import put_back, values_of
from ..scene.members import main_rig
from .strips import playing_strips

REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
    "value": (0,),  # of a shape key
}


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


class ActionPlayer:
    """Plays one action at a time on a source, so that no clip's pose depends on the playhead or on another clip.

    Members that the action does not animate keep their own animation. It changes the file, so it is for the child.
    """

    def __init__(self, members: Sequence[bpy.types.Object]) -> None:
        self._members, self._undo = members, ExitStack()
        for block in animated_blocks(members):
            if block.animation_data:
                block.animation_data.use_tweak_mode = False
            forget_playhead(block)

    def play(self, action: bpy.types.Action) -> bool:
        """Returns whether the action animates any of the members."""
        self._undo.close()
        users = slot_users(action, self._members)
        for block, slot in users.items():
            animation = block.animation_data or block.animation_data_create()
            alone = {"use_nla": False, "action": action, "action_slot": slot}
            alone |= {"action_influence": 1, "action_blend_type": "REPLACE", "action_extrapolation": "HOLD"}
            self._undo.callback(put_back, animation, values_of(animation, tuple(alone)))
            put_back(animation, alone)
        self._undo.enter_context(unkeyed_poses_kept())
        return bool(users)


def forget_playhead(block: bpy.types.Object | bpy.types.Key) -> None:
    """Reset what the playhead moves: bones and shape keys to rest, and other properties to their first key.

    Stashed actions do not count, since an imported glTF character's default pose need not be its rest pose.
    """
    animation = block.animation_data
    bags = map(channelbag, [*reversed(playing_strips(animation)), animation] if animation else [])
    for curve in (curve for bag in bags if bag for curve in bag.fcurves):
        owner, _, name = curve.data_path.rpartition(".")
        with suppress(ValueError, IndexError):  # the curve outlived its bone or modifier
            if owner.startswith(("pose.bones", "key_blocks")) and name in REST:
                _set_channel(block, curve, REST[name][curve.array_index])
            else:
                _set_channel(block, curve, curve.evaluate(curve.range()[0]))


def _set_channel(block: bpy.types.ID, curve: bpy.types.FCurve, value: float) -> None:
    now = block.path_resolve(curve.data_path)
    if isinstance(now, int | float):
        write_property(block, curve.data_path, type(now)(value))
    elif not isinstance(now, str):  # a choice among names is left as it is
        now[curve.array_index] = type(now[curve.array_index])(value)
