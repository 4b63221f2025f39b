"""Check a shot's stored settings, and read them into the solvers' plain data.

Settings that can be keyframed are read one frame at a time, as numpy records whose fields have the settings' names.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
from bpy.types import FloatProperty, PropertyGroup
from numpy.typing import NDArray

from ...core.errors import CamOnError
from ...geometry.arrays import Floats
from ...shots.goals import PICTURE_GOALS, SHOT_GOALS, SUBJECT_GOALS, GoalKind
from ...shots.model import CameraCurve, FollowRules, GoalValues, Motion, ReactiveParts
from ...shots.motions import MOTIONS
from ...shots.solvers import SOLVERS
from ..data.keys.animation import active_curves
from ..data.keys.clock import Clock
from ..data.narrowing import instance_of, present
from ..properties.access import scene_of
from ..properties.shot import CamOnShot
from ..properties.subject import CamOnSubject

Records = NDArray[np.void]
Reader = Callable[[PropertyGroup, str], float | Floats]  # gives a property's value, now or on many frames


def check_settings(shot: CamOnShot) -> None:
    """Raise CamOnError if the settings contradict each other."""
    solver = SOLVERS[shot.solver]
    if not shot.subjects:
        raise CamOnError("It has no subject. Select the character to film, and add it to the shot.")
    if shot.motion not in solver.motions:
        motion = MOTIONS[shot.motion].label
        raise CamOnError(f"The {solver.label} solver cannot do {motion} motion. Use Free, or the Hybrid solver.")
    for feature, is_used, is_supported in (
        ("pins", len(shot.pins) > 0, solver.takes_pins),
        ("holds", len(shot.holds) > 0, solver.takes_pins),
        ("Let Enter", shot.let_enter, solver.takes_pins),
        ("Let Leave", shot.let_leave, solver.takes_pins),
        ("Keep My Move", shot.use_rough_move, solver.takes_pins),
        ("zoom", shot.use_zoom, solver.zooms),
        ("an opening but a cut", shot.opening != "CUT", solver.takes_pins),
    ):
        if is_used and not is_supported:
            raise CamOnError(f"The {solver.label} solver cannot do {feature}. Use the Hybrid solver, or go without.")
    _check_given_move(shot)
    for hold in shot.holds:
        if hold.frame_end < hold.frame_start:
            raise CamOnError(
                f"The hold from frame {hold.frame_start} ends before it starts, on frame {hold.frame_end}. "
                "Change or remove it under Camera and Motion."
            )
    if shot.let_enter and shot.opening != "CUT":
        raise CamOnError("Let Enter needs a shot that opens with a cut. Open with a cut, or switch Let Enter off.")
    if shot.use_min_height and shot.use_max_height and shot.min_height > shot.max_height:
        raise CamOnError("The camera's lowest height is above its highest. Change one of them under Limits.")
    if shot.use_zoom and shot.lens_min > shot.lens_max:
        raise CamOnError("The widest lens is longer than the longest. Swap them.")


def _check_given_move(shot: CamOnShot) -> None:
    """Check the shots whose timing is not the solver's to choose."""
    motion = MOTIONS[shot.motion]
    if motion.has_leader and shot.leader in (None, shot.camera):
        raise CamOnError("With a Camera needs another camera to go with. Pick one under Camera and Motion.")
    if motion.is_walk and len(shot.subjects) < 2:
        raise CamOnError("A walk-through needs two stops or more. Add the places to visit as subjects, in order.")
    if shot.use_rough_move and not motion.is_free:
        raise CamOnError(f"Keep My Move cannot do {motion.label} motion. Set Motion to Free, or switch it off.")
    if shot.use_rough_move or motion.is_walk:
        for feature, is_used in (("holds", shot.holds or shot.let_enter or shot.let_leave), ("zoom", shot.use_zoom)):
            if is_used:
                name = "Keep My Move" if shot.use_rough_move else "A walk-through"
                raise CamOnError(f"{name} cannot do {feature}. Remove that under Camera and Motion.")


def subject_values(subject: CamOnSubject, read: Reader = getattr) -> Records:
    """Read the subject's weight and goals on the current frame."""
    return _record({"weight": read(subject, "weight"), **_goal_fields(subject, SUBJECT_GOALS, read)})


def shot_values(shot: CamOnShot, read: Reader = getattr) -> Records:
    """Read the shot's own goals and its follow constraints on the current frame."""
    follow, values = shot.follow, _goal_fields(shot, SHOT_GOALS, read)
    if not SOLVERS[shot.solver].composes:
        values |= {f"{kind.name}_weight": 0.0 for kind in PICTURE_GOALS}
    for name in ("height", "distance", "orientation"):
        values[name] = read(follow, name) if getattr(follow, f"use_{name}") else math.nan
    for name in ("height", "distance", "orientation", "coherence", "visibility"):
        values[f"{name}_weight"] = read(follow, f"{name}_weight")
    return _record({**values, "coherence": read(follow, "coherence")})


