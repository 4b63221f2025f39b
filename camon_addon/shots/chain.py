"""A roadmap through space and time: the cheapest collision-free chain of viewpoints, one at each knot."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import CamOnError
from ..geometry.arrays import TINY, Bools, Floats, Ints, length, limit_length, runs, unit
from ..geometry.rotations import tube_round
from ..progress import Progress, Work, portion
from . import costs
from .goals import Stage
from .model import Pin
from .viewpoints import Viewpoints, ViewpointSearch

KNOT_SECONDS = 0.3
# Each multiplies the square of a rate of change.
TRAVEL = 0.4
ORBIT = 1.5
DOLLY = 1.5
OVER_TURN_RATE = 20.0
GRAZE = 4.0  # for a move that passes a surface closely
WIPE = 2 * costs.SIGHT  # even a brief loss of the subject is noticed
CUT = 40.0
BLIND_SECONDS = 0.75  # for this long without a view, a chain counts as having no path
BEAM = 250  # viewpoints kept at each knot
CARRIED = 16
PROMISING = 380  # viewpoints whose best move is tested with rays
RETRIED = 80
RETRIES = 4


class Chain(NamedTuple):
    frames: Ints
    eyes: Floats
    cuts: tuple[int, ...]  # the first knot after each cut
    blind: Bools


@dataclass(frozen=True)
class _Layer:
    """The viewpoints that can be reached at one knot, best first, each with its cheapest way there."""

    frame: int
    eyes: Floats
    totals: Floats
    blind: Bools
    previous: Ints
    by_cut: Bools


def find_chain(stage: Stage) -> Work[Chain]:
    chain = yield from portion(_search(stage, may_cut=False), 0, 0.9)
    blind_frames = max((chain.frames[last] - chain.frames[first] for first, last in runs(chain.blind)), default=0)
    if blind_frames >= BLIND_SECONDS * stage.shot.fps:
        chain = yield from portion(_search(stage, may_cut=True), 0.9, 1)
    return chain


def _knots(stage: Stage) -> Ints:
    count, teleports = stage.shot.frame_count, np.array(stage.guide.teleports, dtype=int)
    step = max(1.0, KNOT_SECONDS * stage.shot.fps / stage.guide.pace)
    pinned = np.array([pin.frame for pin in stage.shot.pins], dtype=int)
    regular = np.linspace(0, count - 1, int(np.ceil((count - 1) / step)) + 1).round().astype(int)
    return np.unique(np.concatenate([regular, teleports, teleports - 1, pinned]))


def _search(stage: Stage, may_cut: bool) -> Work[Chain]:
    search, knots = ViewpointSearch(stage), _knots(stage)
    rng = np.random.default_rng(stage.shot.seed)
    duration = stage.guide.pace * stage.shot.frame_count / stage.shot.fps / len(knots)
    layers: list[_Layer] = []
    for frame in knots.tolist():
        yield Progress(len(layers) / len(knots), "Searching for viewpoints")
        before = layers[-1] if layers else None
        if before is not None and frame not in stage.guide.teleports:
            found, arrival, previous = _advance(stage, search, before, frame, duration, rng)
            cut_allowed = (may_cut & ~found.blind) | (not np.isfinite(arrival).any())
        else:
            found = _pinned(stage, frame) or search.assess(frame, search.around(frame))
            arrival, previous, cut_allowed = np.full(len(found.eyes), np.inf), np.zeros(len(found.eyes), int), True
        after_cut = 0.0 if before is None else before.totals[0] + CUT
        by_cut = cut_allowed & (after_cut < arrival)
        arrival, previous = np.where(by_cut, after_cut, arrival), np.where(by_cut, 0, previous)
        totals = arrival + found.costs * duration
        kept = np.argsort(totals + _way_to_pin(stage, frame, found.eyes), kind="stable")[
            : min(BEAM, np.isfinite(totals).sum())
        ]
        kept = kept[np.argsort(totals[kept], kind="stable")]
        layers.append(_Layer(frame, found.eyes[kept], totals[kept], found.blind[kept], previous[kept], by_cut[kept]))
    return _trace(layers)


def _advance(
    stage: Stage, search: ViewpointSearch, before: _Layer, frame: int, duration: float, rng: np.random.Generator
) -> tuple[Viewpoints, Floats, Ints]:
    """The next knot's viewpoints, with `_arrive`'s answer for them."""
    if found := _pinned(stage, frame):
        arrival, previous = _arrive(stage, before, frame, found, duration)
        if np.isfinite(arrival).any():
            return found, arrival, previous
        pin = next(pin for pin in stage.shot.pins if pin.frame == frame)
        if pin.strict:
            raise CamOnError(f"No free path reaches {pin.label} in time. Move it, or raise Top Speed.")
    carried = stage.confines.project(np.array([frame]), _carry(stage, before, frame, rng)[None])[0]
    found = search.assess(frame, np.concatenate([search.around(frame), carried, _approach(stage, before, frame)]))
    return found, *_arrive(stage, before, frame, found, duration)


def _pinned(stage: Stage, frame: int) -> Viewpoints | None:
    eyes = [pin.eye for pin in stage.shot.pins if pin.frame == frame]
    return Viewpoints(np.array(eyes), np.zeros(1), np.zeros(1, dtype=bool)) if eyes else None


def _next_pin(stage: Stage, frame: int) -> Pin | None:
    return next((pin for pin in stage.shot.pins if pin.frame > frame), None)


def _approach(stage: Stage, before: _Layer, frame: int) -> Floats:
    """Steps towards the next pin, which may lie far outside the lattice."""
    if (pin := _next_pin(stage, frame)) is None:
        return np.empty((0, 3))
    eyes = before.eyes[:: 1 + len(before.eyes) // 40]
    eyes = np.concatenate([eyes, before.eyes[np.argsort(length(before.eyes - pin.eye))[:CARRIED]]])
    share = (frame - before.frame) / (pin.frame - before.frame)
    stride = 0.97 * stage.guide.top_speed * (frame - before.frame) / stage.shot.fps
    steps = np.array([min(1, haste * share) for haste in (1, 2.5)])[:, None, None] * (pin.eye - eyes)
    return (eyes + limit_length(steps, stride)).reshape(-1, 3)


def _way_to_pin(stage: Stage, frame: int, eyes: Floats) -> Floats:
    """A guess at what reaching the next pin will cost, so that the beam keeps viewpoints that can."""
    if (pin := _next_pin(stage, frame)) is None:
        return np.zeros(len(eyes))
    seconds, gaps = (pin.frame - frame) / stage.shot.fps, length(eyes - pin.eye)
    late = np.maximum(gaps / (0.7 * stage.guide.top_speed * seconds) - 1, 0)
    return (TRAVEL + ORBIT) * (gaps / stage.guide.stride[frame]) ** 2 / seconds + 1000 * late


def _carry(stage: Stage, before: _Layer, frame: int, rng: np.random.Generator) -> Floats:
    """Random steps from the best viewpoints so far: these go on where the lattice is out of reach or walled off."""
    guide = stage.guide
    eyes = before.eyes[:CARRIED]
    stride = 0.97 * guide.top_speed * (frame - before.frame) / stage.shot.fps
    follow = guide.centre[frame] - guide.centre[before.frame]
    offset = guide.centre[frame] - eyes
    close_in = offset - guide.distance[frame] * unit(offset)
    wander = rng.normal(size=eyes.shape) * 0.08 * guide.distance[frame]
    steps = np.stack([0 * eyes, close_in, follow + wander, close_in + np.roll(wander, 1, axis=0)])
    return (eyes + limit_length(steps, stride)).reshape(-1, 3)


def _arrive(stage: Stage, before: _Layer, frame: int, found: Viewpoints, duration: float) -> tuple[Floats, Ints]:
    """The least total with which each viewpoint can be reached, and from where.

    Rays are spent on each promising viewpoint's best move, and on a few more only if that one is hindered.
    """
    totals, steps = _move_costs(stage, before, frame, found.eyes)
    previous = totals.argmin(axis=1)
    hoped = totals[np.arange(len(totals)), previous].astype(float)
    tried = np.argsort(hoped + found.costs * duration + _way_to_pin(stage, frame, found.eyes), kind="stable")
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


def _move_costs(stage: Stage, before: _Layer, frame: int, eyes: Floats) -> tuple[Floats, Floats]:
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


def _trace(layers: list[_Layer]) -> Chain:
    picks = [0]
    for layer in layers[:0:-1]:
        picks.append(int(layer.previous[picks[-1]]))
    picked = list(zip(layers, reversed(picks), strict=True))
    return Chain(
        frames=np.array([layer.frame for layer in layers]),
        eyes=np.array([layer.eyes[pick] for layer, pick in picked]),
        cuts=tuple(knot for knot, (layer, pick) in enumerate(picked) if knot and layer.by_cut[pick]),
        blind=np.array([layer.blind[pick] for layer, pick in picked]),
    )
