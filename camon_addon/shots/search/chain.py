"""Find the cheapest collision-free chain of viewpoints, one at each knot, by beam search."""

from typing import NamedTuple

import numpy as np

from ...core.errors import CamOnError
from ...core.progress import Progress, Work, portion
from ...geometry.arrays import Bools, Floats, Ints, length, limit_length, runs, unit
from ..scene import ShotScene
from .beam import BEAM, crowded, prune, sectors_of, worth_considering
from .knots import Knot, knots_of
from .moves import Moves, ReachedViewpoints, next_pin, velocities_after
from .outlook import Outlook
from .viewpoints import Candidates, Viewpoints, ViewpointSearch

CUT = 40.0
BLIND_SECONDS = 0.75  # for this long without a view, a chain counts as having no path
CARRIED = 16
STOPPING = 24  # the best viewpoints, at which a moving camera may come to a stand


class Chain(NamedTuple):
    """A rough path: one viewpoint for each knot."""

    frames: Ints
    eyes: Floats
    cuts: tuple[int, ...]  # the first knot after each cut
    blind: Bools


def find_chain(scene: ShotScene) -> Work[Chain]:
    chain = yield from portion(_search(scene, may_cut=False), 0, 0.9)
    blind_frames = max((chain.frames[last] - chain.frames[first] for first, last in runs(chain.blind)), default=0)
    if blind_frames >= BLIND_SECONDS * scene.shot.fps:
        chain = yield from portion(_search(scene, may_cut=True), 0.9, 1)
    return chain


def _search(scene: ShotScene, may_cut: bool) -> Work[Chain]:
    search, knots = ViewpointSearch(scene, in_steps=True), knots_of(scene)
    rng, outlook = np.random.default_rng(scene.shot.seed), Outlook(scene, search)
    layers: list[ReachedViewpoints] = []
    for knot, following in zip(knots, [*knots[1:], knots[-1]], strict=True):
        yield Progress(done := len(layers) / len(knots), "Searching for viewpoints")
        yield from portion(outlook.prepare(knot.frame), done, done)
        before, frame = layers[-1] if layers else None, knot.frame
        # A held camera cannot mend its choice later, and a cut reaches any viewpoint.
        keeps_all = following.is_held or may_cut
        if before is not None and (frame not in scene.guide.teleports or knot.is_held):
            found, arrival, previous = _advance(scene, search, outlook, before, knot, rng, keeps_all)
            is_too_late = scene.shot.frame_count - frame < BLIND_SECONDS * scene.shot.fps  # only a flash would follow
            cut_allowed = (may_cut & ~found.blind & (not (knot.is_held or is_too_late))) | (
                not np.isfinite(arrival).any()
            )
        else:
            found = _pinned(scene, frame) or search.survey(frame)
            arrival, previous, cut_allowed = np.full(len(found.eyes), np.inf), np.zeros(len(found.eyes), int), True
        after_cut = 0.0 if before is None else before.totals[0] + CUT
        by_cut = cut_allowed & (after_cut < arrival)
        arrival, previous = np.where(by_cut, after_cut, arrival), np.where(by_cut, 0, previous)
        totals = arrival + found.costs * knot.duration
        promise = totals + found.costs * knot.stay_ahead + outlook.cost_from(frame, found.eyes)
        promise = crowded(promise, sectors_of(scene.guide, frame, found.eyes))
        kept = np.argsort(promise, kind="stable")[: np.isfinite(totals).sum()][: None if following.is_held else BEAM]
        kept = kept[np.argsort(totals[kept], kind="stable")]
        eyes, previous, by_cut = found.eyes[kept], previous[kept], by_cut[kept]
        stands = by_cut if before is None else by_cut | (eyes == before.eyes[previous]).all(axis=1)
        velocities = np.tile(_subjects_step(scene, frame), (len(eyes), 1))  # as a take opens, it may be under way
        if before is not None:
            velocities[~by_cut] = velocities_after(scene, before, previous, frame, eyes)[~by_cut]
        blind = found.blind[kept]
        layers.append(ReachedViewpoints(frame, eyes, totals[kept], blind, previous, by_cut, stands, velocities))
    return _trace(layers)


