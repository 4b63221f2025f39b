"""The goal of framing all subjects together."""

from collections.abc import Iterator

import numpy as np

from ...geometry.arrays import TINY, Floats, Ints
from ..review.take import Take
from ..scene import CameraBatch
from .base import Goal, Residual
from .size import SIZE, SizeInFrame, size_error
from .visibility import OUT_OF_FRAME, overflow


class GroupInFrame(Goal):
    """Measures the size of the bounds round all subjects, and the share of those bounds that is in frame."""

    weak_below, missed_below = SizeInFrame.weak_below, SizeInFrame.missed_below

    def measure(self, cameras: CameraBatch) -> Floats:
        low, high = cameras.group_bounds
        inside = ((high.clip(0, 1) - low.clip(0, 1)) / (high - low + TINY)).prod(axis=-1)
        return np.stack([(high - low).max(axis=-1), inside], axis=-1)

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return measured[..., 1] * SizeInFrame.score(wanted, measured[..., 0])

    def cost_without_rays(self, cameras: CameraBatch) -> Iterator[Residual]:
        weight, size = self.weight[cameras.frames], self.wanted[cameras.frames, None]
        yield SIZE * weight, size_error(*cameras.group_bounds, size)
        yield OUT_OF_FRAME * weight, overflow(*cameras.group_bounds, size)

    def why_weak(self, take: Take, frames: Ints) -> str:
        return f"the group does not fit as asked, {take.what_held_back(frames)}"
