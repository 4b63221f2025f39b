"""A small picture of what a camera sees, cast with the solver's own rays: no render engine or GPU is needed."""

from collections.abc import Callable, Sequence

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.rays.world import EVERYTHING
from ..geometry.rotations import level_rotation
from .scene import ShotScene
from .solvers.pareto.fronts import Cameras

SIDE = 128  # pixels of the square that the picture is centred in
SKY = np.array([0.42, 0.55, 0.72])


def thumbnail(scene: ShotScene, frame: int, camera: Cameras, colour_of: Callable[[str], Sequence[float]]) -> Floats:
    """Return RGBA bytes (SIDE, SIDE, 4), from the bottom row up, transparent outside the frame."""
    lens, grid = scene.shot.lens, (np.arange(2 * SIDE) + 0.5) / (2 * SIDE) - 0.5
    stretch = lens.zoom[frame] / lens.zoom[frame].min()
    screen = np.stack(np.meshgrid(grid, grid), axis=-1) * stretch + 0.5
    tangents = (screen - lens.centre[frame]) / lens.zoom[frame]
    rays = np.concatenate([tangents, -np.ones_like(tangents[..., :1])], axis=-1) @ level_rotation(camera.aims[0]).T
    starts, ends = (camera.eyes[0] + depth * rays[None] for depth in (lens.near[frame], 20 * scene.guide.scale))
    hits = scene.world.first_hits(np.array([frame]), starts, ends, EVERYTHING)
    names, which = np.unique(hits.names[0].astype(str), return_inverse=True)
    colours = np.array([colour_of(name) if name else SKY for name in names])[which.reshape(screen.shape[:2])]
    light = np.where(hits.names[0] == "", 1, 0.3 + 0.7 * np.abs(hits.facing[0]))[..., None]
    inside = ((screen >= 0) & (screen <= 1)).all(axis=-1, keepdims=True)
    pixels = np.concatenate([(colours * light).clip(0, 1) ** (1 / 2.2), np.ones_like(light)], axis=-1) * inside
    return (255 * pixels.reshape(SIDE, 2, SIDE, 2, 4).mean(axis=(1, 3))).round().astype(np.uint8)
