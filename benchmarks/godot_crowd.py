"""Impostors in Godot: 2,000 knights as meshes and as cards, and their overlap. GODOT names the program."""

import importlib
import os
import statistics
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from common import print_table, scene_folder
from impostors import KNIGHT, load
from PIL import Image

from camon_addon import api
from camon_addon.blender.data.blend_files import quiet, save_blend
from camon_addon.blender.data.narrowing import typed_context
from camon_addon.blender.impostors.baking import source_for_child
from camon_addon.blender.impostors.child.comparing import measure, render_both
from camon_addon.blender.impostors.job import ChildJob
from camon_addon.blender.properties.access import bake_settings
from camon_addon.core.progress import drain
from camon_addon.impostors.advice import Screen, switch_distance
from camon_addon.impostors.metadata import Impostor, read_impostor

# The tests' own cameras and their way of running Godot, so that both measure the same thing.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
godot, models, stages = map(
    importlib.import_module, ("support.godot", "support.impostor_models", "support.impostor_stages")
)

CLIP = "Walking_A"
FIELD = {"count": 2000, "width": 1280, "height": 720, "frames": 5, "clip": CLIP}


def bake_knight(assets: Path, project: Path, scratch: Path) -> tuple[Impostor, ChildJob]:
    """Bake with the defaults. The mesh keeps only its walk, since every player would otherwise hold 76 animations."""
    source, folder = load(assets / KNIGHT), project / "knight"
    bake_settings(source).file_name = "it"
    (path,) = api.bake_impostor(source, folder, actions=[CLIP]).files
    scene = typed_context().scene
    impostor = read_impostor(path)
    job = ChildJob((source_for_child(source, "it"),), scene.name_full, 1.0, str(scratch), compares=str(path))
    save_blend(scratch / "source.blend")
    bpy.data.batch_remove([action for action in bpy.data.actions if action.name != CLIP])
    with quiet():
        bpy.ops.export_scene.gltf(filepath=str(folder / "it.glb"), use_renderable=True)
    return impostor, job._replace(distance=switch_distance(impostor.texel, Screen()))


def overlap_rows(project: Path, impostor: Impostor, job: ChildJob) -> list[list[str]]:
    godot.run_script(project, "impostor_pictures.gd", dict(stages.all_round("knight", impostor, job.distance)), True)
    views = range(len(models.DIRECTIONS))
    in_godot = [
        np.array([Image.open(project / "pictures" / f"knight {view} east {kind}.png") for view in views]) / 255
        for kind in ("mesh", "card")
    ]
    in_blender = drain(render_both(job, Path(job.folder), models.DIRECTIONS, models.frames_for(impostor)))
    rows = []
    for label, chosen in (("Eight sides", np.s_[:8]), ("Above", np.s_[8:]), ("All nine", np.s_[:])):
        found = (measure(meshes[chosen], cards[chosen]) for meshes, cards in (in_blender, in_godot))
        rows.append([label, *(f"{one.overlap:.3f}" for one in found)])
    return rows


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
    impostor, job = bake_knight(assets, project, scratch)
    godot.import_files(project)
    print_table("The knight's overlap", ["Views", "Blender", "Godot"], overlap_rows(project, impostor, job))
    print_times(project)


if __name__ == "__main__":
    scenes = scene_folder(__doc__)
    if not os.environ.get("GODOT"):
        sys.exit("Set GODOT to the Godot 4 program.")
    with tempfile.TemporaryDirectory() as temporary:
        main(scenes.parent / "assets", Path(temporary))
