"""The cost of moving from one knot's viewpoints to the next one's."""

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import TINY, Bools, Floats, Ints, length
from ...geometry.rotations import tube_round
from ..goals.visibility import SIGHT
from ..model import Pin
from ..scene import ShotScene
from . import costs
from .knots import Knot

# Each multiplies the square of a rate of change.
TRAVEL = 0.8
ACCELERATION = 2.2
ORBIT = 1.5
DOLLY = 1.5
OVER_TURN_RATE = 20.0
DASH = 20.0

# A camera moves only for a reason, so any move has a price however slow it is.
SETTING_OFF = 0.25
MOVING = 0.08  # for each second
MOVING_IN_REST = 9.0  # the same while the subjects rest
GRAZE = 4.0  # for a move that passes a surface closely
WIPE = 3 * SIGHT  # even a brief loss of the subject is noticed
MOMENTUM_SECONDS = 0.8  # the lattice is too coarse to tell the acceleration from one move alone
FOLLOWING = 0.8  # the share of the subjects' step that is free of `TRAVEL` under a view angle
IN_CUE = 0.2  # of all these, where a keyed goal asks for a move
NEVER = 1e4
RETRIED = 24
RETRIES = 4
ROWS_AT_ONCE = 100  # for a larger product BLAS starts threads, which cost more than they save


@dataclass(frozen=True)
class ReachedViewpoints:
    """The viewpoints that can be reached at one knot, best first, each with its cheapest way there."""

    frame: int
    eyes: Floats
    totals: Floats
    blind: Bools
    previous: Ints
    by_cut: Bools
    stands: Bools  # the camera did not move to get here
    velocities: Floats  # of the last moves, blurred over `MOMENTUM_SECONDS`, in world units a frame


def velocities_after(scene: ShotScene, before: ReachedViewpoints, sources: Ints, frame: int, eyes: Floats) -> Floats:
    """Return the blurred velocities of cameras that have come to `eyes` from those viewpoints."""
    frames = frame - before.frame
    kept = np.exp(-frames * scene.guide.pace / (MOMENTUM_SECONDS * scene.shot.fps))
    return kept * before.velocities[sources] + (1 - kept) * (eyes - before.eyes[sources]) / frames


def next_pin(scene: ShotScene, frame: int) -> Pin | None:
    """Return the next pin, unless the subjects teleport before it."""
    cut = next((teleport for teleport in scene.guide.teleports if teleport > frame), scene.shot.frame_count)
    return next((pin for pin in scene.shot.pins if frame < pin.frame < cut), None)


