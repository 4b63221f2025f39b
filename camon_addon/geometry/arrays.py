"""Array types and the small vector helpers that every module needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[Any]

TINY = 1e-12
UP = np.array([0.0, 0.0, 1.0])


def length(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-30)[..., None]


def distances_along(points: Floats) -> Floats:
    """How far each point of a polygon (n, 3) lies from the first, along it."""
    return np.concatenate([[0], np.cumsum(length(np.diff(points, axis=0)))])


def limit_length(vectors: Floats, greatest: Floats | float) -> Floats:
    return vectors * np.minimum(1.0, greatest / np.maximum(length(vectors), TINY))[..., None]


def transform(matrices: Floats, points: Floats) -> Floats:
    """Apply a 4×4 matrix to points (n, 3), or matrices (t, 4, 4) to points (t, n, 3)."""
    # Coordinates outermost, so that numpy's inner loops are long.
    return (matrices[..., :3, :3] @ points.swapaxes(-1, -2) + matrices[..., :3, 3:]).swapaxes(-1, -2)


def interpolate(at: Floats, known: Floats, values: Floats) -> Floats:
    """Piecewise linear interpolation of the rows of `values`."""
    return np.stack([np.interp(at, known, column) for column in values.T], axis=-1)


def rows_of(array: Floats | Ints) -> Iterator[tuple[Any, ...]]:
    """Yield the rows as tuples. Millions of lists would keep the garbage collector busy."""
    return zip(*array.T.tolist(), strict=True)


def runs(mask: Bools) -> list[tuple[int, int]]:
    """The first and last index of each run of true values."""
    edges = np.flatnonzero(np.diff(np.concatenate([[False], mask, [False]])))
    return [(int(first), int(after) - 1) for first, after in edges.reshape(-1, 2)]


def pieces(count: int, breaks: Ints | tuple[int, ...]) -> list[Ints]:
    """The indices 0 to count − 1, split before each break."""
    return np.split(np.arange(count), np.asarray(breaks, dtype=int))


def hold_nearest(valid: Bools) -> Ints:
    """For each index, the last valid index at or before it, or else the first valid one."""
    latest = np.maximum.accumulate(np.where(valid, np.arange(len(valid)), -1))
    return np.where(latest < 0, np.argmax(valid), latest)


class RowLog:
    """Collects the rows of an array in one block.

    Thousands of small arrays, once joined and freed, would leave holes in the heap that slow every later allocation.
    """

    def __init__(self) -> None:
        self._bytes, self._no_rows = bytearray(), np.empty(0)

    def __bool__(self) -> bool:
        return bool(self._bytes)

    def extend(self, rows: Floats) -> None:
        if not self._bytes:
            self._no_rows = rows[:0].copy()
        self._bytes += rows.astype(self._no_rows.dtype, copy=False).tobytes()

    def rows(self) -> Floats:
        """Return all rows, without a copy. None can be added afterwards."""
        return np.frombuffer(self._bytes, self._no_rows.dtype).reshape(-1, *self._no_rows.shape[1:])
