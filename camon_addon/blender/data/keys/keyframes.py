"""Writing keyframes. Those of the artist's that are in the way are kept in a spare action."""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Callable, Container
from contextlib import ExitStack, suppress
from dataclasses import replace
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, Protocol

import bpy
import numpy as np
from bpy.types import Action, AnimData, FCurve, Keyframe, Object

from ....geometry.rotations import wrap
from ..deleted_data import exists, remove_blocks
from ..narrowing import present
from ..versions import FORMAT_VERSION
from .animation import CameraBlock, active_curves, channelbag, write_property
from .layers import noise_muted
from .splicing import Seam, Window, key_samples, splice

if TYPE_CHECKING:  # it needs scipy, and this module is imported when the add-on is enabled
    from ....geometry.curves import Keys

Samples = dict[tuple[str, int], dict[float, float]]  # for each data path and index, values by time
Indices = dict[str, list[int]]  # the array indices of the channels of keys, where they are not 0, 1, 2


class _WrittenKeys(Protocol):
    """What CamOn stores on an action, to tell its own keys from the artist's."""

    format_version: int
    written_keys: str  # their checksums


_record_of: Callable[[Action], _WrittenKeys] = attrgetter("camon")


class Span(NamedTuple):
    """The frames to solve."""

    first: int
    last: int
    joins_before: bool = False  # the new keys carry on the curve that leads into the range
    joins_after: bool = False

    @property
    def frames(self) -> range:
        return range(self.first, self.last + 1)


class KeyWriter:
    """Writes a transaction's keys to drafts: copies of the actions, which replace the originals on `commit`."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo
        self._drafts: dict[Action, Action] = {}  # by original; an object and its data may use two slots of one action
        self._own: set[Action] = set()
        self._displaced: set[Action] = set()  # originals with keys of the artist's that were overwritten
        self.later: list[KeyWriter] = []  # writers whose drafts may be copies of these

    def write(
        self,
        block: CameraBlock,
        keys_by_path: dict[str, Keys],
        window: Window,
        shown: Samples | None = None,
        indices: Indices | None = None,
        keeps_spare: bool = False,
    ) -> str | None:
        """Replace the keys in a frame range. Returns the spare action's name if the artist's keys were in the way.

        `shown` has what the NLA plays outside the range, which the curves then keep to. With `keeps_spare`, the
        artist's keys are kept even if none lies within the range.
        """
        for path in keys_by_path:  # which would keep the draft's value, once the scene has been evaluated
            self._undo.callback(_put_back, block, path, np.array(block.path_resolve(path)).tolist())
        animation = block.animation_data
        if animation is None:
            animation = present(block.animation_data_create())
            self._undo.callback(lambda: exists(block) and block.animation_data_clear())
        if animation.action not in self._own:
            self._start_draft(block, animation)
        action = present(animation.action)
        original = next((old for old, draft in self._drafts.items() if draft == action), None)
        displaces = original is not None and has_artists_keys(block, keys_by_path, None if keeps_spare else window)
        with noise_muted(block, active_curves(block)):
            _write(block, action, keys_by_path, window, shown or {}, indices or {})
        if original is None or not displaces:
            return None
        self._displaced.add(original)
        return _spare_name(original)

    def commit(self) -> None:
        for original, draft in self._drafts.items():
            _replace_action(original, draft, keep_spare=original in self._displaced)
        for writer in self.later:
            writer.commit()

    def _start_draft(self, block: CameraBlock, animation: AnimData) -> None:
        original, slot = animation.action, animation.action_slot
        # Where the original is not ours to replace, it stays behind whole and needs no spare.
        replaced = original if original and original.is_editable and not (slot and len(slot.users()) > 1) else None
        if not replaced or (draft := self._drafts.get(replaced)) is None:
            draft = original.copy() if original else bpy.data.actions.new(f"{block.name}Action")
            self._undo.callback(remove_blocks, [draft])
        if replaced:
            self._drafts[replaced] = draft
        self._own.add(draft)
        self._undo.callback(_assign, block, original, slot and slot.identifier)
        _assign(block, draft, slot and slot.identifier)


def _put_back(block: CameraBlock, path: str, value: object) -> None:
    if exists(block):
        with suppress(ValueError):  # its bone was deleted
            write_property(block, path, value)


def _assign(block: CameraBlock, action: Action | None, slot_name: str | None) -> None:
    if not exists(block) or (action and not exists(action)):
        return
    animation = present(block.animation_data)
    animation.action = action
    if action and slot_name:
        animation.action_slot = action.slots[slot_name]


def _spare_name(action: Action) -> str:
    stem = action.name.encode()[:50].decode(errors="ignore")
    names = (f"{stem} Spare {number}".removesuffix(" 1") for number in range(1, len(bpy.data.actions) + 2))
    return next(name for name in names if name not in bpy.data.actions)


def _replace_action(original: Action, draft: Action, keep_spare: bool) -> None:
    name, draft.use_fake_user = original.name, original.use_fake_user
    original.user_remap(draft)
    if keep_spare:
        original.name, original.use_fake_user = _spare_name(original), True
    else:
        bpy.data.actions.remove(original)
    draft.name = name


def _checksum(curve: FCurve, key: Keyframe) -> str:
    shape = struct.pack("<6f", *key.co, *key.handle_left, *key.handle_right)
    return f"{zlib.crc32(f'{curve.data_path}{curve.array_index}{key.interpolation}'.encode() + shape):08x}"


def has_artists_keys(block: CameraBlock, paths: Container[str] | None = None, within: Window | None = None) -> bool:
    """Tell whether the active action has keys that CamOn did not write, or that were edited since."""
    action = block.animation_data.action if block.animation_data else None
    ours = set(_record_of(action).written_keys.split() if action else ())
    return any(
        (within is None or within.holds(key.co.x)) and _checksum(curve, key) not in ours
        for curve in active_curves(block)
        if paths is None or curve.data_path in paths
        for key in curve.keyframe_points
    )


def _write(
    block: CameraBlock, action: Action, keys_by_path: dict[str, Keys], window: Window, shown: Samples, indices: Indices
) -> None:
    record = _record_of(action)
    ours = set(record.written_keys.split())
    for path, keys in keys_by_path.items():
        curves = [_ensure_curve(block, action, path, index) for index in indices.get(path, range(keys.values.shape[1]))]
        before = [{key.co.x: _checksum(curve, key) for key in curve.keyframe_points} for curve in curves]
        for curve in curves if not window.is_open else ():
            _key_shown_values(block, curve, window, shown.get((path, curve.array_index), {}))
        if path.endswith(("rotation_euler", "rotation_quaternion")):
            keys = _without_spin(block, curves, keys, window)
        for channel, curve in enumerate(curves):
            foreign = {
                time for time, checksum in before[channel].items() if not (checksum in ours or window.holds(time))
            }
            splice(curve, keys, channel, window)
            ours -= set(before[channel].values())
            ours |= {_checksum(curve, key) for key in curve.keyframe_points if key.co.x not in foreign}
    record.format_version, record.written_keys = FORMAT_VERSION, " ".join(sorted(ours))


def _key_shown_values(block: CameraBlock, curve: FCurve, window: Window, shown: dict[float, float]) -> None:
    """Key the values that do not come from the curve yet: the property's unkeyed value, or what NLA strips play."""
    if not curve.keyframe_points:
        unkeyed = float(np.ravel(block.path_resolve(curve.data_path))[curve.array_index])
        key_samples(curve, shown or {window.clock.time(window.first): unkeyed})
        return
    start, end = curve.range()
    for beyond in ({t: v for t, v in shown.items() if t < start}, {t: v for t, v in shown.items() if t > end}):
        if not all(math.isclose(curve.evaluate(t), v, rel_tol=1e-6, abs_tol=1e-6) for t, v in beyond.items()):
            key_samples(curve, beyond)


