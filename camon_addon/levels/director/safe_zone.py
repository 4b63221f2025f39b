"""The safe zone: the part of the screen in which a dynamic camera keeps its focus."""

import math

from ..vectors import Vec, basis, clamp, into, wrap
from .rig_state import STEEPEST, Range, RigState

AIM_PASSES = 4


def safe_zone_at(state: RigState, depth: float) -> tuple[Range, Range]:
    """Return its extent across and upwards at that depth, in metres from the middle of the view."""
    zone, half = state.settings, state.goal_half_height if state.camera.orthographic else state.slope * depth
    x, y, wide = 2 * zone.safe_x - 1, 2 * zone.safe_y - 1, half * state.instant.aspect
    across = wide * (x - zone.safe_width), wide * (x + zone.safe_width)
    return across, (half * (y - zone.safe_height), half * (y + zone.safe_height))


def least_turn(state: RigState, line: Vec, yaws: Range, pitches: Range) -> tuple[float, float]:
    """Return the yaw and pitch nearest to the goal's that bring a line of sight into the safe zone."""
    yaw, pitch = state.yaw, state.pitch
    flat, rise, bearing = max(math.hypot(line[0], line[1]), 1e-6), line[2], math.atan2(-line[0], line[1])
    for _ in range(AIM_PASSES):
        before, (x, _, depth) = (yaw, pitch), into(basis(yaw, pitch), line)
        plane = max(abs(depth), 0.01)
        across, upwards = safe_zone_at(state, plane)
        if depth <= 0 or not across[0] <= x <= across[1]:
            slope = clamp(x, *across) / plane
            lean = slope * math.cos(pitch)
            sine = slope * rise * math.sin(pitch) / (flat * math.hypot(1, lean))
            facing, aside = bearing + math.atan(lean), math.asin(clamp(sine, -1, 1))
            if depth > 0 and math.cos(yaw - facing) < 0:  # steeply below: of the two solutions, keep the near one
                aside = math.pi - aside
            yaw = clamp(yaw + wrap(facing + aside - yaw), *yaws)
        elevation = math.atan2(rise, flat * math.cos(yaw - bearing))
        pitch = clamp(pitch, *(elevation - math.atan2(edge, plane) for edge in reversed(upwards)))
        if abs(pitch) > STEEPEST and abs(elevation) > math.pi / 2:  # the target has passed underneath
            yaw = clamp(yaw + wrap(bearing - yaw), *yaws)
        pitch = clamp(pitch, *pitches)
        if (yaw, pitch) == before:
            break
    return yaw, pitch
