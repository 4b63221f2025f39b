"""What the benchmarks share."""

import argparse
import multiprocessing
import resource
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any

RELEASE = "285beb1"  # CamOn 0.1.0
ROOT = Path(__file__).resolve().parents[1]
DEFAULT_SCENES = ROOT.parent / "shared" / "scenes"


def scene_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scenes", type=Path, default=DEFAULT_SCENES, help="the folder of test scenes")
    folder = parser.parse_args().scenes
    if not folder.is_dir():
        parser.error(f"there is no folder {folder}; name the test scenes with --scenes")
    return folder


def scoring_tool(scenes: Path, name: str) -> SimpleNamespace:
    """Load the judge or the critic that comes with the test scenes."""
    sys.path.append(str(tools := scenes.parent / "tools"))  # the critic imports the judge
    return SimpleNamespace(**runpy.run_path(str(tools / f"{name}.py")))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As Markdown, for docs/figures.md."""
    print(f"\n{title}\n")
    for row in chain((header, ["---"] * len(header)), rows):
        print(f"| {' | '.join(row)} |", flush=True)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def isolated(measure: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, so that the peak of memory is this run's."""
    # A spawned process inherits the path, where Blender's own scripts would hide the bpy module.
    sys.path[:] = [folder for folder in sys.path.copy() if not Path(folder, "bpy", "ops.py").exists()]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, arguments)


@contextmanager
def released_source() -> Iterator[Path]:
    """Give a folder with the files of `RELEASE`."""
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x"], cwd=scratch, input=archive, check=True)
        yield Path(scratch).resolve()
