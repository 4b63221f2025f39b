"""Triangle meshes, and the few points that stand for one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Bools, Floats, Ints, length
from .rotations import direction_of
from .transparency import Transparency, join_transparencies

SIDE_BITS = 2 ** np.arange(6, dtype=np.uint8)
ASKEW = np.array([0.5377, 0.3188, 0.7805])  # a direction in which no modelled wall lies


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, as indices of vertices."""

    vertices: Floats
    triangles: Ints
    transparency: Transparency | None = None  # None where every triangle is opaque from both sides

    @cached_property
    def bounds(self) -> Floats:
        columns = np.ascontiguousarray(self.vertices.T)
        return np.array([columns.min(axis=1), columns.max(axis=1)], dtype=float)

    def normals(self, triangles: Ints | slice = slice(None)) -> Floats:
        """Return the triangles' normals, each as long as twice its triangle's area."""
        corners = self.vertices[self.triangles[triangles]].astype(float)
        return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])

    def subset(self, keep: Bools | Ints) -> "Mesh":
        triangles, transparency = self.triangles[keep], self.transparency and self.transparency.subset(keep)
        if 8 * len(triangles) < len(self.vertices):  # a small part must not cost as much as the whole
            used, renumbered = np.unique(triangles, return_inverse=True)
            return Mesh(self.vertices[used], renumbered.reshape(-1, 3).astype(np.int32), transparency)
        used = np.zeros(len(self.vertices), dtype=bool)
        used[triangles] = True
        return Mesh(self.vertices[used], (np.cumsum(used, dtype=np.int32) - 1)[triangles], transparency)

    @cached_property
    def separated(self) -> list[tuple[Ints, "Mesh"]]:
        """A see-through mesh in parts, each with the numbers of its triangles.

        A ray that steps past a surface would miss another in the same place. So a decal is kept apart from its wall,
        and a culled face from the one that backs it.
        """
        assert self.transparency
        flags = np.array([(each.is_opaque_in_front, each.is_culled) for each in self.transparency.materials])
        is_opaque_in_front, is_culled = flags[self.transparency.material_of_triangle].T
        kinds = 3 * is_opaque_in_front + is_culled * (1 + (self.normals() @ ASKEW > 0))
        return [(numbers := np.flatnonzero(kinds == kind), self.subset(numbers)) for kind in np.unique(kinds)]


def join(meshes: Sequence[Mesh]) -> Mesh:
    """Merge meshes into one. The result is see-through only if every mesh is."""
    transparencies = [mesh.transparency for mesh in meshes if mesh.transparency]
    transparency = join_transparencies(transparencies) if len(transparencies) == len(meshes) else None
    offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    triangles = [mesh.triangles + int(offset) for mesh, offset in zip(meshes, offsets, strict=True)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(triangles), transparency)


def edges_of(triangles: Ints) -> Ints:
    """Return three edges for each triangle, with the lower index first."""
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
    """Return outcodes of points (..., 3, n): a bit for each side of the box that a point lies beyond."""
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
    """An order in which the first few points are already spread widely.

    It begins in the middle, since a passer-by hides the trunk of a body and leaves its ends in sight.
    """
    order = [int(length(points - points.mean(axis=0)).argmin())]
    gaps = length(points - points[order[0]])
    gaps[order[0]] = -1
    for _ in points[1:]:
        order.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, length(points - points[order[-1]]))
        gaps[order[-1]] = -1
    return order
