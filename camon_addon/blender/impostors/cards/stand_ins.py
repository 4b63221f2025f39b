"""Objects that show an impostor: one stand-in, a crowd, or the replacements of placed copies."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Mesh, NodesModifier, NodeTree, Object, Scene, SunLight
from mathutils import Matrix

from ....core.errors import CamOnError
from ....geometry.arrays import Floats
from ....impostors.advice import switch_distance
from ....impostors.limits import HIGHEST_SEED, MOST_IN_A_CROWD, check_within
from ....impostors.metadata import Impostor, read_impostor
from ...data.matrices import world_matrix
from ...data.narrowing import instance_of, present
from ...data.nodes import Graph, Node, Value, add_nodes_modifier, add_point_attribute, geometry_group, modifier_input
from ...data.transaction import transaction
from ...data.units import metres_per_unit
from ...data.versions import stamp
from ...properties.access import bake_settings
from ...scene.members import carried_by, instanced_collection, rendered_by
from ..model_space import translation, z_rotation
from ..settings import screen_of
from ..sources import Source, asset_key, baked_file, ground_matrix_of, members_of
from .card_groups import cards_of, exchange_cards, new_cards, own_cards
from .card_nodes import INPUTS
from .crowd_nodes import CROWD_INPUTS, crowd_points
from .obstacles import footprints_on, store_footprints
from .placements import shown_by

GROUND_TYPES = ("MESH", "CURVE", "CURVES")
TRANSPARENT_BOUNCES = 1024  # a ray passes three to ten faces for each member of a crowd
SURE_BOUNCES = 64  # beyond these, Cycles may end a ray at random, which makes the ground round a card noisy

Defaults = dict[str, object]  # for a modifier's inputs, by label
PointMaker = Callable[[Graph, Node], Value]  # builds the nodes that make points from the group's inputs


def _points_mesh(name: str, transforms: Sequence[Floats]) -> Mesh:
    """Make a mesh with a vertex for each card, and the attributes that the cards' nodes read."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([matrix[:3, 3].tolist() for matrix in transforms], [], [])
    add_point_attribute(mesh, "transform", "FLOAT4X4", np.transpose(transforms, (0, 2, 1)))
    add_point_attribute(mesh, "tint", "FLOAT_VECTOR", np.ones(3 * len(transforms)))
    add_point_attribute(mesh, "phase", "FLOAT", np.arange(len(transforms)) * 0.618 % 1)
    return mesh


def new_card_object(
    name: str, places: Sequence[Floats], cards: NodeTree, defaults: Defaults, points: PointMaker | None = None
) -> Object:
    """Make an object whose modifier draws a card at each of the places, or else at each point that `points` makes."""
    mesh, inputs = _points_mesh(name, places), {**INPUTS, **CROWD_INPUTS} if points else INPUTS
    inputs = {label: (kind, defaults.get(label, usual), text) for label, (kind, usual, text) in inputs.items()}
    graph = Graph(geometry_group(name, inputs))
    given = graph.node("NodeGroupInput")
    placed = points(graph, given) if points else graph.node("GeometryNodeMeshToPoints", given[0])
    drawn = graph.node("GeometryNodeGroup", placed, *(given[label] for label in INPUTS), node_tree=cards)
    graph.node("NodeGroupOutput", drawn)
    obj = bpy.data.objects.new(name, mesh)
    add_nodes_modifier(obj, "Impostor", graph.tree)
    return obj


def _add(
    scene: Scene,
    name: str,
    cards: NodeTree,
    places: Sequence[Floats],
    defaults: Defaults,
    points: PointMaker | None = None,
) -> Object:
    """Add a card object to the scene. Its shadows follow the strongest sun."""
    suns = {obj: obj.data.energy for obj in scene.objects if isinstance(obj.data, SunLight) and not obj.hide_render}
    sun = max(suns, key=suns.__getitem__, default=None)
    obj = new_card_object(name, places, cards, {"Sun": sun, **defaults}, points)
    stamp(bake_settings(obj)).is_stand_in = True
    scene.collection.objects.link(obj)
    return obj


def _let_rays_through(scene: Scene) -> None:
    """Raise Cycles' limits of transparent bounces. Call it last, since a failure would not take it back."""
    if cycles := getattr(scene, "cycles", None):  # its add-on may be disabled
        cycles.transparent_max_bounces = max(cycles.transparent_max_bounces, TRANSPARENT_BOUNCES)
        cycles.min_transparent_bounces = max(cycles.min_transparent_bounces, SURE_BOUNCES)


def _switch_distance(impostor: Impostor, scene: Scene) -> float:
    return switch_distance(impostor.texel, screen_of(scene)) / metres_per_unit(scene)


def _add_stand_in(scene: Scene, source: Source, impostor: Impostor, cards: NodeTree) -> Object:
    """Add a stand-in beside its source, where the two can be compared."""
    obj = _add(scene, f"{source.name} Impostor", cards, [np.eye(4)], {})
    aside = translation((1.2 * impostor.extent.x / metres_per_unit(scene), 0, 0))
    obj.matrix_world = Matrix((ground_matrix_of(source) @ z_rotation(impostor.source_yaw) @ aside).tolist())
    return obj


@transaction(removes_new_data=True)
def create_stand_in(scene: Scene, source: Source) -> Object:
    obj = _add_stand_in(scene, source, baked_file(source)[1], cards_of(source, scene))
    _let_rays_through(scene)
    return obj


