"""Solve on a Copy: a plain camera takes the place of one that cannot be keyed, and starts with its move."""

import bpy
import numpy as np
from bpy.types import Object, ViewLayer

from ....core.errors import CamOnError
from ....core.progress import Work
from ....geometry.curves import fit_keys, jumps_in
from ....geometry.rotations import to_channels
from ...data.keys.animation import driven_paths
from ...data.keys.clock import Clock
from ...data.keys.splicing import Window
from ...data.narrowing import camera_data, present
from ...data.transaction import Transaction
from ...properties.access import scene_of
from ...properties.shot import CamOnShot
from ...properties.shot_queries import frame_range
from ...scene.camera_channels import lens_path
from ..cameras import existing_camera
from ..timing import check_range
from .probing import Prober

FINE, COARSE = 2e-4, 1e-3  # in metres, radians and millimetres alike


def switch_to_copy(shot: CamOnShot, view_layer: ViewLayer, changes: Transaction) -> Work[None]:
    """Give the shot a plain copy of its camera. The scene shows the copy wherever it showed that camera."""
    scene, original = scene_of(shot), existing_camera(shot)
    if original is None or original.type != "CAMERA":
        raise CamOnError("There is no camera to copy. Solve Camera makes a new one.")
    ends = [scene.frame_start, scene.frame_end, *frame_range(shot)]
    check_range(min(ends), max(ends))
    copy = yield from plain_copy(
        original, f"{original.name} Copy", view_layer, range(min(ends), max(ends) + 1), changes
    )
    changes.set(shot, camera=copy)
    for viewer in (scene, *scene.timeline_markers):
        if viewer.camera == original:
            changes.set(viewer, camera=copy)


def plain_copy(original: Object, name: str, view_layer: ViewLayer, frames: range, changes: Transaction) -> Work[Object]:
    """Add a camera without parent, constraints or drivers, and key the original's move and lens on it."""
    scene, (track, _) = scene_of(view_layer), (yield from Prober(original, view_layer, frames).play(lambda _: []))
    data = camera_data(original).copy()
    copy = bpy.data.objects.new(name, data)
    changes.remove_on_failure(copy, data)
    scene.collection.objects.link(copy)
    for path in driven_paths(data) & {"shift_x", "shift_y"}:  # it belongs to the rig's own framing
        setattr(data, path, 0)
    data.animation_data_clear()
    data.name, data.type = name, "ORTHO" if data.type == "ORTHO" else "PERSP"
    present(data.dof).focus_object = None
    (eyes, rotations), lenses = track.poses(), np.array([[frame.lens_setting] for frame in track.frames])
    cuts, window = jumps_in(eyes, 100 * COARSE), Window(Clock.of(scene), frames[0], frames[-1])
    channels = {"location": eyes, "rotation_euler": to_channels(rotations, "XYZ")}
    for block, values in ((copy, channels), (data, {lens_path(data): lenses})):
        for path, rows in values.items():
            setattr(block, path, rows[0] if rows.shape[1] > 1 else rows[0, 0])
            if np.ptp(rows, axis=0).max() > FINE:
                changes.keys.write(block, {path: fit_keys(rows, cuts, FINE, COARSE)}, window)
    return copy
