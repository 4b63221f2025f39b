"""Turning each camera's spots into zone shapes: prisms with few corners and no gaps between them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Floats, Ints
from ..floor import Floor
from .offers import NOBODY

SOLE = 0.1  # player heights below the floor
CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
BULGE = 0.75  # player heights by which an outline may swing out to save a corner


class Prism(NamedTuple):
    """The shape of a placed zone: an outline, extruded from `bottom` to `top`."""

    owner: int
    corners: Floats  # (n, 2), anticlockwise
    bottom: float
    top: float
    depth: int = 0  # how many prisms lie round it; it must outrank them


def find_prisms(floor: Floor, owners: Ints) -> Work[list[Prism]]:
    found = []
    for done, owner in enumerate(labels := np.setdiff1d(owners, [NOBODY]).tolist()):
        yield Progress(done / len(labels), "Drawing zones")
        for storey in _storeys(floor, np.flatnonzero(owners == owner), owners):
            found += _prisms_of(floor, storey, owners)
    found.sort(key=lambda piece: -piece[1])
    depths = [0] * len(found)
    for outer, (_, _, _, surrounded) in enumerate(found):
        for inner in range(outer + 1, len(found) if len(surrounded) else 0):
            if np.isin(found[inner][2], surrounded).any():
                depths[inner] = max(depths[inner], depths[outer] + 1)
    return [piece[0]._replace(depth=depth) for piece, depth in zip(found, depths, strict=True)]


def _span(floor: Floor, spots: Ints) -> tuple[float, float, Bools]:
    """Return the bottom and top of the spots' prism, and a mask of all spots where the player is between them."""
    heights, tall = floor.spots.feet[spots, 2], floor.walker.height
    bottom, top = heights.min() - SOLE * tall, heights.max() + max(0.9 * tall, floor.walker.middle + SOLE * tall)
    return float(bottom), float(top), (floor.middles[:, 2] >= bottom) & (floor.middles[:, 2] <= top)


def _storeys(floor: Floor, spots: Ints, owners: Ints) -> Iterator[Ints]:
    """Split the spots by height, until no other camera's floor lies over or under them within their prism."""
    rivals = _span(floor, spots)[2] & (owners != owners[spots[0]]) & (owners != NOBODY)
    heights = floor.spots.feet[spots, 2]
    if np.ptp(heights) > floor.walker.step and np.isin(floor.spots.keys[rivals], floor.spots.keys[spots]).any():
        is_low = heights < (heights.min() + heights.max()) / 2
        yield from _storeys(floor, spots[is_low], owners)
        yield from _storeys(floor, spots[~is_low], owners)
    else:
        yield spots


def _prisms_of(floor: Floor, spots: Ints, owners: Ints) -> Iterator[tuple[Prism, int, Ints, Ints]]:
    """Yield each prism with its area in cells, its spots, and the other cameras' spots that it surrounds."""
    grid, owner, (bottom, top, between) = floor.spots, int(owners[spots[0]]), _span(floor, spots)
    fringe, bulge = math.ceil(floor.walker.radius / grid.spacing) + 1, BULGE * floor.walker.height / grid.spacing
    margin = fringe + math.ceil(bulge) + 1
    low, high = grid.cells[spots].min(axis=0) - margin, grid.cells[spots].max(axis=0) + margin + 1
    in_box = ((grid.cells >= low) & (grid.cells < high)).all(axis=1)
    rivals = np.flatnonzero(between & in_box & (owners != owner) & (owners != NOBODY))
    own, foreign = np.zeros((2, *(high - low)), dtype=bool)
    own[*(grid.cells[spots] - low).T], foreign[*(grid.cells[rivals] - low).T] = True, True

    # The fringes reach into the walls, and where two meet, the nearer spot decides.
    square, everyone = np.ones((3, 3), dtype=bool), np.concatenate([spots, rivals])
    near_own, near_foreign = (ndimage.binary_dilation(cells, square, fringe) for cells in (own, foreign | own))
    cells = np.argwhere(near_foreign)
    nearer_own = np.zeros_like(own)
    nearest = KDTree(grid.feet[everyone, :2]).query(grid.origin + grid.spacing * (cells + low))[1]
    nearer_own[*cells.T] = nearest < len(spots)
    inside = own | (near_own & nearer_own & ~foreign)
    forbidden = ndimage.binary_dilation(foreign, square, fringe) & ~inside

    pieces = np.zeros(inside.shape, np.int32)
    ndimage.label(inside, output=pieces)
    numbers = pieces[*(grid.cells[spots] - low).T]
    for number in np.unique(numbers):
        filled = np.asarray(ndimage.binary_fill_holes(pieces == number))
        kept = np.argwhere(filled & ndimage.binary_dilation(own, square, max(1, fringe - 2)))[:, None] + CORNERS
        kept = np.unique(kept.reshape(-1, 2), axis=0)
        corners = _simplified(_traced(filled), kept, np.argwhere(forbidden & ~filled) + 0.5, bulge)
        prism = Prism(owner, grid.origin + grid.spacing * (corners + low - 0.5), bottom, top)
        yield prism, int(filled.sum()), spots[numbers == number], rivals[filled[*(grid.cells[rivals] - low).T]]


def _traced(mask: Bools) -> Ints:
    """Return the outline of a patch of cells that has no holes."""
    following = {}
    sides = {(0, -1): ((0, 0), (1, 0)), (1, 0): ((1, 0), (1, 1)), (0, 1): ((1, 1), (0, 1)), (-1, 0): ((0, 1), (0, 0))}
    for (x, y), (start, end) in sides.items():
        cells = np.argwhere(mask & ~np.roll(mask, (-x, -y), axis=(0, 1)))
        following |= dict(zip(map(tuple, (cells + start).tolist()), map(tuple, (cells + end).tolist()), strict=True))
    corners = [min(following)]
    while (corner := following[corners[-1]]) != corners[0]:
        corners.append(corner)
    return np.array(corners)


def _cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def _simplified(corners: Ints, kept: Ints, forbidden: Floats, bulge: float) -> Ints:
    """Drop the shallowest corners, as long as the outline holds `kept`, avoids `forbidden` and never crosses itself."""
    refused: set[bytes] = set()
    while True:
        corners = corners[_cross(corners - np.roll(corners, 1, 0), np.roll(corners, -1, 0) - corners) != 0]
        triangles = np.stack([np.roll(corners, 1, 0), np.roll(corners, -1, 0), corners], axis=1)
        chords = triangles[:, 1] - triangles[:, 0]
        hollows = _cross(chords, corners - triangles[:, 0]) / np.hypot(*chords.T)
        hollows[hollows * np.hypot(*chords.T) < -2 * bulge] = np.inf  # a long wall keeps its corner, and stays straight
        droppable = np.count_nonzero(abs(hollows) <= bulge) if len(corners) > 4 else 0
        for index in np.argsort(abs(hollows), kind="stable")[:droppable]:
            if (key := (triangle := triangles[index]).tobytes()) in refused:
                continue
            is_hollow, sides = hollows[index] > 0, np.sign(hollows[index]) * (np.roll(triangle, -1, 0) - triangle)
            inwards = _cross(sides, (forbidden if is_hollow else kept)[:, None] - triangle)
            swept = (inwards > 0).all(axis=1) if is_hollow else (inwards >= 0).all(axis=1) & (inwards[:, 0] > 0)
            touched = (_cross(sides, np.roll(corners, 1 - index, 0)[3:, None] - triangle) >= 0).all(axis=1)
            if not (swept.any() or touched.any()):
                corners = np.delete(corners, index, axis=0)
                break
            refused.add(key)
        else:
            return corners
