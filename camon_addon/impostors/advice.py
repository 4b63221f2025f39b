"""What a bake will be good for and what it will cost, before it is made."""

import math
import os
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import CamOnError
from .recipe import Recipe

SMOOTH_STEP = 6.0  # degrees between views at which turning looks smooth without blending
BLENDED_STEP = 22.5
UNSEEN_SHIFT = 2.0  # pixels by which a silhouette may leap from one view to the next
TRIMMED = 0.65  # the share of its cell that a trimmed sprite takes, roughly
MIB = 2**20
BLENDER_ITSELF, ASSUMED_MEMORY = 600 * MIB, 16 * 2**30
PAGE_COPIES = 7  # while one is written: four of them because Blender takes pixels as floats
RENDERED_PIXEL = 300  # bytes, with all its passes


class Screen(NamedTuple):
    height: int = 1080
    vertical_fov: float = math.radians(45)
    pixels_per_texel: float = 1.0

    @property
    def texel_at_unit_distance(self) -> float:
        return 2 * self.pixels_per_texel * math.tan(self.vertical_fov / 2) / self.height


def switch_distance(texel: float, screen: Screen) -> float:
    """From here on, a texel covers no more pixels than is allowed."""
    return texel / screen.texel_at_unit_distance


def cell_for(world_size: float, distance: float, screen: Screen) -> int:
    return max(16, 8 * math.ceil(world_size / (distance * screen.texel_at_unit_distance) / 8 - 1e-9))


def step_for(cell: int, screen: Screen, blends: bool) -> float:
    """The widest step between views that goes unnoticed: a sprite that is small on screen can afford more."""
    by_size = math.degrees(UNSEEN_SHIFT / (cell * screen.pixels_per_texel / 2))
    return max(BLENDED_STEP if blends else SMOOTH_STEP, min(by_size, 45.0))


def _texels(recipe: Recipe) -> float:
    """Of one map."""
    if recipe.budget:
        return recipe.budget * MIB / (len(recipe.maps) * recipe.bytes_a_texel)
    return _whole_cells(recipe) * recipe.cell**2


def _whole_cells(recipe: Recipe) -> float:
    stored = recipe.view_count * recipe.most_frames / (2 if recipe.mirror == "on" else 1)
    return stored * (TRIMMED if recipe.packing == "tight" else 1)


def texture_bytes(recipe: Recipe) -> float:
    """Uncompressed and without mipmaps."""
    return _texels(recipe) * len(recipe.maps) * recipe.bytes_a_texel


def check_memory(recipes: Sequence[Recipe]) -> None:
    """Of recipes whose sprites are held at once. They share the first one's pages."""
    first, sprites = recipes[0], sum(recipe.view_count * recipe.most_frames for recipe in recipes)
    page = min(first.page_size**2, 2 * sum(map(_texels, recipes))) * first.bytes_a_texel
    cell = max(min(math.sqrt(_texels(recipe) / _whole_cells(recipe)), 2 * recipe.page_size) for recipe in recipes)
    needed = BLENDER_ITSELF + PAGE_COPIES * page + RENDERED_PIXEL * cell**2 + sum(map(texture_bytes, recipes))
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else ASSUMED_MEMORY
    if needed > 0.75 * memory:
        raise CamOnError(
            f"{sprites:,} sprites of {cell:.0f} px in {len(first.maps)} maps need about "
            f"{needed / 2**30:.1f} GB, and this computer can spare {0.75 * memory / 2**30:.1f} GB. "
            f"Use a smaller {'budget' if first.budget else 'cell'} or page, or fewer views, frames or maps."
        )
