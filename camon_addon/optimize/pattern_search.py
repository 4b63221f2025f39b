"""Pattern search, after Hooke and Jeeves, from several starts at once. It needs no slopes, so costs may have steps."""

from collections.abc import Callable

import numpy as np

from ..geometry.arrays import Floats, Ints, unit

# Takes points (n, values) and a ceiling (n,) for each. Any cost above its ceiling may be given as infinite.
Cost = Callable[[Floats, Floats], Floats]

GROWTH, SHRINKAGE = 1.3, 0.5
NARROWEST = 0.1  # of the longest step: a value that cannot improve now may do so once the others have moved
SLANTED_TRIALS = 3  # a slanted ridge blocks every step along an axis


class PatternSearch:
    """Improves each of `points` (starts, values) by trying steps round it.

    `steps` are the first ones for each value. A value with a step of 0 stays as it is.
    """

    def __init__(self, points: Floats, steps: Floats, rng: np.random.Generator) -> None:
        self.points, self._units, self._rng = points, steps, rng
        self.costs = np.full(len(points), np.inf)
        self._steps = np.ones(points.shape)
        self._joint, self._earlier = points, points

    def rate(self, cost: Cost) -> None:
        """Find the points' costs, at the start or after the cost has changed."""
        self.costs = cost(self.points, np.full(len(self.points), np.inf))

    def keep(self, chosen: Ints) -> None:
        self.points, self.costs, self._steps = self.points[chosen], self.costs[chosen], self._steps[chosen]
        self._joint, self._earlier = self._joint[chosen], self._earlier[chosen]

    def widen(self, least: float) -> None:
        """Lengthen the steps to at least this share of the first ones."""
        self._steps = self._steps.clip(min=least)

    def advance(self, cost: Cost) -> None:
        (starts, size), steps = self.points.shape, self._steps * self._units
        here, onwards = self.points[:, None], (self.points - self._earlier)[:, None]
        slants = unit(self._rng.normal(size=(SLANTED_TRIALS, size)))
        polls = here + steps[:, None] * np.concatenate([np.eye(size), -np.eye(size), slants])
        trials = np.concatenate([polls, self._joint[:, None], here + onwards, self._joint[:, None] + onwards], axis=1)
        costs, is_new = np.full(trials.shape[:2], np.inf), (trials != here).any(axis=2)
        costs[is_new] = cost(trials[is_new], self.costs[is_new.nonzero()[0]])

        forth, back = costs[:, :size], costs[:, size : 2 * size]
        helps = np.minimum(forth, back) < self.costs[:, None]
        self._steps = (self._steps * np.where(helps, GROWTH, SHRINKAGE)).clip(max=2)
        self._steps = np.maximum(self._steps, NARROWEST * self._steps.max(axis=1, keepdims=True))
        self._joint = self.points + steps * helps * np.where(forth <= back, 1, -1)  # all the steps that helped, at once
        self._earlier = (self._earlier + self.points) / 2
        improves = costs.min(axis=1) < self.costs
        self.points = np.where(improves[:, None], trials[np.arange(starts), costs.argmin(axis=1)], self.points)
        self.costs = np.minimum(self.costs, costs.min(axis=1))
