"""Impostors: speed beside one render for each sprite and map, quality, packing, memory and a large crowd."""

import math
import resource
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import bpy
from bpy.types import Collection
from common import RELEASE, ROOT, print_table, released_source, scene_folder
from mathutils import Vector

from camon_addon import api
from camon_addon.blender.data.blend_files import open_model, quiet
from camon_addon.blender.data.narrowing import present, typed_context
from camon_addon.blender.data.nodes import Graph, set_options
from camon_addon.blender.impostors.requests import BakeRequest, whole_scene
from camon_addon.blender.properties.access import bake_settings
from camon_addon.cli.demo.props import add_object, material, solid
from camon_addon.impostors.metadata import read_impostor

KNIGHT, CASTLE, TREE = (
    "characters/Knight.glb",
    "buildings/kaykit_medieval/building_castle_red.gltf",
    "trees/sanchez_tree/scene.gltf",
)
WINDMILL = "buildings/kaykit_medieval/building_windmill_red.gltf"
WALK = BakeRequest(layout="ring", views=16, frames=10, cell=128, actions=["Walking_A"])
BAKED_VIEWS = 3


def load(path: Path) -> Collection:
    open_model(path)
    source = whole_scene(typed_context().scene, path.stem)
    bake_settings(source).tint = "OFF"
    return source


def one_render_each(assets: Path, metadata: Path, folder: Path) -> float:
    """Time the plain way: each map as an emission shader, a turning camera, 16 samples, no bounces or denoising."""
    open_model(assets / KNIGHT)
    scene = typed_context().scene
    knight, impostor, cycles = bpy.data.materials["knight_texture"], read_impostor(metadata), present(scene.cycles)
    present(knight.cycles).emission_sampling = "NONE"
    present(scene.objects["Rig"].animation_data).action = bpy.data.actions["Walking_A"]
    lens, tree = bpy.data.cameras.new("Camera"), present(knight.node_tree)
    scene.camera = camera = add_object("Camera", lens)
    lens.type, lens.ortho_scale = "ORTHO", impostor.world_size
    set_options(scene.render, engine="CYCLES", film_transparent=True, filepath=str(folder / "one.png"))
    scene.render.resolution_x = scene.render.resolution_y = 128
    cycles.samples, cycles.max_bounces, cycles.use_denoising = 16, 0, False
    graph, (x, y, z) = Graph(tree), impostor.centre
    colour = graph.given(tree.nodes["Principled BSDF"].inputs["Base Color"])
    occlusion = graph.node("ShaderNodeAmbientOcclusion", samples=1)["AO"]
    began = time.perf_counter()
    for shown in (
        colour,
        graph.node("ShaderNodeNewGeometry")["Normal"],
        graph.node("ShaderNodeCameraData")[1],
        occlusion,
    ):
        graph.feed(tree.get_output_node("ALL").inputs[0], graph.node("ShaderNodeEmission", shown))
        for frame in range(10):
            scene.frame_set(int(2.56 * frame), subframe=2.56 * frame % 1)
            for turn in (math.tau * view / 16 for view in range(16)):
                camera.location = Vector((x, -z, y)) + 9 * Vector((math.sin(turn), -math.cos(turn), 0))
                camera.rotation_euler = (math.pi / 2, 0, turn)
                with quiet():
                    bpy.ops.render.render(write_still=True)
    return time.perf_counter() - began


def timed_bake(source: Collection, folder: Path, request: BakeRequest) -> tuple[float, Path]:
    began = time.perf_counter()
    (path,) = api.bake_impostor(source, folder, **request._asdict()).files
    return time.perf_counter() - began, path


def quality(label: str, source: Collection, seconds: float, views: int = 10) -> list[str]:
    found = (
        api.compare_impostor(source, at_baked_views=True, views=BAKED_VIEWS),
        api.compare_impostor(source, views=views),
    )
    row = [
        label,
        f"{seconds:.1f}",
        *(text for one in found for text in (f"{one.overlap:.3f}", f"{one.colour_error:.1f}")),
    ]
    print(*row, file=sys.stderr)  # the whole run takes ten minutes
    return row


def least_fill(path: Path) -> float:
    impostor = read_impostor(path)
    stored = [sprite for sprite in impostor.sprites if not sprite.mirrored]
    areas = (sum(s.width * s.height for s in stored if s.page == index) for index in range(len(impostor.pages)))
    return min(area / (page.width * page.height) for area, page in zip(areas, impostor.pages[:-1], strict=False))


def crowd_frame_seconds(source: Collection, count: int) -> float:
    scene = typed_context().scene
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), (0, -110, 10))
    api.create_crowd(
        source, solid("Field", "box", (200, 200, 0.1), (0, 0, 0), material("Field", (1, 1, 1))), count=count
    )
    scene.frame_set(1)
    began = time.perf_counter()
    for frame in range(2, 12):
        scene.frame_set(frame)
    return (time.perf_counter() - began) / 10


def tree_seconds(source: Path, assets: Path, folder: Path) -> float:
    """Time the tree's preset with the command of one checkout."""
    entry = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))["project"]["scripts"]["camon"]
    program = f"import pkgutil, sys; sys.exit(pkgutil.resolve_name({entry!r})())"
    command = [sys.executable, "-c", program, "bake", assets / TREE, "--preset", "tree", "--out", folder]
    began = time.perf_counter()
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    return time.perf_counter() - began


def main(assets: Path, folder: Path) -> None:
    source = load(assets / KNIGHT)
    seconds, path = timed_bake(source, folder, WALK)
    rows, plain = [quality("Knight, 16 × 10", source, seconds, 4)], one_render_each(assets, path, folder)
    others = [["One render for each sprite and map", f"{plain:.1f} s, {plain / seconds:.1f} times the bake's"]]
    source = load(assets / KNIGHT)
    bake_settings(source).page_size = "1024"
    seconds, path = timed_bake(source, folder, BakeRequest(actions=["Walking_A"]))
    rows.append(quality("Knight, default", source, seconds))
    others.append(["Emptiest full page of the default knight, at 1024 px", f"{least_fill(path):.0%} sprite rectangles"])
    others.append(["A crowd of 10,000 knights, to the next frame", f"{crowd_frame_seconds(source, 10_000):.2f} s"])
    print(*others, file=sys.stderr)
    for label, file, preset, views in (
        ("Castle, default", CASTLE, None, 8),
        ("Windmill, default", WINDMILL, None, 8),
        ("Tree, its preset", TREE, "tree", 4),
    ):
        source = load(assets / file)
        rows.append(quality(label, source, timed_bake(source, folder, BakeRequest(preset))[0], views))
    source = load(assets / CASTLE)
    bake_settings(source).page_size, bake_settings(source).packing = "4096", "GRID"
    timed_bake(source, folder, BakeRequest(views=16, cell=256))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    others.append(["Peak memory of any bake, a full 4096² atlas of four maps among them", f"{peak:.2f} GB"])
    with released_source() as release:
        old, new = (
            tree_seconds(each, assets, folder / f"tree {name}") for name, each in {"old": release, "new": ROOT}.items()
        )
    others.append([f"The tree by command, beside {RELEASE}", f"{new:.0f} s and {old:.0f} s: {new / old:.2f}"])
    header = ["Source", "Bake, s", "Baked views: overlap", "Colour error", "In between: overlap", "Colour error"]
    print_table("Quality", header, rows)
    print_table("Speed and size", ["Figure", "Result"], others)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scene_folder(__doc__).parent / "assets", Path(scratch))
