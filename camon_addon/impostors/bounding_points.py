"""The few points of a model that bound it in every view."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Floats, length, transform

PRODUCTS_AT_ONCE = 100_000  # few enough to stay in the processor's cache


class InstancedShape(NamedTuple):
    """A mesh's vertices, and the matrix of each of its instances."""

    points: Floats
    matrices: Floats  # (instances, 4, 4)


def bounding_directions(axes: Floats) -> Floats:
    """Return both directions along the model's own axes, and along the right and the up of each view."""
    along = np.concatenate([np.eye(3), axes[:, :2].reshape(-1, 3)])
    return np.unique(np.concatenate([along, -along]).round(12) + 0.0, axis=0)


def outermost(shapes: Sequence[InstancedShape], directions: Floats) -> Floats:
    """Return the farthest point in each direction. A convex hull would do, but may keep half of a dense mesh."""
    reaches, farthest = np.full(len(directions), -np.inf), np.empty_like(directions)

    def offer(points: Floats) -> None:
        for block in _blocks(len(points), directions):
            products = directions @ points[block].T
            best = products.argmax(axis=1)
            found = products[np.arange(len(best)), best]
            is_farther = found > reaches
            reaches[is_farther], farthest[is_farther] = found[is_farther], points[block][best[is_farther]]

    for points, matrices in shapes:
        offer(matrices[:, :3] @ np.append(points[0], 1))
    for points, matrices in shapes:
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        radii = length(points - middle).max() * np.linalg.norm(matrices[:, :3, :3], 2, axis=(1, 2))
        middles = matrices[:, :3] @ np.append(middle, 1)
        for block in _blocks(len(matrices), directions):  # instances well inside the others are skipped
            for matrix in matrices[block][(middles[block] @ directions.T + radii[block, None] > reaches).any(axis=1)]:
                offer(transform(matrix, points))
    return np.unique(farthest, axis=0)


def _blocks(count: int, directions: Floats) -> Iterator[slice]:
    size = max(PRODUCTS_AT_ONCE // len(directions), 256)
    return (slice(start, start + size) for start in range(0, count, size))
