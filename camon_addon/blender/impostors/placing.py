"""Objects that show an impostor: one stand-in, a crowd, or the replacements of placed copies."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import CamOnError
from ...geometry.arrays import Floats
from ...impostors.advice import switch_distance
from ..formats import check_group, stamp
from ..members import attached_to, carried_by, instanced_collection
from ..nodes import Graph, Node, geometry_group
from ..undoing import removed_on_error
from ..units import metres_per_unit
from .assets import cards_of
from .baking import baked_file, screen_of
from .cards import INPUTS
from .crowds import CROWD_INPUTS, crowd_points
from .sources import asset_key, footing_of, is_collection, members_of, world_matrix
from .space import placed_at

GROUND_TYPES = ("MESH", "CURVE", "CURVES")
TRANSPARENT_BOUNCES = 256  # a ray passes two cards for each member of a crowd


def points_mesh(name: str, transforms: Sequence[Floats]) -> Any:
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata([matrix[:3, 3].tolist() for matrix in transforms], [], [])
    mesh.attributes.new("transform", "FLOAT4X4", "POINT").data.foreach_set(
        "value", np.transpose(transforms, (0, 2, 1)).ravel()
    )
    mesh.attributes.new("tint", "FLOAT_VECTOR", "POINT").data.foreach_set("vector", np.ones(3 * len(transforms)))
    mesh.attributes.new("phase", "FLOAT", "POINT").data.foreach_set("value", np.arange(len(transforms)) * 0.618 % 1)
    return mesh


def showing(name: str, mesh: Any, cards: Any, defaults: dict[str, Any], points: Any = None) -> Any:
    """An object whose modifier offers the inputs. `points` makes its points; otherwise they are the mesh's vertices."""
    inputs = INPUTS | (CROWD_INPUTS if points else {})
    graph = Graph(
        geometry_group(
            name, {label: (kind, defaults.get(label, usual), text) for label, (kind, usual, text) in inputs.items()}
        )
    )
    given: Node = graph.node("NodeGroupInput")
    placed = points(graph, given) if points else graph.node("GeometryNodeMeshToPoints", given[0])
    graph.node(
        "NodeGroupOutput", graph.node("GeometryNodeGroup", placed, *(given[label] for label in INPUTS), node_tree=cards)
    )
    obj: Any = bpy.data.objects.new(name, mesh)
    obj.modifiers.new("Impostor", "NODES").node_group = graph.tree
    return obj


def _add(
    scene: Any, source: Any, kind: str, transforms: Sequence[Floats], defaults: dict[str, Any], points: Any = None
) -> Any:
    suns = (obj for obj in scene.objects if obj.type == "LIGHT" and obj.data.type == "SUN" and not obj.hide_render)
    name, sun = f"{source.name} {kind}", max(suns, key=lambda obj: obj.data.energy, default=None)
    obj = showing(name, points_mesh(name, transforms), cards_of(source, scene), {"Sun": sun} | defaults, points)
    stamp(obj.camon.impostor).is_stand_in = True
    scene.collection.objects.link(obj)
    if hasattr(scene, "cycles"):
        scene.cycles.transparent_max_bounces = max(scene.cycles.transparent_max_bounces, TRANSPARENT_BOUNCES)
    return obj


def _switch_distance(source: Any, scene: Any) -> float:
    return switch_distance(baked_file(source)[1].texel, screen_of(scene)) / metres_per_unit(scene)


@removed_on_error()
def create_stand_in(scene: Any, source: Any) -> Any:
    """Beside its source, to compare them on the spot."""
    impostor = baked_file(source)[1]
    obj = _add(scene, source, "Impostor", [np.eye(4)], {})
    obj.matrix_world = Matrix(
        (footing_of(source) @ placed_at((1.2 * impostor.extent.x / metres_per_unit(scene), 0, 0))).tolist()
    )
    return obj


@removed_on_error()
def create_crowd(scene: Any, source: Any, ground: Any, count: int, seed: int = 0, tint: float = 0.6) -> Any:
    if ground is None or ground.type not in GROUND_TYPES:
        raise CamOnError("A crowd needs somewhere to stand. Select a mesh or a curve as well as the source.")
    impostor, metres = baked_file(source)[1], metres_per_unit(scene)
    defaults = {
        "On": ground,
        "Count": count,
        "Seed": seed,
        "Tint": tint,
        "Switch Distance": _switch_distance(source, scene),
    }
    defaults["Width"] = 2 * impostor.extent.x / metres
    speeds = [clip.speed / metres for clip in impostor.clips]
    return _add(scene, source, "Crowd", [np.eye(4)], defaults, lambda graph, given: crowd_points(graph, given, speeds))


def placed_copies(scene: Any, source: Any) -> dict[Any, tuple[Floats, list[Any]]]:
    """Each copy's root, with the transform from the impostor's space and its members."""
    shown = [
        obj for obj in scene.objects if obj.is_editable and not obj.camon.impostor.is_replaced and not obj.hide_render
    ]
    if is_collection(source):
        return {obj: (world_matrix(obj), [obj]) for obj in shown if instanced_collection(obj) == source}
    key, from_footing = (
        asset_key(source, members_of(source)),
        np.linalg.pinv(np.reshape(source.camon.impostor.result.pose, (4, 4))),
    )
    carried = carried_by(scene.objects)
    alike = ((obj, attached_to([obj], carried)) for obj in shown if obj.data == source.data)
    alike = ((obj, [m for m in members if m.type not in ("LIGHT", "CAMERA")]) for obj, members in alike)
    return {
        obj: (world_matrix(obj) @ from_footing, members) for obj, members in alike if asset_key(obj, members) == key
    }


@removed_on_error()
def replace_copies(scene: Any, sources: Sequence[Any]) -> int:
    """Hides the copies, and shows them through one object for each source. Returns how many."""
    hidden: dict[Any, None] = {}
    count = 0
    for source in sources:
        check_group(source.camon.impostor)
        if copies := {root: copy for root, copy in placed_copies(scene, source).items() if root not in hidden}:
            swarm = _add(
                scene,
                source,
                "Impostors",
                [matrix for matrix, _ in copies.values()],
                {"Switch Distance": _switch_distance(source, scene)},
            )
            swarm.camon.impostor.is_replaced = True
            hidden |= {
                obj: None
                for _, members in copies.values()
                for obj in members
                if not (obj.hide_render or obj.hide_viewport)
            }
            count += len(copies)
    if not count:
        raise CamOnError("No placed copy of a baked source is left to replace. Bake one, or restore the meshes first.")
    for obj in hidden:
        obj.hide_render = obj.hide_viewport = stamp(obj.camon.impostor).is_replaced = True
    return count


def restore_copies(scene: Any) -> None:
    for obj in [obj for obj in scene.objects if obj.camon.impostor.is_replaced and obj.is_editable]:
        if obj.camon.impostor.is_stand_in:
            bpy.data.batch_remove(
                [obj, obj.data, *(m.node_group for m in obj.modifiers[:1] if m.type == "NODES" and m.node_group)]
            )
        else:
            obj.hide_render = obj.hide_viewport = obj.camon.impostor.is_replaced = False
