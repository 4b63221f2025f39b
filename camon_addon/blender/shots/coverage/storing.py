"""Storing a set-up as a camera, and its use in the edit as an ordinary shot."""

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ....geometry.curves import fit_keys
from ....geometry.rotations import level_rotation, to_channels
from ....shots.coverage.plain_shots import Goals, PlainShot
from ....shots.coverage.search import SetUp
from ....shots.goals import SHOT_GOALS, SUBJECT_GOALS, GoalKind
from ...data.keys.clock import Clock
from ...data.keys.splicing import Window
from ...data.narrowing import camera_data
from ...data.transaction import Transaction
from ...data.versions import stamp
from ...properties.access import object_settings
from ...properties.shot import CamOnShot
from ...properties.stored_report import report_fields
from ...properties.subject import CamOnSubject
from ..cameras import new_camera
from ..stored import pins, shot_list
from .stage import LENS_MILLIMETRES

FINE, COARSE = 4e-4, 2e-3  # radians, and body heights
PIN_SECONDS = 1.0  # between the pins of a tracking shot


def label_of(set_up: SetUp, cast: list[Object]) -> str:
    featured = set_up.framing.featured
    names = " and ".join(cast[who].name[:18] for who in featured) if len(featured) < 3 else "All"
    return f"{names}, {set_up.kind.label}"


def key_of(set_up: SetUp) -> str:
    """Return a text by which the same set-up is known when the scene is covered again."""
    eyes, aims = set_up.poses(set_up.framing.blocking.frames[[set_up.first, set_up.last]])
    return " ".join([set_up.kind.label, *(f"{value:.3f}" for value in np.hstack([eyes, aims]).ravel())])


def camera_of(set_up: SetUp, scene: Scene, cast: list[Object], changes: Transaction) -> Object:
    """Add a set-up's camera. One that moves is keyed for as long as it is usable, which gives its shots handles."""
    camera, blocking = new_camera(scene, label_of(set_up, cast)), set_up.framing.blocking
    changes.remove_on_failure(camera, camera_data(camera))
    stamp(object_settings(camera)).set_up = key_of(set_up)
    frames = np.arange(blocking.frames[set_up.first], blocking.frames[set_up.last] + 1)
    eyes, aims = set_up.poses(frames)
    camera_data(camera).lens = LENS_MILLIMETRES * set_up.framing.zooms[0]
    window = Window(Clock.of(scene), scene.frame_start + int(frames[0]), scene.frame_start + int(frames[-1]))
    for path, values, unit in (
        ("location", eyes, blocking.height),
        ("rotation_euler", to_channels(level_rotation(aims), "XYZ"), 1),
    ):
        setattr(camera, path, values[0])
        if np.ptp(values, axis=0).max() > FINE * unit:
            changes.keys.write(camera, {path: fit_keys(values, (), FINE * unit, COARSE * unit)}, window)
    return camera


def store(shot: CamOnShot, plain: PlainShot, camera: Object, cast: list[Object], changes: Transaction) -> None:
    """Give a shot a set-up: goals that describe it, and pins that hold it for as long as those stay as they are."""
    kind, start = plain.set_up.kind, plain.report.first_frame - plain.first
    shot.name = f"{shot.name.partition(' ')[0]} {label_of(plain.set_up, cast)}"
    shot.camera, shot.kind_name, shot.motion, shot.solver, shot.opening = (
        camera,
        kind.label,
        kind.motion,
        "HYBRID",
        "CUT",
    )
    shot.use_range, shot.frame_start, shot.frame_end = True, plain.report.first_frame, plain.report.last_frame
    shot.start.kind = shot.end.kind = "FRAME"
    shot.use_lens, shot.lens, shot.use_zoom, shot.may_mirror = True, camera_data(camera).lens, False, False
    _set_goals(shot, SHOT_GOALS, plain.goals)
    for index in reversed(range(len(shot.subjects))):
        shot_list.remove_subject(shot, index)
    for role in plain.roles:
        subject = shot_list.add_subject(shot, cast[role.who])
        subject.part, subject.anchor, subject.weight = (
            kind.part,
            "EYES" if kind.part == "HEAD" else "CENTRE",
            role.weight,
        )
        _set_goals(subject, SUBJECT_GOALS, role.goals)
    shot.active_subject = 0
    count = round((plain.last - plain.first) / (PIN_SECONDS * plain.set_up.framing.blocking.scene.shot.fps)) + 2
    frames = np.unique(np.linspace(plain.first, plain.last, count if kind.motion == "FREE" else 3).astype(int))
    frames = frames if kind.motion == "FREE" else frames[len(frames) // 2 :][:1]
    eyes, aims = plain.set_up.poses(frames)
    turns = (Matrix(rotation.tolist()).to_quaternion()[:] for rotation in level_rotation(aims))
    shot.pins.clear()
    pins.pin_set_up(shot, list(zip((start + frames).tolist(), eyes.tolist(), turns, strict=True)))
    shot_list.store_result(shot, changes, **report_fields(plain.report))


def _set_goals(owner: CamOnShot | CamOnSubject, kinds: list[GoalKind], goals: Goals) -> None:
    for kind in kinds:
        setattr(owner, kind.switch, kind.name in goals)
        if kind.name in goals and kind.wanted:
            wanted = goals[kind.name].tolist()
            for name, value in zip(kind.wanted, wanted if len(kind.wanted) > 1 else [wanted], strict=True):
                setattr(owner, name, value)
