"""Solving one shot: snapshot, pure computation, one write. The buttons, the command and the API all come here."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object, ViewLayer
from mathutils import Matrix

from ...core.progress import Work, portion
from ...shots.editing.mirroring import better_side
from ...shots.model import Pin
from ...shots.report import Report, frames_label
from ...shots.review.assess import assess
from ...shots.solve import Solution, solve
from ...shots.staging import staged
from ..data.keys.animation import active_curves
from ..data.keys.clock import Clock
from ..data.keys.splicing import Window
from ..data.narrowing import camera_data
from ..data.transaction import Transaction
from ..properties.access import scene_of
from ..properties.shot import CamOnShot
from ..properties.shot_queries import asked_range, frame_range, sets_lens, shots_of
from ..properties.stored_report import report_fields, stored_report
from ..scene.camera import check_camera
from ..scene.ray_casters import FALLBACK, FALLBACK_NOTE
from . import settings
from .camera_keys import ShotWriter, window_for
from .cameras import camera_for, existing_camera
from .directions import directions_for
from .live import kept_scene
from .live.kept_scene import KeptScene
from .snapshot import Purpose, take_snapshot
from .stored.shot_list import store_result


def solve_shot(
    shot: CamOnShot,
    view_layer: ViewLayer,
    changes: Transaction,
    part: tuple[int, int] | None = None,
    is_warm: bool = False,
) -> Work[tuple[Report, KeptScene | None]]:
    """Solve a shot whose range `Timing` has settled, and key its camera. Bad input is refused before any write.

    Also returns what was read, if a later solve can use it. `is_warm` starts from the present move.
    """
    scene = scene_of(shot)
    settings.check_settings(shot)
    kept_scene.forget()  # to make room
    purpose = Purpose.SOLVE if existing_camera(shot) or scene.camera else Purpose.NEW_CAMERA
    is_new_camera, solved = existing_camera(shot) is None, 0.8 if part else 1
    with camera_for(shot, changes) as camera:
        check_camera(camera, scene, shot.use_focus, sets_lens(shot))
        directions = yield from portion(directions_for(shot, camera, view_layer, part), 0, 0.02)
        snapshot = yield from portion(take_snapshot(shot, camera, view_layer, directions, purpose), 0.02, 0.3)
        window = window_for(scene, shot, camera, directions.span, is_new_camera)
        (mount, correction), shot_scene = snapshot.camera.mount(window), snapshot.shot_scene()
        solution = yield from portion(solve(shot_scene, mount, stored_report(shot) if is_warm else None), 0.3, solved)
    report, notes = solution.report, []
    if purpose is Purpose.NEW_CAMERA:
        data = camera_data(camera)
        data.clip_start, data.clip_end = snapshot.shot.lens.near[0], snapshot.shot.lens.far[0]
    if correction is not None:
        corrected = np.array(camera.matrix_parent_inverse) @ correction
        changes.set(camera, matrix_parent_inverse=Matrix(corrected.tolist()))
        notes.append("The camera's parent inverse now cancels its parent's uneven scale.")
    writing = write_keys(shot, camera, view_layer, changes, window, solution, snapshot.focal_length)
    notes += yield from portion(writing, solved, solved)
    if part:
        report = yield from portion(_measure_whole(shot, camera, view_layer, report), 0.8, 1)
    is_reusable = not part and correction is None
    return store_report(shot, changes, report, notes), KeptScene(
        snapshot, directions, shot_scene
    ) if is_reusable else None


def write_keys(
    shot: CamOnShot,
    camera: Object,
    view_layer: ViewLayer,
    changes: Transaction,
    window: Window,
    solution: Solution,
    focal_length: float | None,
) -> Work[list[str]]:
    """Key the camera and make it the shot's. Returns notes for the report."""
    scene, notes = scene_of(shot), _scene_notes(shot, camera, solution.report)
    writer = ShotWriter(camera, view_layer, window, changes)
    yield from writer.write(solution.keys, shot.use_focus, focal_length)
    changes.set(shot, camera=camera)
    changes.set(scene, camera=scene.camera or camera)
    return notes + writer.notes


def store_report(shot: CamOnShot, changes: Transaction, report: Report, notes: list[str]) -> Report:
    report = replace(report, notes=(*report.notes, *notes))
    store_result(shot, changes, **report_fields(report))
    return report


def _scene_notes(shot: CamOnShot, camera: Object, report: Report) -> list[str]:
    notes = [FALLBACK_NOTE] if report.ray_caster == FALLBACK.name else []
    if bpy.app.autoexec_fail:
        notes.append("This file's scripts are off, so drivers that need Python did not run.")
    clock = Clock.of(scene_of(shot))
    if (cut := frame_range(shot)) != asked_range(shot):
        notes.append(f"Under this Time Stretching, markers cannot cut on every frame. It has {frames_label(*cut)}.")
    own = {other.result.marker for other in shots_of(scene_of(shot))}
    for marker in scene_of(shot).timeline_markers:
        inside = report.first_frame < clock.first_frame_from(marker.frame) <= report.last_frame
        if inside and marker.camera not in (None, camera) and marker.name not in own:
            notes.append(f"The marker {marker.name!r} cuts away from this shot. Remove or unbind it.")
    return notes


def _measure_whole(shot: CamOnShot, camera: Object, view_layer: ViewLayer, part: Report) -> Work[Report]:
    """Make the report for the whole shot, after a part of it was solved again."""
    directions = yield from directions_for(shot, camera, view_layer, None)
    snapshot = yield from portion(take_snapshot(shot, camera, view_layer, directions, Purpose.MEASURE), 0, 0.7)
    (eyes, rotations), shot_scene = snapshot.camera.poses(), snapshot.shot_scene()
    opening = replace(shot_scene.shot, pins=(Pin(0, eyes[0], rotations[0], "the opening"),))
    shot_scene = better_side(staged(replace(shot_scene, shot=opening)))
    earlier, (first, last) = stored_report(shot), frame_range(shot)
    cuts = [cut for cut in (earlier.cuts if earlier else ()) if not part.first_frame < cut <= part.last_frame]
    indices = tuple(sorted(cut - first for cut in [*cuts, *part.cuts] if first < cut <= last))
    start, end = map(Clock.of(scene_of(shot)).time, (first, last))
    key_count = max(sum(start <= key.co.x <= end for key in c.keyframe_points) for c in active_curves(camera))
    return (yield from portion(assess(shot_scene, eyes, rotations, indices, key_count), 0.7, 1))
