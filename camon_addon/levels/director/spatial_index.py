"""Finding the boxes and triangles that lie above and below a point."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..vectors import Vec

Box = tuple[Vec, Vec]
Footprint = tuple[int, float, float, float, float]  # a box's index, and its left, right, front and back
MOST_CELLS = 400  # a box that would cover more is tried for every point instead


def box_of(points: Sequence[Vec]) -> Box:
    xs, ys, zs = zip(*points, strict=True)
    return (min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs))


class Grid:
    """A spatial hash of boxes, in square columns."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        sides = [max(high[0] - low[0], high[1] - low[1]) for low, high in boxes]
        self._side = max(statistics.median(sides or [1.0]), 1e-3)
        self._columns: dict[tuple[int, int], list[Footprint]] = defaultdict(list)
        self._large: list[Footprint] = []
        for index, (low, high) in enumerate(boxes):
            (left, front), (right, back) = self._column(low), self._column(high)
            footprint = index, low[0], high[0], low[1], high[1]
            if (right - left + 1) * (back - front + 1) > MOST_CELLS:
                self._large.append(footprint)
                continue
            for x in range(left, right + 1):
                for y in range(front, back + 1):
                    self._columns[x, y].append(footprint)

    def _column(self, point: Vec) -> tuple[int, int]:
        return math.floor(point[0] / self._side), math.floor(point[1] / self._side)

    def in_line_with(self, point: Vec) -> list[int]:
        """The boxes that a vertical line through the point meets."""
        (x, y, _), near = point, self._columns.get(self._column(point), []) + self._large
        return [index for index, left, right, front, back in near if left <= x <= right and front <= y <= back]


class TriangleSurface:
    """The mesh of a zone or field, tested with vertical rays."""

    def __init__(self, vertices: Sequence[Vec], triangles: Sequence[int]) -> None:
        self._vertices, self._triangles = vertices, triangles

    @cached_property
    def _faces(self) -> tuple[list[tuple[int, int, int, float]], Grid]:
        """Each triangle's corners and doubled area from above, and their grid. Lazy: most zones are never entered."""
        faces, vertices = [], self._vertices
        for first in range(0, len(self._triangles), 3):
            i, j, k = self._triangles[first : first + 3]
            a, b, c = vertices[i], vertices[j], vertices[k]
            if abs(area := (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) > 1e-12:
                faces.append((i, j, k, area))
        return faces, Grid([box_of([vertices[corner] for corner in face[:3]]) for face in faces])

    def _pierced(self, point: Vec) -> Iterator[tuple[float, float, dict[int, float]]]:
        """Height, doubled area and corner weights where a vertical line meets a triangle."""
        (faces, grid), (x, y, _) = self._faces, point
        for index in grid.in_line_with(point):
            i, j, k, area = faces[index]
            a, b, c = self._vertices[i], self._vertices[j], self._vertices[k]
            u = ((b[0] - x) * (c[1] - y) - (b[1] - y) * (c[0] - x)) / area
            v = ((c[0] - x) * (a[1] - y) - (c[1] - y) * (a[0] - x)) / area
            if u >= 0 and v >= 0 and (w := 1 - u - v) >= 0:
                yield u * a[2] + v * b[2] + w * c[2], area, {i: u, j: v, k: w}

    def encloses(self, point: Vec) -> bool:
        """Whether the point is inside. Triangles above it count by their winding, so mirroring changes nothing."""
        return sum(math.copysign(1, area) for height, area, _ in self._pierced(point) if height > point[2]) != 0

    def floor_under(self, point: Vec, reach: float) -> dict[int, float]:
        """The weights of the vertices of the nearest triangle below, if there is one within reach."""
        below = [(height, corners) for height, _, corners in self._pierced(point) if 0 <= point[2] - height <= reach]
        return max(below, key=lambda found: found[0])[1] if below else {}
