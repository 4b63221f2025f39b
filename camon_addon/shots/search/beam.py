"""Find a knot's best viewpoints with few rays, using the cost without rays as a lower bound."""

import numpy as np

from ...geometry.arrays import Floats, Ints
from .moves import Moves
from .viewpoints import Candidates

BEAM = 150  # viewpoints kept at each knot
MOST_TESTED = 260  # viewpoints whose best move is tested with rays
MARGINS = np.array([1.12, 1.08])  # on how many had to be examined and tested at the knot before
WIDENING = 1.3


class BeamPruner:
    """Casts rays for the most promising viewpoints, and for more of them until the best `BEAM` are certain."""

    def __init__(self) -> None:
        self._needed = np.array([BEAM, BEAM])

    def prune(self, places: Candidates, moves: Moves, duration: float, ahead: Floats) -> None:
        def promises() -> Floats:
            return moves.costs + places.costs * duration + ahead

        def best(count: int) -> Ints:
            return np.argsort(promises(), kind="stable")[:count]

        count, hopes, unhindered = len(ahead), promises(), moves.costs.copy()
        examined, tested = (self._needed * MARGINS).astype(int)
        while True:
            places.examine(best(examined))
            promising = best(MOST_TESTED if examined >= count else min(tested, MOST_TESTED))
            moves.test(promising[places.usable[promising]])
            beam = best(BEAM)
            if examined >= count or np.isfinite(moves.arrivals()[beam]).all():
                break
            examined, tested = int(WIDENING * examined), int(WIDENING * tested)
        bar = promises()[beam[-1]]
        needed = (hopes <= bar).sum(), (unhindered + places.costs * duration + ahead <= bar).sum()
        self._needed = np.maximum(needed, BEAM)
