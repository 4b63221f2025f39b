"""Feed damaged files to CamOn's readers. Each must be refused with a message, or else work wherever it is used.

python tools/fuzz.py level --seconds 600 --seed 1
"""

import argparse
import copy
import json
import math
import os
import random
import resource
import shutil
import signal
import tempfile
import time
import tomllib
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from camon_addon import api
from camon_addon.blender.data.narrowing import present, typed_context
from camon_addon.blender.data.transaction import NEW_DATA
from camon_addon.blender.impostors.cards.stand_ins import create_crowd, create_stand_in
from camon_addon.blender.properties.access import bake_settings
from camon_addon.cli.arguments import parse
from camon_addon.cli.batch.job_file import read_tables
from camon_addon.cli.batch.plan import read_plan
from camon_addon.cli.demo.props import solid
from camon_addon.core.progress import drain
from camon_addon.impostors.metadata import read_impostor
from camon_addon.levels.check.checks import check_level
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Placement, Sighting, Situation
from camon_addon.levels.level_file import read_level

ROOT = Path(__file__).resolve().parent.parent
EVERY_FEATURE = ROOT / "docs/formats/vectors.camon.json"
SMALL_LEVEL = ROOT / "tests/fixtures/version1/out/yard.camon.json"
SECONDS_EACH, MEMORY = 20, 4 << 30  # processor time for one input, and bytes
NUMBERS = (0, 1, -1, 2, 3, 0.5, 1e-4, 1e-7, 5e-324, 0.001, 0.01, 90, -90, 179, 180, 360, 1e4, 1e7, -1e7, 2**31, 1e308)
TEXTS = ("", " ", ".", "..", "../up", "a/b", 'é"\\', "x" * 300, "\n", "\0", "\ud800", "_", "[1, [2]]", '{"a": null}')
OTHERS = (None, True, False, [], {}, [[]], [{}], math.nan, math.inf, 10**400)
SPLINTERS = (b"{", b"}", b"[" * 5000, b"]", b",", b'"', b"\\", b"\xff", b"\0", b"-", b"e9", b"9" * 5000, b"\xef\xbb")
JOBS = b"""[[job]]
command = "solve"
file = ["shots/**/*.blend", "keep.blend"]
subject = ["Hero", "Friend:head"]
size = 0.4
view = [-45, 10]
frames = "1-20"
seed = 3
out = "solved/{folder}/{name}.blend"
report = "{name}.json"
[[job]]
command = "bake"
file = "solved/shots/[ab].blend"
object = "Hero"
views = 8
mirror = true
out = "atlases/{name}"
[[job]]
command = "export"
file = "solved/keep.blend"
godot = "game"
run-scripts = false
[[job]]
command = "check"
file = "k?ep.blend"
audit = true
"""


def places_in(data: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each value's path without its indices, its container, and its key there."""
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        own = f"{path}.{key}" if isinstance(data, dict) else f"{path}[]"
        yield own, data, key
        if isinstance(value, dict | list):
            yield from places_in(value, own)


def with_changed_values(sample: bytes, dice: random.Random) -> bytes:
    """Every setting is as likely to be hit as all of a mesh's vertices together."""
    data = json.loads(sample)
    by_path: dict[str, list[tuple[Any, Any]]] = {}
    for path, container, key in places_in(data):
        by_path.setdefault(path, []).append((container, key))
    texts = sorted({value for places in by_path.values() for c, key in places if isinstance(value := c[key], str)})
    for places in dice.sample(list(by_path.values()), dice.choice((1, 1, 2, 3, 6))):
        container, key = dice.choice(places)
        new = changed(container[key], texts, dice)
        for container, key in places if dice.random() < 0.3 else [(container, key)]:  # noqa: B020
            container[key] = copy.deepcopy(new)
    return json.dumps(data).encode()


def changed(value: Any, texts: list[str], dice: random.Random) -> Any:
    """Mostly of the same type, to get past the first checks."""
    if dice.random() < 0.05:
        return dice.choice((*OTHERS, *NUMBERS, *TEXTS))
    if isinstance(value, bool):
        return not value
    if isinstance(value, str):
        return dice.choice(dice.choice((texts, TEXTS)))
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if dice.random() < 0.8}
    if isinstance(value, list):
        extra = [{"name": dice.choice(TEXTS), "type": dice.choice(("json", "int", "ints")), "text": dice.choice(TEXTS)}]
        return dice.choice(
            (value[:1], value[1:], value[:-1], value[::-1], value * 2, value[:1] * 3, [], value or extra)
        )
    return dice.choice((dice.choice(NUMBERS), dice.choice(NUMBERS), -value, value + 1, value * 1000))


def with_changed_bytes(sample: bytes, dice: random.Random) -> bytes:
    text = bytearray(sample)
    for _ in range(dice.choice((1, 1, 2, 8))):
        at, other = dice.randrange(len(text) + 1), dice.randrange(len(text) + 1)
        news = (b"", dice.randbytes(1), b"%d" % dice.randrange(10), dice.choice(SPLINTERS), text[other : other + 40])
        text[at : at + dice.choice((0, 1, 1, 20, len(text)))] = dice.choice(news)
    return bytes(text)


def damaged_json(sample: bytes, dice: random.Random) -> bytes:
    return dice.choice((with_changed_values, with_changed_values, with_changed_bytes))(sample, dice)


def damaged_jobs(sample: bytes, dice: random.Random) -> bytes:
    if dice.random() < 0.5:
        return with_changed_bytes(sample, dice)
    data = json.loads(with_changed_values(json.dumps(tomllib.loads(sample.decode())).encode(), dice))
    return f"job = {as_toml(data['job'])}".encode()


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return "1979-05-27" if value is None else repr(value) if isinstance(value, float) else json.dumps(value)


