"""Impostors in Godot beside their meshes: overlap, light and memory, and a forest. GODOT names the program."""

import importlib
import math
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from common import print_table, scene_folder
from impostors import CASTLE, KNIGHT, TREE, WINDMILL, load
from PIL import Image

from camon_addon import api
from camon_addon.blender.data.blend_files import quiet
from camon_addon.blender.impostors.child.comparing import measure
from camon_addon.blender.properties.access import bake_settings
from camon_addon.geometry.arrays import Floats
from camon_addon.impostors.advice import MIB, Screen, switch_distance
from camon_addon.impostors.metadata import Impostor, read_impostor
from camon_addon.impostors.recipe import Recipe
from camon_addon.impostors.views import towards, views_between

# The tests' own stages and their way of running Godot, so that both measure the same thing.
sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
godot, stages = map(importlib.import_module, ("support.godot", "support.impostor_stages"))

CLIP, VIEWS = "Walking_A", 8
MODELS = {"knight": KNIGHT, "castle": CASTLE, "windmill": WINDMILL, "tree": TREE}
CAMERA = towards(np.radians([25.0]), np.radians([15.0]))[0]
SUNS = dict(
    zip(("front", "side", "behind"), towards(np.radians([50, -70, 190]), np.radians([40, 30, 50])), strict=True)
)
FOREST, TREE_SPACING = 100, 0.7  # trees along a side, and their distance in heights


def bake_into(project: Path, assets: Path, model: str) -> None:
    """Bake with the defaults. The mesh keeps only its walk, since every player would otherwise hold 76 animations."""
    source, folder = load(assets / MODELS[model]), project / model
    bake_settings(source).file_name, actions = "it", [CLIP] if model == "knight" else None
    (path,) = api.bake_impostor(source, folder, actions=actions, preset="tree" if model == "tree" else None).files
    godot.compress_pages(path)
    bpy.data.batch_remove([action for action in bpy.data.actions if action.name != CLIP])
    with quiet():
        bpy.ops.export_scene.gltf(filepath=str(folder / "it.glb"), use_renderable=True)


def stages_of(model: str, impostor: Impostor) -> dict[str, dict[str, object]]:
    """Compare's own views, one from above, and one under each of the suns."""
    distance, clip = switch_distance(impostor.texel, Screen()), CLIP if model == "knight" else None
    view = {"at": impostor.centre, "width": impostor.world_size, "size": impostor.cell, "distance": distance}
    made = {}
    between = views_between(Recipe(impostor.layout, impostor.columns, impostor.elevations), VIEWS, 0)
    for number, direction in enumerate(between):
        made |= dict(stages.both(f"{model} {number}", model, [stages.sun()], clip, direction=direction, **view))
    made |= dict(stages.both(f"{model} above", model, [stages.sun()], clip, direction=(0, 1, 0), **view))
    for name, direction in SUNS.items():
        sun = stages.sun(direction, shadow_enabled=True, directional_shadow_max_distance=2 * distance)
        made |= dict(stages.both(f"{model} {name}", model, [sun], clip, direction=CAMERA, **view))
    made[f"{model} 0 card"]["reads"] = [["card", "get_texture_bytes"]]
    for stage in made.values():
        stage["camera"]["far"] = 3 * distance
    return made


def forest(impostor: Impostor) -> dict[str, object]:
    random, height = np.random.default_rng(0), impostor.extent.y
    places = (np.indices((FOREST, FOREST)).reshape(2, -1).T + random.random((FOREST**2, 2)) - FOREST / 2) * TREE_SPACING
    trees = [stages.placed((x * height, 0, z * height), (0, random.uniform(0, 360), 0)) for x, z in places]
    crowd = stages.card("tree", "crowd", transforms=trees, mesh={"scene": "res://tree/it.glb"})
    lens = {"width": 2 * height * math.tan(math.radians(22.5)), "distance": height, "size": 1080}
    at, reads = (
        (0, 1.5 * height, (FOREST / 2 - 8) * TREE_SPACING * height),
        [["draw calls"], ["card", "get_mesh_members"]],
    )
    stage = stages.stage([crowd, stages.sun()], (0, 0.25, 1), at, reads=reads, **lens)
    stage["camera"]["far"] = 2 * FOREST * height
    return stage | {"earlier_poses": [stage["camera"]["pose"]]}


def luminance(picture: Floats) -> float:
    """The mean of the covered pixels, as they are shown. Godot has multiplied blended ones by their alpha."""
    covered = picture[picture[..., 3] >= 0.5]
    return float((covered[:, :3] @ (0.2126, 0.7152, 0.0722)).sum() / covered[:, 3].sum())


def measure_models(project: Path) -> None:
    impostors = {model: read_impostor(project / model / "it.impostor.json") for model in MODELS}
    wanted = {name: stage for model in MODELS for name, stage in stages_of(model, impostors[model]).items()}
    reads = godot.run_script(project, "impostor_pictures.gd", wanted | {"forest": forest(impostors["tree"])}, True)

    def pictures(model: str, names: list[str], kind: str) -> Floats:
        return np.array([Image.open(project / "pictures" / f"{model} {name} {kind}.png") for name in names]) / 255

    rows = []
    for model, impostor in impostors.items():
        found = measure(*(pictures(model, list(map(str, range(VIEWS))), kind) for kind in ("mesh", "card")))
        above = measure(*(pictures(model, ["above"], kind) for kind in ("mesh", "card")))
        overlaps = (f"{each.overlap:.3f}" for each in (found, above))
        lit = zip(*(map(luminance, pictures(model, list(SUNS), kind)) for kind in ("mesh", "card")), strict=True)
        memory = (f"{size / MIB:.1f}" for size in (reads[f"{model} 0 card"][0], impostor.video_bytes))
        rows.append([model, *overlaps, *(f"{card / mesh - 1:+.0%}" for mesh, card in lit), *memory])
    print_table(
        "Cards beside meshes",
        ["Model", "Overlap", "From above", *(f"Sun {name}" for name in SUNS), "MiB", "Advice"],
        rows,
    )
    calls, meshes = reads["forest"]
    print_table("A forest", ["Trees", "As meshes", "Draw calls"], [[str(FOREST**2), str(len(meshes)), str(calls)]])


def main(assets: Path, scratch: Path) -> None:
    project = godot.new_project(scratch / "project")
    for model in MODELS:
        bake_into(project, assets, model)
    godot.import_files(project)
    measure_models(project)


def run_in_scratch(measure_all: Callable[[Path, Path], None], description: str | None) -> None:
    """Call a benchmark with the folder of models and an empty one."""
    scenes = scene_folder(description)
    if not os.environ.get("GODOT"):
        sys.exit("Set GODOT to the Godot 4 program.")
    with tempfile.TemporaryDirectory() as temporary:
        measure_all(scenes.parent / "assets", Path(temporary))


if __name__ == "__main__":
    run_in_scratch(main, __doc__)
