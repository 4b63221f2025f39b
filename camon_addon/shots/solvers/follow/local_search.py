"""The stochastic local search of Bourne and Sattar, for the camera's position on one frame."""

from typing import NamedTuple

import numpy as np

from ....geometry.arrays import Floats

ROUNDS, MOVES_A_ROUND = 5, 600  # their 3,000 moves, in batches
SHRINK = 0.35
TURN = 2 * np.pi
PRUNE_SLACK = 0.3  # of the domain stays on the pruned side, because coherence may pull that way
# The start and the width of an axis' domain, in radii, by the sign of its pruning: 0, 1, and last -1.
DOMAINS = np.array([[-1, -PRUNE_SLACK, -1], [2, 1 + PRUNE_SLACK, 1 + PRUNE_SLACK]])
# Errors cost their square below these and grow linearly above, so that the camera settles without overshoot.
KNEES = np.array([[0.5], [0.5], [1.0]])


class FrameProblem(NamedTuple):
    """The cost of a position on one frame. Positions (3, n) are relative to the target, in wanted distances."""

    height: float
    bearing: float  # of the wanted place, anticlockwise from +X
    weights: Floats  # height, distance, orientation
    coherent: Floats  # where the camera would be if it kept its motion
    inertia: float
    slope: Floats  # of the cost, up towards occluded places
    safe: Floats  # where to go when all is occluded
    safe_weight: float

    def errors(self, places: Floats) -> Floats:
        """Return the wanted minus the actual height, distance and bearing (3, n)."""
        x, y, z = places
        turn = self.bearing - np.arctan2(y, x)
        return np.array([self.height - z, 1 - np.sqrt(x * x + y * y + z * z), turn - TURN * np.rint(turn / TURN)])

    def constraint_cost(self, places: Floats) -> Floats:
        cost = (self.weights * KNEES[:, 0]) @ np.sqrt(self.errors(places) ** 2 + KNEES**2) + self.slope @ places
        if self.safe_weight > 1e-3:
            cost += self.safe_weight * KNEES[1] * np.sqrt(_squared_gaps(places, self.safe) + KNEES[1] ** 2)
        return cost

    def coherence_cost(self, places: Floats) -> Floats:
        return 0.5 * self.inertia * _squared_gaps(places, self.coherent)


def _squared_gaps(places: Floats, point: Floats) -> Floats:
    gaps = places - point[:, None]
    return np.einsum("dn,dn->n", gaps, gaps)


def search(problem: FrameProblem, radius: float, competitive: bool, rng: np.random.Generator) -> Floats:
    """Return the cheapest place found in a box that starts round the likely position and closes in on the best."""
    best = problem.coherent
    for chance in rng.random((ROUNDS, 3, MOVES_A_ROUND)):
        low, width = radius * DOMAINS[:, pruning(problem, best, competitive), None]
        places = chance * width + (best[:, None] + low)
        places[:, 0] = best
        best = places[:, (problem.constraint_cost(places) + problem.coherence_cost(places)).argmin()]
        radius *= SHRINK
    return best


def pruning(problem: FrameProblem, place: Floats, competitive: bool) -> list[int]:
    """Return for each axis the sign of the way that the constraints want to go, or 0 to search both ways."""
    (x, y, _), (height, distance, orientation) = place.tolist(), problem.errors(place).tolist()
    outwards, around = _signs(distance * x, distance * y), _signs(-orientation * y, orientation * x)
    if competitive:
        level = outwards if problem.weights[1] * abs(distance) >= problem.weights[2] * abs(orientation) else around
    else:
        level = [first * (first == second) for first, second in zip(outwards, around, strict=True)]
    return [*level, *_signs(height)]


def _signs(*values: float) -> list[int]:
    return [(value > 0) - (value < 0) for value in values]
