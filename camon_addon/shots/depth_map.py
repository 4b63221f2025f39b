"""A coarse look at all that is in a camera's picture, apart from its subjects."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..geometry.arrays import Floats, length, unit
from ..geometry.rays.world import Surfaces

if TYPE_CHECKING:
    from .scene import CameraBatch

# A Fibonacci lattice over the frame. No two spots share a column, so a slim post cannot hide between columns.
SPOTS = (np.arange(21)[:, None] * [1, 13] % 21 + 0.5) / 21
OVERSCAN = 1.06  # the finished camera aims a little otherwise than the search assumes
REACH = 1.0  # of the distance to the subjects


class DepthMap(NamedTuple):
    """What lies in front of the subjects, along a ray through each of `SPOTS`. Arrays are (t, n, spots, ...)."""

    ends: Floats  # of the rays, as far away as the subjects
    surfaces: Surfaces


def depth_map_of(cameras: "CameraBatch") -> DepthMap:
    scene, frames, eyes, rotations = cameras.scene, cameras.frames, cameras.eyes, cameras.rotations
    lens = scene.shot.lens
    tangents = (0.5 + OVERSCAN * (SPOTS - 0.5) - lens.centre[frames, None]) / lens.zoom[frames, None]
    rays = np.concatenate([tangents, -np.ones_like(tangents[..., :1])], axis=-1)
    axes = rotations / (rotations**2).sum(axis=-2, keepdims=True)  # a zoom narrows the rays
    distances = REACH * length(eyes - scene.guide.centre[frames, None])
    ends = eyes[:, :, None] + distances[..., None, None] * unit(rays[:, None] @ axes.swapaxes(-1, -2))
    return DepthMap(ends, scene.world.surfaces(frames, eyes[:, :, None], ends, scene.setting))