@contextmanager
def showing_bakes(
    scene: Scene, sources: Sequence[Source], adds_stand_ins: bool, drafts: list[Path], notes: list[str]
) -> Iterator[None]:
    """Build cards from the drafts of a bake. They replace the earlier ones if the block succeeds."""
    earlier, made = {source: own_cards(source) for source in sources}, {}
    with transaction(removes_new_data=True):
        for source, draft in zip(sources, drafts, strict=True):
            if not (earlier[source] or adds_stand_ins):
                continue
            try:
                with transaction(removes_new_data=True):
                    impostor = read_impostor(draft)
                    cards = new_cards(source, draft, impostor, scene)
                    if not earlier[source]:
                        _add_stand_in(scene, source, impostor, cards)
                    made[source] = cards
            except CamOnError as error:  # a game can use a bake that Blender cannot show
                notes.append(f"{source.name!r} is baked, but no stand-in shows this bake. {error}")
        yield
    for source, old in earlier.items():
        bake_settings(source).result.cards = made.get(source, old)
        if source in made and old:
            exchange_cards(old, made[source])
    if made:
        _let_rays_through(scene)


@transaction(removes_new_data=True)
def create_crowd(
    scene: Scene, source: Source, ground: Source | None, count: int, seed: int = 0, tint: float = 0.6
) -> Object:
    if getattr(ground, "type", None) not in GROUND_TYPES:
        raise CamOnError("A crowd needs somewhere to stand. Select a mesh or a curve as well as the source.")
    check_within("count", count, 1, MOST_IN_A_CROWD)
    check_within("seed", seed, 0, HIGHEST_SEED)
    check_within("tint", tint, 0, 1)
    impostor, metres = baked_file(source)[1], metres_per_unit(scene)
    defaults: Defaults = {"On": ground, "Count": count, "Seed": seed, "Tint": tint}
    defaults |= {"Width": 2 * impostor.extent.x / metres, "Switch Distance": _switch_distance(impostor, scene)}
    defaults |= {"Spacing": max(impostor.extent.x, impostor.extent.z) / metres}
    footprints = footprints_on(instance_of(Object, ground), scene, impostor.extent.y / metres)
    points = partial(crowd_points, speeds=[clip.speed / metres for clip in impostor.clips])
    obj = _add(scene, f"{source.name} Crowd", cards_of(source, scene), [np.eye(4)], defaults, points)
    store_footprints(obj, footprints)
    _let_rays_through(scene)
    return obj


def find_obstacles(scene: Scene, crowd: Object) -> None:
    """Look again at what stands on a crowd's ground."""
    shown = shown_by(crowd)
    ground = modifier_input(instance_of(NodesModifier, crowd.modifiers[0]), "On") if shown else None
    if shown is None or not isinstance(ground, Object):
        raise CamOnError(f"{crowd.name!r} is no crowd with a ground. Select one, or set On on its modifier.")
    if not any(node.bl_idname == "GeometryNodeProximity" for node in shown.group.nodes):
        raise CamOnError(f"{crowd.name!r} was made by an older CamOn, and avoids nothing. Create it again.")
    height = baked_file(shown.source)[1].extent.y / metres_per_unit(scene)
    store_footprints(crowd, footprints_on(ground, scene, height))


def placed_copies(scene: Scene, source: Source) -> dict[Object, tuple[Floats, list[Object]]]:
    """Find the copies of a source in the scene. Each root maps to its matrix from model space and its members."""
    rendered = {obj for layer in scene.view_layers for obj in rendered_by(layer.layer_collection)}
    shown = [obj for obj in scene.objects if obj in rendered and obj.is_editable and not obj.hide_render]
    shown = [obj for obj in shown if not bake_settings(obj).is_replaced]
    from_ground = np.linalg.pinv(np.reshape(bake_settings(source).result.pose, (4, 4)))
    if isinstance(source, Collection):
        return {obj: (world_matrix(obj) @ from_ground, [obj]) for obj in shown if instanced_collection(obj) == source}
    key, carried = asset_key(source, members_of(source)), carried_by(scene.objects)
    alike = ((obj, members_of(obj, carried)) for obj in shown if obj.data == source.data)
    return {obj: (world_matrix(obj) @ from_ground, members) for obj, members in alike if asset_key(obj, members) == key}


@transaction(removes_new_data=True)
def replace_copies(scene: Scene, sources: Sequence[Source]) -> int:
    """Hide the placed copies, and show them through one object for each source. Return how many there were."""
    roots, hidden = set(), set()
    for source in sources:
        if source in roots:  # a duplicate inherits the bake, and has the same copies
            continue
        if copies := {root: copy for root, copy in placed_copies(scene, source).items() if root not in hidden}:
            defaults: Defaults = {"Switch Distance": _switch_distance(baked_file(source)[1], scene)}
            places = [matrix for matrix, _ in copies.values()]
            swarm = _add(scene, f"{source.name} Impostors", cards_of(source, scene), places, defaults)
            bake_settings(swarm).is_replaced = True
            roots.update(copies)
            hidden.update(obj for _, members in copies.values() for obj in members if not obj.hide_render)
    if not roots:
        raise CamOnError("No placed copy of a baked source is left to replace. Bake one, or restore the meshes first.")
    for obj in hidden:
        stamp(bake_settings(obj)).was_disabled = obj.hide_viewport
        obj.hide_render = obj.hide_viewport = bake_settings(obj).is_replaced = True
    _let_rays_through(scene)
    return len(roots)


def restore_copies(scene: Scene) -> None:
    for obj in [obj for obj in scene.objects if bake_settings(obj).is_replaced and obj.is_editable]:
        if (settings := bake_settings(obj)).is_stand_in:
            groups = [m.node_group for m in obj.modifiers[:1] if isinstance(m, NodesModifier) and m.node_group]
            bpy.data.batch_remove([obj, present(obj.data), *groups])
        else:
            obj.hide_viewport = settings.was_disabled
            obj.hide_render = settings.is_replaced = settings.was_disabled = False
