"""Solving one shot: snapshot, pure computation, one write. The buttons, the command and the API all come here."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..geometry.curves import Keys
from ..progress import Work, portion
from ..shots.assess import assess
from ..shots.channels import CameraKeys
from ..shots.model import Pin
from ..shots.report import Report
from ..shots.sides import better_side
from ..shots.solve import solve
from . import settings, store
from .animation import active_curves, animated_paths
from .camera import FOCUS_PATH, check_camera, rotation_path
from .casters import FALLBACK, FALLBACK_NOTE
from .keyframes import Span
from .opening import directions_for
from .results import report_fields, stored_report
from .shot_cameras import camera_for, existing_camera
from .snapshot import Purpose, Snapshot, take_snapshot
from .transaction import Transaction


def solve_shot(shot: Any, view_layer: Any, changes: Transaction, part: tuple[int, int] | None = None) -> Work[Report]:
    """The shot's range must be settled. Bad input is refused before anything is written."""
    scene = shot.id_data
    settings.check_settings(shot)
    purpose = Purpose.SOLVE if existing_camera(shot) or scene.camera else Purpose.NEW_CAMERA
    with camera_for(shot, changes) as camera:
        check_camera(camera, scene, shot.use_focus, store.sets_lens(shot))
        directions = yield from portion(directions_for(shot, camera, view_layer, part), 0, 0.02)
        snapshot = yield from portion(take_snapshot(shot, camera, view_layer, directions, purpose), 0.02, 0.3)
        span = directions.span
        mount, correction = snapshot.camera.mount(span.first, span.last)
        keys, report = yield from portion(solve(snapshot.stage(), mount), 0.3, 0.8 if part else 1)
    notes = [*report.notes, *_circumstances(shot, camera, report)]
    if purpose is Purpose.NEW_CAMERA:
        camera.data.clip_start, camera.data.clip_end = snapshot.shot.lens.near[0], snapshot.shot.lens.far[0]
    if correction is not None:
        changes.set(
            camera, matrix_parent_inverse=Matrix((np.array(camera.matrix_parent_inverse) @ correction).tolist())
        )
        notes.append("The camera's parent inverse now cancels its parent's uneven scale.")
    spares = dict.fromkeys(filter(None, _write_keys(shot, camera, snapshot, keys, span, changes)))
    notes += [f"Your own keys were in the way. They are kept in the action {spare!r}." for spare in spares]
    changes.set(shot, camera=camera)
    changes.set(scene, camera=scene.camera or camera)
    if part:
        report = yield from portion(_measure_whole(shot, view_layer, report), 0.8, 1)
    report = replace(report, notes=tuple(notes))
    changes.set(shot.result, **report_fields(report))
    return report


def _circumstances(shot: Any, camera: Any, report: Report) -> list[str]:
    notes = [FALLBACK_NOTE] * (report.ray_caster == FALLBACK.name)
    if bpy.app.autoexec_fail:
        notes.append("This file's scripts are off, so drivers that need Python did not run.")
    own = {other.result.marker for other in shot.id_data.camon.shots}
    for marker in shot.id_data.timeline_markers:
        inside = report.first_frame < marker.frame <= report.last_frame
        if inside and marker.camera not in (None, camera) and marker.name not in own:
            notes.append(f"The marker {marker.name!r} cuts away from this shot. Remove or unbind it.")
    return notes


def _write_keys(
    shot: Any, camera: Any, snapshot: Snapshot, keys: CameraKeys, span: Span, changes: Transaction
) -> list[str | None]:
    """Returns what each write says about a spare action."""
    spares = [changes.keys.write(camera, {"location": keys.location, rotation_path(camera): keys.rotation}, span)]
    if shot.use_focus:
        spares.append(changes.keys.write(camera.data, {FOCUS_PATH: keys.focus}, span))
        changes.set(camera.data.dof, use_dof=True)
    if focal := snapshot.focal_length:
        lens = replace(keys.zoom, values=focal * keys.zoom.values, slopes=focal * keys.zoom.slopes)
        spares.append(_write_lens(shot, camera, lens, span, changes))
    return spares


def _write_lens(shot: Any, camera: Any, lens: Keys, span: Span, changes: Transaction) -> str | None:
    data = camera.data
    others = [other for other in shot.id_data.camon.shots if other != shot and other.camera]
    replaced = [o for o in others if o.from_arguments and store.frame_range(o) == store.frame_range(shot)]
    is_shared = any(other.camera.data == data for other in others if other not in replaced)
    if "lens" in animated_paths(data):
        return changes.keys.write(data, {"lens": lens}, span)
    if not np.ptp(lens.values) and (not is_shared or abs(lens.values[0, 0] - data.lens) < 1e-2):
        changes.set(data, lens=lens.values[0, 0])
        return None
    if is_shared:  # the other shots keep the lens that they were solved for
        for frame in (span.first - 1, span.last + 1):
            held = Keys(np.zeros(1), np.array([[data.lens]]), np.zeros((1, 1)), np.ones(1, dtype=bool))
            changes.keys.write(data, {"lens": held}, Span(frame, frame))
    return changes.keys.write(data, {"lens": lens}, span)


def _measure_whole(shot: Any, view_layer: Any, part: Report) -> Work[Report]:
    """After part of a shot was solved again, the report still covers all of it."""
    directions = yield from directions_for(shot, shot.camera, view_layer, None)
    snapshot = yield from portion(take_snapshot(shot, shot.camera, view_layer, directions, Purpose.MEASURE), 0, 0.7)
    (eyes, rotations), stage = snapshot.camera.poses(), snapshot.stage()
    opening = replace(stage.shot, pins=(Pin(0, eyes[0], rotations[0], "the opening"),))
    stage = better_side(replace(stage, shot=opening))
    earlier, (first, last) = stored_report(shot), store.frame_range(shot)
    cuts = [cut for cut in (earlier.cuts if earlier else ()) if not part.first_frame < cut <= part.last_frame]
    indices = tuple(sorted(cut - first for cut in [*cuts, *part.cuts] if first < cut <= last))
    key_count = max(sum(first <= key.co.x <= last for key in c.keyframe_points) for c in active_curves(shot.camera))
    return (yield from portion(assess(stage, eyes, rotations, indices, key_count), 0.7, 1))
