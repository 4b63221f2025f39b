"""Local refinement: descend from a collision-free path to a smooth one, without ever crossing a surface.

Each round probes the surroundings with rays, then takes damped Gauss-Newton steps on the position and the aim
of all samples at once.
"""

from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from ...core.progress import Progress, Work, portion
from ...geometry.arrays import Floats, Ints, length, runs
from ..goals.visibility import SIGHT
from ..scene import ShotScene
from . import costs
from .holds import Fixed, HoldPictures
from .smoothness import Smoothness
from .surroundings import RayErrorProfile, Walls

PICTURE_EVERY = 4  # samples, since the picture takes many rays
SETTLED = 0.03  # camera distances or radians: after so short a step, a new probe tells more than another step
WALL = 150.0  # multiplies the squared depth, in clearances
FENCE = 500.0  # the same for the limits
ANCHOR = 0.3  # holds a round near what it probed, more firmly each round
ANCHOR_GROWTH = 1.5
UNPROBED = 10.0  # for straying beyond the probes
DAMPING = 0.1
FROZEN = 1e13


class Effort(NamedTuple):
    """How much work a refinement gets, and how hard it tries to keep the subjects in sight."""

    probe_steps: tuple[float, ...]  # of the distance, one for each round
    picture_rounds: tuple[int, ...]  # in which the picture is probed too
    steps: int  # in a round
    sight_samples: int
    samples_a_second: float = 8
    sight_weight: float = SIGHT


THOROUGH = Effort((0.07, 0.06, 0.05, 0.04, 0.04, 0.03, 0.03, 0.03, 0.03, 0.03), (0, 2), steps=3, sight_samples=12)
BRIEF = Effort((0.04,), (), steps=2, sight_samples=6, samples_a_second=5.5)  # for a route that is nearly smooth


def samples_among(scene: ShotScene, frames: Ints, needed: Ints, effort: Effort) -> Ints:
    """Return the frames to refine, between which a spline will do."""
    step = max(1, int(scene.shot.fps / (effort.samples_a_second * scene.guide.pace) + 0.25))
    return np.unique(np.concatenate([frames[::step], frames[-1:], needed]))


def refine(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats, fixed: Fixed, effort: Effort) -> Work[Floats]:
    """Improve the eyes and aims at `frames`, which have no cut between them, and return them side by side."""
    if len(frames) < 2 or fixed.frozen.all():
        return np.hstack([eyes, aims])
    descent = _Descent(scene, frames, eyes, fixed, effort)
    states = fixed.levelled(np.hstack([(eyes - descent.origin) / descent.scale, aims]))
    settled_at, rounds = None, len(effort.probe_steps)
    for index, probe_step in enumerate(effort.probe_steps):
        start, is_last_of_several = states, rounds > 1 and index == rounds - 1
        # The same probes from the same place would tell nothing new.
        if probe_step != settled_at or is_last_of_several:
            done, least_step = index / rounds, 0 if is_last_of_several else SETTLED
            if index in effort.picture_rounds:
                yield from portion(descent.probe_picture(states, probe_step), done, done)
            yield from portion(descent.probe(states, probe_step), done, done)
            states = yield from portion(_round(descent, states, effort.steps, least_step), done, done)
        is_too_fast = descent.tighten(states)
        settled_at = None if is_too_fast or np.abs(states - start).max() >= SETTLED else probe_step
    return fixed.levelled(np.hstack([descent.eyes(states), states[:, 3:]]))


def _round(descent: "_Descent", states: Floats, steps: int, least_step: float) -> Work[Floats]:
    target = states
    for _ in range(steps):
        yield Progress(0, "Smoothing the move")
        last, target = target, descent.step(target)
        if descent.freeze_spoilt_holds(target):
            target = descent.step(last)
        if np.abs(target - last).max() < least_step:
            break
    return descent.advance(states, target)


