"""A shot as plain data. Arrays have one row for each frame of the shot; angles are radians."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Bools, Floats, Ints, length
from ..geometry.curves import jumps_in
from ..geometry.lens import Lens
from ..geometry.rays.obstacles import Obstacle
from ..geometry.rotations import direction_of, level_aims
from .motions import MotionKind
from .solvers import SolverKind

NOMINAL_SIZE = 0.4  # keeps the camera at a sensible distance while the size goal is off


@dataclass(frozen=True, eq=False)
class GoalValues:
    """What the artist asks of a goal on each frame."""

    wanted: Floats  # (frames,), or (frames, 2) for azimuth and elevation, or for x and y
    weight: Floats  # zero while the goal is off

    def at(self, frame: int) -> "GoalValues":
        return GoalValues(self.wanted[frame], self.weight[frame])


@dataclass(frozen=True, eq=False)
class Head:
    """The head of a subject or of a bystander."""

    name: str  # of the character
    centre: Floats  # (frames, 3)
    front: Floats  # (frames, 3): the unit direction in which the character faces
    present: Bools
    half_width: float
    half_height: float


@dataclass(frozen=True, eq=False)
class Subject:
    """Something that the shot films: its shape on each frame, and its goals."""

    name: str
    points: Floats  # (frames, n, 3), spread over the surface
    outline: Floats  # (frames, n, 3), see `meshes.outline`
    axes: Floats  # (frames, 3, 3): -Y is its front, Z its up
    present: Bools  # while it does not render, the arrays hold its last pose
    weight: Floats
    goals: dict[str, GoalValues]  # by the names in `goals.GOALS`
    anchor: Floats | None = None  # (frames, 3): the point that the position goal places, if not the bounds' centre
    front_note: str = ""  # how its front was found, if the user should know
    head: Head | None = None  # only a character has one
    is_marker: bool = False  # it has no geometry, so what stands for it may reach into the floor

    def with_goals(self, weight: Floats, goals: dict[str, GoalValues]) -> "Subject":
        """Return it under other goals, without measuring its shape again."""
        other = replace(self, weight=weight, goals=goals)
        vars(other).update({name: getattr(self, name) for name in ("centre", "radius", "bulk", "extents")})
        return other

    @cached_property
    def centre(self) -> Floats:
        return self.points.mean(axis=1)

    @cached_property
    def radius(self) -> float:
        """Half the usual diagonal of its box."""
        return float(np.median(length(np.ptp(self.outline, axis=1))[self.present])) / 2

    @cached_property
    def extents(self) -> Floats:
        """The width, the height, and the height of the top above the centre, on each frame."""
        offsets = self.outline - self.centre[:, None]
        sides, heights = np.ptp(offsets @ self.axes, axis=1), offsets[..., 2]
        return np.column_stack([sides[:, :2].mean(axis=1), np.ptp(heights, axis=1), heights.max(axis=1)])

    @cached_property
    def focus_point(self) -> Floats:
        return self.centre if self.anchor is None else self.anchor

    # Solvers ask for these many times. Computing them each time would make a long shot take quadratic time.
    @cached_property
    def wanted_view(self) -> Floats:
        """The world direction to the camera that the view goal asks for."""
        return np.einsum("tij,tj->ti", self.axes, direction_of(*self.goals["view"].wanted.T))

    @cached_property
    def bulk(self) -> Floats:
        """The distance from its centre to its farthest point."""
        return length(self.outline - self.centre[:, None]).max(axis=1)

    @cached_property
    def wanted_size(self) -> Floats:
        return np.where(self.goals["size"].weight > 0, self.goals["size"].wanted, NOMINAL_SIZE)

    @cached_property
    def wanted_in_sight(self) -> Floats:
        return np.where(self.goals["visibility"].weight > 0, self.goals["visibility"].wanted, 1.0)

    @cached_property
    def _importances(self) -> dict[str, Floats]:
        return {name: values.weight * self.weight * self.present for name, values in self.goals.items()}

    def importance(self, goal: str) -> Floats:
        """Return a goal's weight times the subject's own, and zero while the subject is absent."""
        return self._importances[goal]


class Poses(NamedTuple):
    """A camera's place and rotation on each frame."""

    eyes: Floats
    rotations: Floats


@dataclass(frozen=True, eq=False)
class RoughMove:
    """A move that exists before the solve, such as the artist's own."""

    poses: Poses
    looks_at: Floats | None = None  # the points at which a camera that leaves this move should still look

    @cached_property
    def cuts(self) -> tuple[int, ...]:
        return jumps_in(self.poses.eyes, 0.02 * float(length(np.ptp(self.poses.eyes, axis=0))))

    def aims_from(self, frames: Ints, eyes: Floats) -> Floats:
        assert self.looks_at is not None
        return level_aims(self.looks_at[frames, None] - eyes)


