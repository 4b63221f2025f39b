"""Writing keys without ever losing the artist's own."""

from __future__ import annotations

import math
import struct
import zlib
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import bpy
import numpy as np

from .animation import CameraBlock, active_curves, channelbag
from .deleted_data import exists, remove_blocks
from .splicing import Seam, Window, key_samples, splice
from .versions import stamp

if TYPE_CHECKING:  # it needs scipy, and this module is imported when the add-on is enabled
    from ...geometry.curves import Keys

Samples = dict[tuple[str, int], dict[float, float]]  # for each data path and index, values by time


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

    def write(
        self, block: Any, keys_by_path: dict[str, Keys], window: Window, shown: Samples | None = None
    ) -> str | None:
        """Replace the keys in a frame range. Returns the spare action's name if the artist's keys were in the way.

        `shown` has what the NLA plays outside the range, which the curves then keep to.
        """
        animation: Any = block.animation_data
        if animation is None:
            animation = block.animation_data_create()
            self._undo.callback(lambda: exists(block) and block.animation_data_clear())
        if animation.action not in self._own:
            self._start_draft(block, animation)
        original = next((old for old, draft in self._drafts.items() if draft == animation.action), None)
        displaces = original is not None and _displaces_foreign_keys(block, keys_by_path, window)
        _write(block, keys_by_path, window, shown or {})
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
        if not replaceable or (draft := self._drafts.get(original)) is None:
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


def _displaces_foreign_keys(block: Any, keys_by_path: dict[str, Keys], window: Window) -> bool:
    ours = set(block.animation_data.action.camon.written_keys.split())
    return any(
        window.holds(key.co.x) and _checksum(curve, key) not in ours
        for curve in active_curves(block)
        if curve.data_path in keys_by_path
        for key in curve.keyframe_points
    )


def _write(block: Any, keys_by_path: dict[str, Keys], window: Window, shown: Samples) -> None:
    action = block.animation_data.action
    ours = set(action.camon.written_keys.split())
    for path, keys in keys_by_path.items():
        curves = [_ensure_curve(block, path, index) for index in range(keys.values.shape[1])]
        before = [{key.co.x: _checksum(curve, key) for key in curve.keyframe_points} for curve in curves]
        for curve in curves if not window.is_open else ():
            _key_what_shows(block, curve, window, shown.get((path, curve.array_index), {}))
        if path in ("rotation_euler", "rotation_quaternion"):
            keys = _turned_like(curves, keys, window)
        for channel, curve in enumerate(curves):
            foreign = {
                time for time, checksum in before[channel].items() if not (checksum in ours or window.holds(time))
            }
            splice(curve, keys, channel, window)
            ours -= set(before[channel].values())
            ours |= {_checksum(curve, key) for key in curve.keyframe_points if key.co.x not in foreign}
    stamp(action.camon).written_keys = " ".join(sorted(ours))


def _key_what_shows(block: CameraBlock, curve: bpy.types.FCurve, window: Window, shown: dict[float, float]) -> None:
    """Make the curve hold the values that do not come from it yet: an unkeyed one, or those of NLA strips."""
    if not curve.keyframe_points:
        unkeyed = float(np.ravel(block.path_resolve(curve.data_path))[curve.array_index])
        key_samples(curve, shown or {window.clock.time(window.first): unkeyed})
        return
    start, end = curve.range()
    for beyond in ({t: v for t, v in shown.items() if t < start}, {t: v for t, v in shown.items() if t > end}):
        if not all(math.isclose(curve.evaluate(t), v, rel_tol=1e-6, abs_tol=1e-6) for t, v in beyond.items()):
            key_samples(curve, beyond)


def _ensure_curve(block: Any, path: str, index: int) -> Any:
    curve = block.animation_data.action.fcurve_ensure_for_datablock(block, path, index=index)
    if curve.group is None and isinstance(block, bpy.types.Object):
        groups = channelbag(block.animation_data).groups
        curve.group = groups.get("Object Transforms") or groups.new("Object Transforms")
    return curve


def _turned_like(curves: list[bpy.types.FCurve], keys: Keys, window: Window) -> Keys:
    """The same rotations, written so that the camera does not spin between them and the keys next to the range."""
    points = curves[0].keyframe_points
    has_earlier = bool(points) and points[0].co.x <= window.start
    has_later = bool(points) and points[-1].co.x >= window.end
    if window.is_open and not (has_earlier or has_later):
        return keys
    joins_only_after = window.after is Seam.JOIN and window.before is not Seam.JOIN
    uses_end = joins_only_after or (window.before is Seam.OPEN and not has_earlier)
    own, frame = (keys.values[-1], window.last + 1) if uses_end else (keys.values[0], window.first - 1)
    neighbour = np.array([curve.evaluate(window.clock.time(frame)) for curve in curves])
    if curves[0].data_path == "rotation_euler":
        return replace(keys, values=keys.values + 2 * np.pi * np.round((neighbour - own) / (2 * np.pi)))
    sign = np.sign(own @ neighbour) or 1
    return replace(keys, values=sign * keys.values, slopes=sign * keys.slopes)
