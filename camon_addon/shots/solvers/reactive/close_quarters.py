"""Filming in a space too tight for the wanted distance, such as a lift or a stairwell."""

import numpy as np

from ....geometry.arrays import UP, Floats, length
from ....geometry.rotations import direction_of
from ...scene import ShotScene
from ...search.costs import intrusion, room

AZIMUTHS, ELEVATIONS = np.meshgrid(np.radians(np.arange(0, 360, 15)), np.radians([-15, 0, 15, 30, 45]))
DIRECTIONS = direction_of(AZIMUTHS.ravel(), ELEVATIONS.ravel())
LEAST_ROOM = 0.5  # of the clearance


def close_viewpoints(scene: ShotScene, frame: int) -> Floats:
    """Return places (n, 3) as far from the subjects as the walls round them allow, the farthest first.

    They lie on rays from the subjects, so they are in the same room, however small: a random search would miss it.
    """
    guide, frames = scene.guide, np.array([frame])
    centre, distance = guide.centre[frame], guide.distance[frame]
    starts = np.repeat([centre, centre + guide.eye_height[frame] * UP], len(DIRECTIONS), axis=0)
    directions = np.tile(DIRECTIONS, (2, 1))
    free = scene.world.first_hits(frames, starts[None], (starts + distance * directions)[None]).fractions[0] * distance
    eyes = (starts + (free - 1.5 * guide.clearance).clip(min=0)[:, None] * directions)[None]
    fits = (room(scene, frames, eyes) >= LEAST_ROOM) & (scene.confines.violation(frames, eyes) <= 0)
    for index in range(len(scene.shot.subjects)):
        fits &= intrusion(scene, index, frames, eyes) == 0
    eyes = eyes[fits]
    return eyes[np.argsort(-length(eyes - centre), kind="stable")]


def ride(scene: ShotScene, frame: int, eye: Floats) -> Floats:
    """Return how far a lift or a carriage carries the camera on this frame, judged by how its walls move."""
    guide, frames = scene.guide, np.array([max(frame - 1, 0), frame])
    step, reach = guide.centre[frame] - guide.centre[frames[0]], guide.distance[frame]
    if not scene.shot.motion.avoid_obstacles or frame in guide.teleports or not step.any():
        return np.zeros(3)
    ends = np.tile(eye + reach * np.concatenate([np.eye(3), -np.eye(3)]), (2, 1, 1))
    hits = scene.world.first_hits(frames, np.tile(eye, (2, 1, 1)), ends)
    moved = (hits.fractions[1] - hits.fractions[0]) * reach * (hits.names[0] == hits.names[1])
    shifts = (moved.reshape(2, 3) * [[1], [-1]]).clip(np.minimum(step, 0), np.maximum(step, 0))
    return shifts[np.abs(shifts).argmax(axis=0), range(3)]  # on each axis, of the two walls that face each other
