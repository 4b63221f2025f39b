"""The points that stand for a subject, or for its upper part, however it deforms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, transform
from .meshes import Mesh, farthest_first, outline, sample_surface
from .rays.obstacles import PlacedMesh

SAMPLES = 128
DENSE_SAMPLES = 6000  # to cut a part from, since a triangle may be as tall as the body
OUTLINE_POINTS = 1000
WAIST = 0.42  # of the way from the chin down to the feet
HEADS_TALL = 7  # a figure whose head has no name is taken to be this many heads tall
SLENDERNESS = 1.9  # an upright figure is at least this many times as tall as it is wide

Samples = tuple[Ints, Floats]  # as `sample_surface` gives them


class SampledPoses(NamedTuple):
    """What stands for a body, with a row for each frame."""

    points: Floats
    outline: Floats
    eyes: Floats | None
    crown: Floats | None  # its centre


class BodySamples:
    """Picks points on a body's triangles once, and finds them again in each pose."""

    def __init__(self, body: Mesh, part: str, head: Floats | None, crown: "Crown | None") -> None:
        """`head` is a box, needed for a part and for the eyes."""
        surface, of_part, of_head = sample_surface(body, SAMPLES), None, None
        if head is not None:
            dense = sample_surface(body, DENSE_SAMPLES)
            places = _points(body.vertices, dense)
            margin = 0.02 * np.ptp(head, axis=0)
            in_head = ((places >= head[0] - margin) & (places <= head[1] + margin)).all(axis=1)
            in_head[places[:, 2].argmax()] |= not in_head.any()
            of_head = _thinned(dense, np.flatnonzero(in_head), 200)
            if part != "WHOLE":
                waist = head[0, 2] - WAIST * (head[0, 2] - body.bounds[0, 2])
                chosen = np.flatnonzero(in_head if part == "HEAD" else in_head | (places[:, 2] >= waist))
                surface, of_part = _thinned(dense, chosen, SAMPLES), _thinned(dense, chosen, OUTLINE_POINTS)
        order = farthest_first(_points(body.vertices, surface))
        surface, of_crown = (surface[0][order], surface[1][order]), crown and crown.samples
        spread = np.zeros(0, dtype=int) if of_part else _spread_vertices(body)
        corners = [samples[0].ravel() for samples in (surface, of_part, of_head, of_crown) if samples]
        self._used = used = np.unique(np.concatenate([spread, *corners]))  # only these vertices are ever moved

        def renumbered(samples: Samples) -> Samples:
            return np.searchsorted(used, samples[0]), samples[1]

        self._spread, self._surface = np.searchsorted(used, spread), renumbered(surface)
        self._part, self._head, self._crown = (each and renumbered(each) for each in (of_part, of_head, of_crown))

    def read(self, poses: Sequence[Sequence[PlacedMesh]]) -> SampledPoses:
        """Sample some frames at once. Each has the meshes that the body was joined from."""
        columns, start = np.empty((len(poses), 3, len(self._used))), 0
        for placed in zip(*poses, strict=True):
            mesh, end = placed[0].mesh, start + len(placed[0].mesh.vertices)
            own = slice(*np.searchsorted(self._used, [start, end]))
            rows, is_rigid = self._used[own] - start, all(each.mesh is mesh for each in placed)
            vertices = np.array(
                [each.mesh.vertices.take(rows, axis=0) for each in (placed[:1] if is_rigid else placed)]
            )
            matrices = np.array([each.matrix for each in placed])
            columns[..., own], start = transform(matrices, vertices.astype(float)).swapaxes(1, 2), end
        candidates = _blended(columns, self._part) if self._part else columns.take(self._spread, axis=2)
        head = self._head and _blended(columns, self._head)
        return SampledPoses(
            _blended(columns, self._surface).swapaxes(1, 2),
            np.array([outline(each.T) for each in candidates]),
            None if head is None else (head.min(axis=2) + head.max(axis=2)) / 2,
            self._crown and _blended(columns, self._crown).sum(axis=2),
        )


class Crown:
    """The top seventh of an upright figure, which stands for its head."""

    def __init__(self, body: Mesh, bounds: Floats) -> None:
        """`bounds` are those of the figure without its props."""
        samples, self.half_height = sample_surface(body, 1000), float(np.ptp(bounds[:, 2])) / HEADS_TALL / 2
        places, level = _points(body.vertices, samples), bounds[1, 2] - self.half_height
        gaps = np.abs(places[:, 2] - level)
        chosen = np.flatnonzero(gaps <= max(1.01 * self.half_height, gaps.min()))
        low, high = places[chosen, :2].min(axis=0), places[chosen, :2].max(axis=0)
        self.half_width = float(np.mean(high - low)) / 2 or self.half_height
        # The centre is kept as a weighted sum of a few points, so that it follows any pose.
        corners, weights = _thinned(samples, chosen, 16)
        offsets = _points(body.vertices, (corners, weights)) - [*(low + high) / 2, level]
        mean = offsets.mean(axis=0)
        blend = 1 / len(offsets) - np.linalg.lstsq((offsets - mean).T, mean, rcond=0.05)[0]
        self.samples: Samples = corners, blend[:, None] * weights


def is_upright(body: Mesh) -> bool:
    """Whether a body is clearly taller than wide. An arm that is held out does not count."""
    places = _points(body.vertices, sample_surface(body, 400))
    width = np.ptp(np.percentile(places[:, :2], [10, 90], axis=0), axis=0).max()
    return bool(np.ptp(body.bounds[:, 2]) > SLENDERNESS * width)


def _points(vertices: Floats, samples: Samples) -> Floats:
    return np.einsum("nk,nkd->nd", samples[1], vertices[samples[0]])


def _blended(columns: Floats, samples: Samples) -> Floats:
    """Like `_points`, for many poses with their coordinates outermost: (frames, 3, n)."""
    first, second, third = (columns.take(samples[0][:, k], axis=2) * samples[1][:, k] for k in range(3))
    return first + second + third


def _thinned(samples: Samples, chosen: Ints, count: int) -> Samples:
    rows = chosen[np.linspace(0, len(chosen) - 1, count).round().astype(int)]
    return samples[0][rows], samples[1][rows]


def _spread_vertices(body: Mesh) -> Ints:
    """Pick one vertex in each cell of a grid, which keeps sparse limbs as well as a dense face."""
    on_faces = np.unique(body.triangles)
    if len(on_faces) <= OUTLINE_POINTS:
        return on_faces
    cells = ((body.vertices[on_faces] - body.bounds[0]) / np.ptp(body.bounds, axis=0).max() * 39).astype(int)
    return on_faces[np.unique(cells @ [1, 40, 1600], return_index=True)[1]]
