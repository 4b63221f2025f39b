"""Batched questions about obstacles: what blocks a line, and how near is the nearest surface.

Every query takes frame indices (t,) and points (t, ..., 3), each row at its own frame.
"""

import copy
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, length, transform, unit
from ..meshes import Mesh, overlap
from .casters import Caster
from .lines import Lines
from .obstacles import NO_SUBJECT, Obstacle
from .sight_lines import Passage, pass_through
from .tree_cache import Trees

# In place of a subject: what hides anything at all, and the same without the subjects themselves.
EVERYTHING, SCENERY = -2, -3


class Hits(NamedTuple):
    """The first obstacle on each line."""

    names: np.ndarray  # "" where nothing was hit
    fractions: Floats  # of the line; 1 where nothing was hit
    facing: Floats  # the cosine between the surface's normal and the way back along the line

    @property
    def from_behind(self) -> Bools:
        return self.facing < 0


class Surfaces(NamedTuple):
    """What shows at the end of each line of sight."""

    depths: Floats  # fractions of the line; 1 where nothing was hit
    normals: Floats  # in the world; zero where nothing was hit
    moves: Bools


class _Hit(NamedTuple):
    """The lines that end on one mesh."""

    obstacle: int
    mesh: Mesh
    lines: tuple[Ints, ...]
    triangles: Ints
    spans: Floats


class _Meeting(NamedTuple):
    """Which lines meet one mesh, among the rows that come near it."""

    obstacle: Obstacle
    mesh: Mesh
    rows: Ints
    local: Floats  # see `Lines.local`
    reach: Floats
    met: Bools


