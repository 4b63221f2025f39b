"""Choosing between a shot's goals and their mirror image."""

from dataclasses import replace

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.rotations import yaw_pitch_roll
from ..goals import GOALS
from ..model import GoalValues, Pin
from ..scene import ShotScene
from ..search.costs import framing_residuals
from ..search.viewpoints import Candidates, ViewpointSearch

MIRROR_GAIN = 0.3  # the least gain in cost for which the goals change sides


def better_side(scene: ShotScene, pose: tuple[Floats, Floats] | None = None) -> ShotScene:
    """Mirror the goals if that is allowed and the line, a wall or an opening pin favours the other side.

    With a `pose` on the first frame, the side that it is nearer to wins.
    """
    if not scene.shot.may_mirror:
        return scene
    subjects = tuple(subject.with_goals(subject.weight, _mirrored(subject.goals)) for subject in scene.shot.subjects)
    other = scene.with_shot(replace(scene.shot, subjects=subjects, goals=_mirrored(scene.shot.goals)))
    return other if _opening_cost(other, pose) < _opening_cost(scene, pose) - MIRROR_GAIN else scene


def _mirrored(goals: dict[str, GoalValues]) -> dict[str, GoalValues]:
    return {name: replace(values, wanted=GOALS[name].load().mirrored(values.wanted)) for name, values in goals.items()}


def _opening_cost(scene: ShotScene, pose: tuple[Floats, Floats] | None) -> float:
    """Estimate the least cost of a camera on the first frame, or return the cost at the first pin."""
    if pin := Pin(0, *pose, "the present pose") if pose else next(iter(scene.shot.pins), None):
        free = replace(scene, guide=replace(scene.guide, freedom=np.ones(scene.shot.frame_count)))
        aims = scene.aim(np.array([pin.frame]), pin.eye[None, None])
        aims[..., :2] = yaw_pitch_roll(pin.rotation)[:2]
        return float((framing_residuals(free, np.array([pin.frame]), pin.eye[None, None], aims) ** 2).sum())
    found, rng = ViewpointSearch(scene).survey(0), np.random.default_rng(scene.shot.seed)
    for spread in (0.1, 0.05, 0.02):
        best = found.best(4)
        nearby = best + spread * scene.guide.distance[0] * rng.normal(size=(30, *best.shape))
        found = Candidates(scene, 0, np.concatenate([best, *nearby])).all_usable()
    return float(found.costs.min())
