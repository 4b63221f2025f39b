"""A figure and a house, baked, and a town square full of their impostors."""

import math
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ... import api
from ...blender.data.keys.animation import active_curves
from ...blender.levels.creating import new_rail
from ...blender.properties.access import (
    bake_settings,
    scene_bake_settings,
)
from ...blender.properties.part_roles import release
from ...core.progress import Progress
from .figure import SWING, build_figure, swing_limbs
from .props import add_camera, add_object, assign, empty_scene, material, solid

CYCLE = 24  # frames for a left and a right step


def walker() -> Object:
    figure = build_figure("Walker", (0.8, 0.8, 0.8))
    swing_limbs(figure, {frame: SWING * math.sin(math.tau * frame / CYCLE) for frame in range(CYCLE + 1)})
    for limb in figure.children:
        for curve in active_curves(limb):
            curve.modifiers.new("CYCLES")
    assign(bake_settings(figure), animation="RANGE", frame_start=0, frame_end=CYCLE, frames=6)
    assign(bake_settings(figure), layout="RING", rings=2, highest=math.radians(30), cell=64, mirror="ON")
    return figure


def house() -> Collection:
    wall, roof = material("Wall", (0.75, 0.62, 0.42)), material("Roof", (0.45, 0.1, 0.06))
    glass = material("Glass", (0.03, 0.06, 0.12))
    root = solid("House", "box", (5, 5, 6), (0, 0, 0), wall, drop=-3)
    solid("House Roof", "box", (3.9, 5.4, 3.9), (0, 0, 6), roof, root).rotation_euler.y = math.pi / 4
    solid("House Chimney", "box", (0.7, 0.7, 2.5), (1.4, 1, 8), wall, root)
    for x, z in ((-1.3, 1.6), (1.3, 1.6), (-1.3, 4.2), (1.3, 4.2)):
        solid("House Window", "box", (1, 5.1, 1.4), (x, 0, z), glass, root)
    collection = bpy.data.collections.new("House")
    for obj in (root, *root.children):
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    assign(bake_settings(collection), views=6, cell=96)
    return collection


def build(folder: Path, on_progress: Callable[[Progress], object]) -> Scene:
    scene = empty_scene(4)
    figure, building = walker(), house()
    figure.location.y = -60
    for x in np.linspace(-36, 36, 13):
        placed = add_object("Placed House", None, (x, 42 + 3 * math.cos(x), 0))
        assign(placed, instance_type="COLLECTION", instance_collection=building)
        placed.rotation_euler.z = 0.4 * math.sin(x)
    api.bake_impostor([figure, building], folder, on_progress=on_progress)
    solid("Ground", "box", (400, 400, 1), (0, 0, -0.51), material("Paving", (0.4, 0.38, 0.34)))
    square = solid("Square", "box", (60, 30, 0.02), (0, 20, -0.01), material("Square", (0.45, 0.4, 0.3)))
    street = new_rail(scene, "Street", [(-25, 4, 0), (-5, -1, 0), (8, 1, 0), (25, 0, 0)])
    release(street)
    add_camera(scene, (0, -16, 6), lens=35).rotation_euler.x = math.radians(79)
    scene_bake_settings(scene).screen_height = 360
    api.create_crowd(figure, square, count=700, tint=0.9)
    api.create_crowd(figure, street, count=30, tint=0.9)
    api.replace_with_impostors(building)
    return scene
