"""Reading back what a stand-in, a crowd or a replacement shows: which source, where, and with which settings."""

from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, GeometryNodeGroup, NodesModifier, NodeTree, Object, Scene, ViewLayer

from ....core.progress import Work
from ....geometry.arrays import Floats
from ...data.deleted_data import remove_blocks
from ...data.matrices import to_array
from ...data.narrowing import mesh_of, present
from ...data.nodes import Graph
from ...properties.access import bake_settings
from ...scene.members import rendered_by
from ...scene.render_graph import render_graph
from ..sources import Source, baked_sources, owner_rank

SETTINGS = ("Switch Distance", "Clip")


class Placement(NamedTuple):
    """The members of one object that shows impostors, on the scene's first frame. Lengths are in Blender's units."""

    name: str
    source: Source
    matrices: Floats  # from each member's own space to the world
    tints: Floats
    phases: Floats
    switch_distance: float
    clip: int


class Showing(NamedTuple):
    """How an object shows impostors: by its modifier's group, one node of which draws a source's cards."""

    group: NodeTree
    drawing_node: str
    source: Source


def shown_by(obj: Object) -> Showing | None:
    modifier = obj.modifiers[0] if bake_settings(obj).is_stand_in and obj.modifiers else None
    if not isinstance(modifier, NodesModifier) or modifier.node_group is None:
        return None
    for node in modifier.node_group.nodes:
        cards = node.node_tree if isinstance(node, GeometryNodeGroup) and node.inputs[0].is_linked else None
        if sources := [each for each in baked_sources() if cards and bake_settings(each).result.cards == cards]:
            return Showing(modifier.node_group, node.name, min(sources, key=owner_rank))
    return None


def stand_ins_in(view_layer: ViewLayer) -> list[Object]:
    rendered = rendered_by(view_layer.layer_collection)
    return sorted((obj for obj in rendered if bake_settings(obj).is_stand_in and not obj.hide_render), key=str)


def read_placements(scene: Scene, view_layer: ViewLayer) -> Work[list[Placement]]:
    """Evaluate a copy of each stand-in whose nodes give their points, and not the cards."""
    found: list[Placement] = []
    showing = {obj: shown for obj in stand_ins_in(view_layer) if (shown := shown_by(obj))}
    if not showing:
        return found
    groups = {obj: _points_group(shown) for obj, shown in showing.items()}
    try:
        with render_graph(scene, view_layer) as graph:
            copies = {obj: graph.add(obj.copy()) for obj in showing}
            for obj, copy in copies.items():
                present(next(m for m in copy.modifiers if isinstance(m, NodesModifier))).node_group = groups[obj]

            def read(depsgraph: Depsgraph) -> Iterator[Placement]:
                for obj, copy in copies.items():
                    if len(mesh_of(evaluated := copy.evaluated_get(depsgraph)).vertices):
                        yield _placement(obj.name, showing[obj].source, evaluated)

            yield from graph.visit([scene.frame_start], lambda depsgraph: found.extend(read(depsgraph)))
    finally:
        remove_blocks(groups.values())
    return found


def _points_group(shown: Showing) -> NodeTree:
    graph = Graph(shown.group.copy())
    given = graph.tree.nodes[shown.drawing_node].inputs
    points = graph.node("GeometryNodePointsToVertices", graph.given(given[0]))
    points = graph.store(points, "FLOAT", **{name: graph.given(given[name]) for name in SETTINGS})
    output = next(node for node in graph.tree.nodes if isinstance(node, bpy.types.NodeGroupOutput))
    graph.feed(output.inputs[0], points)
    return graph.tree


def _placement(name: str, source: Source, evaluated: Object) -> Placement:
    mesh = mesh_of(evaluated)

    def values(attribute: str, width: int, field: str = "value") -> Floats:
        found = np.empty((len(mesh.vertices), width), dtype=np.float32)
        mesh.attributes[attribute].path_resolve("data", False).foreach_get(field, found.ravel())
        return found.astype(float)

    matrices = to_array(evaluated.matrix_world) @ values("transform", 16).reshape(-1, 4, 4).swapaxes(1, 2)
    distance, clip = (float(values(setting, 1)[0, 0]) for setting in SETTINGS)
    return Placement(name, source, matrices, values("tint", 3, "vector"), values("phase", 1)[:, 0], distance, int(clip))
