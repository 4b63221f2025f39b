"""Sources: which objects they hold, where they stand, and which are copies of each other."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from ...geometry.arrays import Floats, transform
from ..data.matrices import world_matrix
from ..scene.members import attached_to, carried_by, instanced_collection
from ..scene.surfaces import GEOMETRY_TYPES
from .model_space import footing, placed_at


def all_sources() -> list[Any]:
    return [*bpy.data.objects, *bpy.data.collections]


def is_collection(source: Any) -> bool:
    return isinstance(source, bpy.types.Collection)


def footing_of(source: Any) -> Floats:
    return placed_at(source.instance_offset) if is_collection(source) else footing(world_matrix(source))


def members_of(source: Any, carried: dict[Any, list[Any]] | None = None) -> list[Any]:
    """The root first. Objects in hidden or excluded collections are left out, unless the whole source is in them.

    `carried`, from `carried_by`, spares a caller with many sources a pass over the scene for each.
    """
    if is_collection(source):
        objects = _rendered_in(source)
    else:
        carried = carried or carried_by(source.users_scene[0].objects if source.users_scene else bpy.data.objects)
        objects = attached_to([source], carried)
        excluded = (
            _excluded_in(layer.layer_collection) if (layer := getattr(bpy.context, "view_layer", None)) else set()
        )
        shown = {obj for obj in objects if not all(c.hide_render or c in excluded for c in obj.users_collection)}
        objects = shown | {source} if source in shown else objects
    kept = (obj for obj in objects if obj.type not in ("LIGHT", "CAMERA") and not obj.camon.impostor.is_stand_in)
    return sorted(kept, key=lambda obj: (obj != source, obj.parent is not None, obj.name_full))


def _excluded_in(layer: bpy.types.LayerCollection) -> set[bpy.types.Collection]:
    return ({layer.collection} if layer.exclude else set()).union(*map(_excluded_in, layer.children))


def _rendered_in(collection: Any) -> set[Any]:
    return set(collection.objects).union(
        *(_rendered_in(child) for child in collection.children if not child.hide_render)
    )


def asset_key(root: Any, members: Sequence[Any]) -> tuple[Any, ...]:
    """Equal for copies of one asset, wherever they stand."""
    to_root, parts = np.linalg.pinv(world_matrix(root)), []
    for obj in members:
        data = instanced_collection(obj) or obj.data
        place = (
            tuple(((to_root @ world_matrix(obj)).round(3) + 0.0).ravel())
            if obj.parent_type == "OBJECT"
            else obj.parent_bone
        )
        materials = tuple(slot.material and slot.material.name_full for slot in obj.material_slots)
        is_hidden = obj.hide_render and not obj.camon.impostor.is_replaced
        parts.append(
            repr((data and data.name_full, place, materials, is_hidden, [_settings(m) for m in obj.modifiers]))
        )
    return tuple(sorted(parts))


def _settings(modifier: Any) -> Any:
    if modifier.type == "NODES":  # its inputs and its object's place may give anything
        return modifier.id_data.name_full
    plain = (
        p for p in modifier.bl_rna.properties if not p.is_readonly and p.type != "POINTER" and p.identifier != "name"
    )
    values = (getattr(modifier, p.identifier) for p in plain if p.identifier not in ("is_active", "show_expanded"))
    return modifier.type, [
        value
        if isinstance(value, str | int | float)
        else sorted(value)
        if isinstance(value, set)
        else np.ravel(value).tolist()
        for value in values
    ]


def seniority(source: Any) -> tuple[bool, int]:
    """Least for the one that was baked, among duplicates that have inherited its result."""
    return source.camon.impostor.result.owner != source.name, source.session_uid


def distinct(sources: Iterable[Any]) -> list[Any]:
    """One of each asset, in their order: the one that has been baked or set up before, or else the first."""

    def rank(source: Any) -> tuple[Any, ...]:
        settings = source.camon.impostor
        return not settings.file_name, settings.result.owner != source.name, not settings.format_version

    copies = defaultdict(list)
    for source in sources:
        copies[source if is_collection(source) else asset_key(source, members_of(source))].append(source)
    return [min(alike, key=rank) for alike in copies.values()]


def rough_size(source: Any) -> float:
    """The diagonal of its bounding boxes, as the viewport has them."""

    def corners(objects: Iterable[Any], matrix: Floats, depth: int) -> list[Floats]:
        found = []
        for obj in objects:
            placed = matrix @ world_matrix(obj)
            if obj.type in GEOMETRY_TYPES and (not obj.hide_render or obj.camon.impostor.is_replaced):
                found.append(transform(placed, np.array(obj.bound_box, dtype=float)))
            if (inner := instanced_collection(obj)) and depth:
                found += corners(inner.all_objects, placed @ placed_at(-inner.instance_offset), depth - 1)
        return found

    points = corners(members_of(source), np.linalg.inv(footing_of(source)), 3)
    return float(np.linalg.norm(np.ptp(np.concatenate(points), axis=0))) if points else 0.0
