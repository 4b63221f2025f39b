"""The floor that the player can get to from its starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from ..core.errors import CamOnError
from ..core.progress import Progress, Work, portion
from ..geometry.arrays import UP, Bools, Floats, Ints, length
from .model import Walker
from .moves import find_leaps, find_steps
from .scenery import Scenery
from .spots import Spots, find_spots, spacing_for

NO_FLOOR = (
    "There is no floor with room for a player {height:.3g} m tall. Add a mesh that renders for the player to stand on, "
    "or check Height, Radius, Slope, Within and Ignore under Player and Floor."
)
HIGHEST_START = 3  # player heights above the floor


@dataclass(frozen=True)
class Floor:
    """The spots that the player can reach, and the steps and leaps (jumps and drops) between them."""

    scenery: Scenery
    walker: Walker
    spots: Spots  # those that were reached
    steps: Ints  # pairs, both ways
    leaps: Ints  # pairs, one way
    starts: Ints
    unreached: Spots

    @property
    def spot_area(self) -> float:
        return self.spots.spacing**2

    @cached_property
    def middles(self) -> Floats:
        return self.spots.feet + self.walker.middle * UP

    @cached_property
    def graph(self) -> csr_array:
        return graph_of(np.concatenate([self.steps, self.steps[:, ::-1]]), len(self.spots))

    def patches(self, spots: Ints) -> Ints:
        """Label the spots by connected component, counting only steps among them."""
        return connected_components(self.graph[spots][:, spots], directed=False)[1] if len(spots) else spots

    def grown(self, chosen: Bools, steps: int = 1) -> Bools:
        """Return the mask with every spot added that is within so many steps of a chosen one."""
        for _ in range(steps):
            chosen = chosen | (self.graph @ chosen.astype(float) > 0)
        return chosen


def graph_of(pairs: Ints, count: int) -> csr_array:
    return csr_array((np.ones(len(pairs)), tuple(pairs.T.astype(np.int32))), shape=(count, count))


def find_floor(
    scenery: Scenery, bounds: Floats, walker: Walker, starts: Mapping[str, Floats], grid: float | None
) -> Work[Floor]:
    """Find the floor that is reachable from the `starts`: positions of the feet, by name."""
    spots = yield from portion(find_spots(scenery, bounds, walker, spacing_for(bounds, walker, grid)), 0, 0.5)
    if not len(spots):
        raise CamOnError(NO_FLOOR.format(height=walker.height))
    first = np.array([_spot_under(scenery, spots, walker, name, feet) for name, feet in starts.items()])
    steps, is_open = yield from portion(find_steps(scenery, spots, walker), 0.5, 0.6)
    islands = connected_components(graph_of(steps, len(spots)), directed=False)[1]
    leaps = yield from portion(find_leaps(scenery, spots, walker, is_open, islands), 0.6, 0.95)
    yield Progress(0.95, "Finding what is in reach")
    hops, reached = graph_of(islands[leaps], islands.max() + 1), np.zeros(len(spots), dtype=bool)
    for island in np.unique(islands[first]):
        reached |= np.isin(islands, breadth_first_order(hops, island, return_predecessors=False))
    left = spots.take(~reached)
    reach, head = float(length(np.ptp(bounds, axis=0))), 0.9 * walker.height * UP
    left = left.take(~scenery.is_inside_solid(left.feet + walker.height / 2 * UP, reach, spots.feet[reached] + head))
    numbers = np.cumsum(reached) - 1
    steps, leaps = (numbers[pairs[reached[pairs[:, 0]]]] for pairs in (steps, leaps))
    return Floor(scenery, walker, spots.take(reached), steps, leaps, numbers[first], left)


def _spot_under(scenery: Scenery, spots: Spots, walker: Walker, name: str, feet: Floats) -> int:
    offsets, middle = spots.feet - feet, feet + walker.height / 2 * UP
    near = np.hypot(offsets[:, 0], offsets[:, 1]) <= walker.radius + 1.5 * spots.spacing
    near = np.flatnonzero(
        near & (offsets[:, 2] <= walker.height / 2) & (offsets[:, 2] >= -HIGHEST_START * walker.height)
    )
    near = near[~scenery.blocks(middle[None], spots.feet[near] + walker.height / 2 * UP)]
    if not len(near):
        raise CamOnError(
            f"The start {name!r} has no floor under it with room for a player {walker.height:.3g} m tall and "
            f"{2 * walker.radius:.3g} m wide. Move it onto open floor, or change the size under Player and Floor."
        )
    return int(near[length(offsets[near]).argmin()])