@dataclass(frozen=True)
class CameraCurve:
    """The curve object that the camera rides on."""

    points: Floats  # in the curve's own space
    closed: bool
    matrices: Floats
    end_to_end: bool


@dataclass(frozen=True)
class Motion:
    """How the camera may move. A limit of None is chosen to suit the subject."""

    kind: MotionKind
    top_speed: float | None = None
    top_turn_rate: float | None = None
    clearance: float | None = None
    smoothness: float = 0.5
    avoid_obstacles: bool = True
    orbit_angle: float = 0.0
    rail: CameraCurve | None = None
    zoom_range: tuple[float, float] | None = None  # logarithms of the least and greatest factor on the lens
    leader: RoughMove | None = None  # the move of the camera that this one goes with
    eye_height: float = 1.6  # these two are for a walk-through
    dwell: float = 2.0


@dataclass(frozen=True)
class ReactiveParts:
    """The settings of the Reactive solver."""

    potential_field: bool = True
    global_search: bool = True
    roadmap: bool = True
    frame_coherence: float = 0.9
    jump_below: float = 0.05


@dataclass(frozen=True)
class FollowRules:
    """The follow camera's constraints. A wanted height or distance of NaN suits the subject."""

    height: GoalValues
    distance: GoalValues
    orientation: GoalValues
    coherence: GoalValues  # its value is the least improvement for which the camera moves
    visibility_weight: Floats
    visibility_every: int
    competitive: bool


@dataclass(frozen=True)
class Pin:
    """A pose that the camera passes through."""

    frame: int  # an index
    eye: Floats
    rotation: Floats
    label: str  # names it in messages
    strict: bool = True  # otherwise it is dropped where it cannot be reached
    aims_itself: bool = False  # only its place is given, and `staged` turns it to the subjects

    def has_pose_of(self, other: "Pin") -> bool:
        return np.allclose(self.eye, other.eye, atol=1e-5) and np.allclose(self.rotation, other.rotation, atol=1e-5)


@dataclass(frozen=True)
class Fence:
    """A volume that the camera stays inside or outside."""

    volume: Obstacle
    inside: bool


@dataclass(frozen=True)
class Limits:
    """The heights and volumes that the camera keeps to."""

    lowest: float | None = None
    highest: float | None = None
    fences: tuple[Fence, ...] = ()


@dataclass(frozen=True)
class CutRule:
    """The last pose of the shot before, from which this one must cut cleanly."""

    eye: Floats
    forward: Floats
    zoom: float
    must_change: bool
    line_point: Floats
    line_normal: Floats  # towards the side to stay on; zero where either will do


@dataclass(frozen=True)
class Shot:
    """Everything that a solver needs to know, apart from the obstacles."""

    first_frame: int
    fps: float
    subjects: tuple[Subject, ...]
    lens: Lens
    motion: Motion
    solver: SolverKind
    reactive: ReactiveParts
    seed: int
    follow: FollowRules
    goals: dict[str, GoalValues]  # those that are about all subjects together
    limits: Limits = Limits()
    pins: tuple[Pin, ...] = ()
    cut: CutRule | None = None
    may_mirror: bool = False
    longest_on_front: bool = False  # see `pareto.solver.pick_static`
    bystanders: tuple[Head, ...] = ()  # the characters that are no subjects
    holds: tuple[tuple[int, int], ...] = ()  # the first and last frame index of each stretch with a still camera
    lets_enter: bool = False  # the subjects walk into a still frame
    lets_leave: bool = False  # and out of one
    passing: Bools | None = None  # the frames on which they do so, once `staged` has found them
    focal_length: float | None = None  # of `lens` on the first frame, in millimetres, if the shot may have another
    rough: RoughMove | None = None  # the move to mend, in place of a search
    notes: tuple[str, ...] = ()  # for the report, on what the scene was taken to show

    @property
    def frame_count(self) -> int:
        return len(self.lens.near)

    @property
    def pinned_frames(self) -> Ints:
        return np.array([pin.frame for pin in self.pins], dtype=int)

    @property
    def strict_pins(self) -> list[Pin]:
        return [pin for pin in self.pins if pin.strict]


class Route(NamedTuple):
    """A motion's plan of where the camera goes, before the solver smooths and aims it."""

    eyes: Floats
    cuts: tuple[int, ...] = ()
    fixed_aim: Floats | None = None  # yaw and pitch, for the whole shot or for each frame
    stands: Bools | None = None  # the steps of its holds, if they are eased already


@dataclass(frozen=True)
class Trajectory:
    """A solver's result: the camera's pose on every frame."""

    eyes: Floats
    aims: Floats  # yaw, pitch and, if the lens zooms, the logarithm of its factor
    cuts: tuple[int, ...]  # the first frame index after each cut
    pins: tuple[Pin, ...] = ()  # those that it passes through
    rolls: Floats | None = None  # unless the pins decide them
