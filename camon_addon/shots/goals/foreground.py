"""The goal of having no wall, trunk or bystander loom in front of the subjects."""

from collections.abc import Sequence

import numpy as np

from ...geometry.arrays import TINY, UP, Floats, Ints, length
from ...geometry.body_samples import HEADS_TALL
from ..model import Head
from ..review.take import Take, commonest
from ..scene import CameraBatch
from .base import Goal, ramp

LOOMS = (0.76, 0.62)  # of the way to the subjects: scenery begins to loom at the first, and does so fully at the second
MOVER_LOOMS = (0.92, 0.72)  # a bystander draws the eye from farther off
LEVEL = (0.9, 0.8)  # the upward part of a normal: a floor or a ceiling does not loom
RECEDING = 0.3  # what a wall counts that runs along the view, as in a corridor
SHOULDERS = 0.035  # of a figure's height: by how much it is wider than its head on each side, on average
PEOPLE = 4.0  # multiplies the share of the frame that bystanders fill
SPOILT = 0.1  # the share of the frame from which the picture is no good


class ClearForeground(Goal):
    """Measures the share of the frame that is filled by things much nearer than the subjects."""

    ray_weight = 2.3
    weak_below = 0.4
    weak_seconds = 1.0

    def measure(self, cameras: CameraBatch) -> Floats:
        return _looming(cameras).mean(axis=-1) + _people(cameras)

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return 1 / (1 + (measured / SPOILT) ** 2)

    @classmethod
    def cost_with_rays(cls, goals: Sequence[Goal], cameras: CameraBatch, samples: int) -> Floats:
        # It levels off, so that the size does not give way for a picture that stays bad. People can be got round.
        people = _people(cameras)
        spoilt = 1 - cls.score(np.ones(()), 1.5 * (_looming(cameras).mean(axis=-1) + people))
        return goals[0].weight[cameras.frames, None] * (spoilt + PEOPLE * people)

    def why_weak(self, take: Take, frames: Ints) -> str:
        cameras = take.cameras(frames)
        names = take.names_along(frames, cameras.depth_map.ends)
        looming = _looming(cameras)
        suspects = [(looming.mean(), commonest(names[looming > 0]) or "scenery")]
        suspects += [(_bystander_share(cameras, head).mean(), head.name) for head in self.shot.bystanders]
        return f"{max(suspects)[1]} looms in the foreground"


def _people(cameras: CameraBatch) -> Floats:
    shares = (_bystander_share(cameras, head) for head in cameras.scene.shot.bystanders)
    return sum(shares, np.zeros(cameras.eyes.shape[:2]))


def _bystander_share(cameras: CameraBatch, head: Head) -> Floats:
    """Return the share of the frame (t, n) that a character fills in front."""
    frames, subject = cameras.frames, cameras.scene.shot.subjects[0]
    top, ground = head.centre[frames, 2] + head.half_height, subject.outline[frames, :, 2].min(axis=1)
    height = (top - ground).clip(2 * head.half_height, 2 * HEADS_TALL * head.half_height)
    ends = head.centre[frames, None] + (head.half_height - height[:, None] * [0, 1])[..., None] * UP
    x, y, depth = cameras.project(ends)
    half_width = (head.half_width + SHOULDERS * height[:, None]) * cameras.zooms[..., 0] / depth[0]
    width = (x[0] + half_width).clip(0, 1) - (x[0] - half_width).clip(0, 1)
    nearness = ramp(depth[0] / (length(cameras.eyes - cameras.scene.guide.centre[frames, None]) + TINY), *MOVER_LOOMS)
    is_ahead = head.present[frames, None] & (depth[0] > cameras.scene.shot.lens.near[frames, None])
    return width * np.abs(y[0].clip(0, 1) - y[1].clip(0, 1)) * nearness * is_ahead


def _looming(cameras: CameraBatch) -> Floats:
    """Return how much (t, n, spots) the surface on each spot looms."""
    ends, (depths, normals, moves) = cameras.depth_map
    eye_heights, middle = cameras.eyes[..., 2:], cameras.scene.guide.centre[cameras.frames, 2, None, None]
    is_raised = (normals[..., 2] > 0) & (eye_heights + depths * (ends[..., 2] - eye_heights) > middle)  # a lamp's top
    upright = np.maximum(ramp(np.abs(normals[..., 2]), *LEVEL), is_raised)
    nearness = np.where(moves, ramp(depths, *MOVER_LOOMS), ramp(depths, *LOOMS))
    squareness = np.abs(normals @ cameras.rotations[..., 2:])[..., 0]
    return nearness * upright * (RECEDING + (1 - RECEDING) * np.maximum(ramp(squareness, 0.2, 0.6), is_raised))
