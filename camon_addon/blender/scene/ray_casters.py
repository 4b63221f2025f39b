"""Choosing the ray caster, and the one that every Blender has."""

import os

import numpy as np
from mathutils.bvhtree import BVHTree

from ...geometry.arrays import Bools, Floats, Ints, length, rows_of, unit
from ...geometry.meshes import Mesh
from ...geometry.rays.casters import Caster, Embree
from ..data.narrowing import instance_of

FALLBACK_NOTE = "Embree is not available, so Blender's slower ray caster was used."


class BlenderTree:
    """Blender's `BVHTree` as a `RayTree` and a `PointTree`."""

    def __init__(self, mesh: Mesh) -> None:
        tree = BVHTree.FromPolygons(list(rows_of(mesh.vertices)), list(rows_of(mesh.triangles)), all_triangles=True)
        self._tree = instance_of(BVHTree, tree)
        self._bounds = mesh.bounds.astype(np.float32)

    def blocked(self, starts: Floats, spans: Floats, reach: Floats) -> Bools:
        return self.first_hit(starts, spans, reach)[0] >= 0

    def first_hit(self, starts: Floats, spans: Floats, reach: Floats) -> tuple[Ints, Floats]:
        triangles, fractions = np.full(len(starts), -1), reach.copy()
        ends, lengths = starts + spans, length(spans)
        touch = (np.minimum(starts, ends) <= self._bounds[1]) & (np.maximum(starts, ends) >= self._bounds[0])
        cast = np.flatnonzero(touch.all(axis=1) & (lengths > 0))
        limits = (lengths * reach)[cast].tolist()
        hits = map(self._tree.ray_cast, rows_of(starts[cast]), rows_of(unit(spans[cast])), limits)
        met = np.array([(ray, hit[2], hit[3]) for ray, hit in enumerate(hits) if hit[2] is not None]).reshape(-1, 3)
        rays = cast[met[:, 0].astype(int)]
        triangles[rays], fractions[rays] = met[:, 1], met[:, 2] / lengths[rays]
        return triangles, fractions

    def nearest(self, points: Floats, radius: float) -> Floats:
        surface, find = np.full(points.shape, np.nan), self._tree.find_nearest
        places = (find(point, radius)[0] for point in rows_of(points))
        found = np.array([(row, *place[:]) for row, place in enumerate(places) if place is not None]).reshape(-1, 4)
        surface[found[:, 0].astype(int)] = found[:, 1:]
        return surface


FALLBACK = Caster("mathutils", BlenderTree, BlenderTree)


def choose_caster() -> Caster:
    if os.environ.get("CAMON_RAY_CASTER") == FALLBACK.name:
        return FALLBACK
    try:
        return Caster("embree", Embree(), BlenderTree)
    except ImportError:
        return FALLBACK
