"""The stage in which a camera that avoids walls closes in along its rail. Godot's closing_in.gd is the same."""

import math

from ..vectors import ZERO, Vec, add, approach, clamp, dot, sub, yawed
from .dolly import Dolly
from .feelers import STEADYING
from .rig_state import Closing, RigState

STOPS, STRIDE = 12, 0.125  # that are tried beyond the dolly; of its distance to the target
PAST = 0.6  # the sine of the angle by which it may overtake the target, to see into a nook
MARGIN, ASIDE = 0.7, 1.0  # radii from the target, and radians to either side of the dolly: what should show too
FORESIGHT = 0.4  # seconds
SHORT_OF_A_WALL = 0.8  # of the way to it
CLOSING = 0.13  # seconds; it passes twice


def close_in(state: RigState) -> None:
    """Move the goal along the rail to where it sees the target: there quickly, and back slowly."""
    if not (state.dolly and state.rides_dolly and state.is_avoiding):
        return
    tick, sees, found, eased, shown = state.closing
    if tick != state.tick:
        found, sees = _best_stop(state, state.dolly)
    if tick < 0:
        eased = shown = found
    damping = CLOSING if abs(found) > abs(eased) else max(CLOSING, state.camera.walls.ease_out)
    most = state.dolly.rail.speed_limit * state.seconds
    moved = clamp(approach(eased, found, damping, state.seconds) - eased, -most, most)
    shown = approach(shown, eased + moved / 2, CLOSING, state.seconds)
    state.closing = Closing(state.tick, sees, found, eased + moved, shown)
    state.goal = state.mount = state.dolly.ahead_by(shown)[0]


def _best_stop(state: RigState, dolly: Dolly) -> tuple[float, bool]:
    """Return the least way along the rail to where most shows round the target, and whether the target itself shows."""
    cast, centre, (start, heading) = state.instant.cast, state.target.centre, dolly.ahead_by(0.0)
    foreseen = _reached(state, centre, add(ZERO, state.walls.trail, FORESIGHT / STEADYING))
    margins = [*_margins(state, centre, start), *_margins(state, foreseen, start)]
    way = math.copysign(1.0, dot(heading, sub(centre, start)))
    best, fewest, stride = 0.0, (True, math.inf), way * STRIDE * math.dist(centre, start)
    for stop in range(STOPS + 1):
        eye, heading = dolly.ahead_by(stop * stride)
        away = math.dist(eye, centre)
        is_past = way * dot(heading, sub(eye, centre)) > PAST * away * math.hypot(*heading)
        is_overhead = math.dist(eye[:2], centre[:2]) < state.target.radius
        if stop and (is_past or is_overhead or away < dolly.rail.least_distance):
            break
        if (hidden := (bool(cast(centre, eye)), sum(bool(cast(point, eye)) for point in margins))) < fewest:
            best, fewest = stop * stride, hidden
        if not any(hidden):
            break
    return best, not fewest[0]


def _margins(state: RigState, place: Vec, eye: Vec) -> list[Vec]:
    """Return two points beside a place, which a wall hides before it hides a target there."""
    x, y, _ = sub(eye, place)
    share = MARGIN * state.target.radius / max(math.hypot(x, y), 1e-9)
    return [_reached(state, place, yawed((share * x, share * y, 0.0), side * ASIDE)) for side in (1, -1)]


def _reached(state: RigState, start: Vec, move: Vec) -> Vec:
    met = state.instant.cast(start, add(start, move)) if math.hypot(*move) > 1e-3 else None
    return add(start, move, SHORT_OF_A_WALL * met.share if met else 1.0)
