"""Write the conformance vectors in docs/formats: a level, walks through it, and the views that a runtime must give."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np

from camon_addon.core.json_files import write_record
from camon_addon.core.records import Rule, rounded
from camon_addon.levels import model
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import (
    Contact,
    Impulse,
    OwnCamera,
    Placement,
    RayQuery,
    Sighting,
    Situation,
    Sphere,
)
from camon_addon.levels.level_file import level_bytes, read_level
from camon_addon.levels.model import Level, Point, Vector
from camon_addon.levels.vectors import Vec

FORMATS = Path(__file__).resolve().parent.parent / "docs" / "formats"
LEVEL_FILE = "vectors.orbit.camon.json"
BOX_TRIANGLES = (
    0,
    1,
    3,
    0,
    3,
    2,
    4,
    6,
    7,
    4,
    7,
    5,
    0,
    4,
    5,
    0,
    5,
    1,
    2,
    3,
    7,
    2,
    7,
    6,
    0,
    2,
    6,
    0,
    6,
    4,
    1,
    5,
    7,
    1,
    7,
    3,
)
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


class Ball(NamedTuple):
    """What is locked on to."""

    centre: Point
    radius: float


class Blow(NamedTuple):
    """An impulse that begins with a step."""

    position: Point
    strength: float
    seconds: float
    reach: float


class Box(NamedTuple):
    """A wall."""

    low: Point
    high: Point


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
    near: float = 0.1


class Step(NamedTuple):
    """The director's input for one step."""

    seconds: Exact
    reset: bool = False
    targets: tuple[Seen, ...] = ()
    platforms: tuple[PlatformPose, ...] = ()
    switches: tuple[Switch, ...] = ()
    events: tuple[str, ...] = ()
    look_left: float = 0.0  # degrees a second
    look_up: float = 0.0
    lock: tuple[Ball, ...] = ()  # one at most, like `own_camera`
    impulses: tuple[Blow, ...] = ()
    own_camera: tuple[model.Pose, ...] = ()
    own_blend: float = 0.0
    fov_offset: float = 0.0
    offset: Vector = model.ORIGIN


class Vectors(NamedTuple):
    """Everything in a file of conformance vectors."""

    format: Literal["camon-vectors"]
    version: Annotated[int, Rule(1, 2)]
    level_file: str
    aspect: float
    steps: tuple[Step, ...]
    expected: tuple[Expected, ...]
    walls: tuple[Box, ...] = ()


def rays_at(walls: tuple[Box, ...]) -> RayQuery:
    """Return a query for boxes. A line that starts inside one does not meet it."""

    def meeting(box: Box, start: Vec, end: Vec) -> Contact | None:
        enters, leaves, normal = 0.0, 1.0, None
        for axis in range(3):
            way = end[axis] - start[axis] or 1e-30
            near, far = sorted(((box.low[axis] - start[axis]) / way, (box.high[axis] - start[axis]) / way))
            if near > enters:
                enters, normal = near, [-math.copysign(1, way) * (each == axis) for each in range(3)]
            leaves = min(leaves, far)
        return Contact(enters, Vector(*normal)) if normal and enters <= leaves else None

    return lambda start, end: min(filter(None, (meeting(box, start, end) for box in walls)), default=None)


def situation_of(step: Step, rays: RayQuery | None) -> Situation:
    turns = {placed.id: math.radians(placed.yaw) / 2 for placed in step.platforms}
    return Situation(
        {seen.id: Sighting(*seen[1:]) for seen in step.targets},
        {p.id: Placement(p.position, (0, 0, math.sin(turns[p.id]), math.cos(turns[p.id]))) for p in step.platforms},
        dict(step.switches),
        frozenset(step.events),
        (math.radians(step.look_left), math.radians(step.look_up)),
        next((Sphere(*ball) for ball in step.lock), None),
        tuple(Impulse(*blow) for blow in step.impulses),
        next(map(OwnCamera, step.own_camera), None),
        step.own_blend,
        step.fov_offset,
        step.offset,
        rays,
    )


def expected_views(
    level: Level, aspect: float, steps: tuple[Step, ...], walls: tuple[Box, ...] = ()
) -> Iterator[Expected]:
    director, rays = Director(level, aspect), rays_at(walls) if walls else None
    for step in steps:
        if step.reset:
            director.reset()
        view = director.step(situation_of(step, rays), step.seconds)
        position, forward, up = (Vector(*vector) for vector in view[:3])
        yield Expected(view.camera, view.is_cut, position, forward, up, *view[3:7])


def _box(left: float, right: float, front: float, back: float, low: float = 0, high: float = 3) -> Box:
    return Box(Vector(left, front, low), Vector(right, back, high))


# A floor, a wall with a door, a post, a wall to back against, and far off a doorway for a rail.
WALLS = (
    *(_box(-30, 30, -30, 30, -1, 0), _box(3.9, 4.2, -9, -0.7), _box(3.9, 4.2, 0.7, 9)),
    *(_box(-1.6, -1.5, 0.8, 0.9), _box(4.2, 20, -2.6, -2.3)),
    *(_box(-15.3, -15, 14, 19), _box(-15.3, -15, 21, 26)),
)


