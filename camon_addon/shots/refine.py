"""Local refinement: descend from a collision-free path to a smooth one, without ever crossing a surface.

Each round probes the surroundings with rays, then takes damped Gauss-Newton steps on the position and the aim
of all samples at once.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from ..geometry.arrays import TINY, Floats, Ints, length
from ..progress import Progress, Work
from . import costs
from .goals import Stage
from .smoothness import Smoothness
from .surroundings import SightProfile, Walls

PROBE_STEPS = (0.07, 0.07, 0.06, 0.06, 0.05, 0.05, 0.04, 0.04, 0.035, 0.03, 0.03, 0.03)  # of the distance, by round
STEPS_A_ROUND = 4
WALL = 150.0  # multiplies the squared depth, in clearances
ANCHOR = 1.0  # holds a round near what it probed
TRIPOD_ALLOWANCE = 0.02  # cost that a camera may add by not moving at all
BANDS = 16  # jerk couples a value with the same one three samples on


def refine(stage: Stage, frames: Ints, eyes: Floats) -> Work[tuple[Floats, Floats]]:
    """Eyes and angles at `frames`, which lie within one uncut take."""
    angles = np.unwrap(stage.aim(frames, eyes[:, None])[:, 0], axis=0)
    if len(frames) < 2:
        return eyes, angles
    descent = _Descent(stage, frames, eyes)
    states = np.hstack([(eyes - descent.origin) / descent.scale, angles])
    for index, probe_step in enumerate(PROBE_STEPS):
        yield Progress(index / len(PROBE_STEPS), "Smoothing the move")
        descent.probe(states, probe_step)
        target = states
        for _ in range(STEPS_A_ROUND):
            yield Progress((index + 0.5) / len(PROBE_STEPS), "Smoothing the move")
            target = descent.step(target)
        states = descent.advance(states, target)
    states = descent.prefer_tripod(states)
    return descent.eyes(states), states[:, 3:]


class _Descent:
    _profile: SightProfile

    def __init__(self, stage: Stage, frames: Ints, eyes: Floats) -> None:
        self._stage, self._frames = stage, frames
        self.origin, self.scale = eyes.mean(axis=0), stage.guide.scale
        times = frames * stage.guide.pace / stage.shot.fps
        self._smoothness = Smoothness(stage, times, self.scale, self.scale / stage.guide.distance[frames])
        self._walls: Walls | None = None
        self._damping = 1.0

    def eyes(self, states: Floats) -> Floats:
        return self.origin + self.scale * states[..., :3]

    def probe(self, states: Floats, probe_step: float) -> None:
        eyes = self.eyes(states)
        self._profile = SightProfile.probe(self._stage, self._frames, eyes, probe_step)
        if self._stage.shot.motion.avoid_obstacles:
            walls = Walls.probe(self._stage, self._frames, eyes)
            self._walls = walls.with_those_of(self._walls or walls)
        self._damping = min(self._damping, 1.0)

    def step(self, states: Floats) -> Floats:
        nudge = 1e-5
        residuals = self._residuals(states[:, None] + nudge * np.eye(6, 5, -1))
        jacobians = (residuals[:, 1:] - residuals[:, :1]) / nudge
        hessian, gradient = self._smoothness.linearise(states)
        gradient = gradient + np.einsum("tvr,tr->tv", jacobians, residuals[:, 0]).ravel()
        bands = _banded(hessian, jacobians @ jacobians.transpose(0, 2, 1))
        before = self._smoothness.cost(states) + (residuals[:, 0] ** 2).sum()
        for _ in range(6):
            damped = bands.copy()
            damped[0] += self._damping + 1e-12 * bands[0]
            trial = states - solveh_banded(damped, gradient, lower=True, overwrite_ab=True).reshape(states.shape)
            if self._cost(trial) < before:
                self._damping = max(self._damping / 3, 0.1)
                return trial
            self._damping *= 6
        return states

    def advance(self, states: Floats, target: Floats) -> Floats:
        """Go as far towards the target as the probes can vouch for, and never through a surface."""
        start = self.eyes(states)
        share = np.minimum(1, 1.5 * self._profile.trusted / (length(self.eyes(target) - start) + TINY))
        for attempt in range(8):
            # A share that varies smoothly along the path leaves no kink.
            eased = gaussian_filter1d(minimum_filter1d(share, 13), 2.0, radius=6)
            moved = states + eased[:, None] * (target - states)
            crossed = self._crossings(start, self.eyes(moved))
            if not crossed.any():
                return moved
            share[crossed] = eased[crossed] * (0.5 if attempt < 3 else 0)
        return states

    def prefer_tripod(self, states: Floats) -> Floats:
        still = np.broadcast_to(states.mean(axis=0), states.shape)
        eyes = self.eyes(states)
        if (length(self.eyes(still) - eyes) > self._profile.trusted).any():
            return states
        as_good = self._cost(still) <= self._cost(states) + TRIPOD_ALLOWANCE * len(states)
        return still if as_good and not self._crossings(eyes, self.eyes(still)).any() else states

    def _crossings(self, old: Floats, new: Floats) -> np.ndarray:
        """Samples that pass through a surface, or whose way to a neighbour newly does."""
        if not self._stage.shot.motion.avoid_obstacles:
            return np.zeros(len(old), dtype=bool)
        world, frames = self._stage.world, self._frames
        was, now = (world.collides(frames[:-1], eyes[:-1], eyes[1:], frames[1:]) for eyes in (old, new))
        newly, already = now & ~was, np.pad(was, (0, 1)) | np.pad(was, (1, 0))
        return (world.collides(frames, old, new) & ~already) | np.pad(newly, (0, 1)) | np.pad(newly, (1, 0))

    def _cost(self, states: Floats) -> float:
        return self._smoothness.cost(states) + float((self._residuals(states[:, None]) ** 2).sum())

    def _residuals(self, states: Floats) -> Floats:
        eyes, profile = self.eyes(states), self._profile
        terms = [
            costs.framing_residuals(self._stage, self._frames, eyes, states[..., 3:]),
            np.sqrt(costs.SIGHT) * profile.at(eyes),
            np.sqrt(ANCHOR) * (eyes - profile.origins[:, None]) / self.scale,
        ]
        if self._walls:
            terms.append(np.sqrt(WALL) * self._walls.depth(eyes) / self._stage.guide.clearance)
        return np.concatenate(terms, axis=-1)


def _banded(hessian: sparse.spmatrix, blocks: Floats) -> Floats:
    """The lower bands of a sparse matrix plus 5×5 blocks along its diagonal."""
    lower = sparse.tril(hessian, format="coo")
    bands = np.zeros((min(BANDS, 5 * len(blocks)), 5 * len(blocks)))
    kept = lower.data != 0
    bands[(lower.row - lower.col)[kept], lower.col[kept]] = lower.data[kept]
    for row, column in zip(*np.tril_indices(5), strict=True):
        bands[row - column, column::5] += blocks[:, row, column]
    return bands
