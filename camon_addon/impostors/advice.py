"""Estimates made before a bake: from what distance an impostor passes for its mesh, and how much memory it takes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from .recipe import Recipe

SMOOTH_STEP = 6.0  # degrees between views at which turning looks smooth without blending
BLENDED_STEP = 22.5  # and with it
WIDEST_STEP = 45.0  # beyond which neither blending nor a small size helps
UNSEEN_SHIFT = 2.0  # pixels by which a silhouette may leap from one view to the next
TRIMMED = 0.65  # the share of its cell that a trimmed sprite takes, roughly
MIB = 2**20
COMPRESSED_BYTES = {
    "albedo": 1,
    "lit": 1,
    "normal": 1,
    "depth": 0.5,
    "orm": 0.5,
    "emission": 0.5,
    "tint": 0.5,
}  # a texel
WITH_MIPMAPS = 4 / 3


class Screen(NamedTuple):
    """The game's screen and camera, and how far a texel may be magnified."""

    height: int = 1080
    vertical_fov: float = math.radians(45)
    pixels_per_texel: float = 1.0

    @property
    def texel_at_unit_distance(self) -> float:
        return 2 * self.pixels_per_texel * math.tan(self.vertical_fov / 2) / self.height


def switch_distance(texel: float, screen: Screen) -> float:
    """Return the distance beyond which a texel covers no more pixels than is allowed."""
    return texel / screen.texel_at_unit_distance


def cell_for(world_size: float, distance: float, screen: Screen) -> int:
    return max(16, 8 * math.ceil(world_size / (distance * screen.texel_at_unit_distance) / 8 - 1e-9))


def step_for(cell: int, screen: Screen, blends: bool) -> float:
    """Return the widest angle between views that goes unnoticed. A sprite that is small on screen can afford more."""
    by_size = math.degrees(UNSEEN_SHIFT / (cell * screen.pixels_per_texel / 2))
    return max(BLENDED_STEP if blends else SMOOTH_STEP, min(by_size, WIDEST_STEP))


def texels(recipe: Recipe) -> float:
    """Estimate the number of texels in one map."""
    if recipe.budget:
        return recipe.budget * MIB / (len(recipe.maps) * recipe.bytes_per_texel)
    return area_in_cells(recipe) * recipe.cell**2


def area_in_cells(recipe: Recipe) -> float:
    """Estimate the area of the stored sprites, in whole cells."""
    stored = recipe.view_count * recipe.most_frames / (2 if recipe.mirror == "on" else 1)
    return stored * (TRIMMED if recipe.packing == "tight" else 1)


def texture_bytes(recipe: Recipe) -> float:
    """Estimate the memory of all maps, uncompressed and without mipmaps."""
    return texels(recipe) * len(recipe.maps) * recipe.bytes_per_texel


def compressed_bytes(texel_count: float, maps: Sequence[str], is_exr: bool) -> float:
    """Return the video memory of pages in Godot, with their mipmaps. EXR pages cannot be compressed."""
    return texel_count * sum(8 if is_exr else COMPRESSED_BYTES[name] for name in maps) * WITH_MIPMAPS


def verdict_on_step(step: float, blends: bool) -> tuple[str, bool]:
    """Say how turning looks with so many degrees between views, and whether that will do."""
    apart, step = f"Views are up to {step:.0f}° apart", round(step, 6)
    if step <= SMOOTH_STEP:
        return f"{apart}.", True
    if not blends:
        return f"{apart}, so turning is jerky: {SMOOTH_STEP:g}° is smooth.", False
    if step <= WIDEST_STEP:
        return f"{apart}, which blending {'hides' if step <= BLENDED_STEP else 'softens'}.", True
    return f"{apart}, too far for blending: it hides {BLENDED_STEP:g}°.", False


def memory_label(size: float) -> str:
    return f"{size / MIB:.1f} MiB" if size >= MIB else f"{math.ceil(size / 1024)} KiB"
