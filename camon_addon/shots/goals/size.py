"""The goal of filling a share of the frame."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...geometry.arrays import TINY, Floats, Ints, length, unit
from ..review.take import Take
from ..scene import CameraBatch
from .base import Goal, Residual, soften

SIZE = 5.0  # multiplies the squared logarithm of the ratio to the wanted size
EXACT, EXACT_WITHIN = 9.0, 0.04  # the same for a small miss, so that the picture goals take only what they need
UNDER_VIEW = 0.3  # a factor on that beside a view angle, which holds the picture goals back itself
FOLLOWING = 3.0  # a factor on that while the subjects move, or the size would pump with every passing wall


class SizeInFrame(Goal):
    """Measures the larger side of the subject's bounds on screen, as a share of the frame."""

    weak_below, missed_below = 0.7, 0.8
    is_matched = True
    is_needed_when_off = True  # while no size is asked for, a faint pull keeps the camera at a sensible distance

    def measure(self, cameras: CameraBatch) -> Floats:
        low, high = cameras.bounds[self.index]
        return (high - low).max(axis=-1)

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return (1 - np.abs(wanted - measured) / wanted).clip(min=0)

    def cost_without_rays(self, cameras: CameraBatch) -> Iterator[Residual]:
        frames = cameras.frames
        error = size_error(*cameras.bounds[self.index], self.subject.wanted_size[frames, None])
        yield SIZE * self._pull[frames], error
        if self.shot.lens.parallel_depth and not self.shot.rough:  # or nothing would decide the distance
            distances = length(cameras.eyes - self.guide.centre[frames, None]) + TINY
            yield SIZE * self.guide.masses[self.index, frames], np.log(distances / self.guide.distance[frames, None])
        yield self._exactness[frames], soften(error, EXACT_WITHIN)

    @cached_property
    def _exactness(self) -> Floats:
        stillness = self.guide.stillness
        following = np.where(stillness.on_frames(stillness.is_calm), 1, FOLLOWING)
        return EXACT * following * self.picture_weight * self._pull * np.where(self.guide.view_is_free, 1, UNDER_VIEW)

    @cached_property
    def _pull(self) -> Floats:
        all_sizes = self.shot.goals["group"].weight + sum(subject.importance("size") for subject in self.shot.subjects)
        faint = 0 if self.shot.rough else self.guide.masses[self.index] * (0.1 - all_sizes)
        return np.maximum(self.weight, faint)

    def why_weak(self, take: Take, frames: Ints) -> str:
        ratio, centre = (take.measured[self] / self.wanted)[frames], self.subject.centre[frames]
        outwards = take.eyes[frames] - centre
        wanted = centre + outwards * ratio[:, None]
        if ratio.mean() < 1:
            return f"too small in frame, {take.what_held_back(frames, wanted)}"
        if name := take.solid_between(frames, take.eyes[frames], wanted + self.guide.clearance * unit(outwards)):
            return f"too large in frame, no room to back away from {name}"
        return f"too large in frame, {take.what_held_back(frames, wanted)}"


def size_error(low: Floats, high: Floats, size: Floats) -> Floats:
    return soften(np.log(np.maximum((high - low).max(axis=-1), TINY) / size), 0.3)
