"""Triangle meshes, and the few points that stand for one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Bools, Floats, Ints, length
from .rotations import direction_of

SIDE_BITS = 2 ** np.arange(6, dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats
    triangles: Ints

    @cached_property
    def bounds(self) -> Floats:
        columns = np.ascontiguousarray(self.vertices.T)
        return np.array([columns.min(axis=1), columns.max(axis=1)], dtype=float)

    def normals(self, triangles: Ints | slice = slice(None)) -> Floats:
        """Each is twice as long as its triangle's area."""
        corners = self.vertices[self.triangles[triangles]].astype(float)
        return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])

    def subset(self, keep: Bools | Ints) -> "Mesh":
        triangles = self.triangles[keep]
        if 8 * len(triangles) < len(self.vertices):  # a small part must not cost as much as the whole
            used, renumbered = np.unique(triangles, return_inverse=True)
            return Mesh(self.vertices[used], renumbered.reshape(-1, 3).astype(np.int32))
        used = np.zeros(len(self.vertices), dtype=bool)
        used[triangles] = True
        return Mesh(self.vertices[used], (np.cumsum(used, dtype=np.int32) - 1)[triangles])


def join(meshes: Sequence[Mesh]) -> Mesh:
    offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    triangles = [mesh.triangles + int(offset) for mesh, offset in zip(meshes, offsets, strict=True)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(triangles))


def edges_of(triangles: Ints) -> Ints:
    """Three for each triangle, with the lower index first."""
    return np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)


def transform_bounds(matrices: Floats, bounds: Floats) -> Floats:
    """The boxes (..., 2, 3) round transformed boxes."""
    low, high = bounds[..., 0, :, None], bounds[..., 1, :, None]
    middle = (matrices[..., :3, :3] @ (low + high) / 2)[..., 0] + matrices[..., :3, 3]
    half = (np.abs(matrices[..., :3, :3]) @ (high - low) / 2)[..., 0]
    return np.stack([middle - half, middle + half], axis=-2)


def overlap(first: Floats, second: Floats) -> Bools:
    along = (first[..., 0, :] <= second[..., 1, :]) & (first[..., 1, :] >= second[..., 0, :])
    return along[..., 0] & along[..., 1] & along[..., 2]  # `all` is slow on so short an axis


def sides_beyond(columns: Floats, box: Floats) -> Ints:
    """For points (..., 3, n), a bit for each side. Points that share one have nothing of the box between them."""
    low, high = box.astype(columns.dtype)[..., None]
    beyond = np.concatenate([columns < low, columns > high], axis=-2)
    return np.einsum("s,...sn->...n", SIDE_BITS, beyond.view(np.uint8))


def _outline_directions() -> Floats:
    rings = {-90: 1, -60: 8, -30: 8, 0: 12, 30: 8, 60: 8, 90: 1}
    azimuths = [(np.arange(count) + 0.5 * (abs(degrees) == 30)) * 2 * np.pi / count for degrees, count in rings.items()]
    return direction_of(np.concatenate(azimuths), np.radians(np.repeat(list(rings), list(rings.values()))))


OUTLINE_DIRECTIONS = _outline_directions()


def outline(vertices: Floats) -> Floats:
    """The farthest vertex in each of `OUTLINE_DIRECTIONS`: enough to measure a silhouette's bounds."""
    offsets = (vertices.T - vertices[0, :, None]).astype(np.float32)
    return vertices[(OUTLINE_DIRECTIONS.astype(np.float32) @ offsets).argmax(axis=1)]


def sample_surface(mesh: Mesh, count: int) -> tuple[Ints, Floats]:
    """Corner indices and weights (count, 3) of points spread by area."""
    area = np.cumsum(length(mesh.normals()))
    picked = np.searchsorted(area, (np.arange(count) + 0.5) / count * area[-1]).clip(max=len(area) - 1)
    corners = mesh.triangles[picked]
    # A low-discrepancy sequence on the unit square, folded onto the triangle.
    spread = (0.5 + np.arange(count)[:, None] * [0.7548776662, 0.5698402910]) % 1
    spread = np.where(spread.sum(axis=1, keepdims=True) > 1, 1 - spread, spread)
    weights = np.column_stack([spread, 1 - spread.sum(axis=1)])
    return corners, weights


def farthest_first(points: Floats) -> list[int]:
    """An order in which the first few points are already spread widely."""
    order = []
    gaps = length(points - points.mean(axis=0))
    for _ in points:
        order.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, length(points - points[order[-1]]))
        gaps[order[-1]] = -1
    return order
