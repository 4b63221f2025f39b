"""The limits of a bake: numbers out of range, too little memory, and sprites that do not fit their pages."""

import ctypes
import math
import os
import sys
from collections.abc import Sequence

from ..core.errors import CamOnError
from ..core.limits import Limit
from .advice import MIB, area_in_cells, texels, texture_bytes
from .recipe import PAGE_SIZES, Recipe

SPRITES = Limit(100_000, "sprites", "Use fewer views or frames.")
TRIANGLES = Limit(20_000_000, "triangles", "Lower its subdivision for renders, or bake a simpler copy.")
INSTANCES = Limit(1_000_000, "objects and instances", "Thin them out, or bake it in parts.")
MOST_IN_A_CROWD, MOST_COMPARED, HIGHEST_SEED = 1_000_000, 1000, 1_000_000
BLENDER_ITSELF = 600 * MIB
PAGE_COPIES = 7  # while one is written: four of them because Blender takes pixels as floats
RENDERED_PIXEL = 300  # bytes, with all its passes


def check_within(name: str, value: float, least: int, most: int) -> None:
    if not least <= value <= most:
        raise CamOnError(f"The {name} must be from {least} to {most}, not {value}. Give another number.")


def check_recipe(recipe: Recipe) -> None:
    if recipe.views < (1 if recipe.layout == "ring" else 2) or not recipe.elevations:
        raise CamOnError(f"{recipe.views} views are too few. A ring needs one, and a grid two along each side.")
    SPRITES.check("The bake", recipe.view_count * recipe.most_frames)
    if recipe.cell < 4 * recipe.padding + 4:
        raise CamOnError(f"A cell of {recipe.cell} px is too small for its padding. Raise it, or use fewer mip levels.")
    if recipe.page_side > PAGE_SIZES[-1] and not recipe.budget:
        raise CamOnError(
            f"Godot Octahedral needs its grid on one page, and {recipe.views} cells of {recipe.cell} px "
            f"are wider than {PAGE_SIZES[-1]} px. Use fewer views or a smaller cell."
        )
    if recipe.cell > recipe.page_side and not recipe.budget:
        raise CamOnError(f"A cell of {recipe.cell} px does not fit a page of {recipe.page_size}. Raise the page size.")
    if recipe.packing == "grid" and recipe.cell % 2**recipe.mips:
        raise CamOnError(
            f"For {recipe.mips} mip levels, a grid's cell must be a multiple of {2**recipe.mips}. Change either."
        )


class _MemoryStatus(ctypes.Structure):
    """Windows' MEMORYSTATUSEX."""

    _fields_ = (
        ("size", ctypes.c_uint32),
        ("load", ctypes.c_uint32),
        ("total_physical", ctypes.c_uint64),
        ("unused", ctypes.c_uint64 * 6),
    )


def installed_memory() -> int:
    """Return the computer's physical memory in bytes."""
    if sys.platform == "win32":
        status = _MemoryStatus(size=ctypes.sizeof(_MemoryStatus))
        ctypes.windll.kernel32.GlobalMemoryStatusEx(ctypes.byref(status))
        return status.total_physical
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def check_memory(recipes: Sequence[Recipe]) -> None:
    """Refuse recipes whose sprites would not fit in memory together. They share the first one's pages."""
    first, sprites = recipes[0], sum(recipe.view_count * recipe.most_frames for recipe in recipes)
    page = min(first.page_side**2, 2 * sum(map(texels, recipes))) * first.bytes_per_texel
    cell = max(min(math.sqrt(texels(recipe) / area_in_cells(recipe)), 2 * recipe.page_size) for recipe in recipes)
    needed = BLENDER_ITSELF + PAGE_COPIES * page + RENDERED_PIXEL * cell**2 + sum(map(texture_bytes, recipes))
    memory = installed_memory()
    if needed > 0.75 * memory:
        raise CamOnError(
            f"{sprites:,} sprites of {cell:.0f} px in {len(first.maps)} maps need about "
            f"{needed / 2**30:.1f} GB, and this computer can spare {0.75 * memory / 2**30:.1f} GB. "
            f"Use a smaller {'budget' if first.budget else 'cell'} or page, or fewer views, frames or maps."
        )
