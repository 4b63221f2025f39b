"""The lines of one query, laid out once for all the obstacles that they may meet."""

import math
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..meshes import sides_beyond

Rays = tuple[Floats, Floats]  # starts and spans, as a `RayTree` takes them


class Lines:
    """Line segments whose starts and ends (t, ..., 3) are transformed before they are broadcast, which is cheaper.

    They are kept side by side as columns (t, 4, points), so that numpy's inner loops are long.
    """

    def __init__(self, starts: Floats, ends: Floats) -> None:
        self.shape = np.broadcast(starts, ends).shape[:-1]
        self._shapes = [(1,) * (len(self.shape) + 1 - each.ndim) + each.shape[1:-1] for each in (starts, ends)]
        self._count, end_count = map(math.prod, self._shapes)
        self._columns = np.ones((len(starts), 4, self._count + end_count))
        self._columns[:, :3, : self._count] = starts.reshape(len(starts), self._count, 3).transpose(0, 2, 1)
        self._columns[:, :3, self._count :] = ends.reshape(len(ends), end_count, 3).transpose(0, 2, 1)

    def boxes(self) -> Floats:
        """Return the bounding box of each row."""
        boxes = np.empty((len(self._columns), 2, 3))
        self._columns[:, :3].min(axis=2, out=boxes[:, 0])
        self._columns[:, :3].max(axis=2, out=boxes[:, 1])
        return boxes

    def local(self, rows: Ints, matrices: Floats, end_matrices: Floats | None = None) -> Floats:
        """Some rows as columns (rows, 3, points) in another space, which may have moved by the time of the ends."""
        columns = self._columns if len(rows) == len(self._columns) else self._columns[rows]
        if end_matrices is None:
            return (matrices[:, :3] @ columns).astype(np.float32)
        parts = matrices[:, :3] @ columns[..., : self._count], end_matrices[:, :3] @ columns[..., self._count :]
        return np.concatenate(parts, axis=2, dtype=np.float32)

    def may_touch(self, local: Floats, box: Floats) -> Bools:
        starts, ends = self._apart(sides_beyond(local, box))
        return starts & ends == 0

    def all_rays(self, local: Floats) -> Rays:
        shape = (len(local), *self.shape[1:], 3)
        starts, ends = (_repeated(points, shape) for points in self._apart(local.transpose(0, 2, 1)))
        return starts.reshape(-1, 3), (ends - starts).reshape(-1, 3)

    def some_rays(self, local: Floats, chosen: Bools) -> Rays:
        row, line = np.divmod(chosen.ravel().nonzero()[0], self._numbers.shape[1])
        starts, ends = local[row, :, self._numbers[:, line]]
        return starts, ends - starts

    @cached_property
    def _numbers(self) -> Ints:
        """The columns (2, lines) of the start and the end of each line in a row."""
        numbers = np.empty((2, 1, *self.shape[1:]), dtype=int)
        numbers[0], numbers[1] = self._apart(np.arange(self._columns.shape[2])[None])
        return numbers.reshape(2, -1)

    def _apart(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Values (rows, points, ...) for the starts and for the ends, each in its own shape."""
        starts, ends = ((len(values), *shape, *values.shape[2:]) for shape in self._shapes)
        return values[:, : self._count].reshape(starts), values[:, self._count :].reshape(ends)


def _repeated(points: Floats, shape: tuple[int, ...]) -> Floats:
    """Repeat the points to a shape. Broadcasting would loop over three numbers at a time, several times slower."""
    points = np.ascontiguousarray(points)
    for axis in reversed(range(len(shape) - 1)):
        points = points if points.shape[axis] == shape[axis] else np.repeat(points, shape[axis], axis)
    return points
