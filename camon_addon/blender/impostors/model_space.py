"""Model space, in which an impostor is described: upright on the source's origin, facing its front, in glTF's axes."""

from collections.abc import Sequence

import numpy as np
from mathutils import Vector

from ...geometry.arrays import Floats
from ...geometry.glb import TO_Y_UP

TO_BLENDER = TO_Y_UP.T[:3, :3]  # turns a direction from glTF's axes into Blender's


def ground_matrix(matrix: Floats) -> Floats:
    """Return an object's position and heading, without its scale and without the tilt that importers give it."""
    side = matrix[:3, 0] * (np.sign(np.linalg.det(matrix[:3, :3])) or 1)
    if np.hypot(*side[:2]) < 0.01 * abs(side[2]):
        side = np.cross(matrix[:3, 1], (0, 0, 1))
    yaw, result = np.arctan2(side[1], side[0]), np.eye(4)
    result[:2, :2], result[:3, 3] = [[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]], matrix[:3, 3]
    return result


def translation(offset: Vector | Floats | Sequence[float]) -> Floats:
    result = np.eye(4)
    result[:3, 3] = offset[:]
    return result


def z_rotation(yaw: float) -> Floats:
    """Return the matrix of an anticlockwise turn about Z, in degrees."""
    cosine, sine, result = np.cos(np.radians(yaw)), np.sin(np.radians(yaw)), np.eye(4)
    result[:2, :2] = [[cosine, -sine], [sine, cosine]]
    return result.round(12)


def model_to_blender(metres: float) -> Floats:
    return TO_Y_UP.T @ np.diag([1 / metres] * 3 + [1])
