"""Toon outlines: inside-out shells, of which Backface Culling leaves only the rim. It runs in the child process."""

import bpy
import numpy as np

from ....core.progress import drain
from ...data.nodes import Graph, geometry_group
from ...scene.render_graph import render_graph

INSIDE_OUT = 0.05  # by this share of the whole, the faces that look inwards outweigh those that look outwards
CLOSED = 0.2  # the most that a shell's face normals may add up to, as a share of its area
INDIRECT_RAYS = ("diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def show_to_camera_only(obj: bpy.types.Object) -> None:
    for kind in INDIRECT_RAYS:
        setattr(obj, f"visible_{kind}", False)


def separate_outlines(scene: bpy.types.Scene) -> None:
    """Move each shell to an object that only the camera sees, since it would shut the body off from all light."""
    shells: dict[bpy.types.Object, list[bpy.types.Material]] = {}

    def find(depsgraph: bpy.types.Depsgraph) -> None:
        for instance in depsgraph.object_instances:
            obj = instance.object
            if obj and (original := obj.original) and original.type == "MESH" and original not in shells:
                shells[original] = _shell_materials(obj)

    with render_graph(scene, scene.view_layers[0]) as graph:
        drain(graph.visit([scene.frame_current], find))
    for obj, materials in shells.items():
        if materials:
            _split(obj, materials)


def _shell_materials(obj: bpy.types.Object) -> list[bpy.types.Material]:
    """The culled materials of an evaluated object whose faces form a closed surface that looks inwards."""
    slots = enumerate(slot.material for slot in obj.material_slots)
    culled = {index: material.original for index, material in slots if material and material.use_backface_culling}
    if not culled or not isinstance(obj.data, bpy.types.Mesh):
        return []
    faces, count = obj.data.polygons, len(obj.data.polygons)
    centres, normals = np.empty((2, count, 3), np.float32)
    areas, indices = np.empty(count, np.float32), np.empty(count, np.int32)
    for name, values in (("center", centres), ("normal", normals), ("area", areas), ("material_index", indices)):
        faces.foreach_get(name, values.ravel())
    found = []
    for index, material in culled.items():
        if (own := indices == index).any():
            weighted = normals[own] * areas[own, None]
            outwards = ((centres[own] - centres[own].mean(axis=0)) * weighted).sum(axis=1)
            is_closed = np.linalg.norm(weighted.sum(axis=0)) < CLOSED * areas[own].sum()
            if is_closed and outwards.sum() < -INSIDE_OUT * np.abs(outwards).sum():
                found.append(material)
    return found


def _split(body: bpy.types.Object, materials: list[bpy.types.Material]) -> None:
    """A Solidify modifier puts the shell in the body's own mesh. A copy that follows the body takes it over."""
    shell = body.copy()
    shell.animation_data_clear()
    shell.constraints.clear()
    follow = shell.constraints.new("COPY_TRANSFORMS")
    assert isinstance(follow, bpy.types.CopyTransformsConstraint)
    follow.target = body
    show_to_camera_only(shell)
    for collection in body.users_collection:
        collection.objects.link(shell)
    for obj, part in ((shell, "Selection"), (body, "Inverted")):
        graph = Graph(geometry_group("Outline", {}))
        selections = [graph.node("GeometryNodeMaterialSelection", material)[0] for material in materials]
        is_shell = sum(selections[1:], selections[0])
        parts = graph.node("GeometryNodeSeparateGeometry", graph.node("NodeGroupInput"), is_shell, domain="FACE")
        graph.node("NodeGroupOutput", parts[part])
        modifier = obj.modifiers.new("Outline", "NODES")
        assert isinstance(modifier, bpy.types.NodesModifier)
        modifier.node_group = graph.tree
