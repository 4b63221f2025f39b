"""Solving one shot: snapshot, pure computation, one write. The buttons, the command and the API all come here."""

from contextlib import nullcontext
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object, ViewLayer
from mathutils import Matrix

from ...core.errors import CamOnError
from ...core.progress import Work, portion
from ...floors.walk_through import with_walk_through
from ...shots.editing.mirroring import better_side
from ...shots.model import Pin
from ...shots.motions import MOTIONS
from ...shots.report import Report, frames_label
from ...shots.review.assess import assess
from ...shots.rigging.joints import Ride, own_channels
from ...shots.rigging.keys import Linkage
from ...shots.solve import Solution, solve
from ...shots.solvers import SOLVERS
from ...shots.staging import staged
from ..data.keys.animation import active_curves
from ..data.keys.clock import Clock
from ..data.narrowing import camera_data
from ..data.transaction import Transaction
from ..properties.access import scene_of
from ..properties.shot import CamOnShot
from ..properties.shot_queries import asked_range, frame_range, shots_of
from ..properties.stored_report import report_fields, stored_report
from ..scene.ray_casters import FALLBACK, FALLBACK_NOTE
from . import rough_moves, settings
from .cameras import camera_for, existing_camera
from .directions import Directions, directions_for
from .live import kept_scene
from .live.kept_scene import KeptScene
from .rigs.controls import rig_error
from .rigs.reading import check_move, read_joints, read_move, settle_inverses
from .rigs.rig import Rig, rig_for
from .rigs.writing import ShotWriter, handles_for, window_for
from .snapshot import Purpose, Snapshot, take_snapshot
from .stored.shot_list import store_result

LAYERS_NOTE = "Noise and additive layers play on top of this move. The report measures it without them."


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
    settings.check_settings(shot)
    kept_scene.forget()  # to make room
    is_new_camera, solved = existing_camera(shot) is None, 0.8 if part else 0.98
    purpose = Purpose.NEW_CAMERA if is_new_camera and not scene_of(shot).camera else Purpose.SOLVE
    if is_new_camera and (part or shot.use_rough_move):
        raise CamOnError("There is no move to keep, since the shot has no camera. Pick the camera that you animated.")
    with camera_for(shot, changes) as camera:
        settle_inverses(rig := rig_for(shot, camera), view_layer, changes)
        directions, linkage, is_new_start = yield from portion(_read_camera(shot, rig, view_layer, part), 0, 0.02)
        snapshot = yield from portion(take_snapshot(shot, camera, view_layer, directions, purpose), 0.02, 0.3)
        window, correction = window_for(scene_of(shot), shot, camera, directions.span, is_new_camera), None
        if rig.is_plain:
            mount, correction = snapshot.camera.mount(window)
            linkage = linkage._replace(joints=own_channels(mount), handles=handles_for(shot, camera, directions.span))
        shot_scene = snapshot.shot_scene()
        if shot_scene.shot.motion.kind.is_walk:
            shot_scene = yield from portion(with_walk_through(shot_scene, snapshot.obstacles), 0.3, 0.3)
        solution = yield from portion(solve(shot_scene, linkage, stored_report(shot) if is_warm else None), 0.3, solved)
    report, notes = solution.report, []
    if purpose is Purpose.NEW_CAMERA:
        data = camera_data(camera)
        data.clip_start, data.clip_end = snapshot.shot.lens.near[0], snapshot.shot.lens.far[0]
    if correction is not None:
        corrected = np.array(camera.matrix_parent_inverse) @ correction
        changes.set(camera, matrix_parent_inverse=Matrix(corrected.tolist()))
        notes.append("The camera's parent inverse now cancels its parent's uneven scale.")
    # Solve All keeps its `changes` when one shot fails, so a write that may be refused is an attempt of its own.
    with nullcontext(changes) if rig.is_plain else changes.attempt() as attempt:
        writer = ShotWriter(rig, view_layer, window, attempt, keeps_spare=is_new_start)
        notes += yield from portion(write_keys(shot, writer, attempt, solution, snapshot.lens_setting), solved, solved)
        if not rig.is_plain:
            notes += yield from portion(_check(rig, view_layer, snapshot, solution), solved, solved)
    rough = directions.rough
    changes.set(shot.result, rough_move=rough_moves.packed(window.first, rough, solution.keys.poses) if rough else "")
    if rough:
        notes.append(rough_moves.change_note(rough, solution.keys.poses))
    if part:
        report = yield from portion(_measure_whole(shot, rig, view_layer, report), 0.8, 1)
    # A warm solve reads nothing of the scene again, so it can serve only a camera that is keyed from the goals alone.
    is_given = shot_scene.shot.rough or directions.leader or snapshot.shot.lens.parallel_depth
    is_reusable = rig.is_plain and not (part or is_given) and correction is None
    return store_report(shot, changes, report, notes), KeptScene(
        snapshot, directions, shot_scene
    ) if is_reusable else None


