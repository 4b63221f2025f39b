"""Following rays through the see-through surfaces of one mesh."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, length, unit
from ..meshes import Mesh
from .casters import RayTree

NOTICEABLE = 0.1  # the opacity from which a surface is named as being in the way
STEP_PAST = 1e-5  # of a ray's extent: just over what float32 resolves
MOST_STEPS = 128


class Passage(NamedTuple):
    """What each ray met on its way through a mesh."""

    transmittance: Floats  # the share of the light that gets through
    triangles: Ints  # the first one that is noticeably in the way, or -1
    fractions: Floats  # of the span, at which that one was met


def pass_through(
    mesh: Mesh, tree_of: Callable[[Mesh], RayTree], starts: Floats, spans: Floats, reach: Floats
) -> Passage:
    """Follow rays, given as for a `RayTree`, through all the layers of a see-through mesh."""
    assert mesh.transparency
    triangles, fractions = tree_of(mesh).first_hit(starts, spans, reach.copy())
    met = np.flatnonzero(triangles >= 0)
    # Most rays end on the first surface, as on the outside of a solid with Backface Culling.
    rays = met[_opacity(mesh, triangles[met], starts[met] + fractions[met, None] * spans[met], spans[met]) < 1]
    triangles[rays], fractions[rays] = -1, reach[rays]
    transmittance, layers = (triangles < 0).astype(np.float32), np.zeros(len(starts), dtype=np.int32)
    for numbers, part in mesh.separated if len(rays) else ():
        for rows, hit, along in _crossings(tree_of(part), starts[rays], spans[rays], reach[rays]):
            crossing = rays[rows]
            opacity = _opacity(part, hit, starts[crossing] + along[:, None] * spans[crossing], spans[crossing])
            layers[crossing] += 1
            opacity[layers[crossing] > mesh.transparency.most_layers] = 1
            transmittance[crossing] *= 1 - opacity
            is_first = (opacity >= NOTICEABLE) & (along < fractions[crossing])
            triangles[crossing[is_first]], fractions[crossing[is_first]] = numbers[hit[is_first]], along[is_first]
            if not transmittance[crossing].any():
                break
    return Passage(transmittance, triangles, fractions)


def _crossings(tree: RayTree, starts: Floats, spans: Floats, reach: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Layer after layer: the rays that meet one more surface, its triangles, and the fractions of their spans."""
    rows, gone, last = np.arange(len(starts)), np.zeros_like(reach), np.full(len(starts), -1)
    steps = STEP_PAST * (1 + length(starts) / np.maximum(length(spans), 1e-20))
    for _ in range(MOST_STEPS):
        hit, along = tree.first_hit(starts[rows] + gone[:, None] * spans[rows], spans[rows], reach[rows] - gone)
        is_new = (hit >= 0) & (hit != last)  # a grazing ray can meet the same triangle again
        if is_new.any():
            yield rows[is_new], hit[is_new], (gone + along)[is_new]
        gone = gone + along + steps[rows]
        goes_on = (hit >= 0) & (gone < reach[rows])
        if not goes_on.any():
            return
        rows, gone, last = rows[goes_on], gone[goes_on], hit[goes_on]


def _opacity(mesh: Mesh, triangles: Ints, places: Floats, spans: Floats) -> Floats:
    assert mesh.transparency
    normals = mesh.normals(triangles)
    weights = np.zeros((len(triangles), 3))
    if mesh.transparency.corners.size:
        to_corners = mesh.vertices[mesh.triangles[triangles]] - places[:, None].astype(float)
        areas = np.einsum("nkd,nd->nk", np.cross(to_corners[:, [1, 2, 0]], to_corners[:, [2, 0, 1]]), normals)
        weights = areas / np.maximum(areas.sum(axis=1, keepdims=True), 1e-300)
    return mesh.transparency.opacity_at(triangles, weights, -np.einsum("nd,nd->n", unit(normals), unit(spans)))
