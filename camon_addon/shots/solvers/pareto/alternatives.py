"""Find a few good ways to film a shot that clearly differ from each other."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....core.errors import CamOnError
from ....core.progress import Progress, Work, portion
from ....geometry.arrays import Floats, interpolate, length
from ....geometry.rotations import angle_between
from ...report import GoalScore
from ...scene import ShotScene
from ...search.viewpoints import ViewpointSearch
from .fronts import Cameras, Front, KeyTime, find_fronts

LEAST, MOST = 4, 6
APART_ANGLE, APART_RATIO = np.radians(40), np.log(1.5)  # either makes two answers different
STEEPNESS = 0.4  # cost a radian above 25° or below the horizon, where no view angle is asked for
ESSENTIAL = 4  # times as much as another goal, since the solver would leave an answer that hides the subjects
SCORED = 4  # moments from one key time to the next, since a pillar may pass between them
NEARBY = np.array([0.012, 0.03, 0.05, 0.03, 0.03])  # how far an answer's genes may wander


@dataclass(frozen=True)
class Alternative:
    """One way to film the shot: a camera at each key time, and its scores."""

    cameras: dict[int, Cameras]  # by frame index
    scores: tuple[GoalScore, ...]  # means over the shot

    @property
    def shown_at(self) -> int:
        return list(self.cameras)[len(self.cameras) // 2]


def find_alternatives(scene: ShotScene) -> Work[list[Alternative]]:
    """Return alternatives, best first."""
    fronts = yield from portion(find_fronts(scene), 0, 0.85)
    times, rng = [front.time for front in fronts], np.random.default_rng(scene.shot.seed)
    middle = times[len(times) // 2]
    genes = _candidates(scene, fronts, middle)
    totals = np.zeros(len(genes))
    halfway = [KeyTime(scene, (one.frame + other.frame) // 2) for one, other in pairwise(times)]
    for time in times + halfway:
        yield Progress(0.85, "Comparing answers")
        totals += _cost(time, _held(scene, time, middle, genes), genes)
    found: list[tuple[float, Alternative]] = []
    for pick in _different(middle, genes, totals):
        yield Progress(0.9 + 0.1 * len(found) / MOST, "Comparing answers")
        cameras = _polish(scene, times, middle, genes[pick], rng)
        objectives = _misses_throughout(scene, cameras)
        scores = tuple(GoalScore(*name, 1 - float(miss)) for name, miss in zip(middle.names, objectives, strict=True))
        found.append((objectives.sum(), Alternative(cameras, scores)))
    return [alternative for _, alternative in sorted(found, key=lambda pair: pair[0])]


def _misses_throughout(scene: ShotScene, cameras: dict[int, Cameras]) -> Floats:
    """Return how far each goal is missed, on average, by a move through the key times' cameras."""
    keys, keyed = np.array(list(cameras)), Cameras.joined(list(cameras.values()))
    frames = np.unique(np.linspace(keys[0], keys[-1], SCORED * (len(keys) - 1) + 1).round().astype(int))
    move = Cameras(interpolate(frames, keys, keyed.eyes), interpolate(frames, keys, np.unwrap(keyed.aims, axis=0)))
    misses = [KeyTime(scene, frame).judge(move.take([row]))[0][0] for row, frame in enumerate(frames.tolist())]
    return np.mean(misses, axis=0)


def _candidates(scene: ShotScene, fronts: list[Front], middle: KeyTime) -> Floats:
    # Goals that agree leave a tiny front, so the lattice adds variety.
    lattice = middle.genes(ViewpointSearch(scene).survey(middle.frame).eyes)
    return np.concatenate([*(front.members.genes for front in fronts), lattice])


def _held(scene: ShotScene, time: KeyTime, middle: KeyTime, genes: Floats) -> Cameras:
    """Return the genes' cameras at a key time. They move with the subjects as far as the motion allows."""
    kind = scene.shot.motion.kind
    if not kind.stays_in_place:
        return time.cameras(genes)
    cameras, frames = middle.cameras(genes), np.array([time.frame])
    if kind.holds_aim:
        return cameras
    towards = scene.guide.centre[time.frame] - cameras.eyes
    return Cameras(cameras.eyes, scene.shot.lens.aim(frames, towards[None], genes[None, :, 3:])[0])


def _cost(time: KeyTime, cameras: Cameras, genes: Floats) -> Floats:
    """Return the summed objectives, plus a preference for usual framing where no goal decides."""
    objectives, penalties = time.judge(cameras)
    scene = time.scene
    cost = objectives @ np.where(time.is_essential, ESSENTIAL, 1) + 10 * (penalties > 0) + penalties
    if not scene.guide.view[time.frame].any():
        cost += STEEPNESS * np.maximum(-cameras.aims[:, 1] - np.radians(25), cameras.aims[:, 1]).clip(min=0)
    if not any(subject.goals["position"].weight[time.frame] for subject in scene.shot.subjects):
        cost += length(genes[:, 3:] - 0.5)
    return cost


def _different(middle: KeyTime, genes: Floats, totals: Floats) -> list[int]:
    """Pick the best, then always the best that is unlike all before. Closer ones are taken only to reach `LEAST`."""
    offsets = middle.cameras(genes).eyes - middle.scene.guide.centre[middle.frame]
    picks, unlikeness = [], np.full(len(genes), np.inf)
    usable = middle.evaluate(genes)[1] == 0
    if not usable.any():
        raise CamOnError("No place within the limits shows the subjects. Check the limits, and what hides them.")
    for least, wanted in ((1, MOST), (0.5, LEAST), (0.2, LEAST)):
        while len(picks) < wanted and (open_ := usable & (unlikeness >= least)).any():
            picks.append(int(np.where(open_, totals, np.inf).argmin()))
            turned = angle_between(offsets, offsets[picks[-1]]) / APART_ANGLE
            resized = np.abs(np.log(length(offsets) / length(offsets[picks[-1]]))) / APART_RATIO
            unlikeness = np.minimum(unlikeness, np.maximum(turned, resized))
    return picks


def _polish(
    scene: ShotScene, times: list[KeyTime], middle: KeyTime, genes: Floats, rng: np.random.Generator
) -> dict[int, Cameras]:
    """Search close to the given genes: over the whole shot first, then for a free camera at each key time."""
    trials = np.vstack([genes, genes + NEARBY * rng.uniform(-1, 1, (80, len(genes)))]).clip(0, 1)
    genes = trials[np.sum([_cost(time, _held(scene, time, middle, trials), trials) for time in times], axis=0).argmin()]
    if not scene.shot.motion.kind.is_free:
        return {time.frame: _held(scene, time, middle, genes[None]) for time in times}
    shifts = np.vstack([0 * genes, rng.uniform(-1, 1, (60, len(genes))) * [1, 1, 1, 0, 0]])
    trials, restlessness = (genes + NEARBY * shifts).clip(0, 1), 0.05 * (shifts**2).sum(axis=1)
    best = [(_cost(time, time.cameras(trials), trials) + restlessness).argmin() for time in times]
    return {time.frame: time.cameras(trials[[pick]]) for time, pick in zip(times, best, strict=True)}
