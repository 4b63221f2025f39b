"""A dynamic camera: it turns and moves no more than its safe zone and its limits demand."""

import copy
import math

from ..model import Camera, Rail
from ..vectors import ZERO, Vec, add, basis, clamp, into, out_of, sub, wrap
from .dolly import Dolly
from .framing import CameraState
from .situation import Instant, Sphere

STEEPEST = math.radians(89)
LANDING = 0.25  # seconds for the view to rise to a new floor
AIM_PASSES = 4
Range = tuple[float, float]
ANY_YAW, ANY_PITCH = (-math.inf, math.inf), (-STEEPEST, STEEPEST)


def lagging(lag: float, moved: float, damping: float, seconds: float) -> float:
    """How far a damped value trails a goal that moved evenly. It is exact, so any frame rate gives the same."""
    if damping <= 0 or seconds <= 0:
        return 0.0
    kept = math.exp(-seconds / damping)
    return lag * kept + moved * (1 - kept) * damping / seconds


class Focus:
    """The point to frame: the target, led by its look-ahead, and held down while it jumps."""

    def __init__(self, look_ahead: float, holds_height: bool) -> None:
        self._look_ahead, self._holds_height = look_ahead, holds_height
        self._last: Vec | None = None
        self._lead, self._lift = ZERO, 0.0

    def advance(self, target: Sphere, seconds: float) -> Vec:
        x, y, rise = sub(target.centre, self._last or target.centre)
        self._last = target.centre
        if self._look_ahead and seconds > 0 and (x or y):
            # It changes with distance, not time: a lead that shrank at rest would swing the camera back.
            wanted = add(ZERO, (x, y, 0.0), self._look_ahead / seconds)
            share = 1 - math.exp(-math.hypot(x, y) / (2 * max(math.hypot(*wanted), math.hypot(*self._lead), 1e-30)))
            self._lead = add(self._lead, sub(wanted, self._lead), share)
        if self._holds_height:
            held = max(0.0, self._lift + rise)
            self._lift = held if target.airborne else min(held, self._lift * math.exp(-seconds / LANDING))
        return add(target.centre, (self._lead[0], self._lead[1], -self._lift))


