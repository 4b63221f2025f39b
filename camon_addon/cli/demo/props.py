"""Coloured boxes and balls to build demo scenes from, and short ways to set and key them."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import bmesh
import bpy
from bpy.types import ID, Material, Object, Scene, World, bpy_struct
from mathutils import Matrix

from ...blender.data.narrowing import camera_data, present, typed_context

Triple = Sequence[float]
Shape = Literal["box", "ball", "column"]


def empty_scene(seconds: float, fps: int = 24) -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = typed_context().scene
    scene.render.fps, scene.frame_end = fps, round(seconds * fps)
    assign(present(scene.view_settings), view_transform="Standard")
    scene.world = bpy.data.worlds.new("Sky")
    _set_colour(scene.world, "Background", (0.45, 0.6, 0.85))
    assign(sun := bpy.data.lights.new("Sun", "SUN"), energy=2.5)
    add_object("Sun", sun).rotation_euler = math.radians(42), 0, math.radians(35)
    return scene


def material(name: str, colour: Triple) -> Material:
    made = bpy.data.materials.new(name)
    made.diffuse_color = (*colour, 1)
    _set_colour(made, "Principled BSDF", colour)
    return made


def _set_colour(block: Material | World, shader: str, colour: Triple) -> None:
    if not block.node_tree:  # Blender 4.5 starts without nodes
        block.use_nodes = True
    assign(present(block.node_tree).nodes[shader].inputs[0], default_value=(*colour, 1))


def add_object(name: str, data: ID | None, location: Triple = (0, 0, 0), parent: Object | None = None) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.parent = location, parent
    typed_context().scene.collection.objects.link(obj)
    return obj


def add_camera(scene: Scene, location: Triple = (0, 0, 0), lens: float = 50) -> Object:
    scene.camera = camera = add_object("Camera", bpy.data.cameras.new("Camera"), location)
    camera_data(camera).lens = lens
    return camera


def solid(
    name: str,
    shape: Shape,
    size: Triple,
    location: Triple,
    paint: Material | None,
    parent: Object | None = None,
    drop: float = 0,
) -> Object:
    """Add a mesh of the given size. `drop` hangs it below its origin, as a limb."""
    builder, matrix = bmesh.new(), Matrix.Translation((0, 0, -drop)) @ Matrix.Diagonal((*size, 1))
    if shape == "box":
        bmesh.ops.create_cube(builder, size=1, matrix=matrix)
    elif shape == "ball":
        bmesh.ops.create_icosphere(builder, subdivisions=2, radius=0.5, matrix=matrix)
    else:
        bmesh.ops.create_cone(builder, cap_ends=True, segments=14, radius1=0.5, radius2=0.5, depth=1, matrix=matrix)
    mesh = bpy.data.meshes.new(name)
    builder.to_mesh(mesh)
    builder.free()
    mesh.materials.append(paint)
    return add_object(name, mesh, location, parent)


def keyed(owner: bpy_struct, path: str, values: Mapping[int, object], index: int = -1) -> None:
    """Key a property, or one component of it, with a value for each frame."""
    for frame, value in values.items():
        if index < 0:
            setattr(owner, path, value)
        else:
            getattr(owner, path)[index] = value
        owner.keyframe_insert(path, index=index, frame=frame)


def assign(group: bpy_struct, **values: object) -> None:
    for name, value in values.items():
        setattr(group, name, value)
