"""Write the conformance vectors in docs/formats: a level, walks through it, and the views that a runtime must give."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from camon_addon import api
from camon_addon.blender.levels.reading.reader import read_scene
from camon_addon.cli.demo import keep
from camon_addon.core.json_files import write_record
from camon_addon.core.progress import drain
from camon_addon.core.records import Rule, rounded
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Placement, Sighting, Situation
from camon_addon.levels.level_file import read_level
from camon_addon.levels.model import Level, Point, Vector

FORMATS = Path(__file__).resolve().parent.parent / "docs" / "formats"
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


def walk_forward() -> list[Step]:
    """The demo's own walk, at uneven steps of three to five frames."""
    scene = keep.build()
    api.export_level(FORMATS / "vectors.camon.json")
    reading = drain(read_scene(scene.view_layers[0], whole_timeline=True))
    walk, steps, frame = drain(reading.walk()), [], 0
    for stride in itertools.cycle((4, 3, 5)):
        if (frame := frame + stride) >= len(walk):
            break
        now, player = walk[frame], walk[frame].targets[reading.level.player]
        steps.append(
            Step(
                stride / keep.FPS,
                targets=(Seen(reading.level.player, Vector(*player.position), player.airborne),),
                platforms=tuple(
                    PlatformPose(key, Vector(*at.position)) for key, at in now.platforms.items() if frame > keep.BOARDS
                ),
                switches=tuple(Switch(key, False) for key, is_on in now.switches.items() if not is_on),
                events=tuple(sorted(now.events)),
            )
        )
    return steps


def run_back(player: str) -> list[Step]:
    """A weaving run against the grain, with a turned ferry, a boss who moves and fades, and a respawn."""
    steps = []
    for index in range(150):
        x = 66.93 - 0.53 * index + 30.1 * (index >= 120)
        boss = Seen("boss-chest", Vector(50 + 0.02 * index, 3 - 0.03 * index, 1.6), presence=max(0.0, 1 - index / 45))
        ferry = PlatformPose("ferry.platform", Vector(66, 0, -0.15), 25 + 4 * index)
        place = Vector(x, 2.5 * math.sin(index / 5), 0)
        steps.append(Step(0.1, index == 120, (Seen(player, place), *[boss] * (index < 50)), (ferry,) * (index < 10)))
    return steps


def write_vectors() -> None:
    forward = walk_forward()
    level, _ = read_level(FORMATS / "vectors.camon.json")
    for name, aspect, steps in (("forward", 1.7778, forward), ("back", 0.5625, run_back(level.player))):
        vectors = rounded(Vectors("camon-vectors", 1, "vectors.camon.json", aspect, tuple(steps), ()))
        expected = tuple(expected_views(level, aspect, vectors.steps))
        write_record(FORMATS / f"vectors.{name}.json", rounded(vectors._replace(expected=expected)))


if __name__ == "__main__":
    write_vectors()
