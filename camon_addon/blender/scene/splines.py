"""A curve's first spline as a polygon."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Curve, Object, Spline

from ...geometry.arrays import Floats
from ..data.narrowing import instance_of

SETTINGS = ("use_cyclic_u", "use_endpoint_u", "use_bezier_u", "order_u")
BEZIER_FIELDS = {
    **dict.fromkeys(("handle_left_type", "handle_right_type"), (1, np.int32)),
    **dict.fromkeys(("co", "handle_left", "handle_right"), (3, np.float32)),
}


def spline_points(curve: Curve, resolution: int) -> tuple[Floats, bool]:
    """The points in the curve's own space, and whether they close."""
    if not curve.splines:
        return np.empty((0, 3)), False
    with _holder_of_copy(curve) as holder:
        instance_of(Curve, holder.data).splines[0].resolution_u = resolution
        mesh = holder.to_mesh()
        points = np.empty((len(mesh.vertices) if mesh else 0, 3), dtype=np.float32)
        if mesh:
            mesh.vertices.foreach_get("co", points.ravel())
        holder.to_mesh_clear()
    return points.astype(float), curve.splines[0].use_cyclic_u


@contextmanager
def _holder_of_copy(curve: Curve) -> Iterator[Object]:
    """Give an object with a bare copy of the first spline. Temporary data is fastest, but holds no shape keys."""
    if not curve.shape_keys:
        data: Any = bpy.data  # the stub of `temp_data` is no context manager
        with data.temp_data() as scratch:
            bare = scratch.curves.new(".CamOn", "CURVE")
            bare.dimensions = "3D"
            _copy_spline(curve.splines[0], bare)
            yield scratch.objects.new(".CamOn", bare)
        return
    bare = curve.copy()
    holder = bpy.data.objects.new(".CamOn", bare)
    try:
        bare.dimensions, bare.bevel_mode, bare.bevel_depth, bare.extrude, bare.offset = "3D", "ROUND", 0, 0, 0
        for spline in list(bare.splines)[1:]:
            bare.splines.remove(spline)
        yield holder
    finally:
        bpy.data.batch_remove([holder, bare])


def _copy_spline(spline: Spline, curve: Curve) -> None:
    copy, is_bezier = curve.splines.new(spline.type), spline.type == "BEZIER"
    given, made = (each.bezier_points if is_bezier else each.points for each in (spline, copy))
    made.add(len(given) - 1)
    for name, (width, kind) in (BEZIER_FIELDS if is_bezier else {"co": (4, np.float32)}).items():
        values = np.empty(width * len(given), dtype=kind)
        given.foreach_get(name, values)
        made.foreach_set(name, values)
    for name in SETTINGS:
        setattr(copy, name, getattr(spline, name))