def orbit_level() -> Level:
    """An orbit by default, a closer one, a leash, a rail, and a sliver of a zone for the least shot to bridge."""

    def zone(camera: str, box: Box) -> model.Zone:
        corners = tuple(Vector(*corner) for corner in itertools.product(*zip(*box, strict=True)))
        return model.Zone(f"{camera}-zone", camera=camera, vertices=corners, triangles=BOX_TRIANGLES)

    pose, walls = model.Pose(Vector(-8, 0, 2), -90, -15, 0, 60), model.Walls(avoids=True)
    orbit = model.Camera("orbit", kind="orbit", pose=pose, walls=walls, orbit=model.Orbit(recentring_delay=0.5))
    close = orbit._replace(
        id="close", orbit=model.Orbit(2.5, -0.4, least_pitch=-30), pose=pose._replace(vertical_fov=50)
    )
    leash = model.Dynamics(pitch_mode="fixed", distance_mode="limited", greatest_distance=4)
    rail = model.Rail(
        "track", points=tuple(Vector(x / 2, 20, 2.4) for x in range(-50, -16)), distance=4, angle_weight=3
    )
    cameras = (
        model.Camera("rail", kind="dynamic", pose=pose, walls=walls, dynamics=model.Dynamics(rail=rail.id)),
        *(orbit, close, orbit._replace(id="leash", kind="dynamic", dynamics=leash, blend=model.Blend(0))),
        model.Camera("fixed", pose=model.Pose(Vector(7, 8, 3), 170, -15), blend=model.Blend(0)),
    )
    zones = zone("close", _box(2, 5, -2, 2)), zone("fixed", _box(5, 9, 1.5, 1.8)), zone("leash", _box(4.5, 12, 3.5, 9))
    zones += (zone("rail", _box(-25, -8, 14, 26)),)
    player = model.Target("player", offset=Vector(0, 0, 0.9), radius=0.9)
    rules = {"default_camera": "orbit", "least_shot": 0.75, "rails": (rail,)}
    return model.EMPTY_LEVEL._replace(player="player", targets=(player,), cameras=cameras, zones=zones, **rules)


def orbit_walk() -> Iterator[Step]:
    """Through the door, round the corner and back, with every kind of input."""
    times, xs, ys = (0, 1.5, 4, 5, 7, 8.5, 10.5, 13), (-4, -2, 5.1, 5.3, 6, 8, 8.2, 9), (0.3, 0, 0.1, -1, 5, 5, 0, -1.7)
    time, own = 0.0, model.Pose(Vector(12, 3, 2.5), 120, -10, 4, 35)
    for seconds in itertools.islice(itertools.cycle((0.07, 0.1, 0.045, 0.085)), 170):
        time += seconds
        player = Seen("player", Vector(float(np.interp(time, times, xs)), float(np.interp(time, times, ys)), 0))
        yield Step(
            seconds,
            targets=(player,),
            look_left=70 * (0.3 < time < 1.2) - 140 * (10.3 < time < 11),
            look_up=-50 * (0.6 < time < 1.5),
            lock=(Ball(Vector(14, time - 11, 2), 1.2),) * (11.2 < time < 12.2),
            impulses=(Blow(Vector(0, 3, 0), 3, 0.6, 15),) * (2 < time < 2.08),
            own_camera=(own,) * (9.2 < time < 9.9),
            own_blend=0.4,
            fov_offset=8 * (3 < time < 4),
            offset=Vector(1.5 * (3.5 < time < 4.5), 0, 0),
        )


def rail_walk() -> Iterator[Step]:
    """Through a doorway, into the nook behind it, and out again. Then up to the start of the rail."""
    times, xs, ys = (0, 1.5, 2.7, 3.5, 5), (-16.5, -14.5, -14.55, -13.9, -11), (20.1, 19.6, 17.2, 17, 19.8)
    for index, time in enumerate(0.07 * np.arange(72)):
        player = Seen("player", Vector(float(np.interp(time, times, xs)), float(np.interp(time, times, ys)), 0))
        yield Step(0.07, reset=not index, targets=(player,))
    for index in range(12):
        yield Step(0.07, reset=not index, targets=(Seen("player", Vector(-22.5 - 0.15 * index, 20.3, 0)),))


def write_vectors() -> None:
    """The vectors of version 1 are never written again, since such levels must play as they always did."""
    (FORMATS / LEVEL_FILE).write_bytes(level_bytes(orbit_level(), "blender"))
    vectors = rounded(Vectors("camon-vectors", 2, LEVEL_FILE, 1.7778, (*orbit_walk(), *rail_walk()), (), WALLS))
    expected = tuple(expected_views(read_level(FORMATS / LEVEL_FILE)[0], vectors.aspect, vectors.steps, vectors.walls))
    write_record(FORMATS / "vectors.orbit.json", rounded(vectors._replace(expected=expected)))


if __name__ == "__main__":
    write_vectors()
