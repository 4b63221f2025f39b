"""Conformance vectors: a level, a walk through it, and the views that every runtime must give."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from ...core.records import Rule
from ..model import Level, Point, Vector
from .director import Director
from .situation import Placement, Sighting, Situation

Exact = Annotated[float, Rule(digits=9)]


class Seen(NamedTuple):
    """A target's state in one step."""

    id: str
    position: Point
    airborne: bool = False
    presence: float = 1.0


class PlatformPose(NamedTuple):
    """A platform's state in one step. `yaw` is its turn since the export, in degrees."""

    id: str
    position: Point
    yaw: float = 0.0


class Switch(NamedTuple):
    """A zone or field that the game has switched on or off."""

    id: str
    enabled: bool


class Expected(NamedTuple):
    """The view that a step must give."""

    camera: str
    is_cut: bool
    position: Point
    forward: Annotated[Vector, Rule(unit="direction")]
    up: Annotated[Vector, Rule(unit="direction")]
    vertical_fov: float
    orthographic: bool
    ortho_height: float


class Step(NamedTuple):
    """The director's input for one step."""

    seconds: Exact
    reset: bool = False
    targets: tuple[Seen, ...] = ()
    platforms: tuple[PlatformPose, ...] = ()
    switches: tuple[Switch, ...] = ()
    events: tuple[str, ...] = ()


class Vectors(NamedTuple):
    """Everything in a file of conformance vectors."""

    format: Literal["camon-vectors"]
    version: Annotated[int, Rule(1, 1)]
    level_file: str
    aspect: float
    steps: tuple[Step, ...]
    expected: tuple[Expected, ...]


def expected_views(level: Level, aspect: float, steps: tuple[Step, ...]) -> Iterator[Expected]:
    director = Director(level, aspect)
    for step in steps:
        if step.reset:
            director.reset()
        turns = {placed.id: math.radians(placed.yaw) / 2 for placed in step.platforms}
        situation = Situation(
            {seen.id: Sighting(*seen[1:]) for seen in step.targets},
            {p.id: Placement(p.position, (0, 0, math.sin(turns[p.id]), math.cos(turns[p.id]))) for p in step.platforms},
            dict(step.switches),
            frozenset(step.events),
        )
        view = director.step(situation, step.seconds)
        position, forward, up = (Vector(*vector) for vector in view[:3])
        yield Expected(view.camera, view.is_cut, position, forward, up, *view[3:6])
