"""The user's camera: whether it can take keys, and its lens and parent on each frame."""

import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...core.errors import CamOnError
from ...geometry.arrays import Floats
from ...geometry.lens import Lens
from ...geometry.rotations import from_channels, nearest_rotation
from ...shots.channels import Mount
from ..data.keys.animation import CameraBlock, active_curves, driven_paths, moving_paths
from ..data.keys.splicing import Window
from ..data.matrices import to_array
from ..data.narrowing import camera_data, present
from ..data.versions import check_group
from ..properties.camera_layer import is_layer_constraint

FOCUS_PATH, DOF_PATH = "dof.focus_distance", "dof.use_dof"
DELTA_PATHS = {"delta_location", "delta_rotation_euler", "delta_rotation_quaternion"}


def rotation_path(camera: Object) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        camera.rotation_mode, "rotation_euler"
    )


def check_camera(camera: Object, scene: Scene, use_focus: bool, use_lens: bool) -> None:
    """Refuse whatever would make the camera show something other than what is solved."""
    name, moving = f"Camera {camera.name!r}", moving_paths(camera)
    if camera.type != "CAMERA":
        raise CamOnError(f"{camera.name!r} is not a camera. Pick a camera object for the shot.")
    if camera not in scene.objects.values():
        raise CamOnError(f"{name} is no longer in the scene. Pick another camera for the shot, or clear the field.")
    data = camera_data(camera)
    if data.type != "PERSP":
        raise CamOnError(f"{name} is not a perspective camera. Set its lens type to Perspective, or pick another.")
    for constraint in (constraint for constraint in camera.constraints if not is_layer_constraint(constraint)):
        if constraint.enabled and (constraint.influence > 0 or constraint.path_from_id("influence") in moving):
            raise CamOnError(
                f"{name} has the constraint {constraint.name!r}, which overrides keys. Disable or remove it."
            )
    if moving & DELTA_PATHS:
        raise CamOnError(f"{name} has animated delta transforms. Remove that animation, or pick another camera.")
    if min(camera.scale[axis] * camera.delta_scale[axis] for axis in range(3)) <= 0:
        raise CamOnError(f"{name} has a zero or negative scale. Clear its scale with Alt+S.")
    check_keyable(camera, name, {"location", rotation_path(camera)})
    if use_lens:
        check_keyable(data, f"{name}'s lens data", {"lens"})
    if use_focus:
        check_keyable(data, f"{name}'s lens data", {FOCUS_PATH, DOF_PATH})
        if target := present(data.dof).focus_object:
            raise CamOnError(f"{name} already focuses on {target.name!r}. Clear that, or turn Follow Focus off.")


def check_keyable(block: CameraBlock, name: str, paths: set[str]) -> None:
    """Refuse a data-block on which new keyframes for these paths would have no effect."""
    if not block.is_editable or (block.override_library and block.override_library.is_system_override):
        raise CamOnError(f"{name} is linked from a library. Make it local or override it, or pick another camera.")
    if driven := sorted(driven_paths(block) & paths):
        raise CamOnError(f"{name} has a driver on {driven[0]}, which overrides keys. Remove or mute the driver.")
    animation = block.animation_data
    if animation is None:
        return
    blended = animation.action_blend_type != "REPLACE" or animation.action_influence < 1
    if animation.use_tweak_mode or blended or any(track.is_solo for track in animation.nla_tracks):
        raise CamOnError(
            f"{name} is blended in the NLA. Leave tweak mode and solo, and set its action to Replace at 1."
        )
    if animation.action:
        check_group(animation.action.path_resolve("camon"))
    for curve in active_curves(block):
        if curve.data_path not in paths:
            continue
        if curve.mute or (curve.group and curve.group.mute):
            raise CamOnError(f"{name} has a muted {curve.data_path} curve. Unmute it in the Graph Editor.")
        if curve.sampled_points or any(not modifier.mute for modifier in curve.modifiers):
            raise CamOnError(f"{name} has a modifier or samples on {curve.data_path}. Mute or remove them, then solve.")


