"""Orbit motion: the camera circles the subjects at one distance."""

from functools import cached_property

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import Floats, Ints
from ...geometry.curves import smoothed
from ...geometry.rotations import direction_of
from ..model import Route
from ..scene import ShotScene
from .supports import Support


def plan(scene: ShotScene) -> Work[Route]:
    return Orbit(scene).best_route()


class Orbit(Support):
    """Genes: the azimuth half-way, the elevation, the logarithm of the distance, and by its sign the direction."""

    @cached_property
    def _pivot(self) -> Floats:
        return smoothed(self.scene.guide.centre, 0.5 * self.scene.shot.fps / self.scene.guide.pace)

    def bounds(self) -> Floats:
        return np.array([[-2 * np.pi, -1.4, -1.5, -1], [2 * np.pi, 1.4, 0.7, 1]])

    def seeds(self, rng: np.random.Generator) -> Floats:
        return rng.uniform([-np.pi, -0.2, -1, -1], [np.pi, 1, 0.3, 1], (500, 4))

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        shot = self.scene.shot
        sweep = shot.motion.orbit_angle * (frames / max(1, shot.frame_count - 1) - 0.5)[:, None]
        directions = direction_of(genes[:, 0] + np.where(genes[:, 3] < 0, -sweep, sweep), genes[:, 1])
        return self._pivot[frames, None] + self.scene.guide.scale * np.exp(genes[:, 2:3]) * directions
