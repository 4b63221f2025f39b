"""A source's stored settings: applying presets, checking them, and reading them into a recipe."""

import math
from collections.abc import Sequence

import numpy as np
from bpy.types import Action, Object, Scene

from ...core.errors import CamOnError, unknown_name
from ...impostors.advice import Screen
from ...impostors.recipe import HIGHEST_RING, MAPS, PRESETS, ClipRecipe, Layout, Looping, Recipe, TintMask
from ..data.versions import check_group, stamp
from ..properties.access import bake_settings, scene_bake_settings
from ..properties.impostor import CamOnImpostor, LayoutChoice, PlaybackChoice, TintChoice
from .actions import AnimatedBlock, animated_blocks, strip_clips
from .sources import Source

LOOPING: dict[PlaybackChoice, Looping] = {"AUTO": "auto", "LOOP": "loop", "ONCE": "once"}
LAYOUTS: dict[LayoutChoice, Layout] = {"RING": "ring", "HEMI": "hemi", "OCTA": "octa"}
TINTS: dict[TintChoice, TintMask] = {"OFF": "off", "AUTO": "auto", "MATERIAL": "material", "ATTRIBUTE": "attribute"}
KEPT_BY_PRESETS = (
    *("rna_type", "name", "format_version", "preset", "file_name", "front", "clips", "active_clip", "result"),
    *("is_replaced", "is_stand_in", "was_disabled"),
)


def is_too_new(source: Source) -> bool:
    return bake_settings(source).is_too_new


def apply_preset(settings: CamOnImpostor, name: str) -> None:
    key = name.lower().replace("_", "-").removesuffix("-character").removesuffix(" character")
    if key not in PRESETS:
        raise unknown_name("impostor preset", name, PRESETS, f"Use one of {', '.join(PRESETS)}.")
    keeps_clips = settings.animation in ("ACTIONS", "RANGE") and "animation" not in PRESETS[key]
    kept = (*KEPT_BY_PRESETS, "animation", "frame_start", "frame_end") if keeps_clips else KEPT_BY_PRESETS
    for identifier in set(settings.bl_rna.properties.keys()).difference(kept):
        settings.property_unset(identifier)
    for identifier, value in PRESETS[key].items():
        setattr(settings, identifier, value)
    stamp(settings).preset = key


def main_animated_block(members: Sequence[Object]) -> AnimatedBlock | None:
    """Return the member or shape keys whose active action, or else whose NLA strips, an automatic bake plays."""
    blocks = sorted(animated_blocks(members), key=lambda block: getattr(block, "type", "") != "ARMATURE")
    for block in blocks:
        is_only_carried = block == members[0] and members[0].type != "ARMATURE"  # moving it whole is no animation
        animation = block.animation_data
        if animation and not is_only_carried and (animation.action or strip_clips(animation)):
            return block
    return None


def _clips_of(settings: CamOnImpostor, members: Sequence[Object]) -> list[ClipRecipe]:
    def whole(action: Action, frames: int, playback: PlaybackChoice) -> ClipRecipe:
        start, end = action.frame_range
        return ClipRecipe(action.name, action.name_full, start, end, frames or settings.frames, LOOPING[playback])

    def of_scene(name: str, start: float, end: float) -> ClipRecipe:
        return ClipRecipe(name, "", start, end, settings.frames, LOOPING[settings.playback])

    if settings.animation == "ACTIONS":
        return [whole(clip.action, clip.frames, clip.playback) for clip in settings.clips if clip.action]
    if settings.animation == "RANGE":
        return [of_scene("Animation", *sorted((settings.frame_start, settings.frame_end)))]
    block = main_animated_block(members) if settings.animation == "AUTO" else None
    if block is None or (animation := block.animation_data) is None:
        return []
    if animation.action:
        return [whole(animation.action, 0, settings.playback)]
    return [of_scene(name, clip.start, clip.end) for name, clip in strip_clips(animation).items()]


def recipe_of(source: Source, members: Sequence[Object]) -> Recipe:
    settings = bake_settings(source)
    check_group(settings)
    clips = _clips_of(settings, members)
    layout = LAYOUTS.get(settings.layout, "ring" if clips else "hemi")
    rings = settings.rings or (3 if settings.layout == "AUTO" else 1)
    low, high = (round(math.degrees(angle), 3) for angle in sorted((settings.lowest, settings.highest)))
    if settings.layout == "AUTO" and settings.use_depth and not settings.is_property_set("highest"):
        high = max(low, HIGHEST_RING)
    tint, material = TINTS.get(settings.tint, "auto" if clips else "off"), settings.tint_material
    wanted = {"albedo": True, "tint": tint != "off"} | {name: getattr(settings, f"use_{name}") for name in MAPS[1:-1]}
    lower_case = ("mirror", "lights", "packing", "file_format", "convention")
    unchanged = ("removes_root_motion", "samples", "mip_levels", "budget", "writes_frames")
    recipe = Recipe(
        layout=layout,
        views=settings.views or (16 if layout == "ring" else 8 if clips else 12),
        elevations=tuple(sorted(set(np.linspace(low, high, rings).round(3).tolist()))),
        cell=settings.cell or (128 if clips else 192),
        clips=tuple(clips),
        maps=tuple(name for name in MAPS if wanted[name]),
        tint=tint,
        tint_name=material.name_full if tint == "material" and material else settings.tint_attribute,
        page_size=int(settings.page_size),
        **{name: getattr(settings, name).lower() for name in lower_case},
        **{name: getattr(settings, name) for name in unchanged},
    )
    return recipe._replace(mirror="off") if recipe.fills_page else recipe  # a mirrored view would leave its cell out


def check_source(source: Source, members: Sequence[Object]) -> None:
    settings, name = bake_settings(source), source.name
    if not source.is_editable:
        raise CamOnError(
            f"{name!r} is linked from a library, and cannot keep settings. Bake an instance or an override of it."
        )
    if not members:
        raise CamOnError(f"{name!r} came out empty: it has no objects that render. Choose another source.")
    if settings.animation == "ACTIONS" and not any(clip.action for clip in settings.clips):
        raise CamOnError(f"{name!r} has no action to bake. Add one to its list, or set Animation to None.")
    mask = TINTS.get(settings.tint)
    if (mask == "material" and not settings.tint_material) or (mask == "attribute" and not settings.tint_attribute):
        raise CamOnError(f"The tint mask of {name!r} lacks its {mask}. Pick one, or turn the mask off.")


def screen_of(scene: Scene) -> Screen:
    settings = scene_bake_settings(scene)
    return Screen(settings.screen_height, settings.vertical_fov, settings.pixels_per_texel)