def _read_camera(
    shot: CamOnShot, rig: Rig, view_layer: ViewLayer, part: tuple[int, int] | None
) -> Work[tuple[Directions, Linkage, bool]]:
    """Also tells whether Keep My Move starts from a new move. A plain camera's joints come with the snapshot."""
    directions = yield from directions_for(shot, rig, view_layer, part)
    span, present, is_new_start = directions.span, None, False
    joints = () if rig.is_plain else (yield from read_joints(rig, view_layer, span.frames))
    if joints and isinstance(joints[0], Ride):
        if "CURVE" not in SOLVERS[shot.solver].motions or not (MOTIONS[shot.motion].is_free or shot.motion == "CURVE"):
            raise rig_error(
                f"Camera {rig.camera.name!r} has to follow its path", "Use Free motion and the Hybrid solver"
            )
        directions = replace(directions, rail=joints[0].rail(shot.end_to_end))
    if shot.use_rough_move:
        present, _ = yield from read_move(rig, view_layer, span.frames)
        rough, is_new_start = rough_moves.start_of(shot, span.first, present)
        directions = replace(directions, rough=rough)
    return directions, Linkage(joints, present, span.joins_before or span.joins_after), is_new_start


def _check(rig: Rig, view_layer: ViewLayer, snapshot: Snapshot, solution: Solution) -> Work[list[str]]:
    """Check the keyed rig against the solution. Returns notes for the report."""
    shot, keys = snapshot.shot, solution.keys
    magnification = shot.lens.magnification * keys.lens.at_frames(shot.frame_count)[:, 0] ** shot.lens.zoom_power
    frames = range(shot.first_frame, shot.first_frame + shot.frame_count)
    yield from check_move(rig, view_layer, frames, keys.poses, magnification)
    return [LAYERS_NOTE] if rig.layered_blocks else []


def write_keys(
    shot: CamOnShot, writer: ShotWriter, changes: Transaction, solution: Solution, lens_setting: float | None
) -> Work[list[str]]:
    """Key the writer's camera and make it the shot's. Returns notes for the report."""
    scene, camera = scene_of(shot), writer.camera
    notes = _scene_notes(shot, camera, solution.report)
    yield from writer.write(solution.keys, shot.use_focus, lens_setting)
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


def _measure_whole(shot: CamOnShot, rig: Rig, view_layer: ViewLayer, part: Report) -> Work[Report]:
    """Make the report for the whole shot, after a part of it was solved again."""
    camera, directions = rig.camera, (yield from directions_for(shot, rig, view_layer, None))
    snapshot = yield from portion(take_snapshot(shot, camera, view_layer, directions, Purpose.MEASURE), 0, 0.7)
    (eyes, rotations), shot_scene = snapshot.camera.poses(), snapshot.shot_scene()
    opening = replace(shot_scene.shot, pins=(Pin(0, eyes[0], rotations[0], "the opening"),))
    shot_scene = better_side(staged(replace(shot_scene, shot=opening)))
    earlier, (first, last) = stored_report(shot), frame_range(shot)
    cuts = [cut for cut in (earlier.cuts if earlier else ()) if not part.first_frame < cut <= part.last_frame]
    indices = tuple(sorted(cut - first for cut in [*cuts, *part.cuts] if first < cut <= last))
    start, end = map(Clock.of(scene_of(shot)).time, (first, last))
    curves = active_curves(rig.channels[0].block)
    key_count = max((sum(start <= key.co.x <= end for key in curve.keyframe_points) for curve in curves), default=0)
    return (yield from portion(assess(shot_scene, eyes, rotations, indices, key_count), 0.7, 1))
