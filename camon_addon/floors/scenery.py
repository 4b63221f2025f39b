"""Ray and distance queries on a level's static geometry."""

import numpy as np
from scipy.spatial import KDTree

from ..geometry.arrays import Bools, Floats, unit
from ..geometry.rays.world import SCENERY, Hits, World
from ..levels.director.situation import RayQuery

NOW = np.zeros(1, int)
# Slightly askew, so that no ray runs along a wall.
ALL_ROUND = unit(np.concatenate([np.eye(3), -np.eye(3)]) + np.array([0.013, 0.021, 0.017]))
NEIGHBOURS = 128  # of which some are tried, since the very nearest can lie behind a wall


class Scenery:
    """A `World` at one time, which takes arrays of points of any shape."""

    def __init__(self, world: World, rays: RayQuery | None = None) -> None:
        self.world, self.rays = world, rays  # the second is for game cameras that avoid walls

    def blocks(self, starts: Floats, ends: Floats) -> Bools:
        return self.world.collides(NOW, starts[None], ends[None])[0]

    def transmittance(self, eyes: Floats, points: Floats) -> Floats:
        """How much of each point shows, from 0 to 1."""
        return self.world.transmittance(NOW, eyes[None], points[None], np.ones(1), SCENERY)[0]

    def first_hits(self, starts: Floats, ends: Floats, *, hiding: bool = False) -> Hits:
        """The first solid surfaces, or with `hiding` the first that cannot be seen through."""
        if not (starts.size and ends.size):
            shape = np.broadcast_shapes(starts.shape, ends.shape)[:-1]
            return Hits(np.full(shape, ""), np.ones(shape), np.zeros(shape))
        hits = self.world.first_hits(NOW, starts[None], ends[None], SCENERY if hiding else None)
        return Hits(*(column[0] for column in hits))

    def nearest(self, points: Floats, radius: float) -> tuple[Floats, Floats]:
        """Distance and offset from the nearest surface; inf and 0 beyond the radius."""
        if not points.size:
            return np.empty(points.shape[:-1]), points
        gaps, offsets = self.world.nearest(NOW, points.reshape(1, -1, 3), radius)
        return gaps.reshape(points.shape[:-1]), offsets.reshape(points.shape)

    def is_clear(self, points: Floats, radius: float) -> Bools:
        return np.isinf(self.nearest(points, radius)[0])

    def is_inside_solid(self, points: Floats, reach: float, open_air: Floats) -> Bools:
        """Whether each point sees back faces in nearly every direction. The solid may lack a bottom.

        The same holds in a room whose faces look outwards, but there a straight line leads to some `open_air`.
        """
        is_buried = self.first_hits(points[:, None], points[:, None] + reach * ALL_ROUND).from_behind.sum(axis=1) >= 5
        if len(enclosed := points[is_buried]):
            nearest = np.reshape(KDTree(open_air).query(enclosed, NEIGHBOURS)[1], (len(enclosed), -1))[:, ::8]
            nearest = nearest.clip(max=len(open_air) - 1)
            is_buried[is_buried] = self.blocks(enclosed[:, None], open_air[nearest]).all(axis=1)
        return is_buried
