"""Ways for the artist to choose a shot by eye: among alternatives, or by posing the camera."""

import base64
from dataclasses import replace
from itertools import product

import bpy
import numpy as np
from bpy.types import Camera, Object, ViewLayer
from mathutils import Matrix

from ...core.errors import CamOnError
from ...core.progress import Progress, Work, drain, portion
from ...geometry.arrays import Floats
from ...geometry.rotations import level_rotation
from ...shots.editing.mirroring import better_side
from ...shots.goals import SUBJECT_GOALS
from ...shots.motions import MOTIONS
from ...shots.report import Report, frames_label
from ...shots.scene import CameraBatch, ShotScene
from ...shots.solvers import DEFAULT_SOLVER
from ...shots.solvers.pareto.alternatives import Alternative, find_alternatives
from ...shots.thumbnail import thumbnail
from ..data.keys.animation import animated_paths
from ..data.keys.clock import Clock
from ..data.keys.keyframes import Span
from ..data.transaction import transaction
from ..properties import shot_queries
from ..properties.access import scene_of
from ..properties.camera_layer import pose_without_layer
from ..properties.scene_checks import check_scene
from ..properties.shot import CamOnShot
from ..properties.stored_report import PinPose, StoredAlternative, pack, stored_alternatives
from ..scene.viewport import Viewpoint
from . import settings
from .cameras import camera_for, existing_camera
from .directions import Directions, directions_for
from .rigs.rig import rig_of
from .sequence import errors_named, solve_one
from .snapshot import Purpose, take_snapshot
from .stored.pins import swap_alternative
from .stored.shot_list import store_result
from .timing import Timing

PLAIN_GREY = (0.6, 0.6, 0.6)


def offer_alternatives(shot: CamOnShot, view_layer: ViewLayer) -> Work[list[StoredAlternative]]:
    """Find a few clearly different ways to film the shot, and store them on it."""
    check_scene(scene_of(shot))
    with transaction() as changes, errors_named(shot), camera_for(shot, None) as camera:
        settings.check_settings(shot)
        rig, motion = rig_of(camera, scene_of(shot)), MOTIONS[shot.motion]
        if shot.use_rough_move or motion.is_walk or motion.has_leader:
            raise CamOnError("Its path is given, so it has no alternatives. Use Free motion, without Keep My Move.")
        yield from portion(Timing(view_layer, changes).settle(shot), 0, 0.02)
        directions = yield from portion(directions_for(shot, rig, view_layer, None), 0.02, 0.03)
        if MOTIONS[shot.motion].stays_in_place and any(pin.strict for pin in directions.pins):
            raise CamOnError("A pin or its opening already fixes this camera. Remove that to have a choice.")
        directions = replace(directions, pins=())
        snapshot = yield from portion(take_snapshot(shot, camera, view_layer, directions, Purpose.DRAW), 0.03, 0.2)
        shot_scene, offers = better_side(snapshot.shot_scene()), []
        for alternative in (yield from portion(find_alternatives(shot_scene), 0.2, 0.92)):
            yield Progress(0.95, "Drawing thumbnails")
            pixels = thumbnail(shot_scene, alternative.shown_at, alternative.cameras[alternative.shown_at], _colour_of)
            offers.append(
                {
                    "poses": _poses(alternative, shot.motion, shot_scene.shot.first_frame),
                    "scores": [(each.subject, each.goal, each.score) for each in alternative.scores],
                    "pixels": base64.b64encode(pixels.tobytes()).decode(),
                }
            )
        store_result(shot, changes, alternatives=pack(offers))
    return offers


def _poses(alternative: Alternative, motion: str, first_frame: int) -> list[PinPose]:
    """Return the poses to pin: all for Free motion, and one for a motion that cannot pass through more."""
    frames = list(alternative.cameras) if MOTIONS[motion].is_free else [alternative.shown_at]
    cameras = [alternative.cameras[frame] for frame in frames]
    turns = [Matrix(level_rotation(camera.aims[0]).tolist()).to_quaternion() for camera in cameras]
    return [(first_frame + f, c.eyes[0].tolist(), turn[:]) for f, c, turn in zip(frames, cameras, turns, strict=True)]


