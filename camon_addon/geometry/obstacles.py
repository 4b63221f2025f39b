"""Obstacles as plain data: still scenery in chunks, and movers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, transform
from .meshes import Mesh, join, overlap

NO_SUBJECT = -1
CHUNK_TRIANGLES = 100_000  # a tree's build cannot be interrupted, so none may be large


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A still obstacle has one row in `mesh_at` and `matrices`; a mover has one for each frame."""

    meshes: tuple[Mesh, ...]
    mesh_at: Ints  # -1 while it does not render
    matrices: Floats
    names: tuple[str, ...]
    name_of_triangle: Ints | None  # None where there is only one name
    opaque: bool
    subject: int = NO_SUBJECT  # a subject hides others but never itself

    @property
    def moves(self) -> bool:
        return len(self.matrices) > 1


class Placed(NamedTuple):
    name: str
    mesh: Mesh
    matrix: Floats


def still_chunks(placed: Sequence[Placed], reach: Floats, opaque: bool) -> Iterator[Obstacle]:
    """Merge the triangles that touch the box `reach` into compact chunks."""
    if not placed:
        return
    origin = reach.mean(axis=0)
    merged = join([_in_world(item, origin) for item in placed])
    names = tuple(item.name for item in placed)
    owners = np.repeat(np.arange(len(placed), dtype=np.int32), [len(item.mesh.triangles) for item in placed])
    first, second, third = (merged.vertices[corner] for corner in merged.triangles.T)
    boxes = np.stack([np.minimum(np.minimum(first, second), third), np.maximum(np.maximum(first, second), third)], 1)
    matrix = np.eye(4)
    matrix[:3, 3] = origin
    for chunk in _split(np.flatnonzero(overlap(boxes, reach - origin)), first):
        yield Obstacle((merged.subset(chunk),), np.zeros(1, int), matrix[None], names, owners[chunk], opaque)


def _in_world(item: Placed, origin: Floats) -> Mesh:
    vertices = (transform(item.matrix, item.mesh.vertices) - origin).astype(np.float32)
    mirrored = np.linalg.det(item.matrix[:3, :3]) < 0
    return Mesh(vertices, item.mesh.triangles[:, ::-1] if mirrored else item.mesh.triangles)


def _split(triangles: Ints, places: Floats) -> Iterator[Ints]:
    if len(triangles) > CHUNK_TRIANGLES:
        along = places[triangles, np.ptp(places[triangles[::100]], axis=0).argmax()]
        for half in np.array_split(triangles[np.argpartition(along, len(along) // 2)], 2):
            yield from _split(half, places)
    elif len(triangles):
        yield triangles
