"""Blender's scenery as the ray query that a game would give the director."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ....core.progress import Progress, Work
from ....geometry.arrays import Floats, transform
from ....geometry.meshes import Mesh
from ....geometry.rays.obstacles import PlacedMesh, still_chunks
from ....levels.director.situation import Contact, RayQuery
from ....levels.vectors import ZERO, Vec, sub
from ...data.narrowing import instance_of
from .moments import Moment
from .parts import Part
from .recording import Recording

EVERYWHERE = np.array([[-np.inf] * 3, [np.inf] * 3])


class _Chunk:
    """Some triangles, whose tree is built when a ray first comes near."""

    def __init__(self, mesh: Mesh, origin: Vec) -> None:
        self._mesh, self._origin = mesh, origin
        self._low, self._high = (mesh.bounds + origin).tolist()

    @cached_property
    def _tree(self) -> BVHTree:
        vertices, triangles = self._mesh.vertices.tolist(), self._mesh.triangles.tolist()
        return instance_of(BVHTree, BVHTree.FromPolygons(vertices, triangles, all_triangles=True))

    def is_near(self, start: Vec, reach: float) -> bool:
        (x, y, _), low, high = start, self._low, self._high
        return low[0] - reach <= x <= high[0] + reach and low[1] - reach <= y <= high[1] + reach

    def cast(self, start: Vec, end: Vec) -> Contact | None:
        line = sub(end, start)
        if not ((reach := math.hypot(*line)) and self.is_near(start, reach)):
            return None
        _, normal, _, distance = self._tree.ray_cast(sub(start, self._origin), line, reach)
        if normal is None or distance is None:
            return None
        x, y, z = -normal if normal.dot(line) > 0 else normal
        return Contact(distance / reach, (x, y, z))


class Walls:
    """The scenery of a recording, in metres. What moves counts with the shape that it has on the first frame."""

    def __init__(self, recording: Recording, metres: float) -> None:
        self._recording, self._metres = recording, metres
        self._chunks: dict[str, list[_Chunk]] = defaultdict(list)  # by the name of a mover, or "" for all that is still
        self._balls: dict[str, tuple[Floats, float]] = {}  # round each mover

    def collect(self) -> Work["Walls"]:
        to_metres, groups = np.diag([self._metres] * 3 + [1]), defaultdict[str, list[PlacedMesh]](list)
        for item in self._recording.scenery:
            groups[item.name * (item.name in self._recording.moving_walls)].append(
                item._replace(matrix=to_metres @ item.matrix)
            )
        for name, placed in groups.items():
            origin = placed[0].matrix[:3, 3]
            for chunk in still_chunks(placed, EVERYWHERE, True, origin):
                yield Progress(0.5, "Collecting walls")
                self._chunks[name].append(_Chunk(chunk.meshes[0], tuple(origin.tolist())))
                radius = float(np.linalg.norm(np.abs(chunk.meshes[0].bounds).max(axis=0)))
                self._balls[name] = origin, max(radius, self._balls.get(name, (ZERO, 0.0))[1])
        self._balls.pop("", None)
        return self

    def at(self, moment: Moment) -> RayQuery:
        still = [chunk.cast for chunk in self._chunks.get("", ())]
        queries = still + [query for name in self._balls if (query := self._moved(name, moment))]
        return queries[0] if len(queries) == 1 else _nearest_of(queries)

    def _moved(self, name: str, moment: Moment) -> RayQuery | None:
        """Return a query that takes rays to where a mover was on the first frame."""
        part, query = (
            Part(self._recording.moving_walls[name]),
            _nearest_of([chunk.cast for chunk in self._chunks[name]]),
        )
        rest, now = (each.world_in_metres(part, self._metres) for each in (self._recording.rest, moment))
        if not np.linalg.det(now) * np.linalg.det(rest):
            return None
        motion, (centre, radius) = now @ np.linalg.inv(rest), self._balls[name]
        centre, radius = transform(motion, centre[None])[0].tolist(), radius * np.abs(motion[:3, :3]).sum(axis=1).max()
        back = Matrix(np.linalg.inv(motion).tolist())

        def cast(start: Vec, end: Vec) -> Contact | None:
            if math.dist(start, centre) > radius + math.dist(start, end):
                return None
            met = query(_as_tuple(back @ Vector(start)), _as_tuple(back @ Vector(end)))
            return met and Contact(met.share, _as_tuple((Vector(met.normal) @ back.to_3x3()).normalized()))

        return cast


def _as_tuple(vector: Vector) -> Vec:
    return vector.x, vector.y, vector.z


def _nearest_of(queries: Sequence[RayQuery]) -> RayQuery:
    return lambda start, end: min(filter(None, [query(start, end) for query in queries]), default=None)
