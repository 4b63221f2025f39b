"""A walk through a colonnade, a doorway and a garden."""

from bpy.types import Object

from .figure import build_figure, walk
from .props import add_camera, empty_scene, material, solid

ROUTE = [(-7, -5.5), (-3.5, -4.2), (-0.5, -3.6), (1.6, -2), (2, 0), (2, 2), (0.6, 4.2), (-2.5, 4.8), (-5, 3.6)]
TREES = [(4.6, 3.4), (-0.6, 2.2), (-3, 7), (1.6, 6.6), (-6.8, 6), (-3.4, 2.2), (6.5, 7)]


def build() -> Object:
    """Replace the open file with the scene, and return its hero."""
    scene = empty_scene(seconds=14)
    build_scenery()
    hero = build_figure("Hero", (0.8, 0.06, 0.04))
    walk(hero, ROUTE, scene.frame_start, scene.frame_end)
    add_camera(scene, (0, -12, 2), lens=24)
    scene.frame_set(scene.frame_start)
    hero.select_set(True)
    scene.view_layers[0].objects.active = hero
    return hero


def build_scenery() -> None:
    stone, brick = material("Stone", (0.7, 0.64, 0.52)), material("Brick", (0.55, 0.3, 0.18))
    leaves, bark = material("Leaves", (0.08, 0.3, 0.08)), material("Bark", (0.16, 0.09, 0.05))
    solid("Paving", "box", (40, 20, 0.2), (0, -10, -0.1), material("Paving", (0.36, 0.33, 0.28)))
    solid("Lawn", "box", (40, 20, 0.2), (0, 10, -0.1), material("Lawn", (0.18, 0.33, 0.1)))
    solid("Wall", "box", (11, 0.4, 3.2), (-4.5, 0, 1.6), brick)
    solid("Wall", "box", (7, 0.4, 3.2), (6.5, 0, 1.6), brick)
    solid("Lintel", "box", (2.4, 0.5, 0.7), (2, 0, 2.95), stone)
    for x in range(-7, 8, 3):
        for y in (-2.2, -6.4):
            if (x, y) != (2, -2.2):
                solid("Pillar", "column", (0.55, 0.55, 3.2), (x, y, 1.6), stone)
                solid("Capital", "box", (0.8, 0.8, 0.2), (x, y, 3.3), stone)
    for x, y in TREES:
        solid("Trunk", "column", (0.35, 0.35, 2.8), (x, y, 1.4), bark)
        solid("Crown", "ball", (2.4, 2.4, 2), (x, y, 3.5), leaves)
