"""The default solver: global search, a roadmap and local refinement, over the whole shot at once."""

import numpy as np
from scipy.interpolate import CubicSpline

from ..geometry.arrays import Floats, Ints, interpolate, pieces
from ..progress import Work, portion
from .chain import find_chain
from .goals import Stage
from .model import Trajectory
from .refine import refine

SAMPLES_A_SECOND = 10


def solve_hybrid(stage: Stage) -> Work[Trajectory]:
    chain = yield from portion(find_chain(stage), 0, 0.55)
    count = stage.shot.frame_count
    cuts = tuple(int(chain.frames[knot]) for knot in chain.cuts)
    poses = []
    for knots, frames in zip(pieces(len(chain.frames), chain.cuts), pieces(count, cuts), strict=True):
        samples = _samples(stage, frames)
        start = interpolate(samples, chain.frames[knots], chain.eyes[knots])
        share = 0.55 + 0.45 * np.array([frames[0], frames[-1] + 1]) / count
        eyes, angles = yield from portion(refine(stage, samples, start), *share)
        poses.append(_on_every_frame(frames, samples, np.hstack([eyes, angles])))
    whole = np.concatenate(poses)
    return Trajectory(whole[:, :3], whole[:, 3:], cuts)


def _samples(stage: Stage, frames: Ints) -> Ints:
    step = max(1, int(stage.shot.fps / (SAMPLES_A_SECOND * stage.guide.pace) + 0.25))
    return np.union1d(frames[::step], frames[-1:])


def _on_every_frame(frames: Ints, samples: Ints, values: Floats) -> Floats:
    return values if len(samples) == len(frames) else CubicSpline(samples, values, bc_type="natural")(frames)
