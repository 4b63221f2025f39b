"""One node group for each baked source, which every stand-in, crowd and replacement of it uses."""

from pathlib import Path
from typing import Any

import bpy

from ....impostors.metadata import Impostor
from ...data.nodes import geometry_group
from ...data.units import metres_per_unit
from ..baking import baked_file
from ..sources import all_sources, seniority
from .card_material import DRAWN_MAPS, card_material, packed_image, sprite_table
from .card_nodes import INPUTS, CardNodes
from .near_meshes import near_meshes
from .tinting import MARK


def build_cards(tree: Any, path: Path, impostor: Impostor, metres: float, meshes: list[list[Any]]) -> Any:
    """Into an empty group. Returns the material."""
    images = {name: packed_image(path.parent, impostor, name) for name in DRAWN_MAPS if name in impostor.maps}
    material = card_material(f"{impostor.name} Card", images)
    table = sprite_table(impostor, metres)
    CardNodes(tree, impostor, metres).build(table, material, meshes)
    return material


def new_cards(source: Any, path: Path, impostor: Impostor, scene: Any) -> Any:
    tree = geometry_group(f"{source.name} Cards", INPUTS)
    build_cards(tree, path, impostor, metres_per_unit(scene), near_meshes(source, impostor, scene))
    return tree


def cards_of(source: Any, scene: Any) -> Any:
    result = source.camon.impostor.result
    if result.cards is None:
        result.cards = new_cards(source, *baked_file(source), scene)
    return result.cards


def own_cards(source: Any) -> Any:
    """None for a duplicate, whose bake must not change the cards that it has inherited."""
    cards = source.camon.impostor.result.cards
    holders = (other for other in all_sources() if other.camon.impostor.result.cards == cards)
    return cards if cards and min(holders, key=seniority) == source else None


def exchange_cards(old: Any, new: Any) -> None:
    old.user_remap(new)
    if old.is_editable:
        name = old.name
        bpy.data.batch_remove([old, *_parts_of(old)])
        new.name = name  # other files may link it


def _parts_of(tree: Any) -> set[Any]:
    parts = set()
    for node in tree.nodes:
        if node.type == "SET_MATERIAL" and (material := node.inputs["Material"].default_value):
            parts |= {material, *(texture.image for texture in material.node_tree.nodes if texture.type == "TEX_IMAGE")}
        elif node.type == "OBJECT_INFO" and (table := node.inputs[0].default_value):
            parts |= {table, table.data}
        elif node.type == "COLLECTION_INFO" and (near := node.inputs[0].default_value):
            parts |= {near, *near.objects, *(obj.parent for obj in near.objects)}
            used = (slot.material for obj in near.objects for slot in obj.material_slots)
            parts |= {material for material in used if material and MARK in material}
    return parts - {None}
