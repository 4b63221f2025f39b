"""The goal of putting the subject at a chosen place in the frame."""

from collections.abc import Iterator

import numpy as np

from ...geometry.arrays import Floats, Ints, length
from ..review.take import Take
from ..scene import CameraBatch
from .base import Goal, Residual, soften

POSITION = 60.0  # multiplies the square of the error in frame units


class PositionInFrame(Goal):
    """Measures where the subject's centre or eyes are on screen, from the bottom left."""

    missed_below = 0.94
    is_matched = True

    def measure(self, cameras: CameraBatch) -> Floats:
        return cameras.place(self.index)

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return (1 - length(wanted - measured) / np.sqrt(2)).clip(min=0)

    def cost_without_rays(self, cameras: CameraBatch) -> Iterator[Residual]:
        miss = cameras.damped_places[self.index] - self.wanted[cameras.frames, None]
        yield POSITION * self.weight[cameras.frames], soften(miss, 0.3)

    def why_weak(self, take: Take, frames: Ints) -> str:
        return f"off its place in the frame, {take.what_held_back(frames)}"

    @staticmethod
    def mirrored(wanted: Floats) -> Floats:
        return wanted * [-1, 1] + [1, 0]
