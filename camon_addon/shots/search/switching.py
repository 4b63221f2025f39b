"""Choose one of a move's variations at each stop, so that the camera goes from one to the next calmly and in sight."""

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Floats, Ints, interpolate, length
from ..scene import ShotScene
from . import costs
from .moves import WIPE

# Each multiplies a square, in strides and seconds.
SWITCH = 4.0  # the speed at which the camera goes over to another variation
ACCELERATION = 1.0
SIGHT_SAMPLES = 3
NOTICED = 0.1  # the least cost of a frame that is worth more rays
MOST_ROUNDS = 5


class Switching:
    """The steps from each variation at one stop to each at the next. Costs are arrays (steps, from, to).

    Rays are cast along the best way only. Where that way is hindered, they are cast along all others of that step.
    """

    def __init__(self, scene: ShotScene, present: Floats, places: Floats, arrivals: Ints, clock: Ints) -> None:
        """`places` are (stops, variations, 3), reached on the frames `arrivals`. The clock stops during a hold."""
        self._scene, self._present, self._shifts = scene, present, places - present[arrivals, None]
        self._arrivals, self._clock = arrivals, clock
        self._starts, self._ends = arrivals[1:] - np.diff(clock[arrivals]), arrivals[1:]
        self._seconds = (self._ends - self._starts) * scene.guide.pace / scene.shot.fps
        strides, starts, ends = scene.guide.stride[self._ends], places[:-1, :, None], places[1:, None]
        apart = length(starts - places[:-1, None]) * length(places[1:, :, None] - ends)
        self._costs = SWITCH * apart / (strides**2 * self._seconds)[:, None, None]
        if scene.shot.motion.avoid_obstacles:
            is_blocked = scene.world.collides(self._starts, starts, ends, self._ends)
            is_blocked[:, 0, 0] = False  # the present move may curve round what a straight line meets
            self._costs[is_blocked] = np.inf
        velocities = (ends - starts) / (strides * self._seconds)[:, None, None, None]
        self._bends = _bend_costs(velocities, self._seconds, passes=(self._starts == arrivals[:-1])[1:])

    def cheapest_way(self, stays: Floats) -> Work[Floats | None]:
        """Return the eye on every frame, or None if walls are in the way. `stays` are the costs of the places."""
        is_examined, rounds = np.zeros(len(self._starts), dtype=bool), 0
        while True:
            yield Progress(1, "Adapting the move")
            eyes = self._eyes(_cheapest_picks(stays, self._costs, self._bends))
            hindrances = self._hindrances(np.arange(len(eyes)), eyes[:, None])[:, 0]
            hindered = np.append(0, np.cumsum(hindrances > NOTICED))
            due = np.flatnonzero((hindered[self._ends] > hindered[self._starts]) & ~is_examined)
            rounds += 1
            if not len(due) or rounds == MOST_ROUNDS:
                return eyes if np.isfinite(hindrances).all() else None
            for step in due:
                yield Progress(1, "Adapting the move")
                self._examine(step)
            is_examined[due] = True

    def _eyes(self, picks: list[int]) -> Floats:
        shifts = self._shifts[np.arange(len(picks)), picks]
        return self._present + interpolate(self._clock, self._clock[self._arrivals], shifts)

    def _examine(self, step: int) -> None:
        """Add what the scenery costs to every way of taking this step."""
        frames = np.arange(self._starts[step], self._ends[step] + 1)
        shares = np.linspace(0, 1, len(frames))[:, None, None]
        sources, targets = np.nonzero(np.isfinite(self._costs[step]))
        shifts = (1 - shares) * self._shifts[step, sources] + shares * self._shifts[step + 1, targets]
        hindrances = self._hindrances(frames, self._present[frames, None] + shifts)
        self._costs[step, sources, targets] += hindrances.sum(axis=0)

    def _hindrances(self, frames: Ints, eyes: Floats) -> Floats:
        """Return what the scenery costs cameras (t, n) on the way from each frame to the next."""
        scene = self._scene
        errors = costs.sight_error(scene, frames[:-1], eyes[:-1], SIGHT_SAMPLES)
        found = WIPE * scene.guide.pace / scene.shot.fps * errors**2
        if scene.shot.motion.avoid_obstacles:
            found[scene.world.collides(frames[:-1], eyes[:-1], eyes[1:], frames[1:])] = np.inf
        return found


def _bend_costs(velocities: Floats, seconds: Floats, passes: Bools) -> Floats:
    """Return the cost (stops between, before, here, after) of the change of velocity. In a hold, it drops to zero."""
    coming, going, squares = velocities[:-1], velocities[1:], length(velocities) ** 2
    products = (coming.swapaxes(1, 2) @ going.swapaxes(2, 3)).swapaxes(1, 2) * passes[:, None, None, None]
    changes = squares[:-1, :, :, None] + squares[1:, None] - 2 * products
    return ACCELERATION * changes / ((seconds[:-1] + seconds[1:]) / 2)[:, None, None, None]


def _cheapest_picks(stays: Floats, switches: Floats, bends: Floats) -> list[int]:
    """Return the best variation at each stop, by dynamic programming over pairs, since a bend depends on three."""
    if not len(switches):
        return [int(stays[0].argmin())]
    steps = switches + stays[1:, None]
    totals, options = stays[0, :, None] + steps[0], []
    for step, bend in zip(steps[1:], bends, strict=True):
        options.append(totals[:, :, None] + bend)
        totals = options[-1].min(axis=0) + step
    picks = list(divmod(int(totals.argmin()), len(totals)))[::-1]
    for option in reversed(options):
        picks.append(int(option[:, picks[-1], picks[-2]].argmin()))
    return picks[::-1]
