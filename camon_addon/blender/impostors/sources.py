"""Sources: which objects they hold, which are copies of each other, and the recipe that their settings come to."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from ...errors import CamOnError, unknown_name
from ...geometry.arrays import Floats, transform
from ...impostors.recipe import MAPS, PRESETS, ClipRecipe, Recipe
from ..formats import check_group, stamp
from ..levels.moments import Moment
from ..levels.parts import Part
from ..members import instanced_collection, with_attached
from ..surfaces import GEOMETRY_TYPES
from .actions import animated_blocks
from .space import footing, placed_at

NOT_SETTINGS = (
    "rna_type",
    "name",
    "format_version",
    "preset",
    "file_name",
    "clips",
    "active_clip",
    "result",
    "is_replaced",
    "is_stand_in",
)
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def is_collection(source: Any) -> bool:
    return isinstance(source, bpy.types.Collection)


def world_matrix(obj: Any) -> Floats:
    return Moment().world(Part(obj))


def footing_of(source: Any) -> Floats:
    return placed_at(source.instance_offset) if is_collection(source) else footing(world_matrix(source))


def members_of(source: Any) -> list[Any]:
    """The root first. Objects in hidden collections are left out, unless the whole source is in them."""
    if is_collection(source):
        objects = _rendered_in(source)
    else:
        objects = with_attached([source], source.users_scene[0].objects if source.users_scene else bpy.data.objects)
        shown = {obj for obj in objects if not all(collection.hide_render for collection in obj.users_collection)}
        objects = shown | {source} if source in shown else objects
    kept = (obj for obj in objects if obj.type not in ("LIGHT", "CAMERA") and not obj.camon.impostor.is_stand_in)
    return sorted(kept, key=lambda obj: (obj != source, obj.parent is not None, obj.name_full))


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


def distinct(sources: Iterable[Any]) -> list[Any]:
    """One of each asset: the one that has been baked before, or else the first."""
    found: dict[Any, Any] = {}
    for source in sorted(
        sources, key=lambda source: (not source.camon.impostor.file_name, not source.camon.impostor.format_version)
    ):
        found.setdefault(source if is_collection(source) else asset_key(source, members_of(source)), source)
    return list(found.values())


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


def file_name_for(name: str, taken: Iterable[str] = ()) -> str:
    """Safe on every system, and different from those taken even where case does not count."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).encode()[:120].decode(errors="ignore").strip(" .") or "impostor"
    stem, used = stem + "_" * bool(RESERVED.fullmatch(stem)), {other.casefold() for other in taken}
    names = (f"{stem}-{number}" if number > 1 else stem for number in range(1, len(used) + 2))
    return next(candidate for candidate in names if candidate.casefold() not in used)


def apply_preset(settings: Any, name: str) -> None:
    key = name.lower().replace("_", "-").removesuffix("-character").removesuffix(" character")
    if key not in PRESETS:
        raise unknown_name("impostor preset", name, PRESETS, f"Use one of {', '.join(PRESETS)}.")
    keeps_clips = settings.animation in ("ACTIONS", "RANGE") and "animation" not in PRESETS[key]
    for identifier in settings.bl_rna.properties.keys():  # noqa: SIM118
        if identifier not in NOT_SETTINGS and not (
            keeps_clips and identifier in ("animation", "frame_start", "frame_end")
        ):
            settings.property_unset(identifier)
    for identifier, value in PRESETS[key].items():
        setattr(settings, identifier, value)
    stamp(settings).preset = key


def chosen_actions(settings: Any, members: Sequence[Any]) -> list[tuple[Any, int, Any]]:
    """Each action with its frames and playback. Automatically, it is the one that the source plays now."""
    if settings.animation == "ACTIONS":
        return [(clip.action, clip.frames or settings.frames, clip.playback) for clip in settings.clips if clip.action]
    blocks = sorted(animated_blocks(members), key=lambda block: getattr(block, "type", "") != "ARMATURE")
    # An object that is only carried about is no animated model.
    moving = (block for block in blocks if block != members[0] or getattr(block, "type", "") == "ARMATURE")
    playing = (block.animation_data.action for block in moving if block.animation_data and block.animation_data.action)
    return [(action, settings.frames, settings.playback) for action in playing if settings.animation == "AUTO"][:1]


def recipe_of(source: Any, members: Sequence[Any]) -> Recipe:
    settings = source.camon.impostor
    check_group(settings)
    clips = [
        ClipRecipe(
            action.name, action.name_full, action.frame_range[0], action.frame_range[1], frames, playback.lower()
        )
        for action, frames, playback in chosen_actions(settings, members)
    ]
    if settings.animation == "RANGE":
        first, last = sorted((settings.frame_start, settings.frame_end))
        clips = [ClipRecipe("Animation", "", first, last, settings.frames, settings.playback.lower())]
    layout = settings.layout.lower().replace("auto", "ring" if clips else "hemi")
    rings = settings.rings or (3 if settings.layout == "AUTO" else 1)
    low, high = (round(math.degrees(angle), 3) for angle in sorted((settings.lowest, settings.highest)))
    tint = settings.tint.lower().replace("default", "auto" if clips else "off")
    wanted = {"albedo": True, "tint": tint != "off"} | {name: getattr(settings, f"use_{name}") for name in MAPS[1:-1]}
    cell = settings.cell or (128 if clips else 192)
    words = {
        name: getattr(settings, name).lower() for name in ("mirror", "lights", "packing", "file_format", "convention")
    }
    same = {
        name: getattr(settings, name)
        for name in ("removes_root_motion", "samples", "mip_levels", "budget", "writes_frames")
    }
    return Recipe(
        layout=layout,
        views=settings.views or (16 if layout == "ring" else 8 if clips else 12),
        elevations=tuple(sorted(set(np.linspace(low, high, rings).round(3).tolist()))),
        cell=cell,
        clips=tuple(clips),
        maps=tuple(name for name in MAPS if wanted[name]),
        tint=tint,
        tint_name=settings.tint_material.name_full
        if tint == "material" and settings.tint_material
        else settings.tint_attribute,
        page_size=int(settings.page_size),
        **words,
        **same,
    )


def check_source(source: Any, members: Sequence[Any]) -> None:
    settings, name = source.camon.impostor, source.name
    if not source.is_editable:
        raise CamOnError(
            f"{name!r} is linked from a library, and cannot keep settings. Bake an instance or an override of it."
        )
    if not members:
        raise CamOnError(f"{name!r} came out empty: it has no objects that render. Choose another source.")
    if settings.animation == "ACTIONS" and not any(clip.action for clip in settings.clips):
        raise CamOnError(f"{name!r} has no action to bake. Add one to its list, or set Animation to None.")
    if (settings.tint == "MATERIAL" and not settings.tint_material) or (
        settings.tint == "ATTRIBUTE" and not settings.tint_attribute
    ):
        raise CamOnError(
            f"The tint mask of {name!r} lacks its {settings.tint.lower()}. Pick one, or turn the mask off."
        )
