"""Feed damaged job files to the batch's reader. Each must be refused with a message, or give commands that parse.

python tools/fuzz_jobs.py --seconds 600 --seed 1
"""

import argparse
import json
import os
import random
import shutil
import signal
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from fuzz import Reader, give_up, outcome_of, with_changed_bytes, with_changed_values

from camon_addon.arguments import parse
from camon_addon.batch.job_file import read_tables
from camon_addon.batch.plan import read_plan

SAMPLE = b"""[[job]]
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


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return "1979-05-27" if value is None else repr(value) if isinstance(value, float) else json.dumps(value)


def damaged(dice: random.Random) -> bytes:
    if dice.random() < 0.5:
        return with_changed_bytes(SAMPLE, dice)
    data = json.loads(with_changed_values(json.dumps(tomllib.loads(SAMPLE.decode())).encode(), dice))
    return f"job = {as_toml(data['job'])}".encode()


def plan_jobs(path: Path) -> None:
    patterns = [pattern for table in read_tables(path) for pattern in table.patterns]
    if not any(pattern.startswith(("/", "\\")) or ".." in pattern for pattern in patterns):  # stay in the folder
        for job in read_plan(path):
            parse(job.arguments)


def write_sample(folder: Path) -> Path:
    for name in ("keep.blend", "shots/a.blend", "shots/b.blend", "shots/more/c.blend"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    (folder / "jobs.toml").write_bytes(SAMPLE)
    return folder / "jobs.toml"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options, reader = parser.parse_args(), Reader(write_sample, read_tables, plan_jobs)
    path, dice = reader.sample(Path(tempfile.mkdtemp(prefix="camon-fuzz-"))), random.Random(options.seed)
    signal.signal(signal.SIGPROF, give_up)
    reader.use(path)
    outcomes, deadline = Counter[str](), time.monotonic() + options.seconds
    while time.monotonic() < deadline:
        path.write_bytes(damaged(dice))
        outcomes[outcome := outcome_of(reader, path)] += 1
        if outcome.startswith("FAULT") and outcomes[outcome] == 1:
            print(outcome, shutil.copy(path, path.with_name(f"{outcomes.total()}.toml")), flush=True)
    print(f"{outcomes.total()} inputs: {dict(outcomes)}", flush=True)
    return int(any(outcome.startswith("FAULT") for outcome in outcomes))


if __name__ == "__main__":
    os._exit(main())  # bpy can hang at exit
