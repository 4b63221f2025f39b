"""A roadmap through space and time: the cheapest collision-free chain of viewpoints, one at each knot."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import TINY, Bools, Floats, Ints, length, limit_length, runs, unit
from ..geometry.rotations import across
from ..progress import Progress, Work, portion
from .goals import Stage
from .viewpoints import Viewpoints, ViewpointSearch

KNOT_SECONDS = 0.25
# Each multiplies the square of a rate of change.
TRAVEL = 0.4
ORBIT = 1.5
DOLLY = 1.5
OVER_TURN_RATE = 20.0
GRAZE = 4.0  # for a move that passes a surface closely
CUT = 40.0
BLIND_SECONDS = 0.75  # for this long without a view, a chain counts as having no path
CARRIED = 16
RETRIES = 6


class Chain(NamedTuple):
    frames: Ints
    eyes: Floats
    cuts: tuple[int, ...]  # the first knot after each cut
    blind: Bools


@dataclass(frozen=True)
class _Layer:
    """The viewpoints that can be reached at one knot, each with its cheapest way there."""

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
    regular = np.linspace(0, count - 1, int(np.ceil((count - 1) / step)) + 1).round().astype(int)
    return np.unique(np.concatenate([regular, teleports, teleports - 1]))


def _search(stage: Stage, may_cut: bool) -> Work[Chain]:
    search, knots = ViewpointSearch(stage), _knots(stage)
    rng = np.random.default_rng(stage.shot.seed)
    duration = KNOT_SECONDS * min(1, stage.shot.frame_count / len(knots) / stage.shot.fps * 4 * stage.guide.pace)
    layers: list[_Layer] = []
    for frame in knots.tolist():
        yield Progress(len(layers) / len(knots), "Searching for viewpoints")
        before = layers[-1] if layers else None
        eyes = search.around(frame)
        if before is not None and frame not in stage.guide.teleports:
            found, _ = search.assess(frame, np.concatenate([eyes, _carry(stage, before, frame, rng)]))
            arrival, previous = _arrive(stage, before, frame, found)
            cut_allowed = may_cut or not np.isfinite(arrival).any()
        else:
            found, _ = search.assess(frame, eyes)
            arrival, previous, cut_allowed = np.full(len(found.eyes), np.inf), np.zeros(len(found.eyes), int), True
        by_cut = np.zeros(len(arrival), dtype=bool)
        if cut_allowed:
            best, total = (0, 0.0) if before is None else (before.totals.argmin(), before.totals.min() + CUT)
            by_cut = total < arrival
            arrival, previous = np.where(by_cut, total, arrival), np.where(by_cut, best, previous)
        kept = np.isfinite(arrival)
        totals = arrival + found.costs * duration
        layers.append(_Layer(frame, found.eyes[kept], totals[kept], found.blind[kept], previous[kept], by_cut[kept]))
    return _trace(layers)


def _carry(stage: Stage, before: _Layer, frame: int, rng: np.random.Generator) -> Floats:
    """Random steps from the best viewpoints so far: these go on where the lattice is out of reach or walled off."""
    guide = stage.guide
    eyes = before.eyes[np.argsort(before.totals, kind="stable")[:CARRIED]]
    stride = 0.97 * guide.top_speed * (frame - before.frame) / stage.shot.fps
    follow = guide.centre[frame] - guide.centre[before.frame]
    offset = guide.centre[frame] - eyes
    close_in = offset - guide.distance[frame] * unit(offset)
    wander = rng.normal(size=eyes.shape) * 0.08 * guide.distance[frame]
    steps = np.stack([0 * eyes, close_in, follow + wander, close_in + np.roll(wander, 1, axis=0)])
    return (eyes + limit_length(steps, stride)).reshape(-1, 3)


def _arrive(stage: Stage, before: _Layer, frame: int, found: Viewpoints) -> tuple[Floats, Ints]:
    """The least total with which each viewpoint can be reached, and from where."""
    totals, steps = _move_costs(stage, before, frame, found.eyes)
    rows = np.arange(len(totals))
    previous = totals.argmin(axis=1)
    arrival = totals[rows, previous].astype(float)
    if stage.shot.motion.avoid_obstacles:
        now, then = np.array([frame]), np.array([before.frame])
        # Rays are spent on each viewpoint's best move alone, and on a few more only if that one is blocked.
        stopped = stage.world.collides(then, before.eyes[None, previous], found.eyes[None], now)[0]
        stopped = np.flatnonzero(stopped & np.isfinite(arrival))
        if len(stopped):
            count = min(RETRIES, len(before.eyes))
            others = np.hstack([np.argpartition(by[stopped], count - 1)[:, :count] for by in (totals, steps)])
            blocked = stage.world.collides(then, before.eyes[None, others], found.eyes[None, stopped, None], now)[0]
            options = np.where(blocked, np.inf, totals[stopped[:, None], others])
            previous[stopped] = others[np.arange(len(stopped)), options.argmin(axis=1)]
            arrival[stopped] = options.min(axis=1)
        starts = before.eyes[previous]
        side, up = across(found.eyes - starts)
        tube = 0.6 * stage.guide.clearance * np.stack([side, -side, up, -up], axis=1)
        grazes = stage.world.collides(then, (starts[:, None] + tube)[None], (found.eyes[:, None] + tube)[None], now)
        arrival += GRAZE * grazes[0].sum(axis=1) ** 2 / 4
    return arrival + before.totals.min(), previous


def _move_costs(stage: Stage, before: _Layer, frame: int, eyes: Floats) -> tuple[Floats, Floats]:
    """Totals above the best so far, and squared lengths, of all moves: arrays (to, from)."""
    guide = stage.guide
    seconds, scale = (frame - before.frame) / stage.shot.fps, guide.distance[frame]
    old, new = before.eyes - guide.centre[before.frame], eyes - guide.centre[frame]
    steps = _squared_distances(new / scale, (before.eyes - guide.centre[frame]) / scale)
    turns = _squared_distances(unit(new), unit(old))
    dollies = _squared_distances(*(np.log(length(offsets) / scale + TINY)[:, None] for offsets in (new, old)))
    over = np.maximum(turns - np.float32((guide.top_turn_rate * seconds) ** 2), 0)
    calm = 4 ** (stage.shot.motion.smoothness - 0.5)
    totals = TRAVEL * steps + ORBIT * turns + DOLLY * dollies + OVER_TURN_RATE * over
    totals *= np.float32(calm / (seconds * guide.pace))
    totals += (before.totals - before.totals.min()).astype(np.float32)
    totals[steps > (guide.top_speed * seconds / scale) ** 2 + 1e-6] = np.inf
    return totals, steps


def _squared_distances(first: Floats, second: Floats) -> Floats:
    """All pairs in one matrix product."""
    left = np.column_stack([first, (first**2).sum(axis=1), np.ones(len(first))])
    right = np.column_stack([-2 * second, np.ones(len(second)), (second**2).sum(axis=1)])
    return left.astype(np.float32) @ right.astype(np.float32).T


def _trace(layers: list[_Layer]) -> Chain:
    picks = [int(layers[-1].totals.argmin())]
    for layer in layers[:0:-1]:
        picks.append(int(layer.previous[picks[-1]]))
    picked = list(zip(layers, reversed(picks), strict=True))
    return Chain(
        frames=np.array([layer.frame for layer in layers]),
        eyes=np.array([layer.eyes[pick] for layer, pick in picked]),
        cuts=tuple(knot for knot, (layer, pick) in enumerate(picked) if knot and layer.by_cut[pick]),
        blind=np.array([layer.blind[pick] for layer, pick in picked]),
    )