def _ensure_curve(block: CameraBlock, action: Action, path: str, index: int) -> FCurve:
    curve = action.fcurve_ensure_for_datablock(block, path, index=index)
    if curve.group is None and isinstance(block, Object):
        owner = block.path_resolve(path.partition('"]')[0] + '"]') if path.startswith("pose.") else None
        groups, name = present(channelbag(block.animation_data)).groups, getattr(owner, "name", "Object Transforms")
        curve.group = groups.get(name) or groups.new(name)
    return curve


def _without_spin(block: CameraBlock, curves: list[FCurve], keys: Keys, window: Window) -> Keys:
    """The same rotations, written so that the camera does not spin between them and the keys next to the range."""
    points = curves[0].keyframe_points
    has_earlier = bool(points) and points[0].co.x <= window.start
    has_later = bool(points) and points[-1].co.x >= window.end
    if window.is_open and not (has_earlier or has_later):
        return keys
    joins_only_after = window.after is Seam.JOIN and window.before is not Seam.JOIN
    uses_end = joins_only_after or (window.before is Seam.OPEN and not has_earlier)
    row, frame = (-1, window.last + 1) if uses_end else (0, window.first - 1)
    neighbour = np.array([curve.evaluate(window.clock.time(frame)) for curve in curves])
    if (path := curves[0].data_path).endswith("rotation_quaternion"):
        return keys.scaled(np.sign(keys.values[row] @ neighbour) or 1)
    options = [keys]
    if len(curves) == 3:  # the same rotation has a second set of angles
        flip = np.where(np.array(list("XYZ")) == block.path_resolve(path.replace("_euler", "_mode"))[1], -1, 1)
        options.append(replace(keys, values=flip * keys.values + np.pi, slopes=flip * keys.slopes))
    nearest = min(options, key=lambda each: np.abs(wrap(neighbour - each.values[row])).sum())
    return replace(
        nearest, values=nearest.values + 2 * np.pi * np.round((neighbour - nearest.values[row]) / (2 * np.pi))
    )
