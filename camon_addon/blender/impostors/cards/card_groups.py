"""The node group that draws a source's cards. All its stand-ins, crowds and replacements share one."""

from pathlib import Path

import bpy
from bpy.types import ID, Collection, Material, NodeTree, Scene

from ....impostors.metadata import Impostor
from ...data.nodes import all_nodes, geometry_group
from ...data.units import metres_per_unit
from ...properties.access import bake_settings
from ..sources import Source, all_sources, baked_file, owner_rank
from .card_images import DRAWN_MAPS, packed_image
from .card_material import CardMaterials
from .card_nodes import INPUTS, CardNodes
from .near_meshes import near_meshes
from .tinting import MARK


def build_cards(
    tree: NodeTree,
    path: Path,
    impostor: Impostor,
    metres: float,
    meshes: list[list[Collection]],
    is_alone: bool = False,
) -> list[Material]:
    """Build the cards' nodes in an empty group, and return their materials.

    A card that `is_alone` has nothing to meet, so it looks the same without slices, and renders sooner.
    """
    images = {name: packed_image(path.parent, impostor, name) for name in DRAWN_MAPS if name in impostor.maps}
    materials = CardMaterials(impostor, metres, images)
    seen, casting = materials.seen(), materials.casting()
    CardNodes(tree, impostor, metres, is_alone).build(seen, casting, meshes)
    return [seen, casting]


def new_cards(source: Source, path: Path, impostor: Impostor, scene: Scene) -> NodeTree:
    tree = geometry_group(f"{source.name} Cards", INPUTS)
    build_cards(tree, path, impostor, metres_per_unit(scene), near_meshes(source, impostor, scene))
    return tree


def cards_of(source: Source, scene: Scene) -> NodeTree:
    result = bake_settings(source).result
    if (cards := result.cards) is None:
        result.cards = cards = new_cards(source, *baked_file(source), scene)
    return cards


def own_cards(source: Source) -> NodeTree | None:
    """Return the source's node group, or None for a duplicate, whose bake must not change the inherited one."""
    cards = bake_settings(source).result.cards
    holders = (other for other in all_sources() if bake_settings(other).result.cards == cards)
    return cards if cards and min(holders, key=owner_rank) == source else None


def exchange_cards(old: NodeTree, new: NodeTree) -> None:
    old.user_remap(new)
    if old.is_editable:
        name = old.name
        bpy.data.batch_remove([old, *_parts_of(old)])
        new.name = name  # other files may link it


def _parts_of(tree: NodeTree) -> set[ID]:
    """Return the data-blocks that were made for a group: its materials, what those use, and its near meshes."""
    parts: set[ID | None] = set()
    for node in tree.nodes:
        if node.type == "SET_MATERIAL" and (material := node.inputs["Material"].path_resolve("default_value")):
            inner = list(all_nodes(material.node_tree))
            parts |= {material, *(getattr(each, used, None) for each in inner for used in ("image", "node_tree"))}
        elif node.type == "OBJECT_INFO" and (table := node.inputs[0].path_resolve("default_value")):  # CamOn 0.1.0's
            parts |= {table, table.data}
        elif node.type == "COLLECTION_INFO" and (near := node.inputs[0].path_resolve("default_value")):
            parts |= {near, *near.objects, *(obj.parent for obj in near.objects)}
            used = (slot.material for obj in near.objects for slot in obj.material_slots)
            parts |= {material for material in used if material and MARK in material}
    return {part for part in parts if part is not None}
