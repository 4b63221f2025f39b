"""The cost of whole paths, for searches that try many at once."""

from typing import NamedTuple

import numpy as np

from ...geometry.arrays import TINY, Floats, Ints, length
from ..scene import ShotScene
from . import costs
from .viewpoints import front_bias

CROSSING = 1000.0
CRAMPED = 300.0  # a mounted camera gets no later chance to back away from a wall
WALLED_OFF = 400.0  # for never seeing the subjects, which is far worse than any crop
PIN = 500.0  # multiplies the square of the miss, in camera distances
FRONT_BIASES = 3.0  # so that a search which stops a little short still settles a tie the same way
TRAVEL, TURN, OVER_LIMIT = 0.1, 0.5, 100.0


class Surroundings(NamedTuple):
    """What the obstacles mean for cameras (t, n)."""

    cost: Floats
    gaps: Floats  # in clearances, at most 1
    essential_error: Floats


def framing_cost(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats) -> Floats:
    """Return the part (t, n) of each place's cost that takes no rays."""
    return costs.composition_cost(scene, frames, eyes, aims) + FRONT_BIASES * front_bias(scene, frames, eyes)


def surroundings(scene: ShotScene, frames: Ints, eyes: Floats) -> Surroundings:
    gaps = costs.room(scene, frames, eyes)
    cost, essential_error = costs.obstacle_cost(scene, frames, eyes, gaps)
    return Surroundings(cost + CRAMPED * (1 - gaps) ** 2, gaps, essential_error)


def path_cost(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats, ceilings: Floats | float = np.inf) -> Floats:
    """Return the mean cost (n,) of paths (t, n, 3). One that is sure to exceed its ceiling gets infinity."""
    total = cost_in_the_open(scene, frames, eyes, aims)
    return total + cost_of_obstacles(scene, frames, eyes, ceilings - total)


def cost_in_the_open(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats) -> Floats:
    """Return the cost (n,) of the paths' framing, their moves and the pins that they miss."""
    shot, guide = scene.shot, scene.guide
    total = framing_cost(scene, frames, eyes, aims).mean(axis=0)
    for pin in shot.pins:
        total += PIN * (length(eyes[np.searchsorted(frames, pin.frame)] - pin.eye) / guide.scale) ** 2
    if len(frames) < 2:
        return total
    seconds = np.diff(frames)[:, None] / shot.fps
    speed = length(np.diff(eyes, axis=0)) / seconds
    turn = length(np.diff(np.unwrap(aims[..., :2], axis=0), axis=0)) / seconds
    calm = (TRAVEL * (speed / guide.scale) ** 2 + TURN * turn**2).mean(axis=0) / guide.pace**2
    over = np.maximum(speed / guide.top_speed, turn / guide.top_turn_rate).max(axis=0) - 0.97
    # An orbit's speed is asked for. If it cost anything, a brisk one would shrink to a spin overhead.
    return total + (0 if shot.motion.orbit_angle else calm) + OVER_LIMIT * over.clip(min=0)


def cost_of_obstacles(scene: ShotScene, frames: Ints, eyes: Floats, ceilings: Floats) -> Floats:
    """Return what obstacles add (n,) to the paths' costs. No rays are spent on a path beyond its ceiling."""
    total = np.where(ceilings > 0, 0, np.inf)
    if scene.shot.motion.avoid_obstacles and len(frames) > 1 and (due := total < ceilings).any():
        crossings = scene.world.collides(frames[:-1], eyes[:-1, due], eyes[1:, due], frames[1:])
        total[due] += CROSSING * crossings.sum(axis=0)
    if (due := total < ceilings).any():
        found = surroundings(scene, frames, eyes[:, due])
        weight = float(np.sum([goal.weight[frames].mean() for goal in scene.goals if goal.is_essential]))
        blind_share = (found.essential_error**2).mean(axis=0) / (weight + TINY)
        total[due] += found.cost.mean(axis=0) + CRAMPED * (0.8 - found.gaps.min(axis=0)).clip(min=0) ** 2
        total[due] += WALLED_OFF * weight * blind_share**3
    return np.where(due, total, np.inf)
