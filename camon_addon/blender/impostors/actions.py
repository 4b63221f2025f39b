"""A source's animation: which data-blocks an action drives, playing it alone, and NLA strips as clips."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from bpy.types import ID, Action, ActionSlot, AnimData, FCurve, Key, NlaStrip, Object
from bpy_extras.anim_utils import action_get_channelbag_for_slot

from ..data.keys.animation import channelbag, unkeyed_poses_kept, write_property
from ..data.property_values import put_back
from ..data.transaction import Transaction
from ..scene.members import main_rig

AnimatedBlock = Object | Key

INSIDE = 1e-3  # frames; exactly on a boundary, Blender shows the strip before or the next repeat
REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
    "value": (0,),  # of a shape key
}


def animated_blocks(members: Sequence[Object]) -> Iterator[AnimatedBlock]:
    for obj in members:
        yield obj
        if keys := getattr(obj.data, "shape_keys", None):
            yield keys


def slot_users(action: Action, members: Sequence[Object]) -> dict[AnimatedBlock, ActionSlot]:
    """Match the action's slots to data-blocks: by name, or else to the rig, the root or the first shape keys."""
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


def curves_of(action: Action, slot: ActionSlot) -> list[FCurve]:
    bag = action_get_channelbag_for_slot(action, slot)
    return list(bag.fcurves) if bag else []


class ActionPlayer:
    """Plays one action at a time on a source, so that no clip's pose depends on the playhead or on another clip.

    Members that the action does not animate keep their own animation. It changes the file, so it is for the child.
    """

    def __init__(self, members: Sequence[Object]) -> None:
        self._members, self._undo = members, ExitStack()
        for block in animated_blocks(members):
            if block.animation_data:
                block.animation_data.use_tweak_mode = False
            reset_animated_values(block)

    def play(self, action: Action) -> bool:
        """Take back the last action and play this one. Return whether it animates any of the members."""
        self._undo.close()
        users = slot_users(action, self._members)
        for block, slot in users.items():
            animation = block.animation_data or block.animation_data_create()
            alone = {"use_nla": False, "action": action, "action_slot": slot}
            alone |= {"action_influence": 1, "action_blend_type": "REPLACE", "action_extrapolation": "HOLD"}
            Transaction(self._undo).keep(animation, *alone)
            put_back(animation, alone)
        self._undo.enter_context(unkeyed_poses_kept())
        return bool(users)


def reset_animated_values(block: AnimatedBlock) -> None:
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


def _set_channel(block: ID, curve: FCurve, value: float) -> None:
    now = block.path_resolve(curve.data_path)
    if isinstance(now, int | float):
        write_property(block, curve.data_path, type(now)(value))
    elif not isinstance(now, str):  # a choice among names is left as it is
        now[curve.array_index] = type(now[curve.array_index])(value)


class StripClip(NamedTuple):
    """A strip's first pass through its action, in the scene's frames."""

    strip: NlaStrip
    start: float
    end: float


def playing_strips(animation: AnimData) -> list[NlaStrip]:
    """Return the strips that play, from the lowest track up. Muted and stashed ones do not."""
    solo = [track for track in animation.nla_tracks if track.is_solo]
    tracks = solo or [track for track in animation.nla_tracks if not track.mute]
    return [strip for track in tracks for strip in track.strips if not strip.mute] if animation.use_nla else []


def strip_clips(animation: AnimData) -> dict[str, StripClip]:
    """Return a clip for each action that the strips play, by name. An overlapping strip makes no clip of its own."""
    strips = playing_strips(animation)
    clips: dict[str, StripClip] = {}
    for strip in (strip for strip in strips if strip.action or strip.type == "META"):
        start, end = strip.frame_start, strip.frame_end
        if strip.repeat > 1:
            end = start + (end - start) / strip.repeat - INSIDE
        if any(other.frame_end == start for other in strips):
            start += INSIDE
        if not any(clip.start < end and start < clip.end for clip in clips.values()):
            clips.setdefault((strip.action or strip).name, StripClip(strip, start, end))
    return dict(sorted(clips.items(), key=lambda item: item[1].start))
