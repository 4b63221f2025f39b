"""The cost of whole paths, for searches that try many at once."""

import numpy as np

from ...geometry.arrays import Floats, Ints, length
from ..scene import ShotScene
from . import costs
from .viewpoints import front_bias

CROSSING = 1000.0
CRAMPED = 300.0  # a mounted camera gets no later chance to back away from a wall
PIN = 500.0  # multiplies the square of the miss, in camera distances
TRAVEL, TURN, OVER_LIMIT = 0.1, 0.5, 100.0


def place_costs(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats) -> tuple[Floats, Floats]:
    """Return the cost (t, n) of being at each place, and the room there in clearances."""
    gaps = costs.room(scene, frames, eyes)
    places = costs.composition_cost(scene, frames, eyes, aims) + front_bias(scene, frames, eyes)
    return places + (costs.obstacle_cost(scene, frames, eyes, gaps)[0] + CRAMPED * (1 - gaps) ** 2), gaps


def path_cost(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats) -> Floats:
    """Return the mean cost (n,) of paths (t, n, 3): of their places, their moves and the pins that they miss."""
    shot, guide = scene.shot, scene.guide
    places, gaps = place_costs(scene, frames, eyes, aims)
    total = places.mean(axis=0) + CRAMPED * (0.8 - gaps.min(axis=0)).clip(min=0) ** 2
    for pin in shot.pins:
        total += PIN * (length(eyes[np.searchsorted(frames, pin.frame)] - pin.eye) / guide.scale) ** 2
    if len(frames) < 2:
        return total
    if shot.motion.avoid_obstacles:
        total += CROSSING * scene.world.collides(frames[:-1], eyes[:-1], eyes[1:], frames[1:]).sum(axis=0)
    seconds = np.diff(frames)[:, None] / shot.fps
    speed = length(np.diff(eyes, axis=0)) / seconds
    turn = length(np.diff(np.unwrap(aims[..., :2], axis=0), axis=0)) / seconds
    calm = (TRAVEL * (speed / guide.scale) ** 2 + TURN * turn**2).mean(axis=0) / guide.pace**2
    over = np.maximum(speed / guide.top_speed, turn / guide.top_turn_rate).max(axis=0) - 0.97
    return total + calm + OVER_LIMIT * over.clip(min=0)
