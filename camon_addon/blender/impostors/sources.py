"""Sources: which objects they hold, where they stand, which are copies of each other, and their baked files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, LayerCollection, Modifier, Object

from ...core.errors import CamOnError
from ...geometry.arrays import Floats, transform
from ...impostors.metadata import Impostor, read_impostor
from ..data.blend_files import resolved
from ..data.matrices import world_matrix
from ..data.narrowing import present
from ..data.versions import check_group
from ..properties.access import bake_settings
from ..scene.members import attached_to, carried_by, instanced_collection
from ..scene.surfaces import GEOMETRY_TYPES
from .model_space import ground_matrix, translation

Source = Object | Collection  # what is baked: an object with all that it carries, or a collection

DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)  # names that Windows reserves


def all_sources() -> list[Source]:
    return [*bpy.data.objects, *bpy.data.collections]


def baked_sources() -> list[Source]:
    return [source for source in all_sources() if bake_settings(source).result.path]


def baked_file(source: Source) -> tuple[Path, Impostor]:
    """Return the path and the contents of the metadata that the source's last bake wrote."""
    check_group(bake_settings(source))
    stored = bake_settings(source).result.path
    if not stored:
        raise CamOnError(f"{source.name!r} has no impostor yet. Click Bake Impostor first.")
    library = source.library
    if source.override_library and not (bpy.data.filepath and resolved(stored).is_file()):  # it has no bake of its own
        library = present(source.override_library.reference).library
    path = resolved(bpy.path.abspath(stored, library=library) if library else stored)
    return path, read_impostor(path)


def ground_matrix_of(source: Source) -> Floats:
    return (
        translation(source.instance_offset) if isinstance(source, Collection) else ground_matrix(world_matrix(source))
    )


def members_of(source: Source, carried: dict[Object, list[Object]] | None = None) -> list[Object]:
    """Return a source's objects, root first. Hidden and excluded collections count only if the root is in them.

    `carried`, from `carried_by`, spares a caller with many sources a pass over the scene for each.
    """
    if isinstance(source, Collection):
        objects = _rendered_in(source)
    else:
        carried = carried or carried_by(source.users_scene[0].objects if source.users_scene else bpy.data.objects)
        objects = attached_to([source], carried)
        layer = getattr(bpy.context, "view_layer", None)
        excluded = _excluded_in(layer.layer_collection) if layer else set()
        shown = {obj for obj in objects if not all(c.hide_render or c in excluded for c in obj.users_collection)}
        objects = shown | {source} if source in shown else objects
    kept = (obj for obj in objects if obj.type not in ("LIGHT", "CAMERA") and not bake_settings(obj).is_stand_in)
    return sorted(kept, key=lambda obj: (obj != source, obj.parent is not None, obj.name_full))


def _excluded_in(layer: LayerCollection) -> set[Collection]:
    return ({layer.collection} if layer.exclude else set()).union(*map(_excluded_in, layer.children))


def _rendered_in(collection: Collection) -> set[Object]:
    shown = (child for child in collection.children if not child.hide_render)
    return set(collection.objects).union(*map(_rendered_in, shown))


def asset_key(root: Object, members: Sequence[Object]) -> tuple[str, ...]:
    """Return a key that is equal for copies of one asset, wherever they stand."""
    to_root, parts = np.linalg.pinv(world_matrix(root)), []
    for obj in members:
        data, matrix = instanced_collection(obj) or obj.data, (to_root @ world_matrix(obj)).round(3) + 0.0
        place = tuple(matrix.ravel()) if obj.parent_type == "OBJECT" else obj.parent_bone
        materials = tuple(slot.material and slot.material.name_full for slot in obj.material_slots)
        is_hidden = obj.hide_render and not bake_settings(obj).is_replaced
        # What geometry nodes make may depend on anything, so an object that has them is like no other.
        modifiers = [obj.name_full if m.type == "NODES" else _modifier_key(m) for m in obj.modifiers]
        parts.append(repr((data and data.name_full, place, materials, is_hidden, modifiers)))
    return tuple(sorted(parts))


def _modifier_key(modifier: Modifier) -> list[object]:
    key: list[object] = [modifier.type]
    for rna in modifier.bl_rna.properties:
        if not (rna.is_readonly or rna.type == "POINTER" or rna.identifier in ("name", "is_active", "show_expanded")):
            value = getattr(modifier, rna.identifier)
            key.append(sorted(value) if isinstance(value, set) else np.ravel(value).tolist())
    return key


def owner_rank(source: Source) -> tuple[bool, int]:
    """Return a sort key that puts the source that was baked before the duplicates that inherited its result."""
    return bake_settings(source).result.owner != source.name, source.session_uid


def distinct_assets(sources: Iterable[Source]) -> list[Source]:
    """Return one source for each asset, in order: the one that was baked or set up before, or else the first."""

    def rank(source: Source) -> tuple[bool, bool, bool]:
        settings = bake_settings(source)
        return not settings.file_name, settings.result.owner != source.name, not settings.format_version

    copies = defaultdict(list)
    for source in sources:
        copies[source if isinstance(source, Collection) else asset_key(source, members_of(source))].append(source)
    return [min(alike, key=rank) for alike in copies.values()]


def rough_size(source: Source) -> float:
    """Return the diagonal of the source's bounding boxes, as the viewport has them."""

    def corners(objects: Iterable[Object], matrix: Floats, depth: int) -> list[Floats]:
        found = []
        for obj in objects:
            placed = matrix @ world_matrix(obj)
            if obj.type in GEOMETRY_TYPES and (not obj.hide_render or bake_settings(obj).is_replaced):
                found.append(transform(placed, np.array(obj.bound_box, dtype=float)))
            if (inner := instanced_collection(obj)) and depth:
                found += corners(inner.all_objects, placed @ translation(-inner.instance_offset), depth - 1)
        return found

    points = corners(members_of(source), np.linalg.inv(ground_matrix_of(source)), 3)
    return float(np.linalg.norm(np.ptp(np.concatenate(points), axis=0))) if points else 0.0


def file_name_for(name: str, taken: Iterable[str] = ()) -> str:
    """Return a file name that is safe on every system, and differs from those taken by more than its case."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).encode()[:120].decode(errors="ignore").strip(" .") or "impostor"
    stem, used = DEVICE.sub(r"\1_", stem), {other.casefold() for other in taken}
    names = (f"{stem}-{number}" if number > 1 else stem for number in range(1, len(used) + 2))
    return next(candidate for candidate in names if candidate.casefold() not in used)


def file_names_of(sources: Sequence[Source]) -> list[str]:
    """Return each source's file name. A duplicate that has inherited one gets its own."""
    holders = [other for other in all_sources() if bake_settings(other).file_name]
    holders.sort(key=owner_rank, reverse=True)
    owners = {file_name_for(bake_settings(other).file_name).casefold(): other for other in holders}
    names = []
    for source in sources:
        own = file_name_for(bake_settings(source).file_name or source.name)
        names.append(own if owners.get(own.casefold(), source) == source else file_name_for(source.name, owners))
        owners[names[-1].casefold()] = source
    return names
