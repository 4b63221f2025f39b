"""Solving shots at the usual size and at ten times that, on scenes built here; and solving again."""

import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from timeit import timeit

import bpy
import numpy as np
from bpy.types import ArmatureModifier, NodesModifier, Object, Scene
from common import isolated, print_table, scene_folder
from growth import Cost, cost_of, growth_row

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend, save_blend
from camon_addon.blender.data.narrowing import instance_of, present, typed_context
from camon_addon.blender.data.nodes import geometry_group
from camon_addon.blender.properties.shot_queries import shots_of
from camon_addon.blender.properties.stored_report import stored_report
from camon_addon.blender.scene import motion_cache
from camon_addon.cli.demo.props import add_object, assign, solid
from camon_addon.geometry.arrays import Floats, Ints

for module in ("blender.shots.sequence", "shots.solvers.hybrid"):  # imports are not timed
    import_module(f"camon_addon.{module}")

FRAMES, PACE, BONES = 300, 1.4 / 30, 12
REPEATS = 7
DENSE_SIDE = 160  # 50,000 triangles, as a game's hero has


def mesh_object(name: str, vertices: Floats, quads: Ints) -> Object:
    mesh = bpy.data.meshes.new(name)
    for items, count in ((mesh.vertices, len(vertices)), (mesh.loops, quads.size), (mesh.polygons, len(quads))):
        items.add(count)
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", quads.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, quads.size, 4, dtype=np.int32))
    mesh.update(calc_edges=True)
    return add_object(name, mesh)


def sheet(name: str, points: Floats) -> Object:
    """A mesh through a grid of points (rows, columns, 3)."""
    numbers = np.arange(points.size // 3).reshape(points.shape[:2])
    quads = np.stack([numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]], axis=-1)
    return mesh_object(name, points.reshape(-1, 3), quads.reshape(-1, 4))


def spindle(name: str, radius: float, height: float, side: int) -> Object:
    turns, rises = np.meshgrid(np.linspace(0, 2 * np.pi, side), np.linspace(0, 1, side), indexing="ij")
    radii = radius * np.sqrt(np.sin(np.pi * rises).clip(0))
    return sheet(name, np.dstack([radii * np.cos(turns), radii * np.sin(turns), height * rises]))


def keyed(obj: Object, path: str, index: int, frames: Floats, values: Floats) -> None:
    animation = obj.animation_data or present(obj.animation_data_create())
    animation.action = animation.action or bpy.data.actions.new(obj.name)
    curve = animation.action.fcurve_ensure_for_datablock(obj, path, index=index)
    curve.keyframe_points.add(len(frames))
    curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).ravel())
    curve.update()


