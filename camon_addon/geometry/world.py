"""Batched questions about obstacles: what blocks a line, and how near is the nearest surface.

Every query takes frame indices (t,) and points (t, ..., 3), each row at its own frame.
"""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints, length, transform, unit
from .meshes import Mesh, overlap, sides_beyond
from .obstacles import NO_SUBJECT, Obstacle
from .rays import Caster
from .trees import Trees

# In place of a subject: what hides anything at all, and the same without the subjects themselves.
EVERYTHING, SCENERY = -2, -3

Rays = tuple[Floats, Floats, Floats]  # see `RayTree`


class Hits(NamedTuple):
    names: np.ndarray  # "" where nothing was hit
    fractions: Floats  # of the line; 1 where nothing was hit
    facing: Floats  # the cosine between the surface's normal and the way back along the line

    @property
    def from_behind(self) -> Bools:
        return self.facing < 0


class World:
    def __init__(
        self, obstacles: Sequence[Obstacle], frame_count: int, caster: Caster, trees: Trees | None = None
    ) -> None:
        self.caster, trees = caster, trees or Trees(caster)
        self.rays_cast = 0
        self.ray_seconds = 0.0
        self._obstacles = sorted(obstacles, key=lambda obstacle: obstacle.moves)
        self._ray_trees, self._point_trees = trees.rays, trees.points
        self._inverses = [np.linalg.inv(obstacle.matrices) for obstacle in self._obstacles]
        self._names = [np.array(obstacle.names, dtype=object) for obstacle in self._obstacles]
        self._opaque = np.array([obstacle.opaque for obstacle in self._obstacles], dtype=bool)
        self._subject = np.array([obstacle.subject for obstacle in self._obstacles], dtype=int)
        self._still_bounds = np.reshape([o.bounds for o in self._obstacles if not o.moves], (-1, 1, 2, 3))
        self._mover_bounds = np.reshape([o.bounds for o in self._obstacles if o.moves], (-1, frame_count, 2, 3))

    def hidden(self, frames: Ints, eyes: Floats, points: Floats, reach: Floats, subjects: Ints | int) -> Bools:
        """Whether something opaque, other than the line's own subject, lies on the fraction `reach` of each line."""
        wanted = self._opaque & (self._subject[:, None] != np.ravel(subjects)).any(axis=1)
        return self._blocked(wanted, frames, frames, (eyes, points, reach), subjects)

    def collides(self, frames: Ints, starts: Floats, ends: Floats, end_frames: Ints | None = None) -> Bools:
        """Whether each move meets something solid. With `end_frames`, movers count by their relative motion."""
        later = frames if end_frames is None else end_frames
        return self._blocked(self._subject == NO_SUBJECT, frames, later, (starts, ends, np.ones(1)), EVERYTHING)

    def first_hits(self, frames: Ints, starts: Floats, ends: Floats, subject: int | None = None) -> Hits:
        """The first thing that hides `subject` on each line, or without a subject the first solid thing."""
        wanted = self._subject == NO_SUBJECT if subject is None else self._opaque & (self._subject != subject)
        if subject == SCENERY:
            wanted &= self._subject == NO_SUBJECT
        shape = np.broadcast_shapes(starts.shape, ends.shape)[:-1]
        hits = Hits(np.full(shape, "", dtype=object), np.ones(shape), np.zeros(shape))
        for index, mesh, rows in self._near(wanted, frames, frames, _boxes(starts, ends)):
            obstacle = self._obstacles[index]
            local = self._to_local(index, frames[rows], starts[rows]), self._to_local(index, frames[rows], ends[rows])
            origins, spans, reach = _all_rays(*local, hits.fractions[rows])
            began = time.perf_counter()
            triangles, fractions = self._ray_trees.of(obstacle, mesh).first_hit(origins, spans, reach)
            self._count(len(reach), began)
            if not len(met := np.flatnonzero(triangles >= 0)):
                continue
            row, *rest = np.unravel_index(met, (len(rows), *shape[1:]))
            at = (rows[row], *rest)
            owners = 0 if obstacle.name_of_triangle is None else obstacle.name_of_triangle[triangles[met]]
            hits.fractions[at] = fractions[met]
            hits.names[at] = self._names[index][owners]
            hits.facing[at] = -(unit(mesh.normals(triangles[met])) * unit(spans[met])).sum(axis=1)
        return hits

    def nearest(self, frames: Ints, points: Floats, radius: float) -> tuple[Floats, Floats]:
        """Distance and offset from the nearest solid surface to each point (t, n, 3); inf and 0 beyond `radius`."""
        gaps, offsets = np.full(points.shape[:-1], np.inf), np.zeros(points.shape)
        boxes = _boxes(points, points) + np.array([[-radius], [radius]])
        for index, mesh, rows in self._near(self._subject == NO_SUBJECT, frames, frames, boxes):
            obstacle = self._obstacles[index]
            at = frames[rows] if obstacle.moves else np.zeros(len(rows), int)
            inverses = self._inverses[index][at]
            local = transform(inverses, points[rows])
            local_radius = radius * float(length(inverses[:, :3, :3]).max())
            within = (local >= mesh.bounds[0] - local_radius) & (local <= mesh.bounds[1] + local_radius)
            row, column = np.nonzero(within[..., 0] & within[..., 1] & within[..., 2])
            if not len(row):
                continue
            surface = self._point_trees.of(obstacle, mesh).nearest(local[row, column], local_radius)
            offset = points[rows[row], column] - transform(obstacle.matrices[at[row]], surface[:, None])[:, 0]
            gap = length(offset)
            nearer = gap < np.minimum(gaps[rows[row], column], radius)
            place = rows[row[nearer]], column[nearer]
            gaps[place], offsets[place] = gap[nearer], offset[nearer]
        return gaps, offsets

    def _blocked(
        self, wanted: Bools, frames: Ints, later: Ints, lines: tuple[Floats, Floats, Floats], subjects: Ints | int
    ) -> Bools:
        starts, ends, reach = lines
        blocked = np.zeros(np.broadcast_shapes(starts.shape, ends.shape)[:-1], dtype=bool)
        if not blocked.size:
            return blocked
        reach = np.broadcast_to(reach.astype(np.float32), blocked.shape)
        for index, mesh, rows in self._near(wanted, frames, later, _boxes(starts, ends)):
            obstacle = self._obstacles[index]
            origins = self._to_local(index, frames[rows], starts[rows])
            tips = self._to_local(index, later[rows], ends[rows])
            if not obstacle.moves and obstacle.subject == NO_SUBJECT:
                met = self._cast(obstacle, mesh, _all_rays(origins, tips, reach[rows]))
                blocked[rows] |= met.reshape(len(rows), *blocked.shape[1:])
                continue
            met = sides_beyond(origins, mesh.bounds) & sides_beyond(tips, mesh.bounds) == 0  # most pass a mover by
            if (met := met & (obstacle.subject != subjects)).any():
                met[met] = self._cast(obstacle, mesh, _some_rays(origins, tips, reach[rows], met))
                blocked[rows] |= met
        return blocked

    def _cast(self, obstacle: Obstacle, mesh: Mesh, rays: Rays) -> Bools:
        began = time.perf_counter()
        met = self._ray_trees.of(obstacle, mesh).blocked(*rays)
        self._count(len(met), began)
        return met

    def _near(self, wanted: Bools, frames: Ints, later: Ints, boxes: Floats) -> Iterator[tuple[int, Mesh, Ints]]:
        """Each obstacle's index and mesh, with the rows whose boxes touch it."""
        touching = overlap(self._still_bounds, boxes)
        if len(self._mover_bounds):
            swept = self._mover_bounds[:, frames]
            if later is not frames:
                after = self._mover_bounds[:, later]
                swept[:, :, 0] = np.minimum(swept[:, :, 0], after[:, :, 0])
                swept[:, :, 1] = np.maximum(swept[:, :, 1], after[:, :, 1])
            touching = np.concatenate([touching, overlap(swept, boxes)])
        for index in (wanted & touching.any(axis=1)).nonzero()[0].tolist():
            obstacle, (rows,) = self._obstacles[index], touching[index].nonzero()
            if not obstacle.moves:
                yield index, obstacle.meshes[0], rows
                continue
            poses = obstacle.mesh_at[later[rows]]
            for pose in sorted(set(poses.tolist()) - {-1}):
                yield index, obstacle.meshes[pose], rows[poses == pose]

    def _to_local(self, index: int, frames: Ints, points: Floats) -> Floats:
        """Starts and ends come here before they are broadcast against each other, which is far cheaper."""
        inverses = self._inverses[index]
        if self._obstacles[index].moves:
            local = transform(inverses[frames], points.reshape(len(points), -1, 3))
        else:
            local = transform(inverses[0], points.reshape(-1, 3))
        return local.astype(np.float32, order="C").reshape(points.shape)

    def _count(self, rays: int, began: float) -> None:
        self.rays_cast += rays
        self.ray_seconds += time.perf_counter() - began