class Moves:
    """The best way to each of a knot's viewpoints. Its cost is a lower bound until it is tested with rays."""

    def __init__(self, scene: ShotScene, before: ReachedViewpoints, knot: Knot, eyes: Floats, staying: Ints) -> None:
        """The first of `eyes` are those of `before` that `staying` lists."""
        self._scene, self._before, self._frame, self._eyes = scene, before, knot.frame, eyes
        self._duration = (knot.frame - before.frame) * scene.guide.pace / scene.shot.fps
        price = SETTING_OFF * before.stands + self._duration * (MOVING_IN_REST if knot.rests else MOVING)
        price = np.full(len(price), NEVER) if knot.is_held else price * (not knot.is_cued)
        self._totals = _MoveCosts(scene, before, knot, eyes, price)
        self.previous, self.costs = self._totals.least()
        standing = self._totals.without_price(staying)
        stays = np.flatnonzero(standing <= self.costs[: len(staying)])
        self.previous[stays], self.costs[stays] = staying[stays], standing[stays]
        self._rows, self.tested = np.arange(len(eyes)), np.zeros(len(eyes), dtype=bool)

    def keep(self, chosen: Ints) -> None:
        """Forget all other viewpoints. The chosen ones are numbered anew."""
        self._rows, self._eyes = self._rows[chosen], self._eyes[chosen]
        self.previous, self.costs, self.tested = self.previous[chosen], self.costs[chosen], self.tested[chosen]

    def test(self, chosen: Ints) -> None:
        """Cast rays along the best move to each chosen viewpoint, and try a few others where it is blocked."""
        if not len(new := chosen[~self.tested[chosen] & np.isfinite(self.costs[chosen])]):
            return
        hoped, self.tested[new] = self.costs[new], True
        self.costs[new] = hoped + self._scenery_cost(new, self.previous[new])
        if len(hindered := new[self.costs[new] > hoped + 0.5][:RETRIED]):
            self._retry(hindered)

    def arrivals(self) -> Floats:
        """Return the least total cost at which each viewpoint is known to be reachable."""
        return np.where(self.tested, self.costs + self._before.totals[0], np.inf)

    def _retry(self, targets: Ints) -> None:
        count, (totals, steps) = min(RETRIES, len(self._before.eyes)), self._totals.rows(self._rows[targets])
        others = np.hstack([np.argpartition(by, count - 1)[:, :count] for by in (totals, steps)])
        options = self._scenery_cost(np.repeat(targets, 2 * count), others.ravel()).reshape(others.shape)
        options += np.take_along_axis(totals, others, axis=1)
        better = options.min(axis=1) < self.costs[targets]
        self.previous[targets[better]] = others[better, options[better].argmin(axis=1)]
        self.costs[targets[better]] = options[better].min(axis=1)

    def _scenery_cost(self, targets: Ints, sources: Ints) -> Floats:
        moves = self._before.eyes[sources], self._eyes[targets]
        return _scenery_cost(self._scene, self._before.frame, self._frame, *moves, self._duration)


def _scenery_cost(scene: ShotScene, first: int, last: int, starts: Floats, ends: Floats, duration: float) -> Floats:
    """Return what the scenery adds to the cost of each move: infinity if it is in the way."""
    cost, free = np.zeros(len(starts)), np.ones(len(starts), dtype=bool)
    if scene.shot.motion.avoid_obstacles:
        tube = 0.6 * scene.guide.clearance * tube_round(ends - starts)
        lines = (starts[:, None] + tube)[None], (ends[:, None] + tube)[None]
        met = scene.world.collides(np.array([first]), *lines, np.array([last]))[0]
        cost, free = GRAZE * np.count_nonzero(met, axis=1) ** 2 / 4, ~met[:, 0]
        starts, ends = starts[free], ends[free]
    # A pillar's shadow can pass between two knots that both have a clear view.
    between = np.array(sorted({round(first + (last - first) * quarter / 4) for quarter in range(5)})[1:-1])
    if len(between) and len(starts):
        eyes = starts + ((between - first) / (last - first))[:, None, None] * (ends - starts)
        cost[free] += WIPE * duration * (costs.sight_error(scene, between, eyes, 2) ** 2).mean(axis=0)
        cost[free] += duration * scene.confines.cost(between, eyes).mean(axis=0)
    return np.where(free, cost, np.inf)


