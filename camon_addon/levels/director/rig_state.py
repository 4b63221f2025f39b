"""The one state that the stages of a dynamic camera read and write."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model import Camera, Freedom, Orbit, Rail
from ..vectors import ZERO, Vec, clamp
from .dolly import Dolly
from .situation import Instant

Range = tuple[float, float]
STEEPEST = math.radians(89)
ANY_YAW, ANY_PITCH = (-math.inf, math.inf), (-STEEPEST, STEEPEST)
TICKS_A_SECOND = 30  # Rays keep to the level's clock, so that any frame rate gives the same.

INHERITED = "target", "yaw", "pitch", "steered_at", "focus_lag", "locked", "lock", "lead", "lift"


class Findings(NamedTuple):
    """What the feelers ask of the camera."""

    room: float = 1.0  # the share of the boom that there is room for
    swing: float = 0.0  # radians a second
    climb: float = 0.0  # radians
    push: Vec = ZERO  # away from the walls round the eye


NO_WALLS = Findings()


class Feeler(NamedTuple):
    """A line that was felt along, and the share of it that was free."""

    start: Vec
    line: Vec
    share: float


class Closing(NamedTuple):
    """How far along its rail a camera closes in from its dolly, to keep the target in sight."""

    tick: int = -1  # of the last look
    sees: bool = False  # whether the place that was found shows the target
    found: float = 0.0  # metres
    eased: float = 0.0  # trails that, and is trailed by what is shown
    shown: float = 0.0


@dataclass
class WallMemory:
    """What the feelers last found, and how far the camera has given way."""

    tick: int = -1  # of the last feeling
    trail: Vec = ZERO  # how far a damped point trails the target, which gives a steady velocity
    feelers: Mapping[str, Feeler] = field(default_factory=dict)  # of that feeling, by name
    found: Findings = NO_WALLS
    eased: Findings = NO_WALLS  # trails what was found
    shown: Findings = NO_WALLS  # trails that, so that no motion starts with a jerk
    eye: Vec | None = None
    detour: Vec = ZERO  # from where the boom would have the eye
    last_sight: tuple[Vec, Vec] | None = None  # the eye and the target, when one last saw the other
    way_back: Vec | None = None  # where the eye heads while a wall parts it from the end of the boom
    hidden_for: float = 0.0
    has_cut: bool = False


class RigState:
    """A dynamic camera between two stages. The goal meets the constraints at once, and the shown camera trails it."""

    def __init__(self, camera: Camera, rail: Rail | None, instant: Instant) -> None:
        self.camera, self.settings, pose = camera, camera.dynamics, camera.pose
        self.instant, self.seconds = instant, 0.0
        self.look = 0.0, 0.0  # radians a second during this update, to the left and up
        self.target, self.target_move = instant.sphere(camera.target), ZERO
        self.lead, self.lift = ZERO, 0.0  # how far the focus is ahead of the target, and below it
        self.dolly = Dolly(rail) if rail and len(rail.points) > 1 else None
        self.rides_dolly = bool(self.dolly) and self.settings.distance_mode == "free"  # and on no boom from it
        self.mount: Vec = pose.position  # where the dolly is, or else where the camera was placed

        # The goal.
        self.goal: Vec = pose.position
        self.reach = ZERO  # its last offset from the mount
        self.yaw, self.pitch = math.radians(pose.yaw), math.radians(pose.pitch)
        self.yaws = _range(self.settings.yaw_mode, self.yaw, self.settings.yaw_range, ANY_YAW)
        self.pitches = _range(self.settings.pitch_mode, self.pitch, self.settings.pitch_range, ANY_PITCH)
        self.goal_half_height = 0.0

        # What an orbit remembers.
        self.steered_at = -math.inf  # when the stick was last used
        self.focus_lag = ZERO
        self.locked, self.lock = 0.0, self.target  # how far it has locked on, and to what
        if camera.kind == "orbit":
            self.yaws, self.pitches = ANY_YAW, _pitch_limits(camera.orbit)

        self.walls, self.closing = WallMemory(), Closing()

        # What damping remembers.
        self.position_lag, self.size_lag = ZERO, 0.0
        self.last_aim, self.aim_lag = (self.yaw, self.pitch), (0.0, 0.0)

        # The shown camera: the fields of CameraState, set anew on every update.
        self.eye, self.angles, self.focus = ZERO, ZERO, ZERO
        self.slope, self.half_height = 1.0, 0.0

    @property
    def is_avoiding(self) -> bool:
        return self.camera.avoids_walls and self.instant.situation.rays is not None

    @property
    def tick(self) -> int:
        return math.floor(self.instant.time * TICKS_A_SECOND + 1e-6)

    @property
    def freedom(self) -> float:
        """How far the camera may turn by itself, from 0 to 1. The stick and locking on come first."""
        waited = self.instant.time - self.steered_at - self.camera.orbit.recentring_delay
        return clamp(waited, 0.0, 1.0) * (1 - self.locked)

    def take_over(self, yaw: float, earlier: "RigState | None") -> None:
        """Start an orbit facing as the view does, and where another orbit has it, with all that one remembers."""
        self.yaw = yaw
        if earlier:
            for name in INHERITED:
                setattr(self, name, getattr(earlier, name))
            self.walls = copy.copy(earlier.walls)

    def __copy__(self) -> "RigState":
        """Only the dolly and `walls` change in place. Stages replace every other value, so a copy shares those."""
        twin = object.__new__(RigState)
        vars(twin).update(vars(self), dolly=copy.copy(self.dolly), walls=copy.copy(self.walls))
        return twin


def _pitch_limits(orbit: Orbit) -> Range:
    return math.radians(orbit.least_pitch), math.radians(max(orbit.least_pitch, orbit.greatest_pitch))


def _range(mode: Freedom, angle: float, degrees: float, widest: Range) -> Range:
    if mode == "limited":
        spread = math.radians(degrees)
        return max(angle - spread, min(widest[0], angle)), min(angle + spread, max(widest[1], angle))
    return widest if mode == "free" else (angle, angle)
