"""Find a scene's set-ups: the camera with the best picture for each mark, each kind and each side of the line."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Floats, Ints, length
from ...geometry.lens import view_axes
from ...geometry.rotations import angle_between
from ..goals.base import ramp
from . import kinds
from .blocking import Blocking, Mark
from .framing import Framings
from .kinds import SetUpKind
from .pictures import Pictures, looking_at, pictures_of

GLANCES, CLOSER_LOOKS = 2, 9  # moments of a mark at which all cameras are judged, and then the best
SHORTLIST = 14  # on each side
OVERRUN_SECONDS = 2.5  # for which a set-up may be used before and after its mark
OTHER_ANGLE = np.radians(35)  # from the best, for a second choice
SECOND_CHOICE = 0.25  # what that costs a second, so that the edit returns to the same set-up
UNMATCHED = 0.15  # the same for a single that is not the mirror image of its reverse
OTHER_LENS = 0.8  # multiplies the square of the logarithm of how far the lens is from the kind's
NO_SHOULDER = 0.3  # what a medium single on one of a pair costs, where over the shoulder is the custom
SENSOR_WIDTH = 36
SHOULDER_AT = 0.37  # from the middle of the frame


@dataclass(frozen=True, eq=False)
class SetUp:
    """One camera that the edit can cut to, between two moments."""

    framing: Framings  # with that camera alone
    first: int
    pictures: Pictures  # from the first moment to the last
    costs: Floats  # a second, for how far it is from what it is meant to be
    moves: Bools

    @property
    def kind(self) -> SetUpKind:
        return self.framing.kind

    @property
    def last(self) -> int:
        return self.first + len(self.costs) - 1

    def poses(self, frames: Ints) -> tuple[Floats, Floats]:
        """Return the eyes, and the aims with the zoom."""
        eyes = self.framing.eyes(frames)
        return eyes[:, 0], np.unwrap(self.framing.aims(frames, eyes)[:, 0], axis=0)


def find_set_ups(blocking: Blocking) -> Work[list[SetUp]]:
    found: dict[Mark, list[SetUp]] = {mark: [] for mark in blocking.marks()}
    # In the order of time, since the search trees of a long scene's poses cannot all be kept.
    for index, mark in enumerate(sorted(found, key=lambda mark: mark.first)):
        for kind in _kinds_for(blocking, mark):
            yield Progress(index / len(found), "Finding set-ups")
            firsts = mark.who if kind.is_single else mark.who[:1]
            found[mark] += _best_of([Framings.of(blocking, kind, mark, first) for first in firsts])
    return [set_up for of_mark in found.values() for set_up in of_mark]


def _kinds_for(blocking: Blocking, mark: Mark) -> tuple[SetUpKind, ...]:
    if mark.is_walk:
        return kinds.FOR_WALKS
    if len(mark.who) == 2:
        return kinds.MASTER, kinds.TWO_SHOT, kinds.OVER_THE_SHOULDER, *kinds.FOR_SINGLES
    if len(mark.who) > 2:
        return kinds.MASTER, kinds.TWO_SHOT
    during = slice(mark.first, mark.last + 1)
    company = (blocking.groups[during] == blocking.groups[during, mark.who]) & ~blocking.walks[during]
    has_pair_set_ups = (company.sum(axis=1) == 2).mean() > 0.8
    return (kinds.MASTER,) if has_pair_set_ups else (kinds.MASTER, *kinds.FOR_SINGLES)


def _best_of(reverses: list[Framings]) -> Iterator[SetUp]:
    """Yield the set-ups on both sides. Where there are two reverses, those that match go first."""
    mark, sides = reverses[0].mark, reverses[0].sides
    glances = _spread(mark, GLANCES + 2 * mark.is_walk)
    rough = np.array([_judged(each, glances, is_rough=True)[1].mean(axis=0) for each in reverses])
    for side in (0, 1):
        rankings = (np.where(sides == side, costs, np.inf) for costs in (rough.sum(axis=0), *rough))
        rows = np.unique([np.argsort(costs, kind="stable")[:SHORTLIST] for costs in rankings])
        shortlists = [each.only(rows) for each in reverses]
        costs = np.array([_judged(each, _spread(mark, CLOSER_LOOKS))[1].mean(axis=0) for each in shortlists])
        matching = costs.sum(axis=0).argmin()
        for framings, own in zip(shortlists, costs, strict=True):
            best = matching if own[matching] < own.min() + UNMATCHED else own.argmin()
            yield _set_up(framings.only(np.array([best])), 0)
            is_other = angle_between(framings.offsets, framings.offsets[best]) > OTHER_ANGLE
            if is_other.any() and not framings.kind.is_single:
                yield _set_up(framings.only(np.array([np.where(is_other, own, np.inf).argmin()])), SECOND_CHOICE)


def _spread(mark: Mark, count: int) -> Ints:
    return np.unique(mark.first + ((np.arange(count) + 0.5) / count * (mark.last + 1 - mark.first)).astype(int))


def _set_up(framing: Framings, extra_cost: float) -> SetUp:
    blocking, mark, overrun = framing.blocking, framing.mark, framing.blocking.moments(OVERRUN_SECONDS)
    moments = np.arange(max(0, mark.first - overrun), min(len(blocking.frames), mark.last + 1 + overrun))
    pictures, _, misses = _judged(framing, moments)
    frames = blocking.frames[moments]
    poses = np.concatenate([pictures.eyes / blocking.height, framing.aims(frames, pictures.eyes)], axis=-1)[:, 0]
    moves = length(np.gradient(np.unwrap(poses, axis=0), axis=0)) * blocking.rate > 0.01
    return SetUp(framing, int(moments[0]), pictures.at(slice(None), 0), misses[:, 0] + extra_cost, moves)


def _judged(framings: Framings, moments: Ints, is_rough: bool = False) -> tuple[Pictures, Floats, Floats]:
    """Return the pictures, their whole cost (t, n), and the part of that which is about their kind."""
    blocking, kind, featured = framings.blocking, framings.kind, list(framings.featured)
    frames, scene = blocking.frames[moments], looking_at(blocking, framings.featured)
    eyes = framings.eyes(frames)
    seen = pictures_of(blocking, scene, moments, eyes, view_axes(framings.aims(frames, eyes)), is_rough)
    others = [each for each in range(len(blocking.heads)) if each not in featured]
    lenses = np.log(SENSOR_WIDTH * framings.zooms * scene.shot.lens.zoom[0].min() / kind.lens)
    misses = 1.5 * (1 - seen.shown[..., featured]).mean(axis=-1) + OTHER_LENS * lenses**2
    turned_away = 1.5 * ramp(seen.facing, 0.75, -0.2) if kind.is_single else 0.6 * ramp(seen.facing, 0.15, -0.6)
    misses += turned_away[..., featured].mean(axis=-1)
    if kind.is_over_shoulder:
        (partner,) = set(framings.mark.who) - set(featured)
        misses += ramp(np.abs(np.abs(seen.across[..., partner] - 0.5) - SHOULDER_AT), 0.03, 0.2)
        misses += ramp(seen.filling[..., partner], 0.1, 0.03)  # only the top of a head
    elif kind.is_single:  # a clean single
        misses += 0.5 * ramp(seen.filling[..., others].sum(axis=-1), 0, 0.04)
        misses += NO_SHOULDER * (kind is kinds.MEDIUM and len(framings.mark.who) == 2)
    else:
        sizes = seen.sizes[..., featured].mean(axis=-1) * kind.frame_height
        misses += 0.6 * np.log(sizes) ** 2 + 0.5 * ramp(seen.filling[..., others].sum(axis=-1), 0.05, 0.2)
    if kind.motion == "FREE" and len(frames) > 1:
        misses[:-1] += 30 * scene.world.collides(frames[:-1], eyes[:-1], eyes[1:], frames[1:])
    flaws = seen.flaws + (seen.flaws_round * (seen.shown > 0.3))[..., featured].max(axis=-1)
    return seen, 2 * flaws + misses, misses
