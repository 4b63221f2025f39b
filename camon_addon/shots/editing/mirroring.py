"""Choosing between a shot's goals and their mirror image."""

from dataclasses import replace

import numpy as np

from ...geometry.rotations import yaw_pitch_roll
from ..framing_guide import make_guide
from ..scene import ShotScene
from ..search.costs import framing_residuals
from ..search.viewpoints import Candidates, ViewpointSearch
from .continuity import mirrored

MIRROR_GAIN = 0.3  # the least gain in cost for which the goals change sides


def better_side(stage: ShotScene) -> ShotScene:
    """Goals that may be mirrored are, if the line, a wall or an opening pin is on their other side."""
    if not stage.shot.may_mirror:
        return stage
    shot = mirrored(stage.shot)
    other = ShotScene(shot, make_guide(shot), stage.world)
    return other if _opening_cost(other) < _opening_cost(stage) - MIRROR_GAIN else stage


def _opening_cost(stage: ShotScene) -> float:
    """The least cost of a camera on the first frame, roughly; or the cost at the first pin."""
    if stage.shot.pins:
        pin = stage.shot.pins[0]
        free = replace(stage, guide=replace(stage.guide, freedom=np.ones(stage.shot.frame_count)))
        aims = stage.aim(np.array([pin.frame]), pin.eye[None, None])
        aims[..., :2] = yaw_pitch_roll(pin.rotation)[:2]
        return float((framing_residuals(free, np.array([pin.frame]), pin.eye[None, None], aims) ** 2).sum())
    found, rng = ViewpointSearch(stage).survey(0), np.random.default_rng(stage.shot.seed)
    for spread in (0.1, 0.05, 0.02):
        best = found.eyes[np.argsort(found.costs, kind="stable")[:4]]
        nearby = best + spread * stage.guide.distance[0] * rng.normal(size=(30, *best.shape))
        found = Candidates(stage, 0, np.concatenate([best, *nearby])).all_usable()
    return float(found.costs.min())
