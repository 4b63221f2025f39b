"""Write the JSON Schemas in docs/formats. With --vectors, also the conformance vectors, which pin the director."""

import argparse
import itertools
import json
import math
from pathlib import Path

from camon_addon import api
from camon_addon.blender.levels.reading.reader import read_scene
from camon_addon.cli.demo import keep
from camon_addon.core.json_files import write_record
from camon_addon.core.progress import drain
from camon_addon.core.records import rounded, schema_of
from camon_addon.impostors.metadata import Impostor
from camon_addon.levels.cut_list import CutList
from camon_addon.levels.director.conformance import PlatformPose, Seen, Step, Switch, Vectors, expected_views
from camon_addon.levels.level_file import read_level
from camon_addon.levels.model import Level, Vector

FORMATS = Path(__file__).resolve().parent.parent / "docs" / "formats"
SCHEMAS = {
    "level": (Level, "CamOn level"),
    "cuts": (CutList, "CamOn cut list"),
    "impostor": (Impostor, "CamOn impostor"),
}
IN_GODOT = {"level": "director", "impostor": "impostors"}  # the folders whose readers check files against a copy


def schema_text(name: str) -> str:
    return json.dumps(schema_of(*SCHEMAS[name]), indent=1) + "\n"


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", action="store_true")
    FORMATS.mkdir(exist_ok=True)
    if parser.parse_args().vectors:
        write_vectors()
    for name in SCHEMAS:
        (FORMATS / f"{name}.schema.json").write_bytes(schema_text(name).encode())
    for name, folder in IN_GODOT.items():
        (FORMATS.parents[1] / f"runtimes/godot/addons/camon/{folder}/{name}.schema.json").write_bytes(
            schema_text(name).encode()
        )
