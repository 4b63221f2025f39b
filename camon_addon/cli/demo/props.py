"""Simple coloured shapes to build demo scenes from, and short ways to set and key them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import bmesh
import bpy
from bmesh import ops
from bpy.types import ID, Material, Object, Scene, World, bpy_struct
from mathutils import Color, Euler, Matrix

from ...blender.data.narrowing import camera_data, mesh_of, present, typed_context

Triple = Sequence[float]

SHAPES = {  # each fills a cube of size 1
    "box": lambda mesh: ops.create_cube(mesh, size=1),
    "ball": lambda mesh: ops.create_icosphere(mesh, subdivisions=2, radius=0.5),
    "column": lambda mesh: ops.create_cone(mesh, cap_ends=True, segments=14, radius1=0.5, radius2=0.5, depth=1),
    "cone": lambda mesh: ops.create_cone(mesh, cap_ends=True, segments=14, radius1=0.5, radius2=0.05, depth=1),
    "egg": lambda mesh: ops.create_uvsphere(mesh, u_segments=16, v_segments=10, radius=0.5),
    "pill": lambda mesh: ops.create_uvsphere(mesh, u_segments=8, v_segments=6, radius=0.5),  # `model` blunts its ends
}
PALETTE = {  # in sRGB
    **{"Red": "d9382b", "Teal": "1f9e9a", "Blue": "3d63b8", "Navy": "2f3854", "Gold": "f5bd3c", "White": "f2f0ea"},
    **{"Peach": "f2b990", "Tan": "b97c52", "Ginger": "dd7026", "Brown": "5c3823", "Ink": "1d1720", "Wood": "96643c"},
    **{"Sand": "dcc49a", "Stone": "bdb19c", "Cream": "f3e2b8", "Rose": "e8a898", "Mist": "a5c6cf", "Tile": "b5603f"},
    **{"Grass": "8bb356", "Leaf": "529447", "Blossom": "f2a9bd", "Water": "5fb7d9", "Wine": "7d2a2a"},
}


class Piece(NamedTuple):
    shape: str  # a name in SHAPES
    size: Triple
    centre: Triple
    colour: str = ""  # a name in PALETTE
    bone: str = ""  # which moves it, in a figure
    tilt: Triple = (0, 0, 0)  # degrees about each axis


def empty_scene(seconds: float, fps: int = 24) -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = typed_context().scene
    scene.render.fps, scene.frame_end = fps, round(seconds * fps)
    assign(present(scene.view_settings), view_transform="Standard")
    scene.world = bpy.data.worlds.new("Sky")
    _set_colour(scene.world, "Background", (0.5, 0.66, 0.9))
    assign(sun := bpy.data.lights.new("Sun", "SUN"), energy=2.6, color=(1, 0.84, 0.62))
    add_object("Sun", sun).rotation_euler = math.radians(46), 0, math.radians(25)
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
    shape: str,
    size: Triple,
    location: Triple,
    paint: Material | None,
    parent: Object | None = None,
    drop: float = 0,
) -> Object:
    """Add a mesh of one shape. `drop` hangs it below its origin."""
    obj = model(name, [Piece(shape, size, (0, 0, -drop))], location)
    mesh_of(obj).materials.append(paint)
    obj.parent = parent
    return obj


def model(name: str, pieces: Iterable[Piece], location: Triple = (0, 0, 0), degrees: float = 0) -> Object:
    """Add one mesh that is made of all the pieces, turned by `degrees` about the vertical."""
    obj = add_object(name, mesh := bpy.data.meshes.new(name), location)
    obj.rotation_euler.z, builder = math.radians(degrees), bmesh.new()
    weights = builder.verts.layers.deform.verify()
    for shape, size, centre, colour, bone, tilt in pieces:
        if colour and colour not in mesh.materials:
            linear = Color([byte / 255 for byte in bytes.fromhex(PALETTE[colour])]).from_srgb_to_scene_linear()
            mesh.materials.append(bpy.data.materials.get(colour) or material(colour, linear[:]))
        matrix = Matrix.LocRotScale(centre, Euler([math.radians(angle) for angle in tilt]), size)
        for vertex in SHAPES[shape](builder)["verts"]:
            swell = 0.5 / (vertex.co.xy.length**4 + vertex.co.z**4) ** 0.25 if shape == "pill" else 1
            vertex.co = matrix @ (swell * vertex.co)
            if bone:
                vertex[weights][(obj.vertex_groups.get(bone) or obj.vertex_groups.new(name=bone)).index] = 1
            for face in vertex.link_faces:
                face.material_index, face.smooth = max(0, mesh.materials.find(colour)), shape in ("egg", "pill")
    # Blender orders a sphere's faces differently in each run, and a solve would then sample other points.
    builder.verts.index_update()
    in_order = sorted(builder.faces, key=lambda face: sorted(vertex.index for vertex in face.verts))
    for rank, face in enumerate(in_order):
        face.index = rank
    builder.faces.sort()
    builder.to_mesh(mesh)
    builder.free()
    return obj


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
