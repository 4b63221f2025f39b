"""What a model's poses say about a clip: whether it loops, how far it travels, and when to sample it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Floats, length
from .recipe import AUTO_FRAMES, ClipRecipe

LEVEL = np.array([1.0, 0, 1])
SAME_POSE = 0.002  # of the model's size
ON_GROUND = 0.03


class Posed(NamedTuple):
    hull: Floats  # the points that bound it
    markers: Floats  # the same vertices in every pose
    root: Floats

    def moved(self, by: Floats) -> "Posed":
        return Posed(*(points + by for points in self))


class ClipTiming(NamedTuple):
    times: Floats  # in the scene's frames
    step: float
    loops: bool
    travel: Floats  # over the whole clip
    shares: Floats  # of the travel at each time


def time_clip(clip: ClipRecipe, first: Posed, last: Posed) -> ClipTiming:
    """A loop never repeats its first pose, whether or not its last key does."""
    span, travel, is_closed = clip.end - clip.start, (last.root - first.root) * LEVEL, False
    if first.markers.shape == last.markers.shape and len(first.markers):
        moves = last.markers - first.markers
        drift = moves.mean(axis=0) * LEVEL
        is_closed = bool(length(moves - drift).mean() < SAME_POSE * length(np.ptp(first.hull, axis=0)))
        travel = drift if is_closed else travel
    if span <= 0:
        return ClipTiming(np.array([clip.start]), 1.0, False, 0 * travel, np.zeros(1))
    loops = is_closed if clip.playback == "auto" else clip.playback == "loop"
    period = span + (loops and not is_closed)
    count = max(1, min(clip.frames or AUTO_FRAMES["loop" if loops else "once"], round(period) + (not loops)))
    step = period / max(count - (not loops), 1)
    return ClipTiming(
        clip.start + step * np.arange(count), step, loops, travel * period / span, step * np.arange(count) / period
    )


def stride_speed(poses: Sequence[Posed], seconds_apart: float) -> float:
    """How fast a walk on the spot would go: its planted feet slide back at that speed."""
    if len(poses) < 3 or len({pose.markers.shape for pose in poses}) > 1 or not len(poses[0].markers):
        return 0.0
    markers = np.array([pose.markers for pose in poses])
    heights, later = markers[..., 1], np.roll(markers, -1, axis=0)
    is_lowest = heights < heights.min(axis=1, keepdims=True) + ON_GROUND * np.ptp(heights)
    planted = is_lowest & np.roll(is_lowest, -1, axis=0)
    slides = (markers - later)[planted][:, 2]
    return max(0.0, float(np.median(slides)) / seconds_apart) if len(slides) else 0.0
