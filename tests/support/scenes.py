"""Small scenes for tests."""

import math

import bpy
import numpy as np

from camon_addon.blender.data.keys.animation import active_curves
from camon_addon.cli.demo.props import add_object, solid


def box(name, size, location, parent=None):
    obj = solid(name, "box", size, location, None, parent)
    obj.data.materials.clear()
    return obj


def floor(size=200):
    return box("Floor", (size, size, 0.2), (0, 0, -0.1))


def hero(location=(0, 0, 0), name="Hero", size=(0.5, 0.4, 1.8)):
    """A box that stands on its origin."""
    return solid(name, "box", size, location, None, drop=-size[2] / 2)


def camera(name="Camera"):
    obj = add_object(name, bpy.data.cameras.new(name), (0, -8, 2))
    obj.data.lens = 20
    bpy.context.scene.camera = obj
    return obj


def stage():
    floor()
    return hero(), camera()


def animate(owner, path, values_by_frame, interpolation="LINEAR"):
    for frame, value in values_by_frame.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    for curve in active_curves(owner.id_data):
        if curve.data_path == owner.path_from_id(path):
            for key in curve.keyframe_points:
                key.interpolation = interpolation


def follow(obj, route, speed):
    """Move along a route at a steady speed, facing the way, and end the scene there."""
    route = np.array(route, dtype=float)
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(route, axis=0), axis=1))])
    frames = np.arange(round(along[-1] / speed * 30) + 1)
    places = np.column_stack([np.interp(frames * speed / 30, along, column) for column in route.T])
    ahead = np.gradient(places, axis=0)
    turns = np.unwrap(np.arctan2(ahead[:, 0], -ahead[:, 1]))
    animate(obj, "location", {int(frame) + 1: (*places[frame], 0) for frame in frames})
    animate(obj, "rotation_euler", {int(frame) + 1: (0, 0, turns[frame]) for frame in frames})
    bpy.context.scene.frame_end = len(frames)


def wall(start, end, height=3.0, name="Wall"):
    (x0, y0), (x1, y1) = start, end
    obj = box(name, (math.dist(start, end), 0.1, height), ((x0 + x1) / 2, (y0 + y1) / 2, height / 2))
    obj.rotation_euler.z = math.atan2(y1 - y0, x1 - x0)
    return obj


def walls(corners, height=3.0):
    return [wall(start, end, height) for start, end in zip(corners, [*corners[1:], corners[0]], strict=True)]


def collection(name, *objects, link=True):
    made = bpy.data.collections.new(name)
    if link:
        bpy.context.scene.collection.children.link(made)
    for obj in objects:
        for other in obj.users_collection:
            other.objects.unlink(obj)
        made.objects.link(obj)
    return made


def instance(source, name="Instance", location=(0, 0, 0)):
    obj = add_object(name, None, location)
    obj.instance_type, obj.instance_collection = "COLLECTION", source
    return obj


def rigged(name="Rig"):
    """A rig, and a body that only an Armature modifier binds to it: trunk, head and one arm."""
    rig = add_object(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = {
        "root": ((0, 0, 0), (0, 0.5, 0), None),
        "trunk": ((0, 0, 0.2), (0, 0, 1.4), "root"),
        "head": ((0, 0, 1.45), (0, 0, 1.8), "trunk"),
        "arm": ((0.35, 0, 1.4), (0.35, 0, 0.7), "trunk"),
    }
    for bone_name, (head, tail, parent) in bones.items():
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.parent = head, tail, parent and rig.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    parts = {
        "trunk": ((0.5, 0.3, 1.4), (0, 0, 0.7)),
        "head": ((0.3, 0.3, 0.35), (0, 0, 1.625)),
        "arm": ((0.1, 0.1, 0.7), (0.35, 0, 1.05)),
    }
    corners = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    faces = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    mesh = bpy.data.meshes.new(f"{name} Body")
    vertices = np.concatenate([corners * size + centre for size, centre in parts.values()])
    mesh.from_pydata(vertices.tolist(), [], np.concatenate([faces + 8 * part for part in range(3)]).tolist())
    body = add_object(f"{name} Body", mesh)
    for part, bone_name in enumerate(parts):
        body.vertex_groups.new(name=bone_name).add(range(8 * part, 8 * part + 8), 1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    return rig, body


def node_modifier(obj, build):
    """Add geometry nodes; `build(tree, geometry_socket)` returns the output socket."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    result = build(tree, tree.nodes.new("NodeGroupInput").outputs[0])
    tree.links.new(result, tree.nodes.new("NodeGroupOutput").inputs[0])
    obj.modifiers.new("Nodes", "NODES").node_group = tree


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)


def l_corridor(width=1.4):
    half = width / 2
    walls([(-half, -1), (half, -1), (half, 6 - half), (7, 6 - half), (7, 6 + half), (-half, 6 + half)], 2.4)
    box("Ceiling", (20, 20, 0.1), (0, 0, 2.45))
