"""A dynamic or orbit camera's behaviour, as stages that run in order. Godot's dynamic_rig.gd has the same ones."""

import math

from ..vectors import ZERO, add, basis, clamp, into, lag, out_of, sub, wrap
from . import orbit, walls
from .closing_in import close_in
from .framing import CameraState
from .rig_state import ANY_PITCH, ANY_YAW, Range, RigState
from .safe_zone import least_turn, safe_zone_at
from .situation import Instant

LANDING = 0.25  # seconds for the view to rise to a new floor


def find_target(state: RigState) -> None:
    """Put the focus on the target, and note how far that has moved."""
    target = state.instant.sphere(state.camera.target)
    state.target_move = sub(target.centre, state.target.centre)
    state.target, state.focus = target, target.centre


def look_ahead(state: RigState) -> None:
    """Move the focus ahead of a moving target."""
    x, y, _ = state.target_move
    if state.settings.look_ahead and state.seconds > 0 and (x or y):
        # The lead changes with distance, not time: one that shrank at rest would swing the camera back.
        wanted = add(ZERO, (x, y, 0.0), state.settings.look_ahead / state.seconds)
        share = 1 - math.exp(-math.hypot(x, y) / (2 * max(math.hypot(*wanted), math.hypot(*state.lead), 1e-30)))
        state.lead = add(state.lead, sub(wanted, state.lead), share)
    state.focus = add(state.focus, state.lead)


def hold_height(state: RigState) -> None:
    """Keep the focus down while the target jumps."""
    if state.settings.holds_height:
        held = max(0.0, state.lift + state.target_move[2])
        state.lift = held if state.target.airborne else min(held, state.lift * math.exp(-state.seconds / LANDING))
        state.focus = sub(state.focus, (0.0, 0.0, state.lift))


def set_lens(state: RigState) -> None:
    """Set the size of the view. On an upright screen it widens until the shorter side shows what it did."""
    settings, pose, aspect = state.settings, state.camera.pose, state.instant.aspect
    widening = max(1.0, min(state.instant.items.level.aspect, 1.0) / aspect)
    state.slope = widening * math.tan(math.radians(pose.vertical_fov) / 2)
    wanted = widening * pose.ortho_height / 2
    if settings.distance_mode == "fit":
        wanted = max(wanted, state.target.radius / settings.fill / min(1.0, aspect))
    state.size_lag = lag(state.size_lag, wanted - state.goal_half_height, settings.damping_depth, state.seconds)
    state.goal_half_height, state.half_height = wanted, wanted - state.size_lag


def place_on_mount(state: RigState) -> None:
    """Move the dolly and start the goal there. Without a dolly, the goal starts where it was."""
    if state.dolly:
        target, half_view = state.target._replace(centre=state.focus), math.atan(state.slope * state.instant.aspect)
        state.goal = state.mount = state.dolly.advance(state.instant, target, half_view, state.seconds)
    else:
        state.goal = add(state.mount, state.reach)


def turn_goal(state: RigState) -> None:
    """Turn the goal until the focus is in the safe zone, as far as the limits allow."""
    state.yaw, state.pitch = least_turn(state, sub(state.focus, state.goal), state.yaws, state.pitches)


def move_goal(state: RigState) -> None:
    """Move the goal to an allowed distance, and sideways or up where turning was not enough."""
    axes = basis(state.yaw, state.pitch)
    x, y, depth = into(axes, sub(state.focus, state.goal))
    wanted = clamp(depth, *_allowed_distances(state))
    across, upwards = safe_zone_at(state, wanted)
    moves = wanted != depth
    right = x - clamp(x, *across) if moves or state.yaw in state.yaws else 0.0
    up = y - clamp(y, *upwards) if moves or state.pitch in state.pitches else 0.0
    state.goal = add(state.goal, out_of(axes, (right, up, depth - wanted)))


def damp_position(state: RigState) -> None:
    """Let the eye trail the goal, with a damping of its own along each of the goal's axes."""
    settings, axes, reach = state.settings, basis(state.yaw, state.pitch), sub(state.goal, state.mount)
    behind, moved = into(axes, state.position_lag), into(axes, sub(reach, state.reach))
    sideways = lag(behind[0], moved[0], settings.damping_sideways, state.seconds)
    vertical = lag(behind[1], moved[1], settings.damping_vertical, state.seconds)
    depth = lag(behind[2], moved[2], settings.damping_depth, state.seconds)
    state.reach, state.position_lag = reach, out_of(axes, (sideways, vertical, depth))
    state.eye = sub(add(state.mount, reach), state.position_lag)


def aim(state: RigState) -> None:
    """Turn the shown camera until the focus, as seen from the eye, is in the safe zone."""
    ranges = (ANY_YAW, ANY_PITCH) if state.settings.holds_framing else (state.yaws, state.pitches)
    yaw, pitch = least_turn(state, sub(state.focus, state.eye), *ranges)
    state.angles = yaw, pitch, math.radians(state.camera.pose.roll)


def damp_aim(state: RigState) -> None:
    """Let the shown yaw and pitch trail the aim."""
    (yaw, pitch, roll), damping = state.angles, state.settings.damping_aim
    yaw_lag = lag(state.aim_lag[0], wrap(yaw - state.last_aim[0]), damping, state.seconds)
    pitch_lag = lag(state.aim_lag[1], pitch - state.last_aim[1], damping, state.seconds)
    state.last_aim, state.aim_lag = (yaw, pitch), (yaw_lag, pitch_lag)
    state.angles = yaw - yaw_lag, pitch - pitch_lag, roll


FOCUSING = find_target, walls.follow_trail, look_ahead, hold_height, set_lens
AVOIDING = walls.give_way, walls.feel_walls, walls.slide_along_walls
STAGES = {
    "dynamic": (
        *FOCUSING,
        place_on_mount,
        close_in,
        walls.swing_clear,
        turn_goal,
        move_goal,
        damp_position,
        aim,
        damp_aim,
        *AVOIDING,
    ),
    "orbit": (*FOCUSING, orbit.steer, orbit.recentre, orbit.lock_on, walls.swing_clear, orbit.place_on_boom, *AVOIDING),
}


def run_stages(state: RigState, instant: Instant, seconds: float) -> CameraState:
    """Update the camera. The first update takes no seconds, and so has no lag."""
    state.instant, state.seconds = instant, seconds
    for stage in STAGES[state.camera.kind]:
        stage(state)
    return CameraState(state.eye, state.angles, state.focus, state.slope, state.half_height)


def _allowed_distances(state: RigState) -> Range:
    settings, least = state.settings, max(state.camera.near, 0.01)
    limits = max(least, settings.least_distance), max(least, settings.least_distance, settings.greatest_distance)
    if settings.distance_mode == "fit" and not state.camera.orthographic:
        slope = settings.fill * state.slope * min(1.0, state.instant.aspect)
        fitting = clamp(state.target.radius * math.hypot(1, slope) / slope, *limits)
        return fitting, fitting
    if settings.distance_mode == "fixed":
        return max(least, settings.distance), max(least, settings.distance)
    return (least, math.inf) if settings.distance_mode == "free" else limits