def _colour_of(name: str) -> tuple[float, ...]:
    material = getattr(bpy.data.objects.get(name), "active_material", None)
    return tuple(material.diffuse_color[:3]) if material else PLAIN_GREY


def apply_alternative(shot: CamOnShot, view_layer: ViewLayer, index: int) -> Work[Report]:
    """Solve the shot through an alternative's poses. They stay as loose pins, so later solves keep to it."""
    check_scene(scene_of(shot))
    offers = stored_alternatives(shot)
    if not 0 <= index < len(offers):
        raise CamOnError(f"{shot.name} has no alternative {index + 1}. Use Find Alternatives first.")
    with transaction() as changes:
        changes.on_failure(scene_of(shot), swap_alternative, shot, swap_alternative(shot, offers[index]["poses"]))
        changes.set(shot, solver=DEFAULT_SOLVER.name)
        return (yield from solve_one(shot, view_layer))


def match_view(shot: CamOnShot, view_layer: ViewLayer, seen_from: Viewpoint | Object | None = None) -> None:
    """Set each subject's size, view angle and position from how it is framed on the current frame.

    That is by the shot's camera, unless a viewport's eye or another camera is given. The shot then takes that lens too.
    """
    scene, own = scene_of(shot), existing_camera(shot) or scene_of(shot).camera
    check_scene(scene)
    seen_from, frame, (first, last) = seen_from or own, scene.frame_current, shot_queries.frame_range(shot)
    with errors_named(shot):
        if seen_from is None or not shot.subjects:
            raise CamOnError("Matching needs a camera and a subject. Add them, and frame the subject.")
        if not first <= frame <= last:
            raise CamOnError(
                f"The playhead is on frame {frame}, outside this shot. "
                f"Go to one of {frames_label(first, last)}, or pick the shot that is there."
            )
        view_layer.update()
        shot_scene, pose, lens = _framing(shot, view_layer, seen_from, frame)
        camera = CameraBatch(shot_scene, np.zeros(1, int), pose[None, None, :3, 3], pose[None, None, :3, :3])
        for index, subject in enumerate(shot_scene.shot.subjects):
            if subject.weight.any() and not (np.abs(camera.place(index) - 0.5) <= 0.5).all():
                raise CamOnError(f"{subject.name!r} is not in the camera's frame. Frame it, or give it no weight.")
    for (index, stored), kind in product(enumerate(shot.subjects), SUBJECT_GOALS):
        goal = kind.load()(kind, shot_scene.shot, shot_scene.guide, index)
        if not goal.is_matched:
            continue
        setattr(stored, kind.switch, True)
        measured = goal.measure(camera)[0, 0].tolist()
        for name, value in zip(kind.wanted, measured if len(kind.wanted) > 1 else [measured], strict=True):
            setattr(stored, name, value)
            if stored.path_from_id(name) in animated_paths(scene):
                stored.keyframe_insert(name, frame=Clock.of(scene).time(frame))
    shot.may_mirror, shot.use_group, shot.lens = False, False, lens
    shot.use_lens |= seen_from != own


def _framing(
    shot: CamOnShot, view_layer: ViewLayer, seen_from: Viewpoint | Object, frame: int
) -> tuple[ShotScene, Floats, float]:
    """Return the current frame as it is seen from there, the pose, and the focal length."""
    now = Directions(Span(frame, frame))
    if isinstance(seen_from, Viewpoint):
        with camera_for(shot, None) as camera:
            snapshot = drain(take_snapshot(shot, camera, view_layer, now, Purpose.MEASURE))
        pose, lens = seen_from.pose, seen_from.zoom / float(snapshot.camera.lens(1.0).zoom[0, 1])
        snapshot = replace(snapshot, shot=replace(snapshot.shot, lens=snapshot.camera.lens(lens)))
    elif isinstance(seen_from.data, Camera):
        pose, lens = pose_without_layer(seen_from).normalized(), seen_from.data.lens
        snapshot = drain(take_snapshot(shot, seen_from, view_layer, now, Purpose.MEASURE))
    else:
        raise CamOnError(f"The view is through {seen_from.name!r}, which is no camera. Leave the camera view.")
    return snapshot.shot_scene(), np.array(pose, dtype=float), lens
