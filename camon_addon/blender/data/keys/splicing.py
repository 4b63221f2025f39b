"""Replacing a range of frames in an F-curve, so that all other frames keep their values.

Guard keys end the old curve just outside the range. It then steps to the new keys between two frames, as at a cut.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from bpy.types import FCurve, Keyframe

from ....geometry.arrays import Floats
from .clock import Clock

if TYPE_CHECKING:  # it needs scipy, and this module is imported when the add-on is enabled
    from ....geometry.curves import Keys

GUARD_LEAD = 0.1  # frames from the guard key before a range to the step into it
Point = tuple[float, ...]  # time and value
Interpolation = Literal["CONSTANT", "LINEAR", "BEZIER"]


class Seam(Enum):
    """How new keys meet the curve on one side."""

    OPEN = auto()  # no frame renders there
    CUT = auto()
    JOIN = auto()  # the move carries on


class Window(NamedTuple):
    """The frames that get new keys."""

    clock: Clock
    first: int
    last: int
    before: Seam = Seam.OPEN
    after: Seam = Seam.OPEN

    @property
    def is_open(self) -> bool:
        return self.before is self.after is Seam.OPEN

    @property
    def start(self) -> float:
        """The time at which the old curve stops."""
        return self.clock.time(self.first - (1 if self.before is Seam.JOIN else 0.5))

    @property
    def end(self) -> float:
        """The time at which the old curve resumes."""
        return self.clock.time(self.last + (1 if self.after is Seam.JOIN else 0.5))

    def part(self, first: int, last: int) -> Window:
        """The window of some frames, which count from the first. It joins the frames of this one beside it."""
        before, after = Seam.JOIN if first else self.before, Seam.JOIN if self.first + last < self.last else self.after
        return Window(self.clock, self.first + first, self.first + last, before, after)

    def holds(self, time: float) -> bool:
        return self.start < time < self.end or (time == self.start and self.before is not Seam.JOIN)


def splice(curve: FCurve, keys: Keys, channel: int, window: Window) -> None:
    """Put one channel of the keys into the window. The curve needs a key already, unless both sides are open."""
    clock, values = window.clock, keys.values[:, channel]
    if curve.extrapolation == "LINEAR":
        with _handles_kept(curve):
            _anchor_extrapolation(curve, window)
    cuts_in = window.before is Seam.CUT and not _only_holds(curve, window, 0, values[0])
    cuts_out = window.after is Seam.CUT and not _only_holds(curve, window, -1, values[-1])
    if cuts_out or window.after is Seam.JOIN:
        _guard(curve, window.end, clock)
    if window.before is Seam.JOIN:
        _guard(curve, window.start, clock)
    elif cuts_in and not _is_held_before(curve, window.start):
        _guard(curve, window.start - GUARD_LEAD * clock.step, clock)
    points = curve.keyframe_points
    for index in reversed(range(len(points))):
        if window.holds(points[index].co.x):
            points.remove(points[index], fast=True)
    with nullcontext() if window.is_open else _handles_kept(curve):
        _add_keys(curve, keys, channel, window)
        if cuts_in:
            _add_key(curve, (window.start, values[0]), "CONSTANT")
        curve.update()
        inside = [index for index, key in enumerate(points) if window.holds(key.co.x)]
        if cuts_in:
            points[inside[0] - 1].interpolation = "CONSTANT"
        if cuts_out:
            points[inside[-1]].interpolation = "CONSTANT"
    if window.before is Seam.JOIN:
        points[inside[0] - 1].interpolation = "BEZIER"
        _scale_handle(points[inside[0] - 1], "handle_right", clock.step / 3)
    if window.after is Seam.JOIN:
        _scale_handle(points[inside[-1] + 1], "handle_left", clock.step / 3)


def key_samples(curve: FCurve, values_by_time: Mapping[float, float]) -> None:
    """Add linear keys through these values, which are in order of time. A level stretch gets a key at each end."""
    samples = list(values_by_time.items())
    for index, (time, value) in enumerate(samples):
        if not (0 < index < len(samples) - 1 and samples[index - 1][1] == value == samples[index + 1][1]):
            _add_key(curve, (time, value), "LINEAR")
    curve.update()


def _only_holds(curve: FCurve, window: Window, end: int, value: float) -> bool:
    """Whether the curve ends within the window, on the value that the new keys will hold beyond it anyway."""
    key = curve.keyframe_points[end]
    is_level = curve.extrapolation == "CONSTANT"
    return is_level and window.holds(key.co.x) and math.isclose(key.co.y, value, rel_tol=2e-7, abs_tol=1e-9)


def _is_held_before(curve: FCurve, time: float) -> bool:
    earlier = [key for key in curve.keyframe_points if key.co.x < time]
    return bool(earlier) and earlier[-1].interpolation == "CONSTANT"


@contextmanager
def _handles_kept(curve: FCurve) -> Iterator[None]:
    """Keep the existing handles in place. Automatic ones that new keys would move become free."""
    points = curve.keyframe_points
    handles = {key.co.x: _handles(key) for key in points if not _is_free(key)}
    yield
    curve.update()
    while moved := [key for key in points if not _is_free(key) and handles.get(key.co.x) not in (None, _handles(key))]:
        for key in moved:
            _set_handles(key, *handles[key.co.x])
        curve.update()


def _anchor_extrapolation(curve: FCurve, window: Window) -> None:
    """Give each side two keys outside the window, since linear extrapolation takes its slope from those."""
    times = [key.co.x for key in curve.keyframe_points]
    step, anchors = window.clock.step, []
    reach = (window.last - window.first + 2) * step
    if window.before is not Seam.OPEN and sum(time < window.start for time in times) < 2:
        anchors += [min(times[0], window.start) - distance for distance in (step, reach)]
    if window.after is not Seam.OPEN and sum(time > window.end for time in times) < 2:
        anchors += [max(times[-1], window.end) + distance for distance in (step, reach)]
    _extend(curve, anchors)


def _guard(curve: FCurve, time: float, clock: Clock) -> None:
    """Put a key at this time without changing the curve's shape."""
    time, points = float(np.float32(time)), curve.keyframe_points
    if any(key.co.x == time for key in points):
        return
    following = sum(key.co.x < time for key in points)
    with _handles_kept(curve):
        if following in (0, len(points)):
            _extend(curve, [time])
        elif points[following - 1].interpolation == "BEZIER":
            _split_bezier(curve, points[following - 1], points[following], time)
        elif (interpolation := points[following - 1].interpolation) in ("LINEAR", "CONSTANT"):
            _add_key(curve, (time, curve.evaluate(time)), interpolation)
        else:
            _split_easing(curve, points[following - 1], points[following], time, clock)


