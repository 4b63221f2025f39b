"""The goal of keeping to the move that the artist has roughed out."""

from collections.abc import Iterator

import numpy as np

from ...geometry.arrays import Floats, Ints, length, unit
from ..review.take import Take
from ..scene import CameraBatch
from .base import Goal, Residual, soften

# Each multiplies the square of its error.
PLACE = 300.0  # strides. It soon grows only linearly, so that a short detour may be wide.
AIM = 12.0  # radians
NEAR = 0.015


class KeepRoughMove(Goal):
    """Measures how far the camera is from where the artist had it, in camera distances."""

    weak_below = 0.5

    def measure(self, cameras: CameraBatch) -> Floats:
        return length(self._offsets(cameras)) / self.guide.scale

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return (1 - measured).clip(min=0)

    def cost_without_rays(self, cameras: CameraBatch) -> Iterator[Residual]:
        if (rough := self.shot.rough) is None or rough.looks_at is None:
            return
        frames = cameras.frames
        offsets = self._offsets(cameras) / self.guide.stride[frames, None, None]
        away = length(offsets)[..., None] + 1e-9
        yield PLACE * self.weight[frames], offsets * soften(away, NEAR) / away
        backwards = unit(cameras.eyes - rough.looks_at[frames, None])
        yield AIM * self.weight[frames], cameras.rotations[..., 2] - backwards

    def why_weak(self, take: Take, frames: Ints) -> str:
        return "far from your own move, to meet the other goals"

    def _offsets(self, cameras: CameraBatch) -> Floats:
        rough = self.shot.rough
        return cameras.eyes - rough.poses.eyes[cameras.frames, None] if rough else np.zeros(cameras.eyes.shape)
