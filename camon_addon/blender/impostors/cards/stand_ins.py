"""Objects that show an impostor: one stand-in, a crowd, or the replacements of placed copies."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....core.errors import CamOnError
from ....geometry.arrays import Floats
from ....impostors.advice import switch_distance
from ....impostors.limits import HIGHEST_SEED, MOST_IN_A_CROWD, check_within
from ....impostors.metadata import Impostor, read_impostor
from ...data.matrices import world_matrix
from ...data.nodes import Graph, Node, geometry_group
from ...data.transaction import transaction
from ...data.units import metres_per_unit
from ...data.versions import stamp
from ...scene.members import carried_by, instanced_collection, rendered_by
from ..baking import baked_file, screen_of
from ..model_space import placed_at, turned_by
from ..sources import asset_key, footing_of, is_collection, members_of
from .card_groups import cards_of, exchange_cards, new_cards, own_cards
from .card_nodes import INPUTS
from .crowd_nodes import CROWD_INPUTS, crowd_points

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
    scene: Any, name: str, cards: Any, transforms: Sequence[Floats], defaults: dict[str, Any], points: Any = None
) -> Any:
    suns = (obj for obj in scene.objects if obj.type == "LIGHT" and obj.data.type == "SUN" and not obj.hide_render)
    sun = max(suns, key=lambda obj: obj.data.energy, default=None)
    obj = showing(name, points_mesh(name, transforms), cards, {"Sun": sun} | defaults, points)
    stamp(obj.camon.impostor).is_stand_in = True
    scene.collection.objects.link(obj)
    return obj


def _let_rays_through(scene: Any) -> None:
    """It comes last, since a failure would not take it back."""
    if hasattr(scene, "cycles"):
        scene.cycles.transparent_max_bounces = max(scene.cycles.transparent_max_bounces, TRANSPARENT_BOUNCES)


def _switch_distance(impostor: Impostor, scene: Any) -> float:
    return switch_distance(impostor.texel, screen_of(scene)) / metres_per_unit(scene)


def _add_stand_in(scene: Any, source: Any, impostor: Impostor, cards: Any) -> Any:
    """Beside its source, to compare them on the spot."""
    obj = _add(scene, f"{source.name} Impostor", cards, [np.eye(4)], {})
    aside = placed_at((1.2 * impostor.extent.x / metres_per_unit(scene), 0, 0))
    obj.matrix_world = Matrix((footing_of(source) @ turned_by(impostor.source_yaw) @ aside).tolist())
    return obj


@transaction(removes_new_data=True)
def create_stand_in(scene: Any, source: Any) -> Any:
    obj = _add_stand_in(scene, source, baked_file(source)[1], cards_of(source, scene))
    _let_rays_through(scene)
    return obj


@contextmanager
def showing_bakes(
    scene: Any, sources: Sequence[Any], adds_stand_ins: bool, drafts: list[Path], notes: list[str]
) -> Iterator[None]:
    """Cards are made from the drafts, and take the earlier ones' places if the block succeeds."""
    earlier, made = {source: own_cards(source) for source in sources}, {}
    with transaction(removes_new_data=True):
        for source, draft in zip(sources, drafts, strict=True):
            if earlier[source] or adds_stand_ins:
                with _noting_refusal(source, notes), transaction(removes_new_data=True):
                    impostor = read_impostor(draft)
                    cards = new_cards(source, draft, impostor, scene)
                    if not earlier[source]:
                        _add_stand_in(scene, source, impostor, cards)
                    made[source] = cards
        yield
    for source, old in earlier.items():
        source.camon.impostor.result.cards = made.get(source, old)
        if source in made and old:
            exchange_cards(old, made[source])
        elif source in made:
            _let_rays_through(scene)


@contextmanager
def _noting_refusal(source: Any, notes: list[str]) -> Iterator[None]:
    """A game can use a bake that Blender cannot show."""
    try:
        yield
    except CamOnError as error:
        notes.append(f"{source.name!r} is baked, but no stand-in shows this bake. {error}")


