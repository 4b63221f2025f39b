"""Planning a bake from the model's shape: which sprites must be rendered, and where each lies in its cell."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.errors import CamOnError
from ..geometry.arrays import Floats, Ints, length
from .advice import MIB
from .packing import pack_grid, pack_tight
from .recipe import PAGE_SIZES, Recipe
from .views import axes_of, directions_of, mirror_views

FILE_HEADER = 1024  # bytes allowed for each page, beyond its pixels


class SpritePlan(NamedTuple):
    """The sprites of one source, numbered frame by frame, then view by view."""

    recipe: Recipe
    axes: Floats  # (views, 3, 3)
    centre: Floats
    extent: Floats
    world_size: float
    windows: Ints  # (sprites, 4): left, top, width and height within the cell
    originals: Ints  # each sprite's own number, or that of the sprite which it mirrors

    @property
    def texel(self) -> float:
        return self.world_size / self.recipe.cell

    @property
    def depth_range(self) -> float:
        return self.world_size if self.recipe.convention == "godot" else float(length(self.extent))

    @property
    def stored(self) -> Ints:
        return np.flatnonzero(self.originals == np.arange(len(self.originals)))


def plan_sprites(recipe: Recipe, hulls: Sequence[Floats], mirror_frames: Ints | None = None) -> SpritePlan:
    """Plan the sprites for each frame's hull. `mirror_frames` has, for each frame, its mirror image's index."""
    points, axes = np.concatenate(hulls), axes_of(directions_of(recipe))
    low, high = points.min(axis=0), points.max(axis=0)
    originals = np.arange(len(hulls) * len(axes))
    if mirror_frames is not None:
        high[0] = max(high[0], -low[0])
        low[0] = -high[0]
        twins = (mirror_frames[:, None] * len(axes) + mirror_views(recipe)).ravel()
        sides = np.tile(axes[:, 2, 0], len(hulls))
        originals = np.where((sides < 0) | ((sides == 0) & (twins < originals)), twins, originals)
    centre = (low + high) / 2
    bounds = np.array([_bounds(hull - centre, view) for hull in hulls for view in axes])
    if not np.abs(bounds).max() > 0:
        raise CamOnError("The source has no size. Check its scale.")

    def at(cell: int) -> SpritePlan:
        sized = recipe._replace(cell=cell, mip_levels=recipe.mips)
        fitting = 2 * np.abs(bounds).max() * cell / (cell - 2 * sized.padding)
        world_size = float(length(high - low) if recipe.convention == "godot" else fitting)
        pixels = (bounds * cell / world_size + cell / 2).round(6).clip(0, cell)
        first = np.minimum(np.floor(pixels[:, 0]), cell - 1)
        windows = np.column_stack([first, np.maximum(np.ceil(pixels[:, 1]) - first, 1)]).astype(int)
        return SpritePlan(sized, axes, centre, high - low, world_size, windows, originals)

    return _largest_within_budget(at, recipe) if recipe.budget else at(recipe.cell)


def _bounds(points: Floats, axes: Floats) -> Floats:
    """Return the least and the greatest x and y in a view, with y downwards as in an image."""
    flat = np.array([axes[0], -axes[1]]) @ points.T
    return np.array([flat.min(axis=1), flat.max(axis=1)])


def _largest_within_budget(at: Callable[[int], SpritePlan], recipe: Recipe) -> SpritePlan:
    page_bytes = (recipe.page_size**2 * recipe.bytes_per_texel + FILE_HEADER) * len(recipe.maps)
    most_pages, block = int(recipe.budget * MIB // page_bytes), 2**recipe.mips

    def fits(plan: SpritePlan) -> bool:
        sizes, cell = plan.windows[plan.stored, 2:], plan.recipe.cell
        if recipe.fills_page:
            size = (len(sizes) * cell**2 * recipe.bytes_per_texel + FILE_HEADER) * len(recipe.maps)
            return not cell % block and size <= recipe.budget * MIB and plan.recipe.page_side <= PAGE_SIZES[-1]
        if recipe.packing == "grid":
            is_possible = not cell % block and cell <= recipe.page_size
            return is_possible and len(pack_grid(len(sizes), cell, recipe.views, recipe.page_size).pages) <= most_pages
        slots = sizes + 2 * recipe.padding
        if slots.max() > recipe.page_size or slots.prod(axis=1).sum(dtype=np.int64) > most_pages * recipe.page_size**2:
            return False
        return len(pack_tight(sizes, recipe.page_size, recipe.padding, block, shrinks=False).pages) <= most_pages

    for cell in range(2 * recipe.page_size, 4 * recipe.padding + 3, -1):  # packing is not monotonic, so no bisection
        if fits(plan := at(cell)):
            return plan
    raise CamOnError(
        f"Not even tiny sprites fit {recipe.budget:g} MiB in pages of {recipe.page_size} px. "
        "Raise the budget, or use smaller pages."
    )