def _advance(
    scene: ShotScene,
    search: ViewpointSearch,
    outlook: Outlook,
    before: ReachedViewpoints,
    knot: Knot,
    rng: np.random.Generator,
    keeps_all: bool,
) -> tuple[Viewpoints, Floats, Ints]:
    """Return the next knot's viewpoints, the least total cost of reaching each, and the viewpoint before each."""
    frame = knot.frame
    if found := _pinned(scene, frame):
        same = np.flatnonzero((before.eyes == found.eyes[0]).all(axis=1))[:1]
        moves = Moves(scene, before, knot, found.eyes, same)
        moves.test(np.arange(len(found.eyes)))
        if np.isfinite(moves.arrivals()).any():
            return found, moves.arrivals(), moves.previous
        pin = next(pin for pin in scene.shot.pins if pin.frame == frame)
        if pin.strict:
            raise CamOnError(f"No free path reaches {pin.label} in time. Move it, or raise Top Speed.")
    staying = np.flatnonzero(
        before.stands | (np.arange(len(before.eyes)) < STOPPING) | (knot.stay_ahead + knot.rests > 0)
    )
    eyes = before.eyes[staying]
    if not knot.is_held:
        carried = scene.confines.project(np.array([frame]), _carry(scene, before, frame, rng)[None])[0]
        leads = _approach(scene, before, frame), outlook.set_ups_near(frame)
        eyes = np.concatenate([eyes, search.around(frame), carried, *leads])
    moves = Moves(scene, before, knot, eyes, staying)
    if keeps_all:
        places = Candidates(scene, frame, eyes)
        places.examine(np.arange(len(eyes)))
        moves.test(np.flatnonzero(places.usable))
    else:
        duration, ahead = knot.duration + knot.stay_ahead, outlook.cost_from(frame, eyes)
        moves.keep(chosen := worth_considering(scene.guide, frame, eyes, moves.costs + ahead, duration))
        places = Candidates(scene, frame, eyes := eyes[chosen])
        prune(places, moves, duration, ahead[chosen], sectors_of(scene.guide, frame, eyes))
    kept = places.usable
    return Viewpoints(eyes[kept], places.costs[kept], places.blind[kept]), moves.arrivals()[kept], moves.previous[kept]


def _subjects_step(scene: ShotScene, frame: int) -> Floats:
    centre = scene.guide.centre
    return np.zeros(3) if frame + 1 in (*scene.guide.teleports, len(centre)) else centre[frame + 1] - centre[frame]


def _pinned(scene: ShotScene, frame: int) -> Viewpoints | None:
    eyes = [pin.eye for pin in scene.shot.pins if pin.frame == frame]
    return Viewpoints(np.array(eyes), np.zeros(1), np.zeros(1, dtype=bool)) if eyes else None


def _approach(scene: ShotScene, before: ReachedViewpoints, frame: int) -> Floats:
    """Return steps towards the next pin, which may lie far outside the lattice."""
    if (pin := next_pin(scene, frame)) is None:
        return np.empty((0, 3))
    eyes = before.eyes[:: 1 + len(before.eyes) // 40]
    eyes = np.concatenate([eyes, before.eyes[np.argsort(length(before.eyes - pin.eye))[:CARRIED]]])
    share = (frame - before.frame) / (pin.frame - before.frame)
    stride = 0.97 * scene.guide.top_speed * (frame - before.frame) / scene.shot.fps
    steps = np.array([min(1, haste * share) for haste in (1, 2.5)])[:, None, None] * (pin.eye - eyes)
    return (eyes + limit_length(steps, stride)).reshape(-1, 3)


def _carry(scene: ShotScene, before: ReachedViewpoints, frame: int, rng: np.random.Generator) -> Floats:
    """Return random steps from the best viewpoints so far, for when the lattice is out of reach or walled off."""
    guide = scene.guide
    eyes = before.eyes[:CARRIED]
    stride = 0.97 * guide.top_speed * (frame - before.frame) / scene.shot.fps
    follow = guide.centre[frame] - guide.centre[before.frame]
    offset = guide.centre[frame] - eyes
    close_in = offset - guide.distance[frame] * unit(offset)
    wander = rng.normal(size=eyes.shape) * 0.08 * guide.distance[frame]
    coast = before.velocities[:CARRIED] * (frame - before.frame)
    steps = np.stack([coast, close_in, follow + wander, close_in + np.roll(wander, 1, axis=0)])
    return (eyes + limit_length(steps, stride)).reshape(-1, 3)


def _trace(layers: list[ReachedViewpoints]) -> Chain:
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
