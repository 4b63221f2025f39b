"""Writing keys without ever losing the artist's own."""

from __future__ import annotations

import struct
import zlib
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import bpy
import numpy as np

from .animation import active_curves, channelbag
from .formats import stamp
from .undoing import exists, remove_blocks

if TYPE_CHECKING:  # it needs scipy, and this module is imported when the add-on is enabled
    from ..geometry.curves import Keys


class Span(NamedTuple):
    first: int
    last: int
    joins_before: bool = False  # the new keys carry on the curve that leads into the range
    joins_after: bool = False


class KeyWriter:
    """Works on copies of the actions, which take the originals' places only on `commit`."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo
        self._drafts: dict[Any, Any] = {}  # by original; an object and its data may use two slots of one action
        self._own: set[Any] = set()
        self._displaced: set[Any] = set()

    def write(self, block: Any, keys_by_path: dict[str, Keys], span: Span) -> str | None:
        """Replace the keys in a frame range. Returns the spare action's name if the artist's keys were in the way."""
        animation: Any = block.animation_data
        if animation is None:
            animation = block.animation_data_create()
            self._undo.callback(lambda: exists(block) and block.animation_data_clear())
        if animation.action not in self._own:
            self._start_draft(block, animation)
        original = next((old for old, draft in self._drafts.items() if draft == animation.action), None)
        displaces = original is not None and _displaces_foreign_keys(block, keys_by_path, span.first, span.last)
        _write(block, keys_by_path, span)
        if displaces:
            self._displaced.add(original)
        return _spare_name(original) if displaces else None

    def commit(self) -> None:
        for original, draft in self._drafts.items():
            _succeed(original, draft, keep_spare=original in self._displaced)

    def _start_draft(self, block: Any, animation: Any) -> None:
        original, slot = animation.action, animation.action_slot
        # Where the original is not ours to replace, it stays behind whole and needs no spare.
        replaceable = original and original.is_editable and not (slot and len(slot.users()) > 1)
        if (draft := self._drafts.get(original)) is None:
            draft = original.copy() if original else bpy.data.actions.new(f"{block.name}Action")
            self._undo.callback(remove_blocks, [draft])
        if replaceable:
            self._drafts[original] = draft
        self._own.add(draft)
        self._undo.callback(_assign, block, original, slot and slot.identifier)
        _assign(block, draft, slot and slot.identifier)


def _assign(block: Any, action: Any, slot_name: str | None) -> None:
    if not exists(block) or (action and not exists(action)):
        return
    block.animation_data.action = action
    if slot_name:
        block.animation_data.action_slot = action.slots[slot_name]


def _spare_name(action: Any) -> str:
    stem = action.name.encode()[:50].decode(errors="ignore")
    names = (f"{stem} Spare {number}".removesuffix(" 1") for number in range(1, len(bpy.data.actions) + 2))
    return next(name for name in names if name not in bpy.data.actions)


def _succeed(original: Any, draft: Any, keep_spare: bool) -> None:
    name, draft.use_fake_user = original.name, original.use_fake_user
    original.user_remap(draft)
    if keep_spare:
        original.name, original.use_fake_user = _spare_name(original), True
    else:
        bpy.data.actions.remove(original)
    draft.name = name


def _checksum(curve: Any, key: Any) -> str:
    shape = struct.pack("<6f", *key.co, *key.handle_left, *key.handle_right)
    return f"{zlib.crc32(f'{curve.data_path}{curve.array_index}{key.interpolation}'.encode() + shape):08x}"


def _displaces_foreign_keys(block: Any, keys_by_path: dict[str, Keys], first: int, last: int) -> bool:
    ours = set(block.animation_data.action.camon.written_keys.split())
    return any(
        first <= key.co.x <= last and _checksum(curve, key) not in ours
        for curve in active_curves(block)
        if curve.data_path in keys_by_path
        for key in curve.keyframe_points
    )


def _write(block: Any, keys_by_path: dict[str, Keys], span: Span) -> None:
    first, last = span.first, span.last
    action = block.animation_data.action
    ours = set(action.camon.written_keys.split())
    for path, keys in keys_by_path.items():
        curves = [_ensure_curve(block, path, index) for index in range(keys.values.shape[1])]
        if path == "rotation_euler":
            keys = _wound_like(curves, keys, first, last)
        elif path == "rotation_quaternion" and curves[0].keyframe_points:
            side = np.sign(keys.values[0] @ [curve.evaluate(first - 1) for curve in curves]) or 1
            keys = replace(keys, values=side * keys.values, slopes=side * keys.slopes)
        for channel, curve in enumerate(curves):
            before = {key.co.x: _checksum(curve, key) for key in curve.keyframe_points}
            ours_before = {frame for frame, checksum in before.items() if checksum in ours}
            _replace_keys(curve, keys, channel, first, last)
            _mend_joins(curve, span, list(before))
            ours -= set(before.values())
            own_keys = (key for key in curve.keyframe_points if first <= key.co.x <= last or key.co.x in ours_before)
            ours |= {_checksum(curve, key) for key in own_keys}
    stamp(action.camon).written_keys = " ".join(sorted(ours))


def _ensure_curve(block: Any, path: str, index: int) -> Any:
    curve = block.animation_data.action.fcurve_ensure_for_datablock(block, path, index=index)
    if curve.group is None and isinstance(block, bpy.types.Object):
        groups = channelbag(block.animation_data).groups
        curve.group = groups.get("Object Transforms") or groups.new("Object Transforms")
    return curve


def _wound_like(curves: list[Any], keys: Keys, first: int, last: int) -> Keys:
    """Add whole turns, so that the camera does not spin on its way from the keys next to the range."""
    turns = np.zeros(len(curves))
    for channel, curve in enumerate(curves):
        earlier = [key.co.y - keys.values[0, channel] for key in curve.keyframe_points if key.co.x < first]
        later = [key.co.y - keys.values[-1, channel] for key in curve.keyframe_points if key.co.x > last]
        turns[channel] = round((earlier[-1:] + later + [0])[0] / (2 * np.pi))
    return replace(keys, values=keys.values + 2 * np.pi * turns)


def _replace_keys(curve: Any, keys: Keys, channel: int, first: int, last: int) -> None:
    points = curve.keyframe_points
    for index in reversed(range(len(points))):
        if first <= points[index].co.x <= last:
            points.remove(points[index], fast=True)
    kept = len(points)
    points.add(len(keys.times))
    thirds = np.pad(np.diff(keys.times), 1, constant_values=1) / 3
    for index, (time, value, slope) in enumerate(
        zip(keys.times, keys.values.T[channel], keys.slopes.T[channel], strict=True)
    ):
        key, frame, back, ahead = points[kept + index], first + time, thirds[index], thirds[index + 1]
        key.interpolation = "CONSTANT" if keys.held[index] else "BEZIER"
        key.handle_left_type = key.handle_right_type = "ALIGNED"
        key.co = frame, value
        key.handle_left, key.handle_right = (frame - back, value - back * slope), (frame + ahead, value + ahead * slope)
        key.select_control_point = key.select_left_handle = key.select_right_handle = False
    curve.update()


def _mend_joins(curve: Any, span: Span, old_frames: list[float]) -> None:
    """The keys next to the range have new neighbours. Scaling their handles keeps the curve outside as it was."""
    points = curve.keyframe_points
    inside = [index for index, key in enumerate(points) if span.first <= key.co.x <= span.last]
    for joins, edge, way in ((span.joins_before, inside[0], -1), (span.joins_after, inside[-1], 1)):
        if not (joins and 0 <= edge + way < len(points)):
            continue
        ours, theirs = points[edge], points[edge + way]
        gap = abs(theirs.co.x - ours.co.x)
        old_gap = min((apart for frame in old_frames if (apart := way * (theirs.co.x - frame)) > 0), default=gap)
        outward, inward = ("handle_left", "handle_right")[::-way]
        setattr(ours, outward, ours.co + (getattr(ours, outward) - ours.co) * gap)
        setattr(theirs, inward, theirs.co + (getattr(theirs, inward) - theirs.co) * (gap / old_gap))
    curve.update()
