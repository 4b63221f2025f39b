"""A source's settings: their presets, their checks, and the recipe that they come to."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.errors import CamOnError, unknown_name
from ...impostors.recipe import MAPS, PRESETS, ClipRecipe, Recipe
from ..data.versions import check_group, stamp
from .actions import animated_blocks
from .strips import strip_clips

NOT_SETTINGS = (
    *("rna_type", "name", "format_version", "preset", "file_name", "front", "clips", "active_clip", "result"),
    *("is_replaced", "is_stand_in", "was_disabled"),
)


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


def leading_block(members: Sequence[bpy.types.Object]) -> bpy.types.Object | bpy.types.Key | None:
    """The member or shape keys whose active action, or else whose NLA strips, an automatic bake plays."""
    blocks = sorted(animated_blocks(members), key=lambda block: getattr(block, "type", "") != "ARMATURE")
    for block in blocks:
        is_only_carried = block == members[0] and block.type != "ARMATURE"  # which makes no animated model
        animation = block.animation_data
        if animation and not is_only_carried and (animation.action or strip_clips(animation)):
            return block
    return None


def _clips_of(settings: Any, members: Sequence[Any]) -> list[ClipRecipe]:
    def whole(action: bpy.types.Action, frames: int, playback: Any) -> ClipRecipe:
        start, end = action.frame_range
        return ClipRecipe(action.name, action.name_full, start, end, frames or settings.frames, playback.lower())

    def of_scene(name: str, start: float, end: float) -> ClipRecipe:
        return ClipRecipe(name, "", start, end, settings.frames, settings.playback.lower())

    if settings.animation == "ACTIONS":
        return [whole(clip.action, clip.frames, clip.playback) for clip in settings.clips if clip.action]
    if settings.animation == "RANGE":
        return [of_scene("Animation", *sorted((settings.frame_start, settings.frame_end)))]
    block = leading_block(members) if settings.animation == "AUTO" else None
    if block is None or (animation := block.animation_data) is None:
        return []
    if animation.action:
        return [whole(animation.action, 0, settings.playback)]
    return [of_scene(name, clip.start, clip.end) for name, clip in strip_clips(animation).items()]


def recipe_of(source: Any, members: Sequence[Any]) -> Recipe:
    settings = source.camon.impostor
    check_group(settings)
    clips = _clips_of(settings, members)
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
    recipe = Recipe(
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
    return recipe._replace(mirror="off") if recipe.fills_page else recipe  # a mirrored view would leave its cell out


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
