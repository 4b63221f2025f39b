"""The one state that the stages of a dynamic camera read and write."""

import copy
import math

from ..model import Camera, Freedom, Rail
from ..vectors import ZERO, Vec
from .dolly import Dolly
from .situation import Instant

Range = tuple[float, float]
STEEPEST = math.radians(89)
ANY_YAW, ANY_PITCH = (-math.inf, math.inf), (-STEEPEST, STEEPEST)


class RigState:
    """A dynamic camera between two stages. The goal meets the constraints at once, and the shown camera trails it."""

    def __init__(self, camera: Camera, rail: Rail | None, instant: Instant) -> None:
        self.camera, self.settings, pose = camera, camera.dynamics, camera.pose
        self.instant, self.seconds = instant, 0.0
        self.target, self.target_move = instant.sphere(camera.target), ZERO
        self.lead, self.lift = ZERO, 0.0  # how far the focus is ahead of the target, and below it
        self.dolly = Dolly(rail) if rail and len(rail.points) > 1 else None
        self.mount: Vec = pose.position  # where the dolly is, or else where the camera was placed

        # The goal.
        self.goal: Vec = pose.position
        self.reach = ZERO  # its last offset from the mount
        self.yaw, self.pitch = math.radians(pose.yaw), math.radians(pose.pitch)
        self.yaws = _range(self.settings.yaw_mode, self.yaw, self.settings.yaw_range, ANY_YAW)
        self.pitches = _range(self.settings.pitch_mode, self.pitch, self.settings.pitch_range, ANY_PITCH)
        self.goal_half_height = 0.0

        # What damping remembers.
        self.position_lag, self.size_lag = ZERO, 0.0
        self.last_aim, self.aim_lag = (self.yaw, self.pitch), (0.0, 0.0)

        # The shown camera: the fields of CameraState, set anew on every update.
        self.eye, self.angles, self.focus = ZERO, ZERO, ZERO
        self.slope, self.half_height = 1.0, 0.0

    def __copy__(self) -> "RigState":
        """Only the dolly changes in place. Stages replace every other value, so a copy can share those."""
        twin = object.__new__(RigState)
        vars(twin).update(vars(self), dolly=copy.copy(self.dolly))
        return twin


def _range(mode: Freedom, angle: float, degrees: float, widest: Range) -> Range:
    if mode == "limited":
        spread = math.radians(degrees)
        return max(angle - spread, min(widest[0], angle)), min(angle + spread, max(widest[1], angle))
    return widest if mode == "free" else (angle, angle)
