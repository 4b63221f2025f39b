"""The user's camera: its lens and parent on each frame."""

import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...core.errors import CamOnError
from ...geometry.arrays import Floats
from ...geometry.lens import PARALLEL_ZOOM, Lens
from ...geometry.rotations import from_channels, nearest_rotation
from ...shots.model import Poses
from ...shots.rigging.joints import Mount
from ..data.keys.animation import active_curves
from ..data.keys.splicing import Window
from ..data.matrices import to_array
from ..data.narrowing import camera_data, present
from .camera_channels import lens_path, rotation_path


class _CameraFrame(NamedTuple):
    matrix: Floats
    projection: Floats
    clip_start: float
    clip_end: float
    lens_setting: float  # the focal length, or the orthographic scale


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
        self.frames.append(
            _CameraFrame(matrix, projection, data.clip_start, data.clip_end, getattr(data, lens_path(data)))
        )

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
        if lens.parallel_depth:  # whose scale is then chosen afresh
            return replace(lens, zoom=PARALLEL_ZOOM * (lens.zoom / lens.zoom.min(axis=1, keepdims=True)).round(6))
        # Rounded, so that the lens left by the last solve does not affect the next.
        return replace(lens, zoom=focal_length * (lens.zoom / own[:, None]).round(6))

    def matrices(self) -> Floats:
        return np.array([frame.matrix for frame in self.frames])

    def poses(self) -> Poses:
        return Poses(self.matrices()[:, :3, 3], nearest_rotation(self.matrices()[:, :3, :3]))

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
        return Mount(parents, nearest_rotation(parents[:, :3, :3]) @ delta, mode), correction


def _keeps_angles(matrices: Floats) -> bool:
    linear = matrices[:, :3, :3]
    scales = np.linalg.svd(linear, compute_uv=False)
    return bool((np.linalg.det(linear) > 0).all() and (scales[:, 2] > 0.999 * scales[:, 0]).all())
