"""Advice on a source's settings, quick enough for a panel."""

import math
from typing import NamedTuple

from bpy.types import Scene

from ...impostors import advice
from ...impostors.recipe import Recipe
from ...impostors.views import step_between_views
from ..data.units import metres_per_unit
from ..properties.access import scene_bake_settings
from .settings import recipe_of, screen_of
from .sources import Source, members_of, rough_size

MOST_GRID_SIDE = 48


class Advice(NamedTuple):
    """What a source's settings are good for and what they cost, and the settings that the scene's Distance needs."""

    recipe: Recipe
    switch_distance: float  # metres
    step: float  # degrees between views
    video_bytes: float  # compressed, as Godot holds them
    wanted_cell: int  # for the scene's Distance
    wanted_views: int


def advise(source: Source, scene: Scene) -> Advice:
    """Estimate from the source's bounding boxes. The bake finds a somewhat smaller size."""
    settings, screen, metres = scene_bake_settings(scene), screen_of(scene), metres_per_unit(scene)
    recipe, size = recipe_of(source, members_of(source)), metres * rough_size(source)
    recipe = recipe._replace(views=max(recipe.views, 1 if recipe.layout == "ring" else 2))
    cell = min(advice.cell_for(size, metres * settings.distance, screen), 16384)
    wanted_step, step = advice.step_for(cell, screen, settings.blends_views), step_between_views(recipe)
    if recipe.layout == "ring":
        views = math.ceil(360 / wanted_step - 1e-9)
    else:
        sides = range(3, MOST_GRID_SIDE)
        views = next((n for n in sides if step_between_views(recipe._replace(views=n)) <= wanted_step), MOST_GRID_SIDE)
    distance = advice.switch_distance(size / recipe.cell, screen)
    memory = advice.compressed_bytes(advice.texels(recipe), recipe.maps, recipe.file_format == "exr")
    return Advice(recipe, distance, step, memory, cell, views)
