"""Level camera orientations, directions as angles, and rotations as continuous channels."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from .arrays import UP, Floats, hold_nearest, length, unit

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation


def _rotation() -> "type[Rotation]":
    """Import scipy on first use: the add-on loads this module as soon as it is enabled."""
    from scipy.spatial.transform import Rotation

    return Rotation


def wrap(angles: Floats) -> Floats:
    """Bring angles into the range from -π to π."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def level_rotation(angles: Floats) -> Floats:
    """Camera rotations (..., 3, 3) without roll. Yaw and pitch (..., 2) of zero look along +Y."""
    angles = angles[..., :2]
    (cos_yaw, cos_pitch), (sin_yaw, sin_pitch) = np.moveaxis(np.cos(angles), -1, 0), np.moveaxis(np.sin(angles), -1, 0)
    rows = [
        *(cos_yaw, sin_yaw * sin_pitch, sin_yaw * cos_pitch),
        *(sin_yaw, -cos_yaw * sin_pitch, -cos_yaw * cos_pitch),
        *(np.zeros_like(cos_yaw), cos_pitch, -sin_pitch),
    ]
    return np.stack(rows, axis=-1).reshape(*angles.shape[:-1], 3, 3)


def level_aims(directions: Floats) -> Floats:
    """The yaw and pitch (..., 2) of cameras that look along the directions."""
    x, y, z = np.moveaxis(directions, -1, 0)
    return np.stack([np.arctan2(-x, y), np.arctan2(z, np.hypot(x, y))], axis=-1)


def yaw_pitch_roll(rotation: Floats) -> Floats:
    """The angles with `rotation == rolled(level_rotation(yaw, pitch), roll)`."""
    x, y, z = -rotation[:, 2]
    yaw = np.arctan2(-x, y) if np.hypot(x, y) > 1e-4 else np.arctan2(rotation[1, 0], rotation[0, 0])
    angles = np.array([yaw, np.arcsin(np.clip(z, -1, 1))])
    right = rotation[:, 0] @ level_rotation(angles)
    return np.append(angles, np.arctan2(right[1], right[0]))


def rolled(rotations: Floats, rolls: Floats) -> Floats:
    return rotations @ _rotation().from_rotvec(rolls[:, None] * UP).as_matrix()


def angle_between(first: Floats, second: Floats) -> Floats:
    return 2 * np.arcsin((length(unit(first) - unit(second)) / 2).clip(max=1))


def direction_of(azimuth: Floats, elevation: Floats) -> Floats:
    """Turn angles into unit vectors. Azimuth 0 is -Y, a body's front; a quarter turn is +X, its left."""
    flat = np.cos(elevation)
    return np.stack(np.broadcast_arrays(np.sin(azimuth) * flat, -np.cos(azimuth) * flat, np.sin(elevation)), axis=-1)


def angles_of(directions: Floats) -> tuple[Floats, Floats]:
    """The inverse of `direction_of`."""
    x, y, z = np.moveaxis(directions, -1, 0)
    return np.arctan2(x, -y), np.arctan2(z, np.hypot(x, y))


def across(directions: Floats) -> tuple[Floats, Floats]:
    """Two unit vectors square to each direction: a level one, and one that points upwards."""
    x, y, z = directions[..., 0], directions[..., 1], directions[..., 2]
    y = np.where((x == 0) & (y == 0), 1e-6 * np.abs(z) + 1e-9, y)
    return unit(np.stack([y, -x, 0 * x], axis=-1)), unit(np.stack([-x * z, -y * z, x * x + y * y], axis=-1))


def tube_round(directions: Floats) -> Floats:
    """Offsets (n, 5, 3) that give a line along each direction some thickness: first none, then four of unit length."""
    side, up = across(directions)
    return np.stack([0 * side, side, -side, up, -up], axis=1)


def body_axes(forward: Floats, up: Floats) -> Floats:
    """Rotations (t, 3, 3) whose Z is `up` and whose -Y leans towards `forward`."""
    up = unit(np.where(length(up)[:, None] > 0, up, UP))
    left = np.cross(up, unit(forward))
    defined = length(left) > 0.05
    left = left[hold_nearest(defined)] if defined.any() else across(up)[0]
    back = unit(np.cross(up, left))
    return np.stack([np.cross(back, up), back, up], axis=-1)


def nearest_rotation(matrices: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def to_channels(rotations: Floats, mode: str) -> Floats:
    """Rotations (t, 3, 3) as the values of one of Blender's rotation modes, without flips."""
    turns = _rotation().from_matrix(rotations)
    if mode not in ("QUATERNION", "AXIS_ANGLE"):
        return _continuous_eulers(turns, mode)
    quaternions = turns.as_quat(canonical=True, scalar_first=True)
    quaternions[1:] *= np.cumprod(np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    if mode == "QUATERNION":
        return quaternions
    return np.column_stack([2 * np.arccos(quaternions[:, 0].clip(-1, 1)), unit(quaternions[:, 1:])])


def from_channels(values: Floats, mode: str) -> Floats:
    if mode == "QUATERNION":
        return _rotation().from_quat(values, scalar_first=True).as_matrix()
    if mode == "AXIS_ANGLE":
        return _rotation().from_rotvec(values[:, :1] * unit(values[:, 1:])).as_matrix()
    return _rotation().from_euler(mode.lower(), values[:, ["XYZ".index(axis) for axis in mode]]).as_matrix()


def _continuous_eulers(turns: "Rotation", order: str) -> Floats:
    with warnings.catch_warnings(action="ignore"):  # at gimbal lock the angles are still right, only not unique
        angles = turns.as_euler(order.lower())
    twins = angles * [1, -1, 1] + np.pi
    swaps = length(wrap(twins[1:] - angles[:-1])) < length(wrap(angles[1:] - angles[:-1]))
    use_twin = np.concatenate([[0], np.cumsum(swaps) % 2]).astype(bool)
    angles = np.unwrap(np.where(use_twin[:, None], twins, angles), axis=0)
    return angles[:, [order.index(axis) for axis in "XYZ"]]
