"""Impostors in Godot: 2,000 knights as meshes and as cards. GODOT names the program."""

import statistics
from pathlib import Path

from common import print_table
from godot_impostors import CLIP, bake_into, godot, run_in_scratch

FIELD = {"count": 2000, "width": 1280, "height": 720, "frames": 5, "clip": CLIP}


def print_times(project: Path) -> None:
    request = FIELD | {"mesh": "res://knight/it.glb", "impostor": "res://knight/it.impostor.json"}
    answer, rows = godot.run_script(project, Path(__file__).resolve().with_suffix(".gd"), request, draws=True), []
    for row in answer["rows"]:
        times = (f"{statistics.median(row[light]['milliseconds']):,.0f}" for light in ("plain", "shadows"))
        rows.append([row["label"], *times, *(f"{row['plain'][count]:,}" for count in ("draw_calls", "triangles"))])
    header = ["Shown as", "Frame, ms", "With sun shadows, ms", "Draw calls", "Triangles"]
    print_table(f"{FIELD['count']:,} knights on {answer['device']}", header, rows)


def main(assets: Path, scratch: Path) -> None:
    project = godot.new_project(scratch / "project")
    bake_into(project, assets, "knight")
    godot.import_files(project)
    print_times(project)


if __name__ == "__main__":
    run_in_scratch(main, __doc__)
