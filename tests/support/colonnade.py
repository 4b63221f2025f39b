"""A scene for the solver's tests: a walk between pillars, through a doorway and among trunks."""

import bpy
import numpy as np
from scipy.interpolate import CubicSpline

from camon_addon.geometry.arrays import distances_along

from . import scenes

ROUTE = [(-7, -5.5), (-3.5, -4.2), (-0.5, -3.6), (1.6, -2), (2, 0), (2, 2), (0.6, 4.2), (-2.5, 4.8), (-5, 3.6)]
PILLARS = [(x, y) for x in range(-7, 8, 3) for y in (-2.2, -6.4) if (x, y) != (2, -2.2)]
TRUNKS = [(4.6, 3.4), (-0.6, 2.2), (-3, 7), (1.6, 6.6), (-6.8, 6), (-3.4, 2.2), (6.5, 7)]


def build():
    """Fill the open scene, and return its hero."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = 24, 336
    hero, camera = scenes.stage()
    camera.data.lens = 24
    scenes.box("Wall", (11, 0.4, 3.2), (-4.5, 0, 1.6))
    scenes.box("Wall", (7, 0.4, 3.2), (6.5, 0, 1.6))
    scenes.box("Lintel", (2.4, 0.5, 0.7), (2, 0, 2.95))
    for name, width, places in (("Pillar", 0.55, PILLARS), ("Trunk", 0.35, TRUNKS)):
        for x, y in places:
            scenes.solid(name, "column", (width, width, 3.2), (x, y, 1.6), None)
    along = distances_along(np.array(ROUTE))
    path, frames = CubicSpline(along, ROUTE, bc_type="natural"), range(1, 337, 2)
    effort = np.clip([min(frame - 1, 335 - frame) / 16 for frame in frames], 0, 1)
    travelled = np.cumsum(effort) / effort.sum() * along[-1]
    turns = np.unwrap([np.arctan2(east, -north) for east, north in path(travelled, 1)])
    scenes.animate(hero, "location", {f: (x, y, 0) for f, (x, y) in zip(frames, path(travelled), strict=True)})
    scenes.animate(hero, "rotation_euler", {f: (0, 0, turn) for f, turn in zip(frames, turns, strict=True)})
    return hero
