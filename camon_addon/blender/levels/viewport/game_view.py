"""Copying a view between the viewport and a game camera: Set From View, and the view that follows a preview."""

import math

import numpy as np
from bpy.types import Object, SpaceView3D, ViewLayer
from mathutils import Matrix, Vector

from ....core.errors import CamOnError
from ....levels.director.view import View
from ...data.narrowing import camera_data, present
from ...properties.access import level_settings, part_settings, scene_of
from ...properties.part_roles import role_of
from ...scene.viewport import VIEWPORT_SENSOR
from ..poses import rotation_of, set_lens
from ..reading.bodies import measure
from ..reading.moments import Moment
from ..reading.parts import Part


def centre_of(subject: Object, view_layer: ViewLayer) -> Vector:
    """Return the point at which a target, a group or an ordinary object is framed."""
    stored, origin = part_settings(subject), Moment().world(Part(subject))[:3, 3]
    members = [member for member in stored.members if member.target and role_of(member.target) != "GROUP"]
    if stored.role == "GROUP" and any(member.weight for member in members):
        centres = [centre_of(present(member.target), view_layer)[:] for member in members]
        return Vector(np.average(centres, axis=0, weights=[member.weight for member in members]).tolist())
    if stored.role == "TARGET":
        return Vector(origin.tolist()) + Vector(stored.target.offset)
    size = measure(subject, view_layer, origin)
    return Vector(origin.tolist()) + Vector((0, 0, size[0] if size else 0))


def set_from_view(camera: Object, space: SpaceView3D, view_layer: ViewLayer) -> None:
    """Give a camera the view's pose and lens, and a Dynamic one also its target's place in the frame and distance."""
    scene, view, data = scene_of(view_layer), present(space.region_3d), camera_data(camera)
    if not (camera.is_editable and data.is_editable):
        raise CamOnError(f"Camera {camera.name!r} is linked from a library. Make it local, or edit it in its own file.")
    aspect, settings = level_settings(scene).aspect, part_settings(camera).camera
    if view.view_perspective == "CAMERA" and (through := space.camera or scene.camera):
        pose = through.matrix_world.normalized()
        zoom = through.calc_matrix_camera(present(view_layer.depsgraph), x=round(1000 * aspect), y=1000)[1][1]
    else:
        pose, zoom = view.view_matrix.inverted(), view.window_matrix[1][1]
        if not view.is_perspective:  # an orthographic view has no eye of its own
            pose.translation = view.view_location + view.view_rotation @ Vector((0, 0, view.view_distance))
    camera.matrix_world, data.type = pose, "PERSP" if view.is_perspective else "ORTHO"
    if view.is_perspective:
        set_lens(data, math.degrees(2 * math.atan(1 / zoom)), data.ortho_scale)
    else:
        set_lens(data, math.degrees(data.angle_y), 2 / zoom)
    subject = settings.target or level_settings(scene).player
    if settings.kind != "DYNAMIC" or subject is None:
        return
    x, y, z = pose.inverted() @ centre_of(subject, view_layer)
    if z < 0:
        dynamics, scale = settings.dynamics, zoom / (-z if view.is_perspective else 1) / 2
        if abs(x * scale / aspect) < 0.5 and abs(y * scale) < 0.5:
            dynamics.safe_x, dynamics.safe_y = 0.5 + x * scale / aspect, 0.5 + y * scale
        dynamics.distance = -z
        dynamics.least_distance = min(dynamics.least_distance, -z)
        dynamics.greatest_distance = max(dynamics.greatest_distance, -z)


def show_view(space: SpaceView3D, aspect: float, game_aspect: float, view: View, metres: float) -> None:
    """Steer a viewport of that aspect so that the game's frame just fits into it."""
    region, widening = present(space.region_3d), max(1.0, game_aspect / aspect)
    slope = widening * math.tan(math.radians(view.vertical_fov) / 2)
    space.lens = VIEWPORT_SENSOR / 2 / max(aspect, 1.0) / slope
    distance = widening * view.ortho_height / 2 * max(aspect, 1.0) * space.lens / (VIEWPORT_SENSOR / 2) / metres
    region.view_perspective, region.view_distance = "ORTHO" if view.orthographic else "PERSP", distance
    region.view_rotation = Matrix(rotation_of(view.forward, view.up).tolist()).to_quaternion()
    region.view_location = Vector(view.position) / metres + distance * Vector(view.forward)
