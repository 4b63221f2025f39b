"""Obstacles as plain data: still scenery in chunks, and movers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import TINY, Floats, Ints, transform
from ..meshes import Mesh, join, sides_beyond, transform_bounds

NO_SUBJECT = -1
CHUNK_TRIANGLES = 100_000  # a tree's build cannot be interrupted, so none may be large


@dataclass(frozen=True, eq=False)
class Obstacle:
    """Something that rays can meet. `mesh_at` and `matrices` have one row if it is still, else one a frame."""

    meshes: tuple[Mesh, ...]
    mesh_at: Ints  # -1 while it does not render
    matrices: Floats
    names: tuple[str, ...]
    name_of_triangle: Ints | None  # None where there is only one name
    opaque: bool  # False if it never hides anything, whatever its materials
    subject: int = NO_SUBJECT  # a subject hides others but never itself

    @property
    def moves(self) -> bool:
        return len(self.matrices) > 1

    @cached_property
    def bounds(self) -> Floats:
        """A box for each row."""
        local = np.array([mesh.bounds for mesh in self.meshes])[self.mesh_at]
        return transform_bounds(self.matrices, local) + np.array([[-TINY], [TINY]])


class PlacedMesh(NamedTuple):
    """An object's mesh with its world matrix."""

    name: str
    mesh: Mesh
    matrix: Floats


def still_chunks(
    placed: Sequence[PlacedMesh], reach: Floats, opaque: bool, origin: Floats | None = None
) -> Iterator[Obstacle]:
    """Merge the meshes into compact chunks, whose vertices count from `origin`. Large ones are cut to the reach."""
    origin = np.asarray(reach.mean(axis=0) if origin is None else origin)
    placed = [item for item in placed if len(item.mesh.triangles)]
    for is_plain in (True, False):  # apart, so that one window does not slow every wall
        if alike := [item for item in placed if (item.mesh.transparency is None) == is_plain]:
            yield from _chunks(alike, reach, opaque, origin)


def _chunks(placed: Sequence[PlacedMesh], reach: Floats, opaque: bool, origin: Floats) -> Iterator[Obstacle]:
    meshes = [_in_world(item, origin) for item in placed]
    meshes = [_within(mesh, reach - origin) if len(mesh.triangles) > CHUNK_TRIANGLES else mesh for mesh in meshes]
    names, merged = tuple(item.name for item in placed), join(meshes)
    owners = np.repeat(np.arange(len(placed), dtype=np.int32), [len(mesh.triangles) for mesh in meshes])
    matrix = np.eye(4)
    matrix[:3, 3] = origin
    for chunk in _split(np.arange(len(owners), dtype=np.int32), merged.vertices[merged.triangles[:, 0]]):
        yield Obstacle((merged.subset(chunk),), np.zeros(1, int), matrix[None], names, owners[chunk], opaque)


def _in_world(item: PlacedMesh, origin: Floats) -> Mesh:
    vertices = (transform(item.matrix, item.mesh.vertices) - origin).astype(np.float32, order="C")
    triangles, transparency = item.mesh.triangles, item.mesh.transparency
    if np.linalg.det(item.matrix[:3, :3]) < 0:  # mirrored, which must not turn the faces round
        triangles, transparency = triangles[:, ::-1], transparency and transparency.flipped()
    return Mesh(vertices, triangles, transparency)


def _within(mesh: Mesh, box: Floats) -> Mesh:
    """Drop the triangles whose corners all lie beyond one side of the box."""
    first, second, third = sides_beyond(np.ascontiguousarray(mesh.vertices.T), box)[mesh.triangles.T]
    return mesh.subset(first & second & third == 0)


def _split(triangles: Ints, places: Floats) -> Iterator[Ints]:
    if len(triangles) > CHUNK_TRIANGLES:
        along = places[triangles, np.ptp(places[triangles[::100]], axis=0).argmax()]
        for half in np.array_split(triangles[np.argpartition(along, len(along) // 2)], 2):
            yield from _split(half, places)
    elif len(triangles):
        yield triangles