@transaction(removes_new_data=True)
def create_crowd(scene: Any, source: Any, ground: Any, count: int, seed: int = 0, tint: float = 0.6) -> Any:
    if getattr(ground, "type", None) not in GROUND_TYPES:
        raise CamOnError("A crowd needs somewhere to stand. Select a mesh or a curve as well as the source.")
    check_within("count", count, 1, MOST_IN_A_CROWD)
    check_within("seed", seed, 0, HIGHEST_SEED)
    check_within("tint", tint, 0, 1)
    impostor, metres = baked_file(source)[1], metres_per_unit(scene)
    defaults = {"On": ground, "Count": count, "Seed": seed, "Tint": tint, "Width": 2 * impostor.extent.x / metres}
    defaults["Switch Distance"] = _switch_distance(impostor, scene)
    points = partial(crowd_points, speeds=[clip.speed / metres for clip in impostor.clips])
    obj = _add(scene, f"{source.name} Crowd", cards_of(source, scene), [np.eye(4)], defaults, points)
    _let_rays_through(scene)
    return obj


def placed_copies(scene: Any, source: Any) -> dict[Any, tuple[Floats, list[Any]]]:
    """Each copy's root, with the transform from the impostor's space and its members."""
    rendered = {obj for layer in scene.view_layers for obj in rendered_by(layer.layer_collection)}
    shown = [obj for obj in scene.objects if obj in rendered and obj.is_editable and not obj.hide_render]
    shown = [obj for obj in shown if not obj.camon.impostor.is_replaced]
    from_footing = np.linalg.pinv(np.reshape(source.camon.impostor.result.pose, (4, 4)))
    if is_collection(source):
        return {obj: (world_matrix(obj) @ from_footing, [obj]) for obj in shown if instanced_collection(obj) == source}
    key, carried = asset_key(source, members_of(source)), carried_by(scene.objects)
    alike = ((obj, members_of(obj, carried)) for obj in shown if obj.data == source.data)
    return {
        obj: (world_matrix(obj) @ from_footing, members) for obj, members in alike if asset_key(obj, members) == key
    }


@transaction(removes_new_data=True)
def replace_copies(scene: Any, sources: Sequence[Any]) -> int:
    """Hides the copies, and shows them through one object for each source. Returns how many."""
    roots, hidden = set(), set()
    for source in sources:
        if source in roots:  # a duplicate inherits the bake, and has the same copies
            continue
        if copies := {root: copy for root, copy in placed_copies(scene, source).items() if root not in hidden}:
            defaults = {"Switch Distance": _switch_distance(baked_file(source)[1], scene)}
            places = [matrix for matrix, _ in copies.values()]
            swarm = _add(scene, f"{source.name} Impostors", cards_of(source, scene), places, defaults)
            swarm.camon.impostor.is_replaced = True
            roots.update(copies)
            hidden.update(obj for _, members in copies.values() for obj in members if not obj.hide_render)
    if not roots:
        raise CamOnError("No placed copy of a baked source is left to replace. Bake one, or restore the meshes first.")
    for obj in hidden:
        stamp(obj.camon.impostor).was_disabled = obj.hide_viewport
        obj.hide_render = obj.hide_viewport = obj.camon.impostor.is_replaced = True
    _let_rays_through(scene)
    return len(roots)


def restore_copies(scene: Any) -> None:
    for obj in [obj for obj in scene.objects if obj.camon.impostor.is_replaced and obj.is_editable]:
        if obj.camon.impostor.is_stand_in:
            bpy.data.batch_remove(
                [obj, obj.data, *(m.node_group for m in obj.modifiers[:1] if m.type == "NODES" and m.node_group)]
            )
        else:
            obj.hide_viewport = obj.camon.impostor.was_disabled
            obj.hide_render = obj.camon.impostor.is_replaced = obj.camon.impostor.was_disabled = False
