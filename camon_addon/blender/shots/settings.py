"""A shot's stored settings as the solvers' plain data."""

import math
from typing import Any

import numpy as np

from ...core.errors import CamOnError
from ...geometry.arrays import Floats
from ...shots.model import CameraCurve, FollowRules, Goal, Motion, ReactiveParts

# The motions that each solver can do.
MOTIONS = {"REACTIVE": ("FREE",), "FOLLOW": ("FREE",), "PARETO": ("FREE", "STATIC")}


def check_settings(shot: Any) -> None:
    """Refuse what contradicts itself."""
    solver = shot.solver.title()
    if not shot.subjects:
        raise CamOnError("It has no subject. Select the character to film, and add it to the shot.")
    if shot.motion not in MOTIONS.get(shot.solver, [shot.motion]):
        raise CamOnError(f"The {solver} solver cannot do {shot.motion.title()} motion. Use Free, or the Hybrid solver.")
    needs_hybrid = {"pins": len(shot.pins), "zoom": shot.use_zoom, "an opening but a cut": shot.opening != "CUT"}
    for feature, is_used in needs_hybrid.items():
        if is_used and shot.solver != "HYBRID":
            raise CamOnError(f"The {solver} solver cannot do {feature}. Use the Hybrid solver, or go without.")
    if shot.use_min_height and shot.use_max_height and shot.min_height > shot.max_height:
        raise CamOnError("The camera's lowest height is above its highest. Change one of them under Limits.")
    if shot.use_zoom and shot.lens_min > shot.lens_max:
        raise CamOnError("The widest lens is longer than the longest. Swap them.")


def subject_values(subject: Any) -> tuple[float, ...]:
    """One frame's row for `subject_goals`."""
    return (
        subject.weight,
        *(subject.visibility, subject.visibility_weight * subject.use_visibility),
        *(subject.size, subject.size_weight * subject.use_size),
        *(subject.azimuth, subject.elevation, subject.view_weight * subject.use_view),
        *(*subject.position, subject.position_weight * subject.use_position),
    )


def subject_goals(rows: Floats) -> dict[str, Any]:
    return {
        "weight": rows[..., 0],
        "visibility": Goal(rows[..., 1], rows[..., 2]),
        "size": Goal(rows[..., 3], rows[..., 4]),
        "view": Goal(rows[..., 5:7], rows[..., 7]),
        "position": Goal(rows[..., 8:10], rows[..., 10]),
    }


def shot_values(shot: Any) -> list[float]:
    """One frame's row for `group_goal` and `follow_rules`."""
    follow, values = shot.follow, [shot.group_size, shot.group_weight * shot.use_group]
    for name in ("height", "distance", "orientation"):
        values += [
            getattr(follow, name) if getattr(follow, f"use_{name}") else math.nan,
            getattr(follow, f"{name}_weight"),
        ]
    return [*values, follow.coherence, follow.coherence_weight, follow.visibility_weight]


def group_goal(rows: Floats) -> Goal:
    return Goal(rows[:, 0], rows[:, 1])


def follow_rules(shot: Any, rows: Floats) -> FollowRules:
    height, distance, orientation, coherence = (Goal(rows[:, index], rows[:, index + 1]) for index in (2, 4, 6, 8))
    every, competitive = shot.follow.visibility_every, shot.follow.pruning == "COMPETITIVE"
    return FollowRules(height, distance, orientation, coherence, rows[:, 10], every, competitive)


def focal_length(shot: Any) -> float | None:
    """The lens that the solver starts from, if the shot sets one. It never depends on an earlier solve."""
    if not shot.use_zoom:
        return shot.lens if shot.use_lens else None
    usual = shot.lens if shot.use_lens else math.sqrt(shot.lens_min * shot.lens_max)
    return float(np.clip(usual, shot.lens_min, shot.lens_max))


def motion_of(shot: Any, rail: CameraCurve | None = None, focal: float | None = None) -> Motion:
    zooms = shot.use_zoom and focal
    return Motion(
        top_speed=shot.top_speed if shot.use_top_speed else None,
        top_turn_rate=shot.top_turn_rate if shot.use_top_turn_rate else None,
        clearance=shot.clearance if shot.use_clearance else None,
        smoothness=shot.smoothness,
        avoid_obstacles=shot.avoid_obstacles,
        kind=shot.motion.lower(),
        orbit_angle=shot.orbit_angle,
        rail=rail,
        zoom_range=(math.log(shot.lens_min / zooms), math.log(shot.lens_max / zooms)) if zooms else None,
    )


def height_limits(shot: Any) -> tuple[float | None, float | None]:
    return shot.min_height if shot.use_min_height else None, shot.max_height if shot.use_max_height else None


def reactive_parts(shot: Any) -> ReactiveParts:
    return ReactiveParts(
        potential_field=shot.use_potential_field,
        global_search=shot.use_global_search,
        roadmap=shot.use_roadmap,
        frame_coherence=shot.frame_coherence,
        jump_below=shot.jump_below,
    )
