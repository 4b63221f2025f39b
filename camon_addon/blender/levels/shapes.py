"""The meshes and curves of parts, in the one form that a level file gives them."""

import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bmesh
import bpy
import numpy as np

from ...errors import CamOnError
from ...geometry.arrays import Floats, Ints, interpolate, length, transform
from ...levels.model import Vector
from ..guides import rail_points
from .roles import WIRE, wire_of

DIGITS = 4
RESOLUTION = 256  # for each span of a curve: coarser facets show in the dolly's speed
MOST_RAIL_POINTS = 100_000


class Shape(NamedTuple):
    vertices: Floats
    triangles: Ints
    weights: Floats  # (vertices, layers)

    def placed(self, matrix: Floats) -> "Shape":
        """Welded and sorted, so that the same shape always gives the same file."""
        if not len(self.triangles):
            return self
        used = np.unique(self.triangles)
        points = transform(matrix, self.vertices[used]).round(DIGITS) + 0.0
        vertices, first, welded = np.unique(points, axis=0, return_index=True, return_inverse=True)
        triangles = welded.ravel()[np.searchsorted(used, self.triangles)]
        triangles = triangles[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else triangles
        triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
        triangles = np.take_along_axis(triangles, (triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
        return Shape(vertices, triangles[np.lexsort(triangles.T[::-1])], self.weights[used][first])


def vectors(points: Floats) -> tuple[Vector, ...]:
    return tuple(Vector(*point) for point in points.tolist())


def shape_of(obj: Any, view_layer: Any | None) -> Shape:
    """In the object's own space. Without a view layer, modifiers do not count."""
    is_floor = obj.camon.part.role == "PAINTING"
    groups = [obj.vertex_groups.find(layer.vertex_group) for layer in obj.camon.part.region.layers] * is_floor
    with _builder(obj, view_layer) as builder:
        if not is_floor:
            bmesh.ops.remove_doubles(builder, verts=list(builder.verts), dist=1e-6)
            bmesh.ops.recalc_face_normals(builder, faces=list(builder.faces))
        builder.verts.index_update()
        deform, count = builder.verts.layers.deform.verify(), len(builder.verts)
        weights = [[v[deform].get(group, 0.0) if group >= 0 else 0.0 for group in groups] for v in builder.verts]
        triangles = [[loop.vert.index for loop in corners] for corners in builder.calc_loop_triangles()]
        vertices = np.reshape([vertex.co[:] for vertex in builder.verts], (count, 3))
    return Shape(vertices, np.array(triangles, dtype=int).reshape(-1, 3), np.reshape(weights, (count, len(groups))))


@contextmanager
def _builder(obj: Any, view_layer: Any | None) -> Iterator[Any]:
    builder = bmesh.from_edit_mesh(obj.data).copy() if obj.data.is_editmode else bmesh.new()
    try:
        if view_layer and (obj.data.shape_keys or any(m.name != WIRE and m.show_viewport for m in obj.modifiers)):
            builder.clear()
            _read_modified(obj, view_layer, builder)
        elif not obj.data.is_editmode:
            builder.from_mesh(obj.data)
        yield builder
    finally:
        builder.free()


def _read_modified(obj: Any, view_layer: Any, builder: Any) -> None:
    """The wire modifier leaves no mesh, so a copy without it is evaluated."""
    copy = obj.copy()
    try:
        copy.camon.part.role, copy.hide_viewport = "NONE", False
        if wire := wire_of(copy):
            copy.modifiers.remove(wire)
        view_layer.id_data.collection.objects.link(copy)
        view_layer.update()
        builder.from_object(copy, view_layer.depsgraph)
    finally:
        bpy.data.objects.remove(copy)


def checksum(points: Floats, spacing: float) -> str:
    return f"{zlib.crc32((np.append(points, spacing).round(DIGITS) + 0.0).tobytes()):08x}"


def sampled_rail(obj: Any, matrix: Floats, spacing: float) -> tuple[Floats, bool]:
    """Points at equal arc lengths, no farther apart than the spacing, and whether the rail is closed."""
    try:
        local, is_closed = rail_points(obj, RESOLUTION)
    except CamOnError:  # Check Level reports it
        return np.empty((0, 3)), False
    points = transform(matrix, local)
    if checksum(points, spacing) == obj.camon.part.rail.imported_points:
        return points, is_closed
    points = np.concatenate([points, points[:1]]) if is_closed else points
    along = np.concatenate([[0], np.cumsum(length(np.diff(points, axis=0)))])
    count = max(math.ceil(along[-1] / spacing - 1e-3), 3 if is_closed else 1)
    if count > MOST_RAIL_POINTS:
        raise CamOnError(f"Rail {obj.name!r} would have {count} points, over {MOST_RAIL_POINTS}. Raise its Spacing.")
    return interpolate(np.linspace(0, along[-1], count + 1)[: count + (not is_closed)], along, points), is_closed
