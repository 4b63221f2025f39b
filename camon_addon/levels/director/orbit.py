"""The stages of an orbit camera, which the stick turns round its target. Godot's orbit.gd has the same ones."""

import math

from ..vectors import UP, Vec, add, approach, basis, between, clamp, into, lag, out_of, sub, wrap, yaw_and_pitch, yawed
from .rig_state import RigState
from .situation import Sphere

LOCKING = 0.2  # seconds
LOCK_ASIDE = math.radians(14)  # so that the player does not hide the other
LOCK_SWING = 0.8  # radians in that time, at most
LOCK_FILL = 0.9  # of the frame, within which both stay
LOCK_FARTHEST = 2.5  # times the distance


def steer(state: RigState) -> None:
    """Turn as the stick says, within the pitch limits."""
    left, up = state.look
    if (left or up) and state.seconds > 0:
        state.steered_at = state.instant.time
    state.yaw += left * state.seconds * (1 - state.locked)
    state.pitch = clamp(state.pitch + up * state.seconds, *state.pitches)


def recentre(state: RigState) -> None:
    """Swing behind a moving target as a trailer does, so that one who comes towards the camera does not spin it."""
    orbit, (x, y, _) = state.camera.orbit, state.target_move
    pull = orbit.recentring * state.freedom / orbit.distance
    state.yaw -= pull * (x * math.cos(state.yaw) + y * math.sin(state.yaw))
    resting = clamp(math.radians(state.camera.pose.pitch), *state.pitches)
    state.pitch = approach(state.pitch, resting, 1.0, pull * math.hypot(x, y))


def lock_on(state: RigState) -> None:
    """Swing behind the target, as seen from what it is locked on to."""
    if lock := state.instant.situation.lock:
        state.lock = Sphere(state.instant.from_world(lock.centre), lock.radius)
    state.locked = approach(state.locked, float(bool(lock)), LOCKING, state.seconds)
    if lock:
        line = sub(state.lock.centre, state.target.centre)
        behind = yaw_and_pitch(line)[0] + math.copysign(LOCK_ASIDE, state.camera.orbit.shoulder)
        apart = min(1.0, math.hypot(line[0], line[1]) / max(state.target.radius, 0.01))  # overhead there is no behind
        state.yaw += approach(
            0.0, clamp(wrap(behind - state.yaw), -LOCK_SWING, LOCK_SWING), LOCKING, state.seconds * state.locked * apart
        )


def place_on_boom(state: RigState) -> None:
    """Put the eye at its distance behind a point that trails the focus, over the shoulder."""
    orbit, axes = state.camera.orbit, basis(state.yaw, state.pitch)
    x, y, z = (
        lag(*pair, orbit.damping, state.seconds) for pair in zip(state.focus_lag, state.target_move, strict=True)
    )
    state.focus_lag = x, y, z
    pivot = add(sub(state.focus, state.focus_lag), UP, orbit.height)
    place = orbit.shoulder, 0.0, -orbit.distance
    if state.locked > 1e-6:
        spheres = [each._replace(centre=into(axes, sub(each.centre, pivot))) for each in (state.target, state.lock)]
        place = between(place, _showing_all(state, spheres, place), state.locked * _facing_lock(state))
    state.eye = add(pivot, out_of(axes, place))
    state.angles = state.yaw, state.pitch, math.radians(state.camera.pose.roll)


def _facing_lock(state: RigState) -> float:
    """Return 1 within 26° of what it is locked on to, and 0 beyond 66°, where it would have to back far away."""
    x, y, _ = yawed(sub(state.lock.centre, state.target.centre), -state.yaw)
    return clamp(1 + 2 * (y - 0.9 * math.hypot(x, y)) / max(math.hypot(x, y), state.target.radius, 0.01), 0.0, 1.0)


def _showing_all(state: RigState, spheres: list[Sphere], place: Vec) -> Vec:
    """Return the nearest place from which the frame holds the spheres. All are in the camera's axes."""
    slopes = LOCK_FILL * state.slope * state.instant.aspect, LOCK_FILL * state.slope
    sides = [
        [
            max(way * at[axis] + radius * math.hypot(1, slope) - slope * at[2] for at, radius, *_ in spheres)
            for way in (1, -1)
        ]
        for axis, slope in enumerate(slopes)
    ]
    needed = max((high + low) / (2 * slope) for (high, low), slope in zip(sides, slopes, strict=True))
    back = max(-place[2], needed)
    x, y = (
        clamp(own, high - slope * back, slope * back - low)
        for own, (high, low), slope in zip(place, sides, slopes, strict=False)
    )
    return between(place, (x, y, -back), min(1.0, -LOCK_FARTHEST * place[2] / back))
