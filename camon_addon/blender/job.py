"""Solving a stored shot: snapshot, pure computation, one write. The button, the command and the API all come here."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..errors import CamOnError
from ..geometry.world import World
from ..progress import Work, portion
from ..shots.channels import CameraKeys
from ..shots.goals import Stage
from ..shots.report import Report
from ..shots.solve import solve
from .camera import FOCUS_PATH, check_camera, rotation_path
from .casters import FALLBACK, FALLBACK_NOTE, choose_caster
from .formats import check_scene, stamp
from .keyframes import keys_written
from .results import store_report
from .snapshot import Snapshot, take_snapshot
from .store import frame_range

NEW_CAMERA_LENS = 24  # millimetres: wide enough for rooms


def solve_shot(shot: Any, view_layer: Any) -> Work[Report]:
    scene = shot.id_data
    check_scene(scene)
    if not shot.subjects:
        raise CamOnError(f"{shot.name} has no subject. Select the character to film, and add it to the shot.")
    is_new = not (shot.camera or scene.camera or _cameras(scene))
    with _camera_for(shot) as camera:
        check_camera(camera, scene, shot.use_focus)
        snapshot = yield from portion(take_snapshot(shot, camera, view_layer, fit_clipping=is_new), 0, 0.3)
        keys, report = yield from portion(solve(stage_of(snapshot), snapshot.mount), 0.3, 1)
        if is_new:
            camera.data.clip_start, camera.data.clip_end = snapshot.shot.lens.near[0], snapshot.shot.lens.far[0]
        return _write(shot, camera, snapshot, keys, report)


def stage_of(snapshot: Snapshot) -> Stage:
    return Stage(snapshot.shot, snapshot.guide, World(snapshot.obstacles, snapshot.shot.frame_count, choose_caster()))


def _cameras(scene: Any) -> list[Any]:
    return sorted((obj for obj in scene.objects if obj.type == "CAMERA"), key=lambda obj: obj.name)


@contextmanager
def _camera_for(shot: Any) -> Iterator[Any]:
    scene = shot.id_data
    if camera := shot.camera or scene.camera or next(iter(_cameras(scene)), None):
        yield camera
        return
    data = bpy.data.cameras.new("Camera")
    data.lens = NEW_CAMERA_LENS
    camera = bpy.data.objects.new("Camera", data)
    scene.collection.objects.link(camera)
    try:
        yield camera
    except BaseException:
        with suppress(ReferenceError):
            bpy.data.batch_remove([camera, data])
        raise


def _write(shot: Any, camera: Any, snapshot: Snapshot, keys: CameraKeys, report: Report) -> Report:
    scene, (first, last) = shot.id_data, frame_range(shot)
    notes = list(report.notes)
    if report.ray_caster == FALLBACK.name:
        notes.append(FALLBACK_NOTE)
    if snapshot.parent_correction is not None:
        notes.append("The camera's parent inverse now cancels its parent's uneven scale.")
    if bpy.app.autoexec_fail:
        notes.append("This file's scripts are off, so drivers that need Python did not run.")
    writes = {camera: {"location": keys.location, rotation_path(camera): keys.rotation}}
    if shot.use_focus:
        writes[camera.data] = {FOCUS_PATH: keys.focus}
    with keys_written(writes, first, last) as spares:
        notes += [f"Your own keys were in the way. They are kept in the action {spare!r}." for spare in spares]
        report = replace(report, notes=tuple(notes))
        store_report(shot, report)
    if snapshot.parent_correction is not None:
        corrected = np.array(camera.matrix_parent_inverse) @ snapshot.parent_correction
        camera.matrix_parent_inverse = Matrix(corrected.tolist())
    if shot.use_focus:
        camera.data.dof.use_dof = True
    stamp(scene.camon)
    stamp(shot).camera = camera
    scene.camera = scene.camera or camera
    return report
