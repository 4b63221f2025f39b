"""Find a knot's best viewpoints with few rays, using the cost without rays as a lower bound."""

import numpy as np

from ...geometry.arrays import Floats, Ints, length
from ..framing_guide import Guide
from .moves import Moves
from .viewpoints import Candidates

BEAM = 110  # viewpoints kept at each knot
MOST_TESTED = 220  # viewpoints whose best move is tested with rays
EXAMINED = 150  # viewpoints that get rays at first
CERTAIN = 12
WIDENING = 1.4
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


def prune(places: Candidates, moves: Moves, duration: float, ahead: Floats, sectors: Ints) -> None:
    """Cast rays for the most promising viewpoints, and for more of them until the best `CERTAIN` are known."""

    def best(count: int) -> Ints:
        return np.argsort(crowded(moves.costs + places.costs * duration + ahead, sectors), kind="stable")[:count]

    count = EXAMINED
    while True:
        places.examine(best(count))
        promising = best(min(count - EXAMINED + BEAM, MOST_TESTED))
        moves.test(promising[places.usable[promising]])
        if count >= len(ahead) or np.isfinite(moves.arrivals()[best(CERTAIN)]).all():
            return
        count = int(WIDENING * count)
