"""Coloured boxes and balls to build demo scenes from, and short ways to set and key them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import bmesh
import bpy
from mathutils import Matrix

Triple = Sequence[float]


def empty_scene(seconds: float, fps: int = 24) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    scene.render.fps, scene.frame_end = fps, round(seconds * fps)
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("Sky")
    _shader(scene.world, "Background").inputs["Color"].default_value = (0.45, 0.6, 0.85, 1)
    sun = add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 2.5, (math.radians(42), 0, math.radians(35))
    return scene


def material(name: str, colour: Triple) -> Any:
    made = bpy.data.materials.new(name)
    made.diffuse_color = (*colour, 1)
    _shader(made, "Principled BSDF").inputs["Base Color"].default_value = (*colour, 1)
    return made


def _shader(block: Any, name: str) -> Any:
    if not getattr(block, "node_tree", None):  # Blender 4.5 starts without nodes
        block.use_nodes = True
    return block.node_tree.nodes[name]


def add_object(name: str, data: Any, location: Triple = (0, 0, 0), parent: Any = None) -> Any:
    obj: Any = bpy.data.objects.new(name, data)
    obj.location, obj.parent = location, parent
    scene: Any = bpy.context.scene
    scene.collection.objects.link(obj)
    return obj


def solid(
    name: str, shape: str, size: Triple, location: Triple, paint: Any, parent: Any = None, drop: float = 0
) -> Any:
    """A "box", "ball" or "column" of the given size. `drop` hangs it below its origin, as a limb."""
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


def keyed(owner: Any, path: str, values: Mapping[int, Any], index: int = -1) -> None:
    """Key a property, or one component of it, with a value for each frame."""
    for frame, value in values.items():
        if index < 0:
            setattr(owner, path, value)
        else:
            getattr(owner, path)[index] = value
        owner.keyframe_insert(path, index=index, frame=frame)


def assign(group: Any, **values: Any) -> None:
    for name, value in values.items():
        setattr(group, name, value)
