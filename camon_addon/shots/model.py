"""A shot as plain data. Arrays have one row for each frame of the shot; angles are radians."""

from dataclasses import dataclass
from functools import cached_property

from ..geometry.arrays import Bools, Floats
from ..geometry.lens import Lens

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

    @cached_property
    def centre(self) -> Floats:
        return self.points.mean(axis=1)

    def importance(self, goal: Goal) -> Floats:
        return goal.weight * self.weight * self.present


@dataclass(frozen=True)
class Motion:
    """None asks for a value that suits the subject."""

    top_speed: float | None = None
    top_turn_rate: float | None = None
    clearance: float | None = None
    smoothness: float = 0.5
    avoid_obstacles: bool = True


@dataclass(frozen=True)
class ReactiveParts:
    potential_field: bool = True
    global_search: bool = True
    roadmap: bool = True
    frame_coherence: float = 0.9
    jump_below: float = 0.05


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

    @property
    def frame_count(self) -> int:
        return len(self.lens.near)


@dataclass(frozen=True)
class Trajectory:
    eyes: Floats
    angles: Floats  # yaw and pitch
    cuts: tuple[int, ...]  # the first frame index after each cut
