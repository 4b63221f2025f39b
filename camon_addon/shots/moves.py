"""The roadmap's edges: what it costs to move from one knot's viewpoints to the next one's."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import TINY, Bools, Floats, Ints, length, unit
from ..geometry.rotations import tube_round
from . import costs
from .goals import Stage
from .model import Pin

# Each multiplies the square of a rate of change.
TRAVEL = 0.4
ORBIT = 1.5
DOLLY = 1.5
OVER_TURN_RATE = 20.0
GRAZE = 4.0  # for a move that passes a surface closely
WIPE = 2 * costs.SIGHT  # even a brief loss of the subject is noticed
RETRIED = 80
RETRIES = 4


@dataclass(frozen=True)
class Layer:
    """The viewpoints that can be reached at one knot, best first, each with its cheapest way there."""

    frame: int
    eyes: Floats
    totals: Floats
    blind: Bools
    previous: Ints
    by_cut: Bools


def next_pin(stage: Stage, frame: int) -> Pin | None:
    """Beyond a teleport, no pin matters yet."""
    cut = next((teleport for teleport in stage.guide.teleports if teleport > frame), stage.shot.frame_count)
    return next((pin for pin in stage.shot.pins if frame < pin.frame < cut), None)


def way_to_pin(stage: Stage, frame: int, eyes: Floats) -> Floats:
    """A guess at what reaching the next pin will cost, so that the beam keeps viewpoints that can."""
    if (pin := next_pin(stage, frame)) is None:
        return np.zeros(len(eyes))
    seconds, gaps = (pin.frame - frame) / stage.shot.fps, length(eyes - pin.eye)
    late = np.maximum(gaps / (0.7 * stage.guide.top_speed * seconds) - 1, 0)
    return (TRAVEL + ORBIT) * (gaps / stage.guide.stride[frame]) ** 2 / seconds + 1000 * late


class Moves:
    """The best way to each of a knot's viewpoints. Its cost is a lower bound until it is tested with rays."""

    def __init__(self, stage: Stage, before: Layer, frame: int, eyes: Floats, duration: float) -> None:
        self._stage, self._before, self._frame, self._eyes, self._duration = stage, before, frame, eyes, duration
        self._totals = _move_costs(stage, before, frame, eyes)
        self.previous = self._totals.argmin(axis=1)
        self.costs = self._totals[np.arange(len(eyes)), self.previous].astype(float)  # above the best so far
        self.tested = np.zeros(len(eyes), dtype=bool)

    def test(self, chosen: Ints) -> None:
        """Rays are spent on each one's best move, and on a few more only if that is hindered. The best come first."""
        if not len(new := chosen[~self.tested[chosen] & np.isfinite(self.costs[chosen])]):
            return
        hoped, self.tested[new] = self.costs[new], True
        self.costs[new] = self._hindered(new, self.previous[new])
        if len(hindered := new[self.costs[new] > hoped + 0.5][:RETRIED]):
            self._retry(hindered)

    def arrivals(self) -> Floats:
        """The least total with which each viewpoint is known to be reached."""
        return np.where(self.tested, self.costs + self._before.totals[0], np.inf)

    def _retry(self, targets: Ints) -> None:
        count, origin = min(RETRIES, len(self._before.eyes)), self._before.eyes[0]
        steps = _squared_distances(self._eyes[targets] - origin, self._before.eyes - origin)
        others = np.hstack([np.argpartition(by, count - 1)[:, :count] for by in (self._totals[targets], steps)])
        options = self._hindered(np.repeat(targets, 2 * count), others.ravel()).reshape(others.shape)
        better = options.min(axis=1) < self.costs[targets]
        self.previous[targets[better]] = others[better, options[better].argmin(axis=1)]
        self.costs[targets[better]] = options[better].min(axis=1)

    def _hindered(self, targets: Ints, sources: Ints) -> Floats:
        moves = self._before.eyes[sources], self._eyes[targets]
        added = _hindrance(self._stage, self._before.frame, self._frame, *moves, self._duration)
        return self._totals[targets, sources] + added


def _hindrance(stage: Stage, first: int, last: int, starts: Floats, ends: Floats, duration: float) -> Floats:
    """What the scenery adds to the cost of each move: without bound if it is in the way."""
    cost, free = np.zeros(len(starts)), np.ones(len(starts), dtype=bool)
    if stage.shot.motion.avoid_obstacles:
        tube = 0.6 * stage.guide.clearance * tube_round(ends - starts)
        lines = (starts[:, None] + tube)[None], (ends[:, None] + tube)[None]
        met = stage.world.collides(np.array([first]), *lines, np.array([last]))[0]
        cost, free = GRAZE * np.count_nonzero(met, axis=1) ** 2 / 4, ~met[:, 0]
        starts, ends = starts[free], ends[free]
    # A pillar's shadow can pass between two knots that both have a clear view.
    between = np.array(sorted({round(first + (last - first) * quarter / 4) for quarter in range(5)})[1:-1])
    if len(between) and len(starts):
        eyes = starts + ((between - first) / (last - first))[:, None, None] * (ends - starts)
        cost[free] += WIPE * duration * (costs.sight_error(stage, between, eyes, 2) ** 2).mean(axis=0)
        cost[free] += duration * stage.confines.cost(between, eyes).mean(axis=0)
    return np.where(free, cost, np.inf)


def _move_costs(stage: Stage, before: Layer, frame: int, eyes: Floats) -> Floats:
    """Totals above the best so far, of all moves: an array (to, from)."""
    guide = stage.guide
    seconds, scale = (frame - before.frame) / stage.shot.fps, guide.distance[frame]
    old, new = before.eyes - guide.centre[before.frame], eyes - guide.centre[frame]
    weight = 4 ** (stage.shot.motion.smoothness - 0.5) / (seconds * guide.pace)

    def features(offsets: Floats, places: Floats) -> Floats:
        """Three columns for the place, one for the distance, and three for the bearing."""
        dolly = np.log(length(offsets) / scale + TINY)
        return np.column_stack([(places - guide.centre[frame]) / guide.stride[frame], dolly, unit(offsets)])

    ends, starts, so_far = features(new, eyes), features(old, before.eyes), before.totals - before.totals[0]
    calm = np.sqrt(weight * np.repeat([TRAVEL, DOLLY, ORBIT], [3, 1, 3]))
    steep = np.sqrt(weight * np.repeat([TRAVEL, DOLLY, ORBIT + OVER_TURN_RATE], [3, 1, 3]))
    allowance = weight * OVER_TURN_RATE * (guide.top_turn_rate * seconds) ** 2
    totals = _squared_distances(calm * ends, calm * starts, so_far)
    np.maximum(totals, _squared_distances(steep * ends, steep * starts, so_far - allowance), out=totals)
    if {before.frame, frame} <= {pin.frame for pin in stage.shot.pins} and frame == before.frame + 1:
        return totals  # a join: the move is already under way, at whatever speed
    steps = _squared_distances(new / scale, (before.eyes - guide.centre[frame]) / scale)
    np.putmask(totals, steps > np.float32((guide.top_speed * seconds / scale) ** 2 + 1e-6), np.inf)
    return totals


def _squared_distances(first: Floats, second: Floats, plus: Floats | float = 0.0) -> Floats:
    """All pairs, plus a term for each of the second, in one matrix product."""
    left = np.column_stack([first, (first**2).sum(axis=1), np.ones(len(first))])
    right = np.column_stack([-2 * second, np.ones(len(second)), (second**2).sum(axis=1) + plus])
    return left.astype(np.float32) @ right.astype(np.float32).T
