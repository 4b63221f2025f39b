"""A shot as plain data. Arrays have one row for each frame of the shot; angles are radians."""

from dataclasses import dataclass
from functools import cached_property

from ..geometry.arrays import Bools, Floats
from ..geometry.lens import Lens
from ..geometry.obstacles import Obstacle

GOAL_NAMES = ("visibility", "size", "view", "position")


@dataclass(frozen=True)
class Goal:
    wanted: Floats  # (frames,), or (frames, 2) for azimuth and elevation, or for x and y
    weight: Floats  # zero while the goal is off


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    points: Floats  # (frames, n, 3), spread over the surface
    outline: Floats  # (frames, n, 3), see `meshes.outline`
    axes: Floats  # (frames, 3, 3): -Y is its front, Z its up
    present: Bools  # while it does not render, the arrays hold its last pose
    weight: Floats
    visibility: Goal
    size: Goal
    view: Goal
    position: Goal
    anchor: Floats | None = None  # (frames, 3): the point that the position goal places, if not the bounds' centre

    @cached_property
    def centre(self) -> Floats:
        return self.points.mean(axis=1)

    @cached_property
    def focus_point(self) -> Floats:
        return self.centre if self.anchor is None else self.anchor

    def importance(self, goal: Goal) -> Floats:
        return goal.weight * self.weight * self.present


@dataclass(frozen=True)
class Rail:
    points: Floats  # in the curve's own space
    closed: bool
    matrices: Floats
    end_to_end: bool


@dataclass(frozen=True)
class Motion:
    """None asks for a value that suits the subject."""

    top_speed: float | None = None
    top_turn_rate: float | None = None
    clearance: float | None = None
    smoothness: float = 0.5
    avoid_obstacles: bool = True
    kind: str = "free"  # or static, pan, dolly, orbit, curve
    orbit_angle: float = 0.0
    rail: Rail | None = None
    zoom_range: tuple[float, float] | None = None  # logarithms of the least and greatest factor on the lens


@dataclass(frozen=True)
class ReactiveParts:
    potential_field: bool = True
    global_search: bool = True
    roadmap: bool = True
    frame_coherence: float = 0.9
    jump_below: float = 0.05


@dataclass(frozen=True)
class FollowRules:
    """The follow camera's constraints. A wanted height or distance of NaN suits the subject."""

    height: Goal
    distance: Goal
    orientation: Goal
    coherence: Goal  # its value is the least improvement for which the camera moves
    visibility_weight: Floats
    visibility_every: int
    competitive: bool


@dataclass(frozen=True)
class Pin:
    frame: int  # an index
    eye: Floats
    rotation: Floats
    label: str  # names it in messages
    strict: bool = True  # otherwise it is dropped where it cannot be reached


@dataclass(frozen=True)
class Fence:
    volume: Obstacle
    inside: bool


@dataclass(frozen=True)
class Limits:
    lowest: float | None = None
    highest: float | None = None
    fences: tuple[Fence, ...] = ()


@dataclass(frozen=True)
class Cut:
    """What the shot before asks of this one's opening."""

    eye: Floats
    forward: Floats
    zoom: float
    must_change: bool
    line_point: Floats
    line_normal: Floats  # towards the side to stay on; zero where either will do


@dataclass(frozen=True)
class Shot:
    first_frame: int
    fps: float
    subjects: tuple[Subject, ...]
    lens: Lens
    motion: Motion
    solver: str
    reactive: ReactiveParts
    seed: int
    follow: FollowRules
    group: Goal  # the size of all subjects together
    limits: Limits = Limits()
    pins: tuple[Pin, ...] = ()
    cut: Cut | None = None
    may_mirror: bool = False
    longest_on_front: bool = False

    @property
    def frame_count(self) -> int:
        return len(self.lens.near)


@dataclass(frozen=True)
class Trajectory:
    eyes: Floats
    aims: Floats  # yaw, pitch and, if the lens zooms, the logarithm of its factor
    cuts: tuple[int, ...]  # the first frame index after each cut
    pins: tuple[Pin, ...] = ()  # those that it passes through
