"""Find a knot's best viewpoints with few rays, using the cost without rays as a lower bound."""

import numpy as np

from ...geometry.arrays import TINY, Floats, Ints, length
from ..framing_guide import Guide
from .moves import Moves
from .viewpoints import Candidates

BEAM = 84  # viewpoints kept at each knot
MOST_TESTED = 200  # viewpoints whose best move is tested with rays
CONSIDERED = 300  # viewpoints whose framing is worked out
EXAMINED = 125  # viewpoints that get rays at first
CERTAIN, ENOUGH = 6, 24
WIDENING = 1.4
GUESS = 2.0  # multiplies the squares of rough errors, and errs on the low side
SECTOR, CLOSE_IN = np.radians(24), 0.65
CROWDING = 0.3  # what a viewpoint loses for each better one in its sector


def sectors_of(guide: Guide, frame: int, eyes: Floats) -> Ints:
    """Number the viewpoints by the side of the subjects on which they lie, and by whether they are close in."""
    offsets = eyes - guide.centre[frame]
    sides = (np.arctan2(offsets[:, 1], offsets[:, 0]) + np.pi) // SECTOR
    return (2 * sides + (length(offsets) < CLOSE_IN * guide.distance[frame])).astype(np.int8)


def crowded(promises: Floats, sectors: Ints) -> Floats:
    """Add the cost of crowding. Without it the beam fills up on one side, which may turn out to be a dead end."""
    order = np.lexsort((promises, sectors))
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - np.searchsorted(sectors[order], sectors[order])
    return promises + CROWDING * ranks


def worth_considering(guide: Guide, frame: int, eyes: Floats, promises: Floats, duration: float) -> Ints:
    """Return the viewpoints that may be among the best, by the way there and a guess at the size and the height."""
    offsets = eyes - guide.centre[frame]
    distances = length(offsets) + TINY
    guess = GUESS * np.log(distances / guide.distance[frame]) ** 2
    guess += GUESS * guide.view_is_free[frame] * ((offsets[:, 2] - guide.eye_height[frame]) / distances) ** 2
    ranked = crowded(promises + duration * guess, sectors_of(guide, frame, eyes))
    return np.sort(np.argsort(ranked, kind="stable")[:CONSIDERED])


def prune(places: Candidates, moves: Moves, duration: float, ahead: Floats, sectors: Ints) -> None:
    """Cast rays for the most promising viewpoints, and for more until `ENOUGH` are good or the best are known."""

    def best(count: int) -> Ints:
        return np.argsort(crowded(moves.costs + places.costs * duration + ahead, sectors), kind="stable")[:count]

    count = EXAMINED
    while True:
        places.examine(best(count))
        promising = best(min(count - EXAMINED + BEAM, MOST_TESTED))
        moves.test(promising[places.usable[promising]])
        is_reached = np.isfinite(moves.arrivals())
        # Where every picture is dirty, any that is not examined yet looks better than those that are.
        # Before a rest or a pin the search goes on all the same, since that choice lasts.
        has_enough = not ahead.any() and (is_reached & ~places.blind).sum() >= ENOUGH
        if count >= len(ahead) or has_enough or is_reached[best(CERTAIN)].all():
            return
        count = int(WIDENING * count)