class World:
    """All the obstacles of a job."""

    def __init__(
        self, obstacles: Sequence[Obstacle], frame_count: int, caster: Caster, trees: Trees | None = None
    ) -> None:
        self.caster, trees = caster, trees or Trees(caster)
        self.rays_cast = 0
        self.ray_seconds = 0.0
        self._obstacles = sorted(obstacles, key=lambda obstacle: obstacle.moves)
        self._ray_trees, self._point_trees = trees.rays, trees.points
        self._inverses = [np.linalg.inv(obstacle.matrices) for obstacle in self._obstacles]
        self._stretches = [float(length(inverses[:, :3, :3]).max()) for inverses in self._inverses]
        self._names = [np.array(obstacle.names, dtype=object) for obstacle in self._obstacles]
        self._opaque = np.array([obstacle.opaque for obstacle in self._obstacles], dtype=bool)
        self.has_see_through = not self._opaque.all() or any(each.meshes[0].transparency for each in obstacles)
        self._subject = np.array([obstacle.subject for obstacle in self._obstacles], dtype=int)
        self._still_bounds = np.reshape([o.bounds for o in self._obstacles if not o.moves], (-1, 1, 2, 3))
        self._mover_bounds = np.reshape([o.bounds for o in self._obstacles if o.moves], (-1, frame_count, 2, 3))

    def on_frames(self, frames: Ints, subjects: Sequence[int] | None = None) -> "World":
        """Return a view of this world that has only these frames and, if they are given, only these subjects."""
        view, rows = copy.copy(self), np.append(frames, frames[-1])  # with one row, a mover would count as still
        view._obstacles = [
            replace(each, mesh_at=each.mesh_at[rows], matrices=each.matrices[rows]) if each.moves else each
            for each in self._obstacles
        ]
        view._inverses = [each[rows] if len(each) > 1 else each for each in self._inverses]
        view._mover_bounds = self._mover_bounds[:, frames]
        if subjects is not None:
            view._subject = np.array(
                [subjects.index(each) if each in subjects else NO_SUBJECT for each in self._subject], int
            )
            pairs = zip(view._obstacles, view._subject.tolist(), strict=True)
            view._obstacles = [each if each.subject == own else replace(each, subject=own) for each, own in pairs]
        return view

    def transmittance(self, frames: Ints, eyes: Floats, points: Floats, reach: Floats, subjects: Ints | int) -> Floats:
        """How much shows through the fraction `reach` of each line, from 0 to 1. No subject hides itself."""
        wanted = self._opaque & (self._subject[:, None] != np.ravel(subjects)).any(axis=1)
        lines = Lines(eyes, points)
        passing, blocked = np.ones(lines.shape, dtype=np.float32), np.zeros(lines.shape, dtype=bool)
        for meeting in self._meetings(wanted, frames, frames, lines, reach, subjects):
            if meeting.mesh.transparency is None:
                blocked[meeting.rows] |= meeting.met
            elif meeting.met.any():
                rays = lines.some_rays(meeting.local, meeting.met)
                shares = np.ones(meeting.met.shape, dtype=np.float32)
                passage = self._pass_through(meeting.obstacle, meeting.mesh, *rays, meeting.reach[meeting.met])
                shares[meeting.met] = passage.transmittance
                passing[meeting.rows] *= shares
        return passing * ~blocked

    def collides(self, frames: Ints, starts: Floats, ends: Floats, end_frames: Ints | None = None) -> Bools:
        """Whether each move meets something solid. With `end_frames`, movers count by their relative motion."""
        later = frames if end_frames is None else end_frames
        lines = Lines(starts, ends)
        blocked = np.zeros(lines.shape, dtype=bool)
        for meeting in self._meetings(self._subject == NO_SUBJECT, frames, later, lines, np.ones(1), EVERYTHING):
            blocked[meeting.rows] |= meeting.met
        return blocked

    def first_hits(self, frames: Ints, starts: Floats, ends: Floats, subject: int | None = None) -> Hits:
        """The first thing that hides `subject` on each line, or without a subject the first solid thing."""
        wanted = self._subject == NO_SUBJECT if subject is None else self._opaque & (self._subject != subject)
        if subject == SCENERY:
            wanted &= self._subject == NO_SUBJECT
        lines = Lines(starts, ends)
        hits = Hits(np.full(lines.shape, "", dtype=object), np.ones(lines.shape), np.zeros(lines.shape))
        for hit in self._hits(wanted, frames, lines, hits.fractions, sees_through=subject is not None):
            hits.names[hit.lines] = self._names_of(hit)
            hits.facing[hit.lines] = -(unit(hit.mesh.normals(hit.triangles)) * unit(hit.spans)).sum(axis=1)
        return hits

    def showing(self, ignored: Sequence[int]) -> Bools:
        """Choose the obstacles that show in a picture, apart from some subjects, for the three queries below."""
        return self._opaque & (self._subject[:, None] != np.array(ignored)).all(axis=1)

    def moving_with(self, path: Floats, reach: float) -> Bools:
        """Choose the movers that never reach farther than that from a path (frames, 3), seen from above."""
        beyond = np.abs(self._mover_bounds - path[:, None])[..., :2] > reach
        is_there = (self._mover_bounds[:, :, 0] <= self._mover_bounds[:, :, 1]).all(axis=2)
        return np.pad(~(beyond.any(axis=(2, 3)) & is_there).any(axis=1), (len(self._still_bounds), 0))

    def depths(self, frames: Ints, starts: Floats, ends: Floats, chosen: Bools) -> Floats:
        """The fraction of each line at which one of the chosen obstacles shows, or else 1."""
        lines = Lines(starts, ends)
        depths = np.ones(lines.shape, dtype=np.float32)
        deque(self._hits(chosen, frames, lines, depths, sees_through=True), maxlen=0)
        return depths

    def surfaces(self, frames: Ints, starts: Floats, ends: Floats, chosen: Bools) -> Surfaces:
        """The same as `depths`, with more about what shows."""
        lines = Lines(starts, ends)
        found = Surfaces(np.ones(lines.shape, np.float32), np.zeros((*lines.shape, 3)), np.zeros(lines.shape, bool))
        for hit in self._hits(chosen, frames, lines, found.depths, sees_through=True):
            normals, moves = hit.mesh.normals(hit.triangles), self._obstacles[hit.obstacle].moves
            if moves:  # still scenery is only shifted
                normals = np.einsum("ni,nij->nj", normals, self._inverses[hit.obstacle][frames[hit.lines[0]], :3, :3])
            found.normals[hit.lines], found.moves[hit.lines] = unit(normals), moves
        return found

    def names(self, frames: Ints, starts: Floats, ends: Floats, chosen: Bools) -> np.ndarray:
        """The names of what `depths` finds, or empty texts."""
        lines = Lines(starts, ends)
        names = np.full(lines.shape, "", dtype=object)
        for hit in self._hits(chosen, frames, lines, np.ones(lines.shape), sees_through=True):
            names[hit.lines] = self._names_of(hit)
        return names

    def nearest(self, frames: Ints, points: Floats, radius: float) -> tuple[Floats, Floats]:
        """Distance and offset from the nearest solid surface to each point (t, n, 3); inf and 0 beyond `radius`."""
        gaps, offsets = np.full(points.shape[:-1], np.inf), np.zeros(points.shape)
        lines, margin = Lines(points, points[:, :1]), np.array([[-1], [1]])  # only their starts count
        boxes = lines.boxes() + radius * margin
        for index, mesh, rows in self._near(self._subject == NO_SUBJECT, frames, frames, boxes):
            obstacle, local_radius = self._obstacles[index], radius * self._stretches[index]
            at, local = frames[rows] * obstacle.moves, self._local(index, lines, rows, frames, frames)
            # A mover that is farther than the floor need not have a tree built for its pose.
            to_box = np.abs(local[..., :-1] - local[..., :-1].clip(*mesh.bounds[..., None])).max(axis=1)
            row, column = np.nonzero(to_box <= np.minimum(gaps[rows], radius) * self._stretches[index])
            if not len(row):
                continue
            surface = self._point_trees.of(obstacle, mesh).nearest(local[row, :, column], local_radius)
            offset = points[rows[row], column] - transform(obstacle.matrices[at[row]], surface[:, None])[:, 0]
            gap = length(offset)
            nearer = gap < np.minimum(gaps[rows[row], column], radius)
            place = rows[row[nearer]], column[nearer]
            gaps[place], offsets[place] = gap[nearer], offset[nearer]
        return gaps, offsets

    def _hits(self, wanted: Bools, frames: Ints, lines: Lines, fractions: Floats, sees_through: bool) -> Iterator[_Hit]:
        """Yield each mesh's hits that are nearer than `fractions`, which are lowered to them."""
        for index, mesh, rows in self._near(wanted, frames, frames, lines.boxes()):
            obstacle, local = self._obstacles[index], self._local(index, lines, rows, frames, frames)
            reach = fractions[rows].astype(np.float32).ravel()
            if not obstacle.moves:
                cast, (origins, spans) = np.arange(len(reach)), lines.all_rays(local)
            elif (near := lines.may_touch(local, mesh.bounds)).any():
                cast, (origins, spans) = np.flatnonzero(near), lines.some_rays(local, near)
            else:
                continue
            if sees_through and mesh.transparency:
                _, triangles, along = self._pass_through(obstacle, mesh, origins, spans, reach[cast])
            else:
                began = time.perf_counter()
                triangles, along = self._ray_trees.of(obstacle, mesh).first_hit(origins, spans, reach[cast])
                self._count(len(cast), began)
            if len(met := np.flatnonzero(triangles >= 0)):
                row, *rest = np.unravel_index(cast[met], (len(rows), *lines.shape[1:]))
                fractions[rows[row], *rest] = along[met]
                yield _Hit(index, mesh, (rows[row], *rest), triangles[met], spans[met])

    def _names_of(self, hit: _Hit) -> np.ndarray:
        owners = self._obstacles[hit.obstacle].name_of_triangle
        return self._names[hit.obstacle][0 if owners is None else owners[hit.triangles]]

    def _meetings(
        self, wanted: Bools, frames: Ints, later: Ints, lines: Lines, reach: Floats, subjects: Ints | int
    ) -> Iterator[_Meeting]:
        if 0 in lines.shape:
            return
        reach = np.full(lines.shape, reach, dtype=np.float32)
        for index, mesh, rows in self._near(wanted, frames, later, lines.boxes()):
            obstacle, local = self._obstacles[index], self._local(index, lines, rows, frames, later)
            within = reach[rows]
            if not obstacle.moves and obstacle.subject == NO_SUBJECT:
                met = self._cast(obstacle, mesh, *lines.all_rays(local), within.ravel())
                yield _Meeting(obstacle, mesh, rows, local, within, met.reshape(within.shape))
                continue
            met = lines.may_touch(local, mesh.bounds)  # most lines pass a mover by
            if obstacle.subject != NO_SUBJECT:
                met &= obstacle.subject != subjects
            if met.any():
                met[met] = self._cast(obstacle, mesh, *lines.some_rays(local, met), within[met])
                yield _Meeting(obstacle, mesh, rows, local, within, met)

    def _pass_through(self, obstacle: Obstacle, mesh: Mesh, *rays: Floats) -> Passage:
        began = time.perf_counter()
        passage = pass_through(mesh, partial(self._ray_trees.of, obstacle), *rays)
        self._count(len(passage.triangles), began)
        return passage

    def _cast(self, obstacle: Obstacle, mesh: Mesh, *rays: Floats) -> Bools:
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

    def _local(self, index: int, lines: Lines, rows: Ints, frames: Ints, later: Ints) -> Floats:
        inverses = self._inverses[index]
        if not self._obstacles[index].moves:
            return lines.local(rows, inverses)
        return lines.local(rows, inverses[frames[rows]], None if later is frames else inverses[later[rows]])

    def _count(self, rays: int, began: float) -> None:
        self.rays_cast += rays
        self.ray_seconds += time.perf_counter() - began
