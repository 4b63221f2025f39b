"""Converting between a Blender camera and a pose in a level."""

import math

import numpy as np
from bpy.types import Camera, Scene
from mathutils import Matrix

from ...geometry.arrays import Floats, unit
from ...levels.model import Pose, Vector
from ...levels.vectors import Vec, angles_of, basis, clamp, cross

SENSOR_HEIGHT = 24.0


def render_aspect(scene: Scene) -> float:
    render = scene.render
    return render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)


def pose_of(matrix: Floats, data: Camera, lens: float, ortho_scale: float, aspect: float) -> Pose:
    """Return the pose of a camera with this world matrix and lens. A mirrored one keeps its forward and its up."""
    forward, up = -unit(matrix[:3, 2]), unit(matrix[:3, 1])
    turns = angles_of(cross(forward.tolist(), up.tolist()), forward.tolist())
    yaw, pitch, roll = (180 - (180 - round(math.degrees(angle), 3)) % 360 for angle in turns)
    is_upright = data.sensor_fit == "VERTICAL" or (data.sensor_fit == "AUTO" and aspect < 1)
    sensor = data.sensor_height if data.sensor_fit == "VERTICAL" else data.sensor_width
    shrink = 1 if is_upright else 1 / aspect
    field_of_view = clamp(math.degrees(2 * math.atan(shrink * sensor / 2 / lens)), 0.1, 179)
    return Pose(Vector(*matrix[:3, 3].tolist()), yaw, pitch, roll, field_of_view, max(shrink * ortho_scale, 1e-4))


def rotation_of(forward: Vec, up: Vec) -> Floats:
    return np.column_stack([cross(forward, up), up, np.negative(forward)])


def matrix_of(pose: Pose) -> Matrix:
    _, up, forward = basis(*map(math.radians, pose[1:4]))
    return Matrix.Translation(pose.position) @ Matrix(rotation_of(forward, up).tolist()).to_4x4()


def lens_for(vertical_fov: float, sensor_height: float = SENSOR_HEIGHT) -> float:
    return sensor_height / 2 / math.tan(math.radians(vertical_fov) / 2)


def set_lens(data: Camera, vertical_fov: float, ortho_height: float) -> None:
    """Set the field of view, with a vertical sensor fit so that it does not depend on the render's size."""
    data.sensor_fit, data.ortho_scale = "VERTICAL", ortho_height
    data.sensor_height = SENSOR_HEIGHT if lens_for(vertical_fov) >= 1 else 10 * SENSOR_HEIGHT  # no lens is under 1 mm
    data.lens = lens_for(vertical_fov, data.sensor_height)
