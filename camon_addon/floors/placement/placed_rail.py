"""The rail of a placed camera, and where on it the director will have the camera for each spot."""

from typing import NamedTuple

import numpy as np

from ...geometry.arrays import UP, Floats, Ints, length, unit
from ...geometry.rotations import across
from ...levels.director.closing_in import ASIDE, MARGIN, PAST, SHORT_OF_A_WALL
from ...levels.director.dolly import TOO_NEAR
from ..floor import Floor

# High enough that a dolly starts behind the player, where it is foreseen. Any higher, and it hangs back from nooks.
ANGLE_WEIGHT = 3.0
DOLLY_LAG = 3  # points of a rail
SPOTS_AT_ONCE = 500


class PlacedRail(NamedTuple):
    """The rail of a placed camera."""

    controls: Floats
    points: Floats  # closely spaced
    distance: float  # that the dolly keeps behind the player
    least_distance: float

    @property
    def headings(self) -> Floats:
        return unit(np.gradient(self.points, axis=0))


def eyes_on(rail: PlacedRail, floor: Floor, spots: Ints) -> tuple[Floats, list[Floats]]:
    """Return for each spot where the dolly settles, and where the camera closes in to from there and to either side."""
    middles = floor.middles[spots]
    settled = _cheapest_points(rail, middles)
    starts = ((settled + lag).clip(0, len(rail.points) - 1) for lag in (0, -DOLLY_LAG, DOLLY_LAG))
    return rail.points[settled], [rail.points[_closed_in(rail, floor, middles, each)] for each in starts]


def _cheapest_points(rail: PlacedRail, middles: Floats) -> Ints:
    headings, best = rail.headings, [np.empty(0, int)]
    for first in range(0, len(middles), SPOTS_AT_ONCE):
        lines = middles[first : first + SPOTS_AT_ONCE, None] - rail.points
        away = length(lines)
        angles = np.arccos((np.einsum("npd,pd->np", lines, headings) / np.maximum(away, 1e-9)).clip(-1, 1))
        crowding = TOO_NEAR * (rail.least_distance - away).clip(min=0) ** 2
        best.append(((away - rail.distance) ** 2 + ANGLE_WEIGHT * angles**2 + crowding).argmin(axis=1))
    return np.concatenate(best)


def _closed_in(rail: PlacedRail, floor: Floor, middles: Floats, starts: Ints) -> Ints:
    """Return the points to which the director's `close_in` takes the camera, for players who stand still."""
    headings, radius = rail.headings, floor.walker.height / 2
    watched = np.concatenate([middles[:, None], _margins(floor, middles, rail.points[starts])], axis=1)
    best, fewest, rows = starts.copy(), np.full(len(starts), np.inf), np.arange(len(starts))
    for way in range(0, len(rail.points), 2):
        if way:
            rows = rows[starts[rows] + way < len(rail.points)]
            lines = rail.points[starts[rows] + way] - middles[rows]
            is_past = np.einsum("nd,nd->n", lines, headings[starts[rows] + way]) > PAST * length(lines)
            rows = rows[~is_past & (length(lines[:, :2]) >= radius)]
        if not len(rows):
            break
        # The middle outweighs both margins.
        hidden = floor.scenery.blocks(watched[rows], rail.points[starts[rows] + way, None]) @ [3, 1, 1]
        better = rows[is_better := hidden < fewest[rows]]
        best[better], fewest[better] = starts[better] + way, hidden[is_better]
        rows = rows[hidden > 0]
    return best


def _margins(floor: Floor, middles: Floats, eyes: Floats) -> Floats:
    """Return two points (spots, 2, 3) beside each middle, which a wall hides before it hides the player."""
    centres, right = middles[:, None], across(middles - eyes)[0][:, None]
    ways = np.sin([[ASIDE], [-ASIDE]]) * right + np.cos(ASIDE) * np.cross(right, UP)
    moves = MARGIN * floor.walker.height / 2 * ways
    free = floor.scenery.first_hits(centres, centres + moves).fractions
    return centres + moves * np.where(free < 1, SHORT_OF_A_WALL * free, 1)[..., None]
