"""What the benchmarks share."""

import argparse
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

DEFAULT_SCENES = Path(__file__).resolve().parents[2] / "shared" / "scenes"


def scene_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scenes", type=Path, default=DEFAULT_SCENES, help="the folder of test scenes")
    folder = parser.parse_args().scenes
    if not folder.is_dir():
        parser.error(f"there is no folder {folder}; name the test scenes with --scenes")
    return folder


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As Markdown, for docs/figures.md."""
    print(f"\n{title}\n")
    for row in chain((header, ["---"] * len(header)), rows):
        print(f"| {' | '.join(row)} |", flush=True)
