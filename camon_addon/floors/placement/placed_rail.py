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
    scenery, headings, centres = floor.scenery, rail.headings, middles[:, None]
    right = across(middles - rail.points[starts])[0][:, None]
    sides = (
        MARGIN * floor.walker.height / 2 * (np.sin([[ASIDE], [-ASIDE]]) * right + np.cos(ASIDE) * np.cross(right, UP))
    )
    free = scenery.first_hits(centres, centres + sides).fractions
    points = centres + np.pad(
        sides * np.where(free < 1, SHORT_OF_A_WALL * free, 1)[..., None], ((0, 0), (1, 0), (0, 0))
    )
    best, fewest, rows = starts.copy(), np.full(len(starts), np.inf), np.arange(len(starts))
    for way in range(0, len(rail.points), 2):
        stops = (starts[rows] + way).clip(max=len(rail.points) - 1)
        lines = middles[rows] - rail.points[stops]
        is_behind = (np.einsum("nd,nd->n", lines, headings[stops]) >= -PAST * length(lines)) & (
            length(lines[:, :2]) >= floor.walker.height / 2
        )
        goes_on = (is_behind & (stops == starts[rows] + way)) | (not way)
        if not len(rows := rows[goes_on]):
            break
        hidden = scenery.blocks(points[rows], rail.points[stops[goes_on], None]) @ [3, 1, 1]
        is_better = hidden < fewest[rows]
        best[rows[is_better]], fewest[rows[is_better]] = stops[goes_on][is_better], hidden[is_better]
        rows = rows[hidden > 0]
    return best