def keyed_values(shot: CamOnShot, frames: range) -> tuple[Records, Records]:
    """Read the subjects' and the shot's values on all frames from their keyframes, without playing the scene."""
    scene = scene_of(shot)
    curves = {(each.data_path, each.array_index): each for each in active_curves(scene) if not each.mute}
    times = list(map(Clock.of(scene).time, frames))

    def over_time(owner: PropertyGroup, name: str) -> Floats:
        path, limits = owner.path_from_id(name), instance_of(FloatProperty, owner.bl_rna.properties[name])
        values = np.tile(np.ravel(getattr(owner, name)), (len(frames), 1))
        for index in range(values.shape[1]):
            if curve := curves.get((path, index)):
                values[:, index] = np.clip(list(map(curve.evaluate, times)), limits.hard_min, limits.hard_max)
        return values if limits.is_array else values[:, 0]

    subjects = [_stacked(subject_values(each), subject_values(each, over_time)) for each in shot.subjects]
    return np.stack(subjects, axis=1), _stacked(shot_values(shot), shot_values(shot, over_time))


def _goal_fields(owner: CamOnShot | CamOnSubject, kinds: Iterable[GoalKind], read: Reader) -> dict[str, float | Floats]:
    fields: dict[str, float | Floats] = {}
    for kind in kinds:
        wanted = [np.asarray(read(owner, name)) for name in kind.wanted] or [np.ones(())]
        fields[kind.name] = wanted[0] if len(wanted) == 1 else np.stack(wanted, axis=-1)
        fields[f"{kind.name}_weight"] = read(owner, f"{kind.name}_weight") * getattr(owner, kind.switch)
    return fields


def _stacked(like: Records, columns: Records) -> Records:
    """Turn one record of arrays over time into a record for each frame."""
    names = present(like.dtype.names)
    rows = np.empty(len(columns[names[-1]]), like.dtype)
    for name in names:
        rows[name] = columns[name]
    return rows


def _record(values: dict[str, float | Floats]) -> Records:
    return np.array(tuple(values.values()), [(name, float, np.shape(value)) for name, value in values.items()])


def _values_of(rows: Records, name: str) -> GoalValues:
    return GoalValues(rows[name], rows[f"{name}_weight"])


def goal_values(rows: Records, kinds: Iterable[GoalKind]) -> dict[str, GoalValues]:
    return {kind.name: _values_of(rows, kind.name) for kind in kinds}


def follow_rules(shot: CamOnShot, rows: Records) -> FollowRules:
    return FollowRules(
        **{name: _values_of(rows, name) for name in ("height", "distance", "orientation", "coherence")},
        visibility_weight=rows["visibility_weight"],
        visibility_every=shot.follow.visibility_every,
        competitive=shot.follow.pruning == "COMPETITIVE",
    )


def focal_length(shot: CamOnShot) -> float | None:
    """Return the lens that the solver starts from, if the shot sets one. It never depends on an earlier solve."""
    if not shot.use_zoom:
        return shot.lens if shot.use_lens else None
    usual = shot.lens if shot.use_lens else math.sqrt(shot.lens_min * shot.lens_max)
    return float(np.clip(usual, shot.lens_min, shot.lens_max))


def motion_of(shot: CamOnShot, rail: CameraCurve | None = None, focal: float | None = None) -> Motion:
    kind, zooms = MOTIONS[shot.motion], shot.use_zoom and focal
    return Motion(
        top_speed=shot.top_speed if shot.use_top_speed else None,
        top_turn_rate=shot.top_turn_rate if shot.use_top_turn_rate else None,
        clearance=shot.clearance if shot.use_clearance else None,
        smoothness=shot.smoothness,
        avoid_obstacles=shot.avoid_obstacles,
        kind=kind,
        orbit_angle=shot.orbit_angle if "orbit_angle" in kind.properties else 0.0,
        rail=rail,
        eye_height=shot.eye_height,
        dwell=shot.dwell,
        zoom_range=(math.log(shot.lens_min / zooms), math.log(shot.lens_max / zooms)) if zooms else None,
    )


def height_limits(shot: CamOnShot) -> tuple[float | None, float | None]:
    return shot.min_height if shot.use_min_height else None, shot.max_height if shot.use_max_height else None


def reactive_parts(shot: CamOnShot) -> ReactiveParts:
    return ReactiveParts(
        potential_field=shot.use_potential_field,
        global_search=shot.use_global_search,
        roadmap=shot.use_roadmap,
        frame_coherence=shot.frame_coherence,
        jump_below=shot.jump_below,
    )
