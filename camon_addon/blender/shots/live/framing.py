"""How the shot's camera frames a subject on the current frame, for the handles that the artist drags."""

import math
from typing import NamedTuple

import numpy as np
from bpy.types import Collection, ViewLayer

from ....geometry.arrays import Floats, transform
from ....geometry.lens import Lens
from ....geometry.rotations import angles_of
from ...data.matrices import to_array
from ...data.narrowing import camera_data, present
from ...properties.access import scene_of
from ...properties.shot import CamOnShot
from ...properties.shot_queries import frame_range, subject_name, subject_target
from ...scene.members import with_attached
from . import kept_scene

SHAPED = ("MESH", "CURVE", "FONT", "SURFACE", "META", "POINTCLOUD")


class Framing(NamedTuple):
    """A subject's box in frame units, and the values of its goals that would keep it as it is."""

    low: Floats
    high: Floats
    position: Floats
    azimuth: float
    elevation: float

    @property
    def size(self) -> float:
        return float((self.high - self.low).max())


class _Shape(NamedTuple):
    outline: Floats
    centre: Floats
    axes: Floats
    anchor: Floats | None


def framing_of(shot: CamOnShot, index: int, view_layer: ViewLayer) -> Framing | None:
    """Return None if the playhead is outside the shot, or the subject is gone or behind the camera."""
    scene, (first, last) = scene_of(shot), frame_range(shot)
    if shot.camera is None or shot.camera.type != "CAMERA" or not first <= scene.frame_current <= last:
        return None
    if (shape := _solved_shape(shot, index) or _rough_shape(shot, index, view_layer)) is None:
        return None
    depsgraph, render, data = present(view_layer.depsgraph), scene.render, camera_data(shot.camera)
    camera = shot.camera.evaluated_get(depsgraph)
    output = {"x": render.resolution_x, "y": render.resolution_y}
    projection = camera.calc_matrix_camera(
        depsgraph, **output, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
    )
    lens = Lens.from_matrices(to_array(projection)[None], np.array([data.clip_start]), np.array([data.clip_end]))
    pose = to_array(camera.matrix_world.normalized())
    points = np.vstack([shape.centre if shape.anchor is None else shape.anchor, shape.outline])
    x, y, depth = lens.project(np.zeros(1, int), pose[None, None, :3, 3], pose[None, None, :3, :3], points[None])
    if depth.min() < data.clip_start:
        return None
    on_screen = np.column_stack([x.ravel(), y.ravel()])
    low, high = on_screen[1:].min(axis=0), on_screen[1:].max(axis=0)
    azimuth, elevation = angles_of((pose[:3, 3] - shape.centre) @ shape.axes)
    return Framing(
        low, high, (low + high) / 2 if shape.anchor is None else on_screen[0], float(azimuth), float(elevation)
    )


def settle_side(shot: CamOnShot, view_layer: ViewLayer) -> None:
    """Switch Either Side off, and store the goals on the camera's side, so that a drag means what it shows."""
    if not shot.may_mirror:
        return
    main, framing, shot.may_mirror = shot.subjects[0], framing_of(shot, 0, view_layer), False
    if framing is None:
        return
    agreement = main.use_view * math.sin(main.azimuth) * math.sin(framing.azimuth)
    agreement += main.use_position * (main.position[0] - 0.5) * (framing.position[0] - 0.5)
    for subject in shot.subjects if agreement < 0 else ():
        subject.azimuth, subject.position = -subject.azimuth, (1 - subject.position[0], subject.position[1])


def _solved_shape(shot: CamOnShot, index: int) -> _Shape | None:
    """The subject as the last solve read it, which knows its part, its eyes and its front."""
    kept = kept_scene.last_kept(shot)
    if kept is None or [each.name for each in kept.snapshot.shot.subjects] != list(map(subject_name, shot.subjects)):
        return None
    subject, row = kept.snapshot.shot.subjects[index], scene_of(shot).frame_current - kept.snapshot.shot.first_frame
    if not (0 <= row < len(subject.present) and subject.present[row]):
        return None
    anchor = None if subject.anchor is None else subject.anchor[row]
    return _Shape(subject.outline[row], subject.centre[row], subject.axes[row], anchor)


def _rough_shape(shot: CamOnShot, index: int, view_layer: ViewLayer) -> _Shape | None:
    """The boxes of the subject's objects in the viewport, for as long as no solve has read the scene."""
    target, depsgraph = subject_target(shot.subjects[index]), present(view_layer.depsgraph)
    roots = list(target.all_objects) if isinstance(target, Collection) else [target] if target else []
    members = [obj for obj in with_attached(roots, view_layer.objects) if obj.name in view_layer.objects]
    shaped = [obj.evaluated_get(depsgraph) for obj in members if obj.type in SHAPED and not obj.hide_render]
    if not shaped:
        return None
    outline = np.concatenate([transform(to_array(obj.matrix_world), np.array(obj.bound_box)) for obj in shaped])
    return _Shape(outline, outline.mean(axis=0), to_array(roots[0].matrix_world.normalized())[:3, :3], None)
