"""The way that the player is going on each spot: away from where it starts."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ...geometry.arrays import Floats, Ints, length, unit
from ..floor import Floor

SMOOTHING = 1.0  # player heights
ACROSS, BACKWARDS = np.cos(np.radians([70, 125]))


class Flow:
    """Level directions that are shorter than 1 where ways part or meet."""

    def __init__(self, floor: Floor) -> None:
        feet, count = floor.spots.feet, len(floor.spots)
        here, there = np.concatenate([floor.steps, floor.steps[:, ::-1], floor.leaps]).T.astype(np.int32)
        graph = csr_array((length(feet[there] - feet[here]) + 1e-6, (here, there)), shape=(count, count))
        walked = np.nan_to_num(dijkstra(graph, indices=floor.starts, min_only=True), posinf=0)
        self._feet, onwards = feet, np.zeros((count, 2))
        here, there = floor.steps.T
        for end in (here, there):
            np.add.at(onwards, end, (walked[there] - walked[here])[:, None] * (feet[there] - feet[here])[:, :2])
        self._ways, neighbours = unit(onwards), floor.graph.sum(axis=1)[:, None]
        for _ in range(min(200, round(2 * (SMOOTHING * floor.walker.height / floor.spots.spacing) ** 2))):
            self._ways = (self._ways + floor.graph @ self._ways) / (1 + neighbours)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._feet)

    def along(self, places: Floats, headings: Floats) -> Floats:
        """Return how far the player goes with these level headings, at the spots nearest to the places: -1 to 1."""
        return np.einsum("nd,nd->n", self._ways[self._tree.query(places)[1]], headings)

    def opposition(self, spots: Ints, yaws: Floats) -> Floats:
        """Return how squarely views with these yaws (..., spots) look back at where the player comes from, 0 to 1."""
        x, y = self._ways[spots].T
        return ((ACROSS - (y * np.cos(yaws) - x * np.sin(yaws))) / (ACROSS - BACKWARDS)).clip(0, 1) * np.hypot(x, y)
