"""The directions from which sprites are seen. Y is up, and the model faces +Z."""

import numpy as np

from ..geometry.arrays import Floats, Ints, length, unit
from .recipe import Recipe

FLIP_X = np.array([-1.0, 1, 1])
TOP_LEAN = 1e-4  # towards -Z. It makes -X the right of the top view, as Godot's octahedral shaders have it.


def grid_size(recipe: Recipe) -> tuple[int, int]:
    """Return the number of columns and rows of views."""
    return recipe.views, len(recipe.elevations) if recipe.layout == "ring" else recipe.views


def towards(azimuths: Floats, elevations: Floats) -> Floats:
    flat = np.cos(elevations)
    return np.stack(np.broadcast_arrays(np.sin(azimuths) * flat, np.sin(elevations), np.cos(azimuths) * flat), axis=-1)


def directions_of(recipe: Recipe) -> Floats:
    """Return each view's direction from the model to the camera, row by row."""
    columns, rows = grid_size(recipe)
    row, column = np.divmod(np.arange(columns * rows), columns)
    if recipe.layout == "ring":
        return towards(2 * np.pi * column / columns, np.radians(recipe.elevations)[row]).round(12)
    u, v = column / (columns - 1), row / (rows - 1)
    x, z = (u - v, u + v - 1) if recipe.layout == "hemi" else (2 * u - 1, 2 * v - 1)
    y = 1 - abs(x) - abs(z)
    folded = [np.where(y < -1e-9, np.sign(own) * (1 - abs(other)), own) for own, other in ((x, z), (z, x))]
    directions = unit(np.column_stack([folded[0], y, folded[1]])).round(12)
    if recipe.convention == "godot":
        directions[directions[:, 1] == 1, 2] = -TOP_LEAN
    return directions


def axes_of(directions: Floats) -> Floats:
    """Return each view's right, up and direction as the rows of (n, 3, 3). At the poles, right is +X."""
    right = np.cross([0.0, 1, 0], directions)
    right = np.where(length(right)[:, None] < 1e-6, [1.0, 0, 0], unit(right))
    return np.stack([right, np.cross(directions, right), directions], axis=1)


def mirror_views(recipe: Recipe) -> Ints:
    """Return for each view the index of its mirror image."""
    columns, rows = grid_size(recipe)
    row, column = np.divmod(np.arange(columns * rows), columns)
    if recipe.layout == "hemi":
        return column * columns + row
    return row * columns + (-column % columns if recipe.layout == "ring" else columns - 1 - column)


def step_between_views(recipe: Recipe) -> float:
    """Return the widest angle between neighbours in a row or a column, in degrees."""
    if recipe.layout == "ring":
        return float(max([360 / recipe.views, *np.diff(recipe.elevations)]))
    grid = directions_of(recipe).reshape(recipe.views, recipe.views, 3)
    chord = max(length(np.diff(grid, axis=axis)).max() for axis in (0, 1))
    return float(np.degrees(2 * np.arcsin(min(chord / 2, 1))))


def views_between(recipe: Recipe, count: int, seed: int) -> Floats:
    """Return random directions within what the layout covers, spread evenly round the model."""
    random = np.random.default_rng(seed)
    low, high = {"hemi": (0, 90), "octa": (-90, 90)}.get(recipe.layout) or (recipe.elevations[0], recipe.elevations[-1])
    around, upwards = ((random.permutation(count) + random.random(count)) / count for _ in range(2))
    heights = np.interp(upwards, (0, 1), np.sin(np.radians([low, high])))
    return towards(2 * np.pi * around, np.arcsin(heights))
