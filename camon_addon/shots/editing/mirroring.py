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


def better_side(scene: ShotScene) -> ShotScene:
    """Goals that may be mirrored are, if the line, a wall or an opening pin is on their other side."""
    if not scene.shot.may_mirror:
        return scene
    shot = mirrored(scene.shot)
    other = ShotScene(shot, make_guide(shot), scene.world)
    return other if _opening_cost(other) < _opening_cost(scene) - MIRROR_GAIN else scene


def _opening_cost(scene: ShotScene) -> float:
    """The least cost of a camera on the first frame, roughly; or the cost at the first pin."""
    if scene.shot.pins:
        pin = scene.shot.pins[0]
        free = replace(scene, guide=replace(scene.guide, freedom=np.ones(scene.shot.frame_count)))
        aims = scene.aim(np.array([pin.frame]), pin.eye[None, None])
        aims[..., :2] = yaw_pitch_roll(pin.rotation)[:2]
        return float((framing_residuals(free, np.array([pin.frame]), pin.eye[None, None], aims) ** 2).sum())
    found, rng = ViewpointSearch(scene).survey(0), np.random.default_rng(scene.shot.seed)
    for spread in (0.1, 0.05, 0.02):
        best = found.eyes[np.argsort(found.costs, kind="stable")[:4]]
        nearby = best + spread * scene.guide.distance[0] * rng.normal(size=(30, *best.shape))
        found = Candidates(scene, 0, np.concatenate([best, *nearby])).all_usable()
    return float(found.costs.min())
