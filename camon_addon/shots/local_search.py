"""The constraint-weighting paper's stochastic local search for one frame's camera position."""

from typing import NamedTuple

import numpy as np

from ..geometry.arrays import TINY, Floats, length
from ..geometry.rotations import wrap

ROUNDS, MOVES_A_ROUND = 10, 300  # the paper's 3,000 moves, in batches
SHRINK = 0.5
PRUNE_SLACK = 0.3  # of the domain stays on the pruned side, because coherence may pull that way
KNEE = 0.25  # errors cost their square below this and grow linearly above, so that the camera settles


class Problem(NamedTuple):
    """Positions are relative to the target, in units of the wanted distance."""

    height: float
    bearing: float  # of the wanted place, anticlockwise from +X
    weights: Floats  # height, distance, orientation
    coherent: Floats  # where the camera would be if it kept its motion
    inertia: float
    slope: Floats  # of the cost, up towards occluded places
    safe: Floats  # where to go when all is occluded
    safe_weight: float

    def errors(self, places: Floats) -> Floats:
        """Wanted minus actual (3, n)."""
        x, y, z = places.T
        return np.array([self.height - z, 1 - length(places), wrap(self.bearing - np.arctan2(y, x))])

    def constraint_cost(self, places: Floats) -> Floats:
        cost = self.weights @ (KNEE * np.hypot(self.errors(places), KNEE)) + places @ self.slope
        if self.safe_weight:
            cost += self.safe_weight * KNEE * np.hypot(length(places - self.safe), KNEE)
        return cost

    def coherence_cost(self, places: Floats) -> Floats:
        return 0.5 * self.inertia * length(places - self.coherent) ** 2


def search(problem: Problem, radius: float, competitive: bool, rng: np.random.Generator) -> Floats:
    """The cheapest place found in a domain that starts round the likely position and closes in on the best."""
    best = problem.coherent
    chances = rng.random((ROUNDS, MOVES_A_ROUND, 3))
    for chance in chances:
        way = pruning(problem, best, competitive)
        low, high = -radius * np.where(way > 0, PRUNE_SLACK, 1), radius * np.where(way < 0, PRUNE_SLACK, 1)
        places = best + low + chance * (high - low)
        places[0] = best
        best = places[(problem.constraint_cost(places) + problem.coherence_cost(places)).argmin()]
        radius *= SHRINK
    return best


def pruning(problem: Problem, place: Floats, competitive: bool) -> Floats:
    """For each axis, the sign of the way that the constraints want to go, or 0 to search both ways."""
    height, distance, orientation = errors = problem.errors(place)
    flat = place[:2] / (np.hypot(*place[:2]) + TINY)
    outwards, round_ = np.sign(distance * flat), np.sign(orientation * np.array([-flat[1], flat[0]]))
    costs = problem.weights * np.abs(errors)
    level = (outwards if costs[1] >= costs[2] else round_) if competitive else outwards * (outwards == round_)
    return np.array([*level, np.sign(height)])
