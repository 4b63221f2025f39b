"""The roadmap's edges: what it costs to move from one knot's viewpoints to the next one's."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import TINY, Bools, Floats, Ints, length, unit
from ..geometry.rotations import tube_round
from . import costs
from .goals import Stage
from .model import Pin
from .viewpoints import Viewpoints

# Each multiplies the square of a rate of change.
TRAVEL = 0.4
ORBIT = 1.5
DOLLY = 1.5
OVER_TURN_RATE = 20.0
GRAZE = 4.0  # for a move that passes a surface closely
WIPE = 2 * costs.SIGHT  # even a brief loss of the subject is noticed
PROMISING = 380  # viewpoints whose best move is tested with rays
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


def arrive(stage: Stage, before: Layer, frame: int, found: Viewpoints, duration: float) -> tuple[Floats, Ints]:
    """The least total with which each viewpoint can be reached, and from where.

    Rays are spent on each promising viewpoint's best move, and on a few more only if that one is hindered.
    """
    totals, steps = _move_costs(stage, before, frame, found.eyes)
    previous = totals.argmin(axis=1)
    hoped = totals[np.arange(len(totals)), previous].astype(float)
    tried = np.argsort(hoped + found.costs * duration + way_to_pin(stage, frame, found.eyes), kind="stable")
    tried = tried[: min(PROMISING, np.isfinite(hoped).sum())]

    def with_hindrance(targets: Ints, sources: Ints) -> Floats:
        moves = before.eyes[sources], found.eyes[targets]
        return totals[targets, sources] + _hindrance(stage, before.frame, frame, *moves, duration)

    arrival = np.full(len(totals), np.inf)
    arrival[tried] = with_hindrance(tried, previous[tried])
    hindered = tried[arrival[tried] > hoped[tried] + 0.5][:RETRIED]
    if len(hindered):
        count = min(RETRIES, len(before.eyes))
        others = np.hstack([np.argpartition(by[hindered], count - 1)[:, :count] for by in (totals, steps)])
        options = with_hindrance(np.repeat(hindered, 2 * count), others.ravel()).reshape(others.shape)
        better = options.min(axis=1) < arrival[hindered]
        previous[hindered[better]] = others[better, options[better].argmin(axis=1)]
        arrival[hindered[better]] = options[better].min(axis=1)
    return arrival + before.totals[0], previous


def _hindrance(stage: Stage, first: int, last: int, starts: Floats, ends: Floats, duration: float) -> Floats:
    """What the scenery adds to the cost of each move: without bound if it is in the way."""
    cost, free = np.zeros(len(starts)), np.ones(len(starts), dtype=bool)
    if stage.shot.motion.avoid_obstacles and len(starts):
        then, now = np.array([first]), np.array([last])
        free = ~stage.world.collides(then, starts[None], ends[None], now)[0]
        starts, ends = starts[free], ends[free]
        tube = 0.6 * stage.guide.clearance * tube_round(ends - starts)
        grazes = stage.world.collides(then, (starts[:, None] + tube)[None], (ends[:, None] + tube)[None], now)
        cost[free] = GRAZE * grazes[0].sum(axis=1) ** 2 / 4
    # A pillar's shadow can pass between two knots that both have a clear view.
    between = np.unique(np.linspace(first, last, 5).round().astype(int))[1:-1]
    if len(between) and len(starts):
        eyes = starts + ((between - first) / (last - first))[:, None, None] * (ends - starts)
        cost[free] += WIPE * duration * (costs.sight_error(stage, between, eyes, 2) ** 2).mean(axis=0)
        cost[free] += duration * stage.confines.cost(between, eyes).mean(axis=0)
    return np.where(free, cost, np.inf)


def _move_costs(stage: Stage, before: Layer, frame: int, eyes: Floats) -> tuple[Floats, Floats]:
    """Totals above the best so far, and squared lengths, of all moves: arrays (to, from)."""
    guide = stage.guide
    seconds, scale = (frame - before.frame) / stage.shot.fps, guide.distance[frame]
    old, new = before.eyes - guide.centre[before.frame], eyes - guide.centre[frame]
    steps = _squared_distances(new / scale, (before.eyes - guide.centre[frame]) / scale)
    weight = 4 ** (stage.shot.motion.smoothness - 0.5) / (seconds * guide.pace)

    def features(offsets: Floats, places: Floats) -> Floats:
        dolly = np.sqrt(DOLLY) * np.log(length(offsets) / scale + TINY)
        travel = np.sqrt(TRAVEL) * (places - guide.centre[frame]) / guide.stride[frame]
        return np.sqrt(weight) * np.column_stack([travel, np.sqrt(ORBIT) * unit(offsets), dolly])

    totals = _squared_distances(features(new, eyes), features(old, before.eyes), before.totals - before.totals[0])
    steepness = np.sqrt(weight * OVER_TURN_RATE)
    allowed = (steepness * guide.top_turn_rate * seconds) ** 2
    over = _squared_distances(steepness * unit(new), steepness * unit(old), -allowed)
    totals += np.maximum(over, 0, out=over)
    if {before.frame, frame} <= {pin.frame for pin in stage.shot.pins} and frame == before.frame + 1:
        return totals, steps  # a join: the move is already under way, at whatever speed
    np.putmask(totals, steps > np.float32((guide.top_speed * seconds / scale) ** 2 + 1e-6), np.inf)
    return totals, steps


def _squared_distances(first: Floats, second: Floats, plus: Floats | float = 0.0) -> Floats:
    """All pairs, plus a term for each of the second, in one matrix product."""
    left = np.column_stack([first, (first**2).sum(axis=1), np.ones(len(first))])
    right = np.column_stack([-2 * second, np.ones(len(second)), (second**2).sum(axis=1) + plus])
    return left.astype(np.float32) @ right.astype(np.float32).T
