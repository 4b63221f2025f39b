"""The goal of having no wall, trunk or bystander loom in front of the subjects."""

from collections.abc import Sequence

import numpy as np

from ...geometry.arrays import Floats, Ints
from ..scene import CameraBatch
from ..take import Take, commonest
from .base import Goal, ramp

LOOMS = (0.76, 0.62)  # of the way to the subjects: scenery begins to loom at the first, and does so fully at the second
MOVER_LOOMS = (0.92, 0.78)  # a bystander draws the eye from farther off
LEVEL = (0.9, 0.8)  # the upward part of a normal: a floor or a ceiling does not loom
RECEDING = 0.3  # what a wall counts that runs along the view, as in a corridor
SPOILT = 0.1  # the share of the frame from which the picture is no good


class ClearForeground(Goal):
    """Measures the share of the frame that is filled by things much nearer than the subjects."""

    ray_weight = 1.6
    weak_below = 0.4
    weak_seconds = 1.0

    def measure(self, cameras: CameraBatch) -> Floats:
        return _looming(cameras).mean(axis=-1)

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return 1 / (1 + (measured / SPOILT) ** 2)

    @classmethod
    def cost_with_rays(cls, goals: Sequence[Goal], cameras: CameraBatch, samples: int) -> Floats:
        # It levels off, so that the size does not give way for a picture that stays bad.
        return goals[0].weight[cameras.frames, None] * (1 - cls.score(np.ones(()), 1.5 * goals[0].measure(cameras)))

    def why_weak(self, take: Take, frames: Ints) -> str:
        cameras = take.cameras(frames)
        names = take.names_along(frames, cameras.depth_map.ends)
        return f"{commonest(names[_looming(cameras) > 0]) or 'scenery'} looms in the foreground"


def _looming(cameras: CameraBatch) -> Floats:
    """Return how much (t, n, spots) the surface on each spot looms."""
    depths, normals, moves = cameras.depth_map.surfaces
    nearness = np.where(moves, ramp(depths, *MOVER_LOOMS), ramp(depths, *LOOMS))
    squareness = np.abs(normals @ cameras.rotations[..., 2:])[..., 0]
    return nearness * ramp(np.abs(normals[..., 2]), *LEVEL) * (RECEDING + (1 - RECEDING) * ramp(squareness, 0.2, 0.6))