class DynamicRig:
    """Keeps a goal, which meets the constraints at once, and shows a camera that lags behind it."""

    def __init__(self, camera: Camera, rail: Rail | None) -> None:
        self._camera, self._settings, pose = camera, camera.dynamics, camera.pose
        self.dolly = Dolly(rail) if rail and len(rail.points) > 1 else None
        self._focus = Focus(self._settings.look_ahead, self._settings.holds_height)
        self._yaw, self._pitch = math.radians(pose.yaw), math.radians(pose.pitch)
        self._yaws = _range(self._settings.yaw_mode, self._yaw, self._settings.yaw_range, ANY_YAW)
        self._pitches = _range(self._settings.pitch_mode, self._pitch, self._settings.pitch_range, ANY_PITCH)
        self.mount: Vec = pose.position  # where the dolly is, or else where the camera was placed
        self._reach, self._lag = ZERO, ZERO  # from the mount to the goal, and from the camera to the goal
        self._aimed, self._aim_lag = (self._yaw, self._pitch), (0.0, 0.0)
        self._half_height, self._size_lag = 0.0, 0.0
        self._slope, self._aspect = 1.0, 1.0

    def __copy__(self) -> "DynamicRig":
        twin = object.__new__(DynamicRig)
        vars(twin).update(vars(self), dolly=copy.copy(self.dolly), _focus=copy.copy(self._focus))
        return twin

    def advance(self, instant: Instant, seconds: float) -> CameraState:
        """The first call has no seconds, and so no lag."""
        settings, target = self._settings, instant.sphere(self._camera.target)
        focus = self._focus.advance(target, seconds)
        self._set_lens(instant, target.radius, seconds)
        if self.dolly:
            half_view = math.atan(self._slope * self._aspect)
            self.mount = self.dolly.advance(instant, target._replace(centre=focus), half_view, seconds)
        reach = sub(self._goal(self.mount if self.dolly else add(self.mount, self._reach), focus, target), self.mount)
        axes = basis(self._yaw, self._pitch)
        dampings = settings.damping_sideways, settings.damping_vertical, settings.damping_depth
        lags = zip(into(axes, self._lag), into(axes, sub(reach, self._reach)), dampings, strict=True)
        sideways, vertical, depth = (lagging(*lag, seconds) for lag in lags)
        self._reach, self._lag = reach, out_of(axes, (sideways, vertical, depth))
        eye = sub(add(self.mount, reach), self._lag)

        ranges = (ANY_YAW, ANY_PITCH) if settings.holds_framing else (self._yaws, self._pitches)
        yaw, pitch = self._aim(sub(focus, eye), *ranges)
        self._aim_lag = (
            lagging(self._aim_lag[0], wrap(yaw - self._aimed[0]), settings.damping_aim, seconds),
            lagging(self._aim_lag[1], pitch - self._aimed[1], settings.damping_aim, seconds),
        )
        self._aimed = yaw, pitch
        angles = yaw - self._aim_lag[0], pitch - self._aim_lag[1], math.radians(self._camera.pose.roll)
        return CameraState(eye, angles, focus, self._slope, self._half_height - self._size_lag)

    def _set_lens(self, instant: Instant, radius: float, seconds: float) -> None:
        """On an upright screen the view widens until the shorter side shows what it did."""
        pose, widening = self._camera.pose, max(1.0, min(instant.items.level.aspect, 1.0) / instant.aspect)
        self._aspect, self._slope = instant.aspect, widening * math.tan(math.radians(pose.vertical_fov) / 2)
        half_height = widening * pose.ortho_height / 2
        if self._settings.distance_mode == "fit":
            half_height = max(half_height, radius / self._settings.fill / min(1.0, instant.aspect))
        self._size_lag = lagging(self._size_lag, half_height - self._half_height, self._settings.damping_depth, seconds)
        self._half_height = half_height

    def _goal(self, eye: Vec, focus: Vec, target: Sphere) -> Vec:
        """Turn as far as the limits allow, and move for the rest."""
        self._yaw, self._pitch = self._aim(sub(focus, eye), self._yaws, self._pitches)
        axes = basis(self._yaw, self._pitch)
        x, y, depth = into(axes, sub(focus, eye))
        wanted = clamp(depth, *self._distances(target.radius))
        across, upwards = self._safe_zone(wanted)
        moves = wanted != depth
        right = x - clamp(x, *across) if moves or self._yaw in self._yaws else 0.0
        up = y - clamp(y, *upwards) if moves or self._pitch in self._pitches else 0.0
        return add(eye, out_of(axes, (right, up, depth - wanted)))

    def _distances(self, radius: float) -> Range:
        settings, least = self._settings, max(self._camera.near, 0.01)
        limits = max(least, settings.least_distance), max(least, settings.least_distance, settings.greatest_distance)
        if settings.distance_mode == "fit" and not self._camera.orthographic:
            slope = settings.fill * self._slope * min(1.0, self._aspect)
            fitting = clamp(radius * math.hypot(1, slope) / slope, *limits)
            return fitting, fitting
        if settings.distance_mode == "fixed":
            return max(least, settings.distance), max(least, settings.distance)
        return (least, math.inf) if settings.distance_mode == "free" else limits

    def _safe_zone(self, depth: float) -> tuple[Range, Range]:
        """In metres from the middle of the view, on the plane at that depth."""
        zone, half = self._settings, self._half_height if self._camera.orthographic else self._slope * depth
        x, y, wide = 2 * zone.safe_x - 1, 2 * zone.safe_y - 1, half * self._aspect
        across = wide * (x - zone.safe_width), wide * (x + zone.safe_width)
        return across, (half * (y - zone.safe_height), half * (y + zone.safe_height))

    def _aim(self, line: Vec, yaws: Range, pitches: Range) -> tuple[float, float]:
        """The least turn from the goal's angles that brings the line into the safe zone, one axis at a time."""
        yaw, pitch = self._yaw, self._pitch
        flat, rise, bearing = max(math.hypot(line[0], line[1]), 1e-6), line[2], math.atan2(-line[0], line[1])
        for _ in range(AIM_PASSES):
            before, (x, _, depth) = (yaw, pitch), into(basis(yaw, pitch), line)
            plane = max(abs(depth), 0.01)
            across, upwards = self._safe_zone(plane)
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


def _range(mode: str, angle: float, degrees: float, widest: Range) -> Range:
    if mode == "limited":
        spread = math.radians(degrees)
        return max(angle - spread, min(widest[0], angle)), min(angle + spread, max(widest[1], angle))
    return widest if mode == "free" else (angle, angle)
