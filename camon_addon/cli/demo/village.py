"""The set: a village courtyard, with the posts, lamps, trees and arch that spoil a careless picture."""

import itertools
import math
from collections.abc import Iterator

from .props import Piece, model

TREES = [(-7.5, 3, "Leaf"), (0.6, 3.6, "Blossom"), (7, 3.4, "Leaf"), (-7, -4.5, "Blossom"), (8, -4.5, "Leaf")]
POSTS = [(-5.6, 2.2), (-0.8, 1.6), (3.6, 2.2), (0.6, -3.4)]  # a string of lamps runs from each to the next
FOUNTAIN = [Piece("column", (2, 2, 1), (0, 0, 0), "Stone"), Piece("column", (1.6, 1.6, 1.02), (0, 0, 0), "Water")]
FOUNTAIN += [Piece("cone", (0.5, 0.5, 2), (0, 0, 0.9), "Stone"), Piece("egg", (1, 1, 0.25), (0, 0, 1.35), "Stone")]


def build_village() -> None:
    model("Ground", [Piece("box", (300, 300, 1), (0, 0, -0.52), "Grass")])
    model("Paving", [Piece("column", (17, 13, 0.2), (0, -1.2, -0.1), "Sand")])
    model("Lane", [Piece("box", (2.4, 9, 0.2), (-3, 9, -0.105), "Sand")])
    model("Arch", _arch(), (-3, 5.5, 0))
    model("Fountain", FOUNTAIN, (5.4, 0.4, 0))
    for degrees, wall in zip(range(0, 360, 20), itertools.cycle(("Cream", "Rose", "White", "Mist"))):
        x, y = -18.3 * math.sin(math.radians(degrees)), 18.3 * math.cos(math.radians(degrees))
        model("House", house(wall, storeys=2 if degrees % 60 == 20 else 1), (x, y, 0), degrees)
    for x, y, colour in TREES:
        model("Tree", _tree(colour), (x, y, 0), 40 * x)
    for x, y in POSTS:
        model("Post", [Piece("box", (0.16, 0.16, 3.2), (0, 0, 1.6), "Wood")], (x, y, 0))
    for (x, y), (to_x, to_y) in itertools.pairwise(POSTS):
        degrees = math.degrees(math.atan2(to_y - y, to_x - x))
        model("Lamps", _lamps(math.hypot(to_x - x, to_y - y)), (x, y, 3.1), degrees)


def house(wall: str, storeys: int = 2) -> Iterator[Piece]:
    eaves = 0.6 + 2.2 * storeys
    yield Piece("box", (5, 5, eaves), (0, 0, eaves / 2), wall)
    yield Piece("box", (3.5, 4.98, 3.5), (0, 0, eaves), wall, tilt=(0, 45, 0))
    yield Piece("box", (1, 5.1, 2), (0, 0, 1), "Wood")
    for x in (-1, 1):
        yield Piece("box", (4.1, 5.7, 0.2), (1.39 * x, 0, eaves + 1.15), "Tile", tilt=(0, 45 * x, 0))
        for z in (1.6, 3.8)[:storeys]:
            yield Piece("box", (1.3, 5.06, 1), (1.5 * x, 0, z), "Teal")
            yield Piece("box", (0.64, 5.12, 1), (1.5 * x, 0, z), "Navy")
            yield Piece("pill", (1, 0.4, 0.3), (1.5 * x, -2.6, z - 0.55), "Leaf")


def _arch() -> Iterator[Piece]:
    for degrees in range(10, 180, 20):
        x, z = 1.3 * math.cos(math.radians(degrees)), 1.9 + 1.3 * math.sin(math.radians(degrees))
        yield Piece("box", (0.45, 0.6 + degrees % 40 / 300, 0.52), (x, 0, z), "Stone", tilt=(0, -degrees, 0))
    for x in (-1, 1):
        yield Piece("box", (0.55, 0.75, 1.9), (1.3 * x, 0, 0.95), "Stone")
        yield Piece("box", (5, 0.4, 1.5), (4 * x, 0, 0.75), "Cream")
        yield Piece("box", (5, 0.55, 0.12), (4 * x, 0, 1.55), "Tile")
        for along, size in ((2.2, 1.1), (3, 0.8), (6.3, 1.4)):
            yield Piece("ball", (size, size, size), (along * x, -0.5, 0.3 * size), "Leaf")


def _tree(colour: str) -> Iterator[Piece]:
    yield Piece("cone", (0.45, 0.45, 4), (0, 0, 1.95), "Wood")
    for size, centre in ((2.4, (0, 0, 3.7)), (1.7, (0.9, 0.2, 3)), (1.5, (-0.8, -0.4, 3.1))):
        yield Piece("ball", (size, size, 0.85 * size), centre, colour)


def _lamps(span: float) -> Iterator[Piece]:
    yield Piece("box", (span, 0.03, 0.03), (span / 2, 0, 0), "Brown")
    for index, colour in enumerate(("Gold", "White", "Ginger", "Gold"), 1):
        x, drop = span * index / 5, 0.4 + 0.2 * (index % 2)
        yield Piece("box", (0.02, 0.02, drop), (x, 0, -drop / 2), "Brown")
        yield Piece("pill", (0.28, 0.28, 0.32), (x, 0, -drop), colour)