class _CameraFrame(NamedTuple):
    matrix: Floats
    projection: Floats
    clip_start: float
    clip_end: float
    focal_length: float


class CameraTrack:
    """Records a camera's lens and matrix on each frame. For an unposed twin, the matrix is that of its parent."""

    def __init__(self, camera: Object, scene: Scene) -> None:
        self.camera, render = camera, scene.render
        self._output = {
            "x": render.resolution_x,
            "y": render.resolution_y,
            "scale_x": render.pixel_aspect_x,
            "scale_y": render.pixel_aspect_y,
        }
        self.frames: list[_CameraFrame] = []

    def record(self, depsgraph: Depsgraph, twin: Object) -> None:
        evaluated = twin.evaluated_get(depsgraph)
        projection = to_array(evaluated.calc_matrix_camera(depsgraph, **self._output))
        matrix, data = to_array(evaluated.matrix_world), camera_data(evaluated)
        self.frames.append(_CameraFrame(matrix, projection, data.clip_start, data.clip_end, data.lens))

    def on_frame(self, index: int, camera: Object) -> "CameraTrack":
        part = copy.copy(self)
        part.camera, part.frames = camera, self.frames[index : index + 1]
        return part

    def lens(self, focal_length: float | None = None) -> Lens:
        """Return the camera's own lens, or what it would be at another focal length."""
        _, projections, near, far, own = map(np.array, zip(*self.frames, strict=True))
        lens = Lens.from_matrices(projections, near, far)
        if focal_length is None:
            return lens
        # Rounded, so that the lens left by the last solve does not affect the next.
        return replace(lens, zoom=focal_length * (lens.zoom / own[:, None]).round(6))

    def matrices(self) -> Floats:
        return np.array([frame.matrix for frame in self.frames])

    def poses(self) -> tuple[Floats, Floats]:
        """Return the positions and the rotations."""
        return self.matrices()[:, :3, 3], nearest_rotation(self.matrices()[:, :3, :3])

    def mount(self, window: Window | None) -> tuple[Mount, Floats | None]:
        """Return the space that keyframes lie in, and a factor for the parent inverse if the parent skews the view."""
        camera, parents = self.camera, self.matrices()
        correction = None
        if window and not _keeps_angles(parents):
            correction = np.eye(4)
            correction[:3, :3] = np.linalg.pinv(parents[0, :3, :3]) @ nearest_rotation(parents[0, :3, :3])
            parents = parents @ correction
            placing = (
                curve for curve in active_curves(camera) if curve.data_path in ("location", rotation_path(camera))
            )
            keyed_elsewhere = any(not window.holds(key.co.x) for curve in placing for key in curve.keyframe_points)
            if keyed_elsewhere or not window.is_open or not _keeps_angles(parents):
                raise CamOnError(
                    f"The uneven scale of {present(camera.parent).name!r} skews its child, camera {camera.name!r}. "
                    "Apply that scale with Ctrl+A, or clear the camera's parent."
                )
        parents[:, :3, 3] += parents[:, :3, :3] @ np.array(camera.delta_location, dtype=float)
        mode = camera.rotation_mode
        deltas = {"QUATERNION": camera.delta_rotation_quaternion, "AXIS_ANGLE": (0, 0, 1, 0)}
        delta = from_channels(np.array([deltas.get(mode, camera.delta_rotation_euler)], dtype=float), mode)[0]
        return Mount(parents, delta, mode), correction


def _keeps_angles(matrices: Floats) -> bool:
    linear = matrices[:, :3, :3]
    scales = np.linalg.svd(linear, compute_uv=False)
    return bool((np.linalg.det(linear) > 0).all() and (scales[:, 2] > 0.999 * scales[:, 0]).all())
