"""Read the shapes of the objects that steer a camera: volumes and curves."""

import bmesh
import numpy as np
from bpy.types import Curve, Object, ViewLayer

from ...core.errors import CamOnError
from ...geometry.arrays import Floats, length
from ...geometry.meshes import Mesh
from ...geometry.rays.mover_track import MoverTrack
from ...geometry.rays.obstacles import NO_SUBJECT, Obstacle
from ..data.narrowing import instance_of, mesh_of
from ..scene.splines import spline_points

RAIL_RESOLUTION = 64


def volume_mesh(obj: Object | None, view_layer: ViewLayer) -> Mesh:
    """Return a volume object as a closed mesh whose faces look outwards."""
    if obj is None:
        raise CamOnError("A volume is empty or was deleted. Pick its object again.")
    builder = bmesh.new()
    try:
        if obj.type == "MESH":
            if (depsgraph := view_layer.depsgraph) and obj.evaluated_get(depsgraph).is_evaluated:
                builder.from_object(obj, depsgraph)
            else:
                builder.from_mesh(mesh_of(obj))
            bmesh.ops.remove_doubles(builder, verts=list(builder.verts), dist=1e-6)
        elif obj.type == "EMPTY" and obj.empty_display_type == "SPHERE":
            bmesh.ops.create_icosphere(builder, subdivisions=4, radius=obj.empty_display_size)
        elif obj.type == "EMPTY" and obj.empty_display_type == "CUBE":
            bmesh.ops.create_cube(builder, size=2 * obj.empty_display_size)
        if not builder.faces or any(edge.is_boundary for edge in builder.edges):
            raise CamOnError(
                f"{obj.name!r} encloses nothing. Use a closed mesh, or an empty shown as a cube or sphere."
            )
        bmesh.ops.recalc_face_normals(builder, faces=list(builder.faces))
        builder.verts.index_update()
        triangles = [[loop.vert.index for loop in corners] for corners in builder.calc_loop_triangles()]
        return Mesh(np.array([vertex.co[:] for vertex in builder.verts], dtype=np.float32), np.array(triangles))
    finally:
        builder.free()


def placed_volume(name: str, mesh: Mesh, matrices: Floats) -> Obstacle:
    track = MoverTrack(name, True, NO_SUBJECT, len(matrices), fps=1)
    for frame, matrix in enumerate(matrices):
        track.record(frame, mesh, matrix)
    if (volume := track.as_mover()) is None:
        raise CamOnError(f"The volume {name!r} has a scale of zero. Give it a size.")
    return volume


def rail_points(obj: Object | None) -> tuple[Floats, bool]:
    """Return the curve's first spline as a polygon in its own space, and whether it is closed."""
    if obj is None or obj.type != "CURVE":
        raise CamOnError("Motion along a curve needs a curve. Pick one under Motion.")
    points, closed = spline_points(instance_of(Curve, obj.data), RAIL_RESOLUTION)
    if not length(np.diff(points, axis=0)).any():
        raise CamOnError(f"The curve {obj.name!r} has no length. Give it at least two points.")
    return points, closed