class _MoveCosts:
    """The cost without rays of every move (to, from), plus the cost so far above the best."""

    def __init__(self, scene: ShotScene, before: ReachedViewpoints, knot: Knot, eyes: Floats, price: Floats) -> None:
        guide, frame, seconds = scene.guide, knot.frame, (knot.frame - before.frame) / scene.shot.fps
        weight, scale = 4 ** (scene.shot.motion.smoothness - 0.5) / (seconds * guide.pace), guide.distance[frame]
        weight *= IN_CUE if knot.is_cued else 1
        places = np.concatenate([eyes, before.eyes]) - guide.centre[frame]
        offsets = np.concatenate([places[: len(eyes)], before.eyes - guide.centre[before.frame]])
        distances = length(offsets)[:, None] + TINY
        coasted = places + np.pad(before.velocities * (frame - before.frame), ((len(eyes), 0), (0, 0)))
        # A view angle asks the camera to go along with the subjects, so that is no dearer than standing.
        along = FOLLOWING * min(1, length(guide.view[frame])) * (guide.centre[frame] - guide.centre[before.frame])
        carried = places + along * (np.arange(len(places)) >= len(eyes))[:, None]
        strides = np.hstack([carried, coasted / MOMENTUM_SECONDS]) / guide.stride[frame]
        features = np.hstack([strides, np.log(distances / scale), offsets / distances])
        features *= np.sqrt(weight * np.repeat([TRAVEL, ACCELERATION, DOLLY, ORBIT], [3, 3, 1, 3]))
        self._features, self._so_far = np.split(features, [len(eyes)]), before.totals - before.totals[0]
        self._calm = _SquaredDistances(features, len(eyes), self._so_far + price)
        steepness = np.sqrt(weight * OVER_TURN_RATE)
        allowed = (steepness * guide.top_turn_rate * seconds) ** 2
        self._over = _SquaredDistances(steepness * offsets / distances, len(eyes), -allowed)
        self._steps = _SquaredDistances(places / scale, len(eyes), 0.0)
        # At a join, the move is already under way, at whatever speed.
        is_join = {before.frame, frame} <= {pin.frame for pin in scene.shot.pins} and frame == before.frame + 1
        self._longest = np.float32(np.inf if is_join else (guide.top_speed * seconds / scale) ** 2 + 1e-6)
        may_dash = scene.shot.motion.top_speed or knot.is_cued or next_pin(scene, before.frame)
        self._brisk = self._longest * np.float32(1 if may_dash else (guide.brisk_speed / guide.top_speed) ** 2)
        self._dash = np.float32(weight * DASH * (scale / guide.stride[frame]) ** 2)

    def least(self) -> tuple[Ints, Floats]:
        """Return each viewpoint's best source and its total. Speed limits are checked last, as few break them."""
        totals = self._calm.rows(slice(None))
        sources = totals.argmin(axis=1)
        if len(fast := np.flatnonzero((self._over.to(sources) > 0) | (self._steps.to(sources) > self._brisk))):
            totals[fast] = self.rows(fast)[0]
            sources[fast] = totals[fast].argmin(axis=1)
        return sources, totals[np.arange(len(totals)), sources].astype(float)

    def without_price(self, sources: Ints) -> Floats:
        """Return the totals of the first viewpoints for a camera that stands there already, and only turns."""
        here, before = self._features
        turning = length(here[: len(sources)] - before[sources]) ** 2 + self._over.to(sources).clip(min=0)
        return self._so_far[sources] + turning

    def rows(self, targets: Ints) -> tuple[Floats, Floats]:
        """Return the totals and the squared lengths of all moves to some viewpoints."""
        totals, steps = self._calm.rows(targets) + self._over.rows(targets).clip(min=0), self._steps.rows(targets)
        totals += self._dash * (steps - self._brisk).clip(min=0)
        np.putmask(totals, steps > self._longest, np.inf)
        return totals, steps


class _SquaredDistances:
    """Squared distances from the first `count` points to the rest, plus an offset, as one matrix product."""

    def __init__(self, points: Floats, count: int, plus: Floats | float) -> None:
        both = np.ones((len(points), points.shape[1] + 2), dtype=np.float32)
        self._left, self._right, squares = both[:count], both[count:], np.einsum("nd,nd->n", points, points)
        self._left[:, :-2], self._left[:, -2] = points[:count], squares[:count]
        self._right[:, :-2], self._right[:, -1] = -2 * points[count:], squares[count:] + plus

    def rows(self, firsts: Ints | slice) -> Floats:
        left = self._left[firsts]
        gaps = np.empty((len(left), len(self._right)), dtype=np.float32)
        for start in range(0, len(left), ROWS_AT_ONCE):
            np.matmul(left[start : start + ROWS_AT_ONCE], self._right.T, out=gaps[start : start + ROWS_AT_ONCE])
        return gaps

    def to(self, others: Ints) -> Floats:
        """Return the value from each of the first points to one of the others."""
        return np.einsum("nd,nd->n", self._left[: len(others)], self._right[others])
