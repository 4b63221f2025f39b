"""A toy character that walks."""

from collections.abc import Mapping, Sequence

import numpy as np
from bpy.types import Object
from scipy.interpolate import CubicSpline

from ...geometry.arrays import distances_along
from .props import Triple, add_object, keyed, material, solid

STRIDE = 1.5  # metres for a left and a right step
SWING = 0.5  # radians
LIMBS = {"Arm.L": 1, "Arm.R": -1, "Leg.L": -1, "Leg.R": 1}  # the way each swings


def build_figure(name: str, coat_colour: Triple) -> Object:
    coat, skin = material(f"{name} Coat", coat_colour), material(f"{name} Skin", (0.85, 0.55, 0.38))
    dark = material(f"{name} Dark", (0.03, 0.04, 0.07))
    root = add_object(name, None)
    solid(f"{name} Body", "box", (0.44, 0.26, 0.62), (0, 0, 1.14), coat, root)
    head = solid(f"{name} Head", "ball", (0.32, 0.32, 0.36), (0, 0, 1.63), skin, root)
    solid(f"{name} Hair", "ball", (0.35, 0.33, 0.28), (0, 0.03, 0.07), dark, head)
    for side, x in (("L", 1), ("R", -1)):
        solid(f"{name} Eye.{side}", "ball", (0.045, 0.04, 0.05), (0.06 * x, -0.14, 0), dark, head)
        solid(f"{name} Arm.{side}", "box", (0.11, 0.13, 0.62), (0.29 * x, 0, 1.42), coat, root, drop=0.3)
        solid(f"{name} Leg.{side}", "box", (0.16, 0.18, 0.85), (0.11 * x, 0, 0.86), dark, root, drop=0.425)
    return root


def walk(figure: Object, route: Sequence[Sequence[float]], first: int, last: int) -> None:
    """Key a walk through the points of `route` that starts and ends at rest."""
    points = np.array(route, dtype=float)
    along = distances_along(points)
    path = CubicSpline(along, points, bc_type="natural")
    frames = np.arange(first, last + 1, 2)
    effort = (np.minimum(frames - first, frames[-1] - frames) / 16).clip(0, 1)
    travelled = np.cumsum(effort) / effort.sum() * along[-1]
    heading = path(travelled, 1)
    turns = np.unwrap(np.arctan2(heading[:, 0], -heading[:, 1]))
    swings = SWING * effort * np.sin(2 * np.pi * travelled / STRIDE)
    places = np.column_stack([path(travelled), 0.8 * (np.cos(swings) - 1) / 2])
    keyed(figure, "location", dict(zip(frames.tolist(), places, strict=True)))
    keyed(figure, "rotation_euler", dict(zip(frames.tolist(), turns, strict=True)), 2)
    swing_limbs(figure, dict(zip(frames.tolist(), swings, strict=True)))


def swing_limbs(figure: Object, swings: Mapping[int, float]) -> None:
    """Key the arms and legs, from the left arm's angle on each frame."""
    for limb in figure.children:
        if way := LIMBS.get(limb.name.rpartition(" ")[2]):
            keyed(limb, "rotation_euler", {frame: way * swing for frame, swing in swings.items()}, 0)
