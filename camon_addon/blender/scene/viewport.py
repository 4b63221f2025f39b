"""What a 3D viewport shows."""

from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...geometry.arrays import Floats, transform
from ..data.drawing import view_3d
from ..data.matrices import to_array
from ..data.narrowing import Context, camera_data
from ..properties.part_roles import role_of
from .ray_hits import hits_along

VIEWPORT_SENSOR = 72.0  # millimetres across the longer side of a viewport


class Viewpoint(NamedTuple):
    """The eye of a viewport that looks through no camera."""

    pose: Matrix
    zoom: float  # the vertical `Lens.zoom`


def viewpoint_of(area: bpy.types.Area | None, scene: bpy.types.Scene) -> Viewpoint | bpy.types.Object | None:
    """The camera that a viewport looks through, or else its own eye. None for any other editor."""
    space = area.spaces.active if area else None
    if not (area and isinstance(space, bpy.types.SpaceView3D) and (view := space.region_3d)):
        return None
    if view.view_perspective == "CAMERA":
        return space.camera if space.use_local_camera else scene.camera
    region = next(region for region in area.regions if region.type == "WINDOW")
    eye = view.view_location + view.view_rotation @ Vector((0, 0, view.view_distance))
    zoom = space.lens / VIEWPORT_SENSOR * max(region.width / max(region.height, 1), 1)
    return Viewpoint(Matrix.LocRotScale(eye, view.view_rotation, None), zoom)


def first_seen(
    scene: bpy.types.Scene,
    depsgraph: bpy.types.Depsgraph,
    space: bpy.types.SpaceView3D,
    view: bpy.types.RegionView3D,
    origin: Vector,
    direction: Vector,
) -> Vector | None:
    """Where a ray meets the first surface that the viewport draws. Parts of the level do not count."""
    for hit in hits_along(depsgraph, origin, direction):
        is_culled = hit.facing < 0 and _culls_back(scene, space, hit.obj.evaluated_get(depsgraph), hit.face)
        if _draws_faces(scene, space, hit.obj) and not (is_culled or _is_clipped(view, hit.place)):
            return hit.place
    return None


def _draws_faces(scene: bpy.types.Scene, space: bpy.types.SpaceView3D, obj: bpy.types.Object) -> bool:
    is_left_out = space.local_view and obj.name in scene.objects and not obj.local_view_get(space)
    is_outline = obj.display_type in ("WIRE", "BOUNDS") and space.shading.type != "RENDERED"
    return role_of(obj) in ("NONE", "PLATFORM") and not (is_left_out or is_outline)


def _culls_back(scene: bpy.types.Scene, space: bpy.types.SpaceView3D, evaluated: bpy.types.Object, face: int) -> bool:
    shading, engine = space.shading, scene.render.engine
    if shading.type in ("WIREFRAME", "SOLID"):
        return shading.show_backface_culling
    if shading.type == "RENDERED" and engine == "BLENDER_WORKBENCH":
        return bool(scene.path_resolve("display.shading.show_backface_culling"))
    if shading.type == "RENDERED" and "EEVEE" not in engine:
        return False
    faces = evaluated.data.polygons if isinstance(evaluated.data, bpy.types.Mesh) else ()
    index = faces[face].material_index if 0 <= face < len(faces) else 0
    return any(
        slot.material and slot.material.use_backface_culling for slot in evaluated.material_slots[index : index + 1]
    )


def _is_clipped(view: bpy.types.RegionView3D, place: Vector) -> bool:
    """Whether the place is outside the clip range, or the clipping region of Alt+B."""
    point = place.to_4d()
    projected = view.perspective_matrix @ point
    planes = view.clip_planes[:4] if view.use_clip_planes else ()
    return abs(projected.z) > projected.w or any(Vector(plane).dot(point) < 0 for plane in planes)


class CameraFrame(NamedTuple):
    """Where the camera's frame lies in a viewport's region."""

    corner: Floats  # the lower left one, in pixels
    pixels: Floats  # its width and height

    def units_of(self, pixel: Vector) -> Floats:
        return (np.array(pixel) - self.corner) / self.pixels

    def pixels_of(self, units: Floats) -> Floats:
        return self.corner + units * self.pixels


def camera_frame(context: Context) -> CameraFrame | None:
    """Return None unless the viewport looks through a camera."""
    camera = view_3d(context.space_data).camera
    if context.region_data.view_perspective != "CAMERA" or camera is None or camera.type != "CAMERA":
        return None
    # From the view's own axes, since the camera may have been moved since it was last drawn.
    corners = np.array(camera_data(camera).view_frame(scene=context.scene))
    pixels = region_pixels(context, transform(to_array(context.region_data.view_matrix.inverted()), corners))
    return CameraFrame(pixels.min(axis=0), np.ptp(pixels, axis=0))


def region_pixels(context: Context, points: Floats) -> Floats:
    """Return where points (n, 3) of the world lie in the region, or NaN for those behind the view."""
    clip = np.pad(points, ((0, 0), (0, 1)), constant_values=1) @ to_array(context.region_data.perspective_matrix).T
    depths = np.where(clip[:, 3:] > 0, clip[:, 3:], np.nan)
    return (clip[:, :2] / depths + 1) / 2 * (context.region.width, context.region.height)
