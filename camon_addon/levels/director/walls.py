"""The stages that keep a camera clear of walls. Godot's walls.gd has the same ones."""

import math

from ..vectors import ZERO, Vec, add, approach, between, clamp, dot, lag, sub, wrap, yaw_and_pitch, yawed
from .feelers import STEADYING, Feelers, chest_of, climbed, comfort_of
from .rig_state import NO_WALLS, TICKS_A_SECOND, Findings, RigState

PULLING, SWINGING, CLIMBING, PUSHING = 0.13, 0.14, 0.2, 0.1  # seconds; each passes twice
RETURNING = 0.12  # seconds, for a detour to fade
TOP_SPEED = 7.0  # the target's radii a second, at which a detour is made up
LONGEST_HIDDEN = 1.0  # seconds, before a cut
WIDEST = 1.35  # times the lens's slope, where the target would not fit the frame


def follow_trail(state: RigState) -> None:
    """Keep the target's steady velocity, by which walls are foreseen."""
    if state.is_avoiding:
        x, y, z = (
            lag(*pair, STEADYING, state.seconds) for pair in zip(state.walls.trail, state.target_move, strict=True)
        )
        state.walls.trail = x, y, z


def swing_clear(state: RigState) -> None:
    """Swing the goal round the focus, as the feelers ask."""
    if swing := state.walls.shown.swing:
        yaw = clamp(state.yaw + swing * state.seconds, *state.yaws)
        state.goal, state.yaw = add(state.focus, yawed(sub(state.goal, state.focus), yaw - state.yaw)), yaw


def give_way(state: RigState) -> None:
    """Ease towards what the feelers last found: in quickly, and out slowly."""
    if not state.is_avoiding:
        return
    memory, seconds = state.walls, state.seconds
    pulling = PULLING if memory.found.room < memory.eased.room else max(state.camera.walls.ease_out, PULLING)
    before, memory.eased = memory.eased, _towards(memory.eased, memory.found, pulling, seconds)
    memory.shown = _towards(_towards(memory.shown, before, PULLING, seconds / 2), memory.eased, PULLING, seconds / 2)


def feel_walls(state: RigState) -> None:
    """On each tick, feel anew. Start afresh, as a cut, if the target has been hidden for long."""
    memory, tick = state.walls, state.tick
    if not state.is_avoiding or tick == memory.tick:
        return
    _escape_moving_wall(state)
    feelers, chest = Feelers(state), chest_of(state)
    memory.found = NO_WALLS if state.closing.sees else feelers.findings()  # a rail is left only in need
    memory.feelers = feelers.felt
    is_hidden = memory.eye and feelers.free_share(chest, sub(memory.eye, chest)) < 1
    memory.hidden_for = memory.hidden_for + (tick - memory.tick) / TICKS_A_SECOND if is_hidden else 0.0
    if memory.eye is None or memory.hidden_for > LONGEST_HIDDEN + 1e-6:
        memory.eased = memory.shown = memory.shown._replace(room=memory.found.room, push=ZERO)
        memory.has_cut, memory.hidden_for = memory.eye is not None, 0.0
        memory.eye, memory.detour = _end_of_boom(state), ZERO
    memory.tick, memory.way_back = tick, None
    if not state.instant.cast(chest, memory.eye):
        memory.last_sight = memory.eye, chest
    is_cut_off = math.hypot(*memory.detour) > 0.01 and state.instant.cast(memory.eye, _end_of_boom(state))
    if is_cut_off or (memory.hidden_for and state.freedom < 1):  # then it cannot swing clear
        seen_from, seen_at = memory.last_sight or (chest, chest)
        is_lost = state.instant.cast(seen_at, memory.eye)
        memory.way_back = seen_from if is_lost else seen_at


def slide_along_walls(state: RigState) -> None:
    """Move the eye to the end of the boom, round walls and never through one. Keep the target in place on screen."""
    memory = state.walls
    if not (state.is_avoiding and memory.eye):
        return
    chest, goal, stride = chest_of(state), _end_of_boom(state), TOP_SPEED * state.target.radius * state.seconds
    if back := memory.way_back:
        if not memory.hidden_for and state.freedom == 1:  # nothing presses, so a small detour needs no leap
            stride = min(stride, math.hypot(*memory.detour) * state.seconds / RETURNING)
        eye = between(memory.eye, back, min(0.5, stride / max(math.dist(memory.eye, back), 1e-9)))
    else:
        away = math.hypot(*memory.detour)
        eye = add(goal, memory.detour, max(approach(1.0, 0.0, RETURNING, state.seconds), 1 - stride / max(away, 1e-9)))
    wanted = math.inf if state.rides_dolly else math.dist(chest, state.eye)  # a dolly is near only for want of rail
    state.slope *= clamp(min(comfort_of(state), wanted) / max(math.dist(chest, goal), 1e-6), 1.0, WIDEST)
    near_plane = state.camera.near * math.sqrt(1 + state.slope**2 * (1 + state.instant.aspect**2))
    eye = memory.eye = _slid(state, memory.eye, eye, near_plane)
    (yaw, pitch), (wanted_yaw, wanted_pitch) = yaw_and_pitch(sub(chest, eye)), yaw_and_pitch(sub(chest, state.eye))
    state.angles = add(state.angles, (wrap(yaw - wanted_yaw), pitch - wanted_pitch, 0.0))
    memory.detour, state.eye = sub(eye, goal), eye


def _escape_moving_wall(state: RigState) -> None:
    """Put the eye back in front of a wall that has run over it, and so now blocks a line that was clear."""
    memory, clearance = state.walls, state.camera.walls.clearance
    sight = None if memory.hidden_for else memory.last_sight
    if memory.eye and sight and (met := state.instant.cast(sight[1], sight[0])):
        place = between(sight[1], sight[0], met.share)
        if math.dist(place, memory.eye) < 2 * clearance:
            front = add(place, met.normal, clearance / 2)
            memory.eye, memory.detour = front, add(memory.detour, sub(front, memory.eye))


def _end_of_boom(state: RigState) -> Vec:
    chest, shown = chest_of(state), state.walls.shown
    return add(add(chest, climbed(sub(state.eye, chest), shown.climb), shown.room), shown.push)


def _towards(now: Findings, goal: Findings, pulling: float, seconds: float) -> Findings:
    return Findings(
        approach(now.room, goal.room, pulling, seconds),
        approach(now.swing, goal.swing, SWINGING, seconds),
        approach(now.climb, goal.climb, CLIMBING, seconds),
        between(now.push, goal.push, approach(0.0, 1.0, PUSHING, seconds)),
    )


def _slid(state: RigState, start: Vec, end: Vec, margin: float) -> Vec:
    """Return where a move ends that slides along the walls that it meets, and stays a margin from them."""
    for _ in range(3):
        move = sub(end, start)
        if (far := math.hypot(*move)) < 1e-9:
            break
        beyond = add(end, move, margin / far)
        if not (met := state.instant.cast(start, beyond)):
            return end
        gap = dot(met.normal, sub(start, between(start, beyond, met.share)))
        if (depth := min(gap, margin) - gap - dot(met.normal, move)) < 1e-7:
            return end
        end = add(end, met.normal, depth)
    return start
