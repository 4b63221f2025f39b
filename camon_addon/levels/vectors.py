"""Vectors as plain tuples. For one vector at a time they are ten times faster than numpy."""

import math

Vec = tuple[float, float, float]
Basis = tuple[Vec, Vec, Vec]  # right, up, forward
Quaternion = tuple[float, float, float, float]  # x, y, z, w

ZERO: Vec = (0.0, 0.0, 0.0)
UP: Vec = (0.0, 0.0, 1.0)
NO_TURN: Quaternion = (0.0, 0.0, 0.0, 1.0)


def add(a: Vec, b: Vec, times: float = 1.0) -> Vec:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def lerp(a: float, b: float, share: float) -> float:
    return a + share * (b - a)


def between(a: Vec, b: Vec, share: float) -> Vec:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def wrap(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


def lag(old: float, moved: float, damping: float, seconds: float) -> float:
    """Return how far a damped value trails a goal that moved evenly. It is exact, so any frame rate gives the same."""
    if damping <= 0 or seconds <= 0:
        return 0.0
    kept = math.exp(-seconds / damping)
    return old * kept + moved * (1 - kept) * damping / seconds


def approach(value: float, goal: float, damping: float, seconds: float) -> float:
    """Return a damped value after that time, for a goal that stands still."""
    return goal + (value - goal) * math.exp(-seconds / damping) if damping > 0 else goal


def yaw_and_pitch(line: Vec) -> tuple[float, float]:
    """Return the angles of a camera that looks along a line."""
    return math.atan2(-line[0], line[1]), math.atan2(line[2], math.hypot(line[0], line[1]))


def yawed(vector: Vec, angle: float) -> Vec:
    cos, sin = math.cos(angle), math.sin(angle)
    return cos * vector[0] - sin * vector[1], sin * vector[0] + cos * vector[1], vector[2]


def angle_between(a: Vec, b: Vec) -> float:
    return math.atan2(math.hypot(*cross(a, b)), dot(a, b))


def basis(yaw: float, pitch: float, roll: float = 0.0) -> Basis:
    """Return a camera's axes. Zero looks along +Y; yaw turns left, pitch looks up, and roll lifts the right side."""
    cos_yaw, sin_yaw, cos_pitch, sin_pitch = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    right, up = (cos_yaw, sin_yaw, 0.0), (sin_yaw * sin_pitch, -cos_yaw * sin_pitch, cos_pitch)
    if roll:
        cos, sin = math.cos(roll), math.sin(roll)
        right, up = add(add(ZERO, right, cos), up, sin), add(add(ZERO, up, cos), right, -sin)
    return right, up, (-sin_yaw * cos_pitch, cos_yaw * cos_pitch, sin_pitch)


def angles_of(right: Vec, forward: Vec) -> Vec:
    """Return yaw, pitch and roll, the inverse of `basis`. Looking straight up or down, any turn counts as yaw."""
    flat = math.hypot(forward[0], forward[1])
    yaw = math.atan2(-forward[0], forward[1]) if flat > 1e-5 else math.atan2(right[1], right[0])
    pitch = math.atan2(forward[2], flat)
    level_right, level_up, _ = basis(yaw, pitch)
    return yaw, pitch, math.atan2(dot(right, level_up), dot(right, level_right))


def into(axes: Basis, vector: Vec) -> Vec:
    """Return a vector's parts along the axes."""
    return dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)


def out_of(axes: Basis, parts: Vec) -> Vec:
    """Return the vector that has these parts along the axes."""
    return add(add(add(ZERO, axes[0], parts[0]), axes[1], parts[1]), axes[2], parts[2])


def turned(turn: Quaternion, vector: Vec, way: float = 1.0) -> Vec:
    """Rotate a vector. A `way` of -1 applies the inverse rotation."""
    axis = way * turn[0], way * turn[1], way * turn[2]
    across = cross(axis, vector)
    return add(add(vector, across, 2 * turn[3]), cross(axis, across), 2)


def turn_between(a: Quaternion, b: Quaternion, share: float) -> Quaternion:
    """Interpolate two rotations linearly, the short way round."""
    side = math.copysign(1, sum(p * q for p, q in zip(a, b, strict=True)))
    x, y, z, w = (lerp(p, side * q, share) for p, q in zip(a, b, strict=True))
    size = math.hypot(x, y, z, w)
    return x / size, y / size, z / size, w / size