def _extend(curve: FCurve, times: list[float]) -> None:
    """Add keys beyond the outermost ones, where the curve is a straight line."""
    added, last = [(time, curve.evaluate(time)) for time in times], curve.keyframe_points[-1]
    if any(time > last.co.x for time in times) and last.interpolation != "CONSTANT":
        last.interpolation = "LINEAR"
    for point in added:
        _add_key(curve, point, "LINEAR")


def _split_bezier(curve: FCurve, start: Keyframe, end: Keyframe, time: float) -> None:
    """Split a segment by de Casteljau's construction, so that the two halves are exactly the old curve."""
    from scipy.optimize import brentq

    controls = np.array([start.co[:], start.handle_right[:], end.handle_left[:], end.co[:]], dtype=float)
    duration = end.co.x - start.co.x
    for key, handle in ((0, 1), (3, 2)):  # Blender shortens a handle that reaches past the other key
        arm = controls[handle] - controls[key]
        controls[handle] = controls[key] + arm * duration / max(abs(arm[0]), duration)

    def rows(share: float) -> list[Floats]:
        found = [controls]
        while len(found[-1]) > 1:
            found.append(found[-1][:-1] + share * np.diff(found[-1], axis=0))
        return found

    _, outer, inner, (point,) = rows(float(np.asarray(brentq(lambda share: rows(share)[-1][0, 0] - time, 0, 1))))
    _set_handles(start, _handles(start)[0], tuple(outer[0]))
    _set_handles(end, tuple(outer[2]), _handles(end)[1])
    _set_handles(_add_key(curve, (time, point[1]), "BEZIER"), tuple(inner[0]), tuple(inner[1]))


def _split_easing(curve: FCurve, start: Keyframe, end: Keyframe, time: float, clock: Clock) -> None:
    """Bake a bounce or another easing to a key on each frame, since Blender cannot play just a part of one."""
    frames = range(clock.last_frame_until(start.co.x) + 1, clock.first_frame_from(end.co.x))
    samples = {each: curve.evaluate(each) for each in sorted({time, *map(clock.time, frames)})}
    start.interpolation = "LINEAR"
    for point in samples.items():
        _add_key(curve, point, "LINEAR")


def _add_keys(curve: FCurve, keys: Keys, channel: int, window: Window) -> None:
    points, clock = curve.keyframe_points, window.clock
    kept = len(points)
    points.add(len(keys.times))
    thirds = np.pad(np.diff(keys.times), 1, constant_values=1) / 3
    for index, (offset, value, slope) in enumerate(
        zip(keys.times, keys.values.T[channel], keys.slopes.T[channel], strict=True)
    ):
        key, time, back, ahead = points[kept + index], clock.time(window.first + offset), *thirds[index : index + 2]
        key.interpolation = "CONSTANT" if keys.held[index] else "BEZIER"
        key.handle_left_type = key.handle_right_type = "ALIGNED"
        key.co = time, value
        key.handle_left = time - back * clock.step, value - back * slope
        key.handle_right = time + ahead * clock.step, value + ahead * slope
        key.select_control_point = key.select_left_handle = key.select_right_handle = False


def _add_key(curve: FCurve, point: Point, interpolation: Interpolation) -> Keyframe:
    """Append a key. It stays last until the curve is updated, and earlier references to keys become invalid."""
    curve.keyframe_points.add(1)
    key, (time, value) = curve.keyframe_points[-1], point
    key.co, key.interpolation = point, interpolation
    _set_handles(key, (time - 1 / 3, value), (time + 1 / 3, value))
    key.select_control_point = key.select_left_handle = key.select_right_handle = False
    return key


def _handles(key: Keyframe) -> tuple[Point, Point]:
    return key.handle_left[:], key.handle_right[:]


def _is_free(key: Keyframe) -> bool:
    return key.handle_left_type == key.handle_right_type == "FREE"


def _set_handles(key: Keyframe, left: Point, right: Point) -> None:
    key.handle_left_type = key.handle_right_type = "FREE"
    key.handle_left, key.handle_right = left, right


def _scale_handle(key: Keyframe, name: Literal["handle_left", "handle_right"], duration: float) -> None:
    _set_handles(key, *_handles(key))
    arm = getattr(key, name) - key.co
    if arm.x and not math.isclose(abs(arm.x), duration, rel_tol=0.01):
        setattr(key, name, key.co + arm * (duration / abs(arm.x)))
