"""A figure and a house, baked, and a town square full of their impostors."""

import math
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ... import api
from ...blender.levels.creating import new_rail
from ...blender.properties.access import bake_settings, scene_bake_settings
from ...blender.properties.part_roles import release
from ...core.progress import Progress
from .acting import STEP, Actor
from .figure import build_figure
from .props import Piece, add_camera, add_object, assign, empty_scene, model
from .village import house


def walker() -> Object:
    actor = Actor(build_figure("Walker", "White"), (0, -60), sway=24)
    actor.walk([(0, -60 - 7 * STEP)], 1, 97, facing=0)  # 12 frames a step
    figure = actor.key()
    assign(bake_settings(figure), animation="RANGE", frame_start=31, frame_end=55, frames=6)
    assign(bake_settings(figure), layout="RING", rings=3, highest=math.radians(60), cell=64, mirror="ON")
    return figure


def house_collection() -> Collection:
    building, collection = model("House", house("Cream")), bpy.data.collections.new("House")
    building.users_collection[0].objects.unlink(building)
    collection.objects.link(building)
    assign(bake_settings(collection), views=6, cell=96)
    return collection


def build(folder: Path, on_progress: Callable[[Progress], object]) -> Scene:
    scene = empty_scene(4)
    figure, building = walker(), house_collection()
    for x in np.linspace(-36, 36, 13):
        placed = add_object("Placed House", None, (x, 42 + 3 * math.cos(x), 0))
        assign(placed, instance_type="COLLECTION", instance_collection=building)
        placed.rotation_euler.z = 0.4 * math.sin(x)
    api.bake_impostor([figure, building], folder, on_progress=on_progress)
    model("Ground", [Piece("box", (400, 400, 1), (0, 0, -0.51), "Sand")])
    square = model("Square", [Piece("box", (60, 30, 0.02), (0, 20, -0.01), "Sand")])
    street = new_rail(scene, "Street", [(-25, 4, 0), (-5, -1, 0), (8, 1, 0), (25, 0, 0)])
    release(street)
    add_camera(scene, (0, -16, 6), lens=35).rotation_euler.x = math.radians(79)
    scene_bake_settings(scene).screen_height = 360
    api.create_crowd(figure, square, count=500, tint=0.8)
    api.create_crowd(figure, street, count=30, tint=0.8)
    api.replace_with_impostors(building)
    return scene
