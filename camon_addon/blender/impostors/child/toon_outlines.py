"""Toon outlines, which are inside-out shells of which Backface Culling leaves only the rim."""

import bpy
import numpy as np
from bpy.types import CopyTransformsConstraint, Depsgraph, Material, Object, Scene

from ....core.progress import drain
from ...data.narrowing import instance_of
from ...data.nodes import Graph, add_nodes_modifier, geometry_group
from ...scene.render_graph import render_graph

INSIDE_OUT = 0.05  # by this share of the whole, the faces that look inwards outweigh those that look outwards
CLOSED = 0.2  # the most that a shell's face normals may add up to, as a share of its area
INDIRECT_RAYS = ("diffuse", "glossy", "transmission", "volume_scatter", "shadow")


def show_to_camera_only(obj: Object) -> None:
    for kind in INDIRECT_RAYS:
        setattr(obj, f"visible_{kind}", False)


def separate_outlines(scene: Scene) -> None:
    """Move each shell to an object that only the camera sees, since it would shut the body off from all light."""
    shells: dict[Object, list[Material]] = {}

    def find(depsgraph: Depsgraph) -> None:
        for instance in depsgraph.object_instances:
            obj = instance.object
            if obj and (original := obj.original) and original.type == "MESH" and original not in shells:
                shells[original] = _shell_materials(obj)

    with render_graph(scene, scene.view_layers[0]) as graph:
        drain(graph.visit([scene.frame_current], find))
    for obj, materials in shells.items():
        if materials:
            _split(obj, materials)


def _shell_materials(obj: Object) -> list[Material]:
    """Return the culled materials of an evaluated object whose faces form a closed surface that looks inwards."""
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


def _split(body: Object, materials: list[Material]) -> None:
    """Move the shell, which a Solidify modifier puts in the body's own mesh, to a copy that follows the body."""
    shell = body.copy()
    shell.animation_data_clear()
    shell.constraints.clear()
    instance_of(CopyTransformsConstraint, shell.constraints.new("COPY_TRANSFORMS")).target = body
    show_to_camera_only(shell)
    for collection in body.users_collection:
        collection.objects.link(shell)
    for obj, part in ((shell, "Selection"), (body, "Inverted")):
        graph = Graph(geometry_group("Outline", {}))
        is_shell = graph.total([graph.node("GeometryNodeMaterialSelection", material)[0] for material in materials])
        parts = graph.node("GeometryNodeSeparateGeometry", graph.node("NodeGroupInput"), is_shell, domain="FACE")
        graph.node("NodeGroupOutput", parts[part])
        add_nodes_modifier(obj, "Outline", graph.tree)