class Reader(NamedTuple):
    sample: Callable[[Path], Path]  # puts a sound file into a folder
    read: Callable[[Path], object]
    use: Callable[[Path], None]
    damage: Callable[[bytes, random.Random], bytes] = damaged_json


def empty_scene() -> bpy.types.Scene:
    scene = typed_context().scene
    bpy.data.batch_remove([block for kind in NEW_DATA for block in getattr(bpy.data, kind)])
    scene.frame_end = 3
    return scene


def copied(sample: Path, folder: Path) -> Path:
    return Path(shutil.copy(sample, folder))


def play_level(path: Path) -> None:
    level = read_level(path)[0]
    drain(check_level(level))
    director = Director(level)
    places = [vertex for region in level.regions for vertex in region.vertices[:1]] or [(0.0, 0.0, 0.0)]
    middles = [
        tuple(sum(parts) / len(parts) for parts in zip(*region.vertices, strict=True))
        for region in level.regions
        if region.vertices
    ]
    for index, place in enumerate([*middles, *places]):
        seen = {level.player: Sighting(place, index % 3 == 0)}  # pyright: ignore
        moved = {platform.id: Placement(platform.position) for platform in level.platforms}
        events = frozenset(camera.override.event for camera in level.cameras if index == len(middles))
        for seconds in (0.0, 0.02, 0.05):
            view = director.step(Situation(seen, moved, events=events), seconds)
            if not all(map(math.isfinite, (*view.position, *view.forward, *view.up, view.vertical_fov))):
                raise ArithmeticError(f"The director's view is not finite: {view}")


def import_level(path: Path) -> None:
    """The second import meets the objects of the first."""
    empty_scene()
    api.import_level(path)
    api.import_level(path)
    api.check_level()


def impostor_sample(folder: Path) -> Path:
    empty_scene()
    source = solid("Crate", "box", (1, 0.5, 2), (0, 0, 1), None)
    for frame in (1, 3):
        source.scale.x = frame
        source.keyframe_insert("scale", frame=frame)
    return api.bake_impostor(source, folder, layout="ring", views=4, frames=2, cell=16, mirror=True).files[0]


def use_impostor(path: Path) -> None:
    scene = empty_scene()
    source, ground = (solid(name, "box", (1, 1, 1), (0, 0, 0), None) for name in ("Crate", "Ground"))
    bake_settings(source).result.path = str(path)
    for frame in (1, 3):
        source.keyframe_insert("scale", frame=frame)
    present(present(source.animation_data).action).name = read_impostor(path).clips[0].name
    create_stand_in(scene, source)
    create_crowd(scene, source, ground, 3)
    scene.view_layers[0].update()


def jobs_sample(folder: Path) -> Path:
    for name in ("keep.blend", "shots/a.blend", "shots/b.blend", "shots/more/c.blend"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    (folder / "jobs.toml").write_bytes(JOBS)
    return folder / "jobs.toml"


def plan_jobs(path: Path) -> None:
    patterns = [pattern for table in read_tables(path) for pattern in table.patterns]
    if not any(pattern.startswith(("/", "\\")) or ".." in pattern for pattern in patterns):  # stay in the folder
        for job in read_plan(path):
            parse(job.arguments)


READERS = {
    "level": Reader(partial(copied, EVERY_FEATURE), read_level, play_level),
    "import": Reader(partial(copied, SMALL_LEVEL), read_level, import_level),
    "impostor": Reader(impostor_sample, read_impostor, use_impostor),
    "jobs": Reader(jobs_sample, read_tables, plan_jobs, damaged_jobs),
}


def outcome_of(reader: Reader, path: Path) -> str:
    """Anything but "refused", "refused in use" and "used" is a fault, named by its kind and its line."""
    outcome = "refused"
    try:
        reader.read(path)
        outcome = "refused in use"
        reader.use(path)
    except api.CamOnError:
        return outcome
    except Exception as error:
        line = [line for line in traceback.extract_tb(error.__traceback__) if str(ROOT / "camon") in line.filename]
        where = f"{Path(line[-1].filename).name}:{line[-1].lineno}" if line else "the fuzzer"
        return f"FAULT {type(error).__name__} in {where}"
    return "used"


def fuzz(reader: Reader, folder: Path, seconds: float, seed: int) -> Counter[str]:
    """The first input of each fault stays in the folder. After a crash, so does the one that caused it."""
    path, dice, outcomes = reader.sample(folder), random.Random(seed), Counter[str]()
    sample, deadline = path.read_bytes(), time.monotonic() + seconds
    if (outcome := outcome_of(reader, path)) != "used":
        raise RuntimeError(f"The sound sample gives: {outcome}")
    while time.monotonic() < deadline:
        path.write_bytes(reader.damage(sample, dice))
        signal.setitimer(signal.ITIMER_PROF, SECONDS_EACH)
        outcomes[outcome := outcome_of(reader, path)] += 1
        if outcome.startswith("FAULT") and outcomes[outcome] == 1:
            print(outcome, shutil.copy(path, folder / f"{outcomes.total()}.{path.name}"), flush=True)
    return outcomes


def give_up(*_signal: object) -> None:
    raise RuntimeError("It takes too long")  # a TimeoutError is an OSError, which readers turn into a refusal


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options, folder = parser.parse_args(), Path(tempfile.mkdtemp(prefix="camon-fuzz-"))
    print(f"Inputs are in {folder}", flush=True)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, give_up)
    outcomes = fuzz(READERS[options.reader], folder, options.seconds, options.seed)
    print(f"{outcomes.total()} inputs: {dict(outcomes)}", flush=True)
    return int(any(outcome.startswith("FAULT") for outcome in outcomes))


if __name__ == "__main__":
    os._exit(main())  # bpy can hang at exit