def character(name: str, radius: float, start: float = 0.0, side: int = 40) -> Object:
    """A body that is skinned to a swaying chain of bones, and walks round the origin."""
    scene = typed_context().scene
    armature = bpy.data.armatures.new(name)
    rig, body = add_object(name, armature), spindle(f"{name} Body", 0.3, 1.8, side)
    scene.view_layers[0].objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for index in range(BONES):
        bone = armature.edit_bones.new(str(index))
        bone.head, bone.tail = (0, 0, 1.8 * index / BONES), (0, 0, 1.8 * (index + 1) / BONES)
        bone.parent = armature.edit_bones.get(str(index - 1))
    bpy.ops.object.mode_set(mode="OBJECT")
    frames, owners = np.arange(1, scene.frame_end + 11, 10), np.tile(np.arange(side) * BONES // side, side)
    for index in range(BONES):
        body.vertex_groups.new(name=str(index)).add(np.flatnonzero(owners == index).tolist(), 1, "REPLACE")
        keyed(rig, f'pose.bones["{index}"].rotation_quaternion', 1, frames, 0.02 * np.sin(frames / 7 + index))
    body.parent, instance_of(ArmatureModifier, body.modifiers.new("Skin", "ARMATURE")).object = rig, rig
    turns = (start + PACE * frames) / radius
    for path, index, values in (("location", 0, np.cos(turns)), ("location", 1, np.sin(turns))):
        keyed(rig, path, index, frames, radius * values)
    keyed(rig, "rotation_euler", 2, frames, turns + np.pi)
    return rig


def terrain(triangles: int, away: float = 0.0) -> None:
    """One mesh, 60 m wide."""
    x, y = np.meshgrid(*[np.linspace(-30, 30, round((triangles / 2) ** 0.5) + 1)] * 2, indexing="ij")
    sheet("Terrain", np.dstack([x + away, y, 0.03 * np.sin(3 * x) * np.sin(2 * y)]))


def forest(trees: int) -> None:
    """One tree of 450 triangles on every 25 m², instanced by geometry nodes."""
    places = np.random.default_rng(0).uniform(-0.5, 0.5, (trees, 3)) * [5 * trees**0.5, 5 * trees**0.5, 0]
    places = places[abs(np.hypot(*places[:, :2].T) - 10) > 1]
    tree, nodes = spindle("Tree", 0.4, 6, 16), geometry_group("Forest", {})
    tree.hide_render = True
    given, source, placing, result = (
        nodes.nodes.new(kind)
        for kind in ("NodeGroupInput", "GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    )
    assign(source.inputs["Object"], default_value=tree)
    nodes.links.new(given.outputs[0], placing.inputs["Points"])
    nodes.links.new(source.outputs["Geometry"], placing.inputs["Instance"])
    nodes.links.new(placing.outputs[0], result.inputs[0])
    points = mesh_object("Forest", places, np.empty((0, 4), dtype=int))
    instance_of(NodesModifier, points.modifiers.new("Forest", "NODES")).node_group = nodes


def passers_by(count: int) -> None:
    for index in range(count):
        character(f"Passer {index}", 11.5 + index * 0.618 % 1 * 6, 60 * (index * 0.755 % 1))


def company(count: int) -> list[Object]:
    return [character(f"Friend {index}", 9 + index % 3, -1.2 - 0.4 * index) for index in range(count - 1)]


CASES: dict[str, tuple[int, Callable[[int], list[Object] | None]]] = {
    "frames": (1800, lambda _: None),
    "subjects": (1, company),
    "moving characters": (5, passers_by),
    "triangles in one mesh underfoot": (500_000, terrain),
    "triangles 500 m away": (500_000, lambda count: terrain(count, 500)),
    "instanced trees": (10_000, forest),
}


def build(frames: int) -> Scene:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = typed_context().scene
    scene.render.fps, scene.frame_end = 30, frames
    solid("Ground", "box", (100, 100, 0.2), (0, 0, -0.15), None)
    for turn in np.arange(24) * np.pi / 12:
        solid("Pillar", "box", (0.6, 0.6, 4), (7 * np.cos(turn), 7 * np.sin(turn), 2), None)
    return scene


def measure(case: str, count: int) -> Cost:
    scene = build(count if case == "frames" else FRAMES)
    subjects = [character("Hero", 10), *(CASES[case][1](count) or [])]
    scene.view_layers[0].update()
    first = cost_of(lambda: api.solve_camera(subjects))
    assert present(stored_report(shots_of(scene)[0])).visibility > 0.95
    return first


def solve_twice(file: Path) -> list[str]:
    open_blend(file)
    scene = typed_context().scene
    times = []
    for _ in range(REPEATS):
        motion_cache.forget()
        first = timeit(lambda: api.solve_camera("Hero"), number=1)
        shots_of(scene)[0].subjects[0].size = 0.4
        times.append((first, timeit(lambda: api.solve_shot(shots_of(scene)[0]), number=1)))
    first, again = np.median(times, axis=0)
    return [file.stem, f"{first:.1f}", f"{again:.1f}", f"{first / again:.1f}×"]


def save_dense_character(file: Path) -> None:
    build(1800)
    character("Hero", 10, side=DENSE_SIDE)
    save_blend(file)


def main() -> None:
    folder = scene_folder(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        isolated(save_dense_character, dense := Path(scratch, "dense.blend"))
        rows = (isolated(solve_twice, file) for file in (folder / "traffic.blend", folder / "dungeon.blend", dense))
        print_table("A second solve", ("Scene", "First, s", "After a change of size, s", "Faster"), rows)
    rows = (
        growth_row(f"{case.capitalize()}: {usual:,}", measure, case, sizes=(usual, 10 * usual))
        for case, (usual, _) in CASES.items()
    )
    print_table("Shots", ("Usual job", "Usual", "Ten times that", "Growth in time"), rows)


if __name__ == "__main__":
    main()
