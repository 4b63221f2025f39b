"""The points that stand for a subject, or for its upper part, however it deforms."""

import numpy as np

from .arrays import Floats, Ints
from .meshes import Mesh, farthest_first, outline, sample_surface

SAMPLES = 128
DENSE_SAMPLES = 6000  # to cut a part from, since a triangle may be as tall as the body
OUTLINE_POINTS = 1000
WAIST = 0.42  # of the way from the chin down to the feet
HEADS_TALL = 7  # a figure whose head has no name is taken to be this many heads tall
SLENDERNESS = 1.9  # an upright figure is at least this many times as tall as it is wide


class BodySamples:
    """Picks points on a body's triangles once, and finds them again in each pose."""

    def __init__(self, body: Mesh, part: str, head: Floats | None) -> None:
        """`head` is a box, needed for a part and for the eyes."""
        self._vertices = _spread_vertices(body)
        self._surface, self._part, self._head = sample_surface(body, SAMPLES), None, None
        if head is not None:
            dense = sample_surface(body, DENSE_SAMPLES)
            places = _points(body.vertices, dense)
            margin = 0.02 * np.ptp(head, axis=0)
            in_head = ((places >= head[0] - margin) & (places <= head[1] + margin)).all(axis=1)
            in_head[places[:, 2].argmax()] |= not in_head.any()
            self._head = _thinned(dense, np.flatnonzero(in_head), 200)
            if part != "WHOLE":
                waist = head[0, 2] - WAIST * (head[0, 2] - body.bounds[0, 2])
                chosen = np.flatnonzero(in_head if part == "HEAD" else in_head | (places[:, 2] >= waist))
                self._surface, self._part = _thinned(dense, chosen, SAMPLES), _thinned(dense, chosen, OUTLINE_POINTS)
        order = farthest_first(_points(body.vertices, self._surface))
        self._surface = self._surface[0][order], self._surface[1][order]

    def read(self, vertices: Floats) -> tuple[Floats, Floats, Floats | None]:
        """Surface points, outline and eyes, for the body's vertices as they are now."""
        extremes = outline(_points(vertices, self._part) if self._part else vertices[self._vertices])
        eyes = None
        if self._head:
            head = _points(vertices, self._head)
            eyes = (head.min(axis=0) + head.max(axis=0)) / 2
        return _points(vertices, self._surface), extremes, eyes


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
        # The centre is kept as a blend of a few points, so that it follows any pose.
        corners, weights = _thinned(samples, chosen, 16)
        offsets = _points(body.vertices, (corners, weights)) - [*(low + high) / 2, level]
        mean = offsets.mean(axis=0)
        blend = 1 / len(offsets) - np.linalg.lstsq((offsets - mean).T, mean, rcond=0.05)[0]
        self._corners, self._weights = corners.ravel(), (blend[:, None] * weights).ravel()

    def centre(self, vertices: Floats) -> Floats:
        return self._weights @ vertices[self._corners]


def is_upright(body: Mesh) -> bool:
    """Whether a body is clearly taller than wide. An arm that is held out does not count."""
    places = _points(body.vertices, sample_surface(body, 400))
    width = np.ptp(np.percentile(places[:, :2], [10, 90], axis=0), axis=0).max()
    return bool(np.ptp(body.bounds[:, 2]) > SLENDERNESS * width)


def _points(vertices: Floats, samples: tuple[Ints, Floats]) -> Floats:
    return np.einsum("nk,nkd->nd", samples[1], vertices[samples[0]])


def _thinned(samples: tuple[Ints, Floats], chosen: Ints, count: int) -> tuple[Ints, Floats]:
    rows = chosen[np.linspace(0, len(chosen) - 1, count).round().astype(int)]
    return samples[0][rows], samples[1][rows]


def _spread_vertices(body: Mesh) -> Ints:
    """Pick one vertex in each cell of a grid, which keeps sparse limbs as well as a dense face."""
    on_faces = np.unique(body.triangles)
    if len(on_faces) <= OUTLINE_POINTS:
        return on_faces
    cells = ((body.vertices[on_faces] - body.bounds[0]) / np.ptp(body.bounds, axis=0).max() * 39).astype(int)
    return on_faces[np.unique(cells @ [1, 40, 1600], return_index=True)[1]]