class _Descent:
    """Optimises states (t, 5 or 6): the position in camera distances from `origin`, then the aim."""

    _profile: RayErrorProfile

    def __init__(self, scene: ShotScene, frames: Ints, eyes: Floats, fixed: Fixed, effort: Effort) -> None:
        self._scene, self._frames, self._frozen, self._stands = scene, frames, fixed.frozen.copy(), fixed.still[:, 0]
        self._holds, self._effort = HoldPictures(scene, frames, eyes, fixed), effort
        self.origin, self.scale = eyes.mean(axis=0), scene.guide.scale
        self._smoothness = Smoothness(scene, frames, self.scale, self.scale / scene.guide.stride[frames], fixed)
        rough = fixed.rough
        self._rough = 0.0 if rough is None else np.hstack([(rough[:, :3] - self.origin) / self.scale, rough[:, 3:]])
        self._picture: RayErrorProfile | None = None
        self._walls: Walls | None = None
        self._fences: deque[Walls] = deque(maxlen=2 * (effort.steps + 1))
        self._anchor = ANCHOR
        self._curvature = np.zeros(fixed.frozen.shape)

    def eyes(self, states: Floats) -> Floats:
        return self.origin + self.scale * states[..., :3]

    def probe(self, states: Floats, probe_step: float) -> Work[None]:
        eyes = self.eyes(states)
        error_of = partial(costs.sight_error, samples=self._effort.sight_samples)
        self._profile = yield from RayErrorProfile.probe(self._scene, self._frames, eyes, probe_step, error_of)
        self._learn_fences(eyes)
        if self._scene.shot.motion.avoid_obstacles:
            walls = Walls.probe(self._scene, self._frames, eyes, between=True)
            self._walls = walls.including(self._walls, np.ones(len(eyes), dtype=bool)) if self._walls else walls

    def probe_picture(self, states: Floats, probe_step: float) -> Work[None]:
        scene, frames, eyes = self._scene, self._frames[::PICTURE_EVERY], self.eyes(states[::PICTURE_EVERY])
        if any(goal.ray_weight and not goal.is_essential for goal in scene.goals) and not self._frozen[:, 0].all():
            self._picture = yield from RayErrorProfile.probe(scene, frames, eyes, probe_step, _picture_error)

    def freeze_spoilt_holds(self, states: Floats) -> bool:
        """Keep a hold where it is if a step would spoil its picture, which the probes are too coarse to foresee."""
        spoilt = self._holds.spoilt_at(self.eyes(states))
        self._frozen[spoilt, :3] = True
        return bool(spoilt.any())

    def tighten(self, states: Floats) -> bool:
        """Raise the penalties for the next round. Return True if the move is still too fast."""
        self._anchor *= ANCHOR_GROWTH
        return self._smoothness.stiffen_if_over(states - self._rough)

    def step(self, states: Floats) -> Floats:
        nudge = 1e-5
        residuals, near = self._residuals(states[:, None] + nudge * np.eye(states.shape[1] + 1, states.shape[1], -1))
        here, jacobians = residuals[:, 0], (residuals[:, 1:] - residuals[:, :1]) / nudge
        bands, gradient = self._smoothness.linearise(states - self._rough)
        gradient = gradient + np.einsum("tvr,tr->tv", jacobians, here).ravel()
        _add_blocks(bands, jacobians @ jacobians.transpose(0, 2, 1))
        before = self._smoothness.cost(states - self._rough) + (here**2).sum()
        self._curvature *= 0.5
        for attempt in range(6):
            damped = bands.copy()
            damped[0] += DAMPING + (self._curvature + FROZEN * self._frozen).ravel() + 1e-12 * bands[0]
            move = -solveh_banded(damped, gradient, lower=True, overwrite_ab=True).reshape(states.shape)
            move *= 0.3 ** max(0, attempt - 1) * ~self._frozen
            found = self._residuals((states + move)[:, None])[0][:, 0]
            surprises = found**2 - (here + np.einsum("tv,tvr->tr", move, jacobians)) ** 2
            self._learn_curvature(surprises[:, : near.stop], move, near)
            if self._smoothness.cost(states + move - self._rough) + (found**2).sum() < before:
                self._learn_walls(states + move)
                self._learn_fences(self.eyes(states + move))
                return states + move
            if self._walls:  # A wall that the step ran into resists it from now on, but not a move along that wall.
                stiffness = WALL * (self.scale / self._scene.guide.clearance) ** 2 * (surprises[:, near.stop :] > 1e-9)
                blocks = np.zeros((*states.shape, states.shape[1]))
                blocks[:, :3, :3] = np.einsum("tp,tpi,tpj->tij", stiffness, self._walls.normals, self._walls.normals)
                _add_blocks(bands, blocks)
        return states

    def _learn_curvature(self, surprises: Floats, move: Floats, near: slice) -> None:
        """Damp only the samples that did worse than predicted, so that one awkward spot does not stall the shot."""
        of_surroundings, of_framing = surprises[:, near].sum(axis=1), surprises[:, : near.start].sum(axis=1)
        self._curvature[:, :3] += (of_surroundings.clip(min=0) / (length(move[:, :3]) ** 2 + 1e-7))[:, None]
        self._curvature += (of_framing.clip(min=0) / (length(move) ** 2 + 1e-7))[:, None]

    def _learn_fences(self, eyes: Floats) -> None:
        """Remember the limits' nearest planes. Each look finds only one face of a volume."""
        if (fences := Walls(*self._scene.confines.planes(self._frames, eyes))).offsets.size:
            self._fences.append(fences)

    def _learn_walls(self, states: Floats) -> None:
        if self._walls:
            eyes = self.eyes(states)
            same_side = ~self._scene.world.collides(self._frames, self._profile.origins, eyes)
            self._walls = self._walls.including(Walls.probe(self._scene, self._frames, eyes), same_side)

    def advance(self, states: Floats, target: Floats) -> Floats:
        """Go as far towards the target as can be done without passing through a surface."""
        start, share, wanted = self.eyes(states), np.ones(len(states)), self.eyes(target)
        confined = self._scene.confines.project(self._frames, wanted[:, None])[:, 0]
        target = target.copy()
        target[:, :3] += (confined - wanted) / self.scale * ~self._frozen[:, :3]
        for attempt in range(8):
            # A share that varies smoothly along the path leaves no kink.
            eased = gaussian_filter1d(minimum_filter1d(share, 13), 2.0, radius=6)
            for first, last in runs(self._stands):
                eased[first : last + 2] = eased[first : last + 2].min()
            moved = states + eased[:, None] * (target - states)
            crossed = self._crossings(start, self.eyes(moved))
            if not crossed.any():
                return moved
            share[crossed] = eased[crossed] * (0.5 if attempt < 3 else 0)
        return states

    def _crossings(self, old: Floats, new: Floats) -> np.ndarray:
        """Tell which samples pass through a surface, or newly do so on the way to a neighbour."""
        if not self._scene.shot.motion.avoid_obstacles:
            return np.zeros(len(old), dtype=bool)
        world, frames = self._scene.world, self._frames
        was, now = (world.collides(frames[:-1], eyes[:-1], eyes[1:], frames[1:]) for eyes in (old, new))
        newly, already = now & ~was, np.pad(was, (0, 1)) | np.pad(was, (1, 0))
        return (world.collides(frames, old, new) & ~already) | np.pad(newly, (0, 1)) | np.pad(newly, (1, 0))

    def _residuals(self, states: Floats) -> tuple[Floats, slice]:
        """Return all residuals (t, n, terms), and the slice of those that come from probes. The walls' come last."""
        eyes, profile = self.eyes(states), self._profile
        strayed = eyes - profile.origins[:, None]
        terms = [
            costs.framing_residuals(self._scene, self._frames, eyes, states[..., 3:]),
            np.sqrt(self._effort.sight_weight) * profile.at(eyes),
            np.sqrt(self._anchor) * strayed / self.scale,
            np.sqrt(UNPROBED) * np.maximum(length(strayed) / profile.trusted[:, None] - 1, 0)[..., None],
            *(np.sqrt(FENCE) * fences.depth(eyes) / self._scene.guide.clearance for fences in self._fences),
        ]
        if self._picture:
            terms.append(np.zeros(eyes.shape))
            terms[-1][::PICTURE_EVERY] = np.sqrt(PICTURE_EVERY) * self._picture.at(eyes[::PICTURE_EVERY])
        probed = slice(terms[0].shape[-1], sum(term.shape[-1] for term in terms))
        if self._walls:
            terms.append(np.sqrt(WALL) * self._walls.depth(eyes) / self._scene.guide.clearance)
        return np.concatenate(terms, axis=-1), probed


def _picture_error(scene: ShotScene, frames: Ints, eyes: Floats) -> Floats:
    return np.sqrt(costs.picture_cost(scene, frames, eyes))


def _add_blocks(bands: Floats, blocks: Floats) -> None:
    """Add square blocks along the diagonal of a matrix that is stored as its lower bands."""
    size = blocks.shape[1]
    for row, column in zip(*np.tril_indices(size), strict=True):
        bands[row - column, column::size] += blocks[:, row, column]
