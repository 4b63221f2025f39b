"""Reading the meshes of zones and fields and the curves of rails, as a level file holds them."""

import math
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import bmesh
import numpy as np
from bpy.types import Curve, Object, ViewLayer

from ....geometry.arrays import Floats, Ints, distances_along, interpolate, transform, unit
from ....levels.model import Plane, Vector
from ...data.deleted_data import remove_blocks
from ...data.narrowing import instance_of, mesh_of, present
from ...properties.access import part_settings, scene_of
from ...properties.part_roles import WIRE, role_of, wire_of
from ...scene.splines import spline_points
from .. import limits
from .parts import Part

DIGITS = 4
RESOLUTION = 256  # for each span of a curve: coarser facets show in the dolly's speed


class Shape(NamedTuple):
    """The triangle mesh of a zone or field, with a painted field's weights."""

    vertices: Floats
    triangles: Ints
    weights: Floats  # (vertices, layers)

    def placed(self, matrix: Floats) -> "Shape":
        """Return it transformed, welded and sorted, so that the same shape always gives the same file."""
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

    def as_fields(self) -> dict[str, object]:
        return {"vertices": vectors(self.vertices), "triangles": tuple(self.triangles.ravel().tolist())}


def vectors(points: Floats) -> tuple[Vector, ...]:
    return tuple(Vector(*point) for point in points.tolist())


def shape_of(obj: Object, view_layer: ViewLayer | None) -> Shape:
    """Return the mesh in the object's own space. Without a view layer, modifiers do not count."""
    if view_layer and (modified := modified_shapes([obj], view_layer)):
        return modified[obj]
    limits.VERTICES.check(repr(obj.name), vertex_count(obj))
    if (mesh := mesh_of(obj)).is_editmode:
        return _shape_from(bmesh.from_edit_mesh(mesh).copy(), obj)
    builder = bmesh.new()
    builder.from_mesh(mesh)
    return _shape_from(builder, obj)


def vertex_count(obj: Object) -> int:
    mesh = mesh_of(obj)
    return len(bmesh.from_edit_mesh(mesh).verts if mesh.is_editmode else mesh.vertices)


def modified_shapes(objects: Iterable[Object], view_layer: ViewLayer) -> dict[Object, Shape]:
    """Return the shapes of the objects that have modifiers or shape keys. The wire modifier leaves no mesh, so copies
    without it are evaluated: all at once, because each new object makes Blender go through the whole scene."""
    copies: dict[Object, Object] = {}
    try:
        for obj in filter(_is_modified, objects):
            copy = copies[obj] = obj.copy()
            part_settings(copy).role, copy.hide_viewport = "NONE", False
            if wire := wire_of(copy):
                copy.modifiers.remove(wire)
            scene_of(view_layer).collection.objects.link(copy)
        if not copies:
            return {}
        view_layer.update()
        depsgraph = present(view_layer.depsgraph)
        counts = {obj: len(mesh_of(copy.evaluated_get(depsgraph)).vertices) for obj, copy in copies.items()}
        for obj, count in counts.items():
            limits.VERTICES.check(f"With its modifiers, {obj.name!r}", count)
        limits.POINTS.check("The level", sum(counts.values()))
        shapes = {}
        for obj, copy in copies.items():
            builder = bmesh.new()
            builder.from_object(copy, depsgraph)
            shapes[obj] = _shape_from(builder, obj)
        return shapes
    finally:
        if copies:
            remove_blocks(copies.values())


def _is_modified(obj: Object) -> bool:
    return bool(mesh_of(obj).shape_keys) or any(m.name != WIRE and m.show_viewport for m in obj.modifiers)


def _shape_from(builder: bmesh.types.BMesh, obj: Object) -> Shape:
    """Read a BMesh, and free it."""
    if role_of(obj) == "PAINTING":
        groups = [obj.vertex_groups.find(layer.vertex_group) for layer in part_settings(obj).region.layers]
    else:
        groups = []
        bmesh.ops.remove_doubles(builder, verts=list(builder.verts), dist=1e-6)
        bmesh.ops.recalc_face_normals(builder, faces=list(builder.faces))
    builder.verts.index_update()
    deform, count = builder.verts.layers.deform.verify(), len(builder.verts)
    weights = np.array([[v[deform].get(group, 0.0) if group >= 0 else 0.0 for group in groups] for v in builder.verts])
    triangles = [[loop.vert.index for loop in corners] for corners in builder.calc_loop_triangles()]
    vertices = np.reshape([vertex.co[:] for vertex in builder.verts], (count, 3))
    builder.free()
    return Shape(vertices, np.array(triangles, dtype=int).reshape(-1, 3), weights.reshape(count, len(groups)))


def gradient_planes(
    part: Part, vertices: Floats, matrix: Floats, own_planes: list[Floats | None], metres: float = 1.0
) -> list[Plane]:
    """Return a gradient's start and end planes. Each lies across the field's own X, unless an object stands for it."""
    low, high = (vertices.min(axis=0), vertices.max(axis=0)) if len(vertices) else np.zeros((2, 3))
    planes, region = [], part.settings.region
    for share, own in zip((region.start_at, region.end_at), own_planes, strict=True):
        point = transform(matrix, (low + (high - low) * [share, 0.5, 0.5])[None])[0] if own is None else own[:3, 3]
        normal = unit(np.cross(matrix[:3, 1], matrix[:3, 2])) if own is None else own[:3, 2]
        planes.append(Plane(Vector(*(metres * point).tolist()), Vector(*normal.tolist())))
    return planes


def checksum(points: Floats, spacing: float) -> str:
    return f"{zlib.crc32((np.append(points, spacing).round(DIGITS) + 0.0).tobytes()):08x}"


def sampled_rail(obj: Object, matrix: Floats, spacing: float) -> tuple[Floats, bool]:
    """Return points at equal arc lengths, no farther apart than the spacing, and whether the rail is closed."""
    local, is_closed = spline_points(instance_of(Curve, obj.data), RESOLUTION)
    if not np.diff(local, axis=0).any():  # Check Level reports it
        return np.empty((0, 3)), False
    points = transform(matrix, local)
    if checksum(points, spacing) == part_settings(obj).rail.imported_points:
        return points, is_closed
    points = np.concatenate([points, points[:1]]) if is_closed else points
    along = distances_along(points)
    count = max(math.ceil(along[-1] / spacing - 1e-3), 3 if is_closed else 1)
    limits.RAIL_POINTS.check(f"Rail {obj.name!r}", count)
    places = np.linspace(0, along[-1], count + 1)
    return interpolate(places[:-1] if is_closed else places, along, points), is_closed
