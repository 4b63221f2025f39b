"""What a model's poses say about a clip: whether it loops, how far it travels, and when to sample it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Floats, length
from .recipe import AUTO_FRAMES, ClipRecipe

HORIZONTAL = np.array([1.0, 0, 1])
SAME_POSE = 0.002  # of the model's size
ON_GROUND = 0.03


class PoseSample(NamedTuple):
    """The model's shape at one moment, reduced to a few points."""

    hull: Floats  # the points that bound it in every view
    markers: Floats  # a sample of the same vertices in every pose
    root: Floats

    def moved(self, by: Floats) -> "PoseSample":
        return PoseSample(*(points + by for points in self))


class ClipTiming(NamedTuple):
    """When a clip's sprites are taken, and how far its root motion carries the model."""

    times: Floats  # in the scene's frames
    step: float
    loops: bool
    travel: Floats  # over the whole clip
    shares: Floats  # of the travel at each time


def time_clip(clip: ClipRecipe, first: PoseSample, last: PoseSample) -> ClipTiming:
    """Choose the times of a clip's sprites. A loop never repeats its first pose, even if its last keyframe does."""
    span, travel, is_closed = clip.end - clip.start, (last.root - first.root) * HORIZONTAL, False
    if first.markers.shape == last.markers.shape and len(first.markers):
        moves = last.markers - first.markers
        drift = moves.mean(axis=0) * HORIZONTAL
        is_closed = bool(length(moves - drift).mean() < SAME_POSE * length(np.ptp(first.hull, axis=0)))
        travel = drift if is_closed else travel
    if span <= 0:
        return ClipTiming(np.array([clip.start]), 1.0, False, 0 * travel, np.zeros(1))
    loops = is_closed if clip.playback == "auto" else clip.playback == "loop"
    period = span + 1 if loops and not is_closed else span
    extra = 0 if loops else 1  # a clip that plays once has a sprite at both ends
    count = max(1, min(clip.frames or AUTO_FRAMES["loop" if loops else "once"], round(period) + extra))
    step = period / max(count - extra, 1)
    offsets = step * np.arange(count)
    return ClipTiming(clip.start + offsets, step, loops, travel * period / span, offsets / period)


def stride_speed(poses: Sequence[PoseSample], seconds_apart: float) -> float:
    """Return the speed of a walk on the spot, which is the speed at which its planted feet slide back."""
    if len(poses) < 3 or len({pose.markers.shape for pose in poses}) > 1 or not len(poses[0].markers):
        return 0.0
    markers = np.array([pose.markers for pose in poses])
    heights, later = markers[..., 1], np.roll(markers, -1, axis=0)
    is_lowest = heights < heights.min(axis=1, keepdims=True) + ON_GROUND * np.ptp(heights)
    planted = is_lowest & np.roll(is_lowest, -1, axis=0)
    slides = (markers - later)[planted][:, 2]
    return max(0.0, float(np.median(slides)) / seconds_apart) if len(slides) else 0.0