def _all_rays(origins: Floats, tips: Floats, reach: Floats) -> Rays:
    origins, spans = _repeated(origins, (*reach.shape, 3)), _repeated(tips, (*reach.shape, 3))
    spans -= origins
    return origins.reshape(-1, 3), spans.reshape(-1, 3), reach.astype(np.float32, copy=False).ravel()


def _some_rays(origins: Floats, tips: Floats, reach: Floats, chosen: Bools) -> Rays:
    def picked(points: Floats) -> Floats:
        numbers = np.arange(points.size // 3).reshape(points.shape[:-1])
        return points.reshape(-1, 3).take(np.broadcast_to(numbers, chosen.shape)[chosen], axis=0)

    origins = picked(origins)
    return origins, picked(tips) - origins, reach[chosen]


def _repeated(points: Floats, shape: tuple[int, ...]) -> Floats:
    """Broadcasting would run its inner loop over three numbers at a time, which is several times slower."""
    points = points.reshape((1,) * (len(shape) - points.ndim) + points.shape)
    for axis in reversed(range(len(shape) - 1)):
        points = points if points.shape[axis] == shape[axis] else np.repeat(points, shape[axis], axis)
    return points


def _boxes(starts: Floats, ends: Floats) -> Floats:
    """Round each row's points. Coordinates go outermost, so that numpy's inner loops are long."""
    parts = [points.reshape(len(points), -1, 3).transpose(0, 2, 1) for points in (starts, ends)]
    both, boxes = np.empty((len(starts), 3, parts[0].shape[2] + parts[1].shape[2])), np.empty((len(starts), 2, 3))
    np.concatenate(parts, axis=2, out=both)
    both.min(axis=2, out=boxes[:, 0])
    both.max(axis=2, out=boxes[:, 1])
    return boxes
