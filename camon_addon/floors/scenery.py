"""A world that stands still, asked about points of any shape."""

import numpy as np

from ..geometry.arrays import Bools, Floats, unit
from ..geometry.world import Hits, World

NOW = np.zeros(1, int)
# Slightly askew, so that no ray runs along a wall.
ALL_ROUND = unit(np.concatenate([np.eye(3), -np.eye(3)]) + np.array([0.013, 0.021, 0.017]))


class Scenery:
    def __init__(self, world: World) -> None:
        self.world = world

    def blocks(self, starts: Floats, ends: Floats) -> Bools:
        return self.world.collides(NOW, starts[None], ends[None])[0]

    def first_hits(self, starts: Floats, ends: Floats) -> Hits:
        if not (starts.size and ends.size):
            shape = np.broadcast_shapes(starts.shape, ends.shape)[:-1]
            return Hits(np.full(shape, ""), np.ones(shape), np.zeros(shape))
        return Hits(*(column[0] for column in self.world.first_hits(NOW, starts[None], ends[None])))

    def nearest(self, points: Floats, radius: float) -> tuple[Floats, Floats]:
        """Distance and offset from the nearest surface; inf and 0 beyond the radius."""
        if not points.size:
            return np.empty(points.shape[:-1]), points
        gaps, offsets = self.world.nearest(NOW, points.reshape(1, -1, 3), radius)
        return gaps.reshape(points.shape[:-1]), offsets.reshape(points.shape)

    def is_clear(self, points: Floats, radius: float) -> Bools:
        return np.isinf(self.nearest(points, radius)[0])

    def buries(self, points: Floats, reach: float) -> Bools:
        """Inside a solid: its faces are seen from behind in nearly every direction. It may lack a bottom."""
        return self.first_hits(points[:, None], points[:, None] + reach * ALL_ROUND).from_behind.sum(axis=1) >= 5
