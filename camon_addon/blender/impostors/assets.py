"""One node group for each baked source, which every stand-in, crowd and replacement of it uses."""

from pathlib import Path
from typing import Any

import bpy

from ...impostors.metadata import Impostor
from ..nodes import geometry_group
from ..units import metres_per_unit
from .baking import baked_file
from .card_material import DRAWN_MAPS, card_material, packed_image, sprite_table
from .cards import INPUTS, CardNodes
from .near_meshes import near_meshes
from .tinting import MARK


def build_cards(tree: Any, path: Path, impostor: Impostor, metres: float, meshes: list[list[Any]]) -> Any:
    """Returns the material."""
    images = {name: packed_image(path.parent, impostor, name) for name in DRAWN_MAPS if name in impostor.maps}
    material = card_material(f"{impostor.name} Card", images)
    table = sprite_table(impostor, metres)
    CardNodes(tree, impostor, metres).build(table, material, meshes)
    return material


def cards_of(source: Any, scene: Any) -> Any:
    result = source.camon.impostor.result
    if result.cards is None:
        tree = geometry_group(f"{source.name} Cards", INPUTS)
        _fill(tree, source, scene)
        result.cards = tree
    return result.cards


def refresh_cards(source: Any, scene: Any) -> None:
    """After a bake, so that what shows the impostor shows the new one."""
    result = source.camon.impostor.result
    if result.cards is not None:
        old = _parts_of(result.cards)
        _fill(result.cards, source, scene)
        bpy.data.batch_remove(list(old))


def _fill(tree: Any, source: Any, scene: Any) -> None:
    path, impostor = baked_file(source)
    build_cards(tree, path, impostor, metres_per_unit(scene), near_meshes(source, impostor, scene))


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
