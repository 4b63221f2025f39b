"""The space in which an impostor is described: on the source's origin, upright, facing its front, in glTF's axes."""

from typing import Any

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.glb import TO_Y_UP

Y_UP_TO_BLENDER = TO_Y_UP.T


def footing(matrix: Floats) -> Floats:
    """An object's place and heading, without its scale, and without the tilt that importers give it."""
    side = matrix[:3, 0] * (np.sign(np.linalg.det(matrix[:3, :3])) or 1)
    if np.hypot(*side[:2]) < 0.01 * abs(side[2]):
        side = np.cross(matrix[:3, 1], (0, 0, 1))
    yaw, result = np.arctan2(side[1], side[0]), np.eye(4)
    result[:2, :2], result[:3, 3] = [[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]], matrix[:3, 3]
    return result


def placed_at(origin: Any) -> Floats:
    result = np.eye(4)
    result[:3, 3] = tuple(origin)
    return result


def turned_by(yaw: float) -> Floats:
    """A turn about Z, anticlockwise by degrees."""
    cosine, sine, result = np.cos(np.radians(yaw)), np.sin(np.radians(yaw)), np.eye(4)
    result[:2, :2] = [[cosine, -sine], [sine, cosine]]
    return result.round(12)


def model_to_blender(metres: float) -> Floats:
    return Y_UP_TO_BLENDER @ np.diag([1 / metres] * 3 + [1])
