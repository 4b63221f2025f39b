"""Keep My Move on rough moves through the forest, and walk-throughs of the building and the dungeon."""

import math
import time
from pathlib import Path

import numpy as np
from common import isolated, print_table, scene_folder
from scipy.ndimage import minimum_filter

from camon_addon.geometry.arrays import Floats
from camon_addon.shots.scene import ShotScene

SEEDS = range(10)
SEEN_BEFORE = 0.55, 0.65
STOPS = 5
WANTED = 0.98
CELL, CELLS, RISES = 0.12, 30, (-0.6, 0.0, 0.6)  # the grid of detours: metres, cells to each side, and metres
DETOUR_SPEED = 3.6  # metres a second along each level axis, on top of the move's own


def _visibility(step: int = 1) -> float:
    """Judge the camera as it is, by Blender's own rays. A step in time with the search's knots would flatter it."""
    from bpy_extras.object_utils import world_to_camera_view

    from camon_addon.blender.data.narrowing import mesh_of, present, typed_context

    scene, seen = typed_context().scene, []
    hero, camera = scene.objects["Hero"], present(scene.camera)
    parts = [obj for obj in (hero, *hero.children_recursive) if obj.type == "MESH"]
    for frame in range(scene.frame_start, scene.frame_end, step):
        scene.frame_set(frame)
        graph, eye = typed_context().evaluated_depsgraph_get(), camera.matrix_world.translation
        points = [obj.matrix_world @ face.center for obj in parts for face in mesh_of(obj).polygons]
        for point in points[:: 1 + len(points) // 40]:
            x, y, depth = world_to_camera_view(scene, camera, point)
            hit = scene.ray_cast(graph, eye, (point - eye).normalized(), distance=0.99 * (point - eye).length)
            seen.append(0 < x < 1 and 0 < y < 1 and depth > 0 and (not hit[0] or hit[4] in parts))
    return float(np.mean(seen))


def _key_rough_move(rng: np.random.Generator) -> str:
    """Key the camera every few seconds at one random offset from the hero, aimed a little aside. Describes that."""
    from mathutils import Vector

    from camon_addon.blender.data.narrowing import present, typed_context

    distance, height, angle = rng.uniform(2.5, 6), rng.uniform(0.9, 2.9), rng.uniform(0, 2 * math.pi)
    seconds, miss = int(rng.integers(2, 13)), int(rng.integers(-30, 31))
    scene, offset = typed_context().scene, Vector((distance * math.cos(angle), distance * math.sin(angle), height))
    camera = present(scene.camera)
    camera.animation_data_clear()
    for frame in range(scene.frame_start, scene.frame_end + 2, seconds * scene.render.fps):
        scene.frame_set(frame)
        camera.location = scene.objects["Hero"].matrix_world.translation + offset
        camera.rotation_euler = (offset - Vector((0, 0, 0.9))).to_track_quat("Z", "Y").to_euler()
        camera.rotation_euler.z += math.radians(miss)
        camera.keyframe_insert("location")
        camera.keyframe_insert("rotation_euler")
    return f"{distance:.1f} m away, {height:.1f} m up, keys {seconds} s apart, {abs(miss)}° off"


def _least_shift(scene: ShotScene, eyes: Floats) -> float:
    """Return a mean shift below which no path on the grid sees enough, though it pass through trees and turn at once.

    Dynamic programming finds the least of shift + price * (hidden - allowed). For any price that is a lower bound.
    """
    along, prices = CELL * np.arange(-CELLS, CELLS + 1), np.array([10, 20, 30, 45])[:, None, None, None]
    offsets, frames = np.stack(np.meshgrid(along, along, RISES), axis=-1), np.arange(0, len(eyes), 2)
    reach = 2 * round(DETOUR_SPEED * 2 / scene.shot.fps / CELL) + 1
    shifts, totals = np.linalg.norm(offsets, axis=-1), np.zeros((len(prices), len(along), len(along)))
    for frame in frames[:, None]:
        seen = scene.visibilities([0], frame, eyes[frame, None] + offsets.reshape(-1, 3), None, slice(10))
        costs = shifts + prices * (WANTED - seen.reshape(shifts.shape))
        totals = minimum_filter(totals, (1, reach, reach)) + costs.min(axis=-1)
    return max(0.0, totals.min(axis=(1, 2)).max() / len(frames))


def keep_move(path: Path, seed: int) -> list[str]:
    from camon_addon import api
    from camon_addon.blender.data.blend_files import open_blend
    from camon_addon.blender.data.narrowing import present, typed_context
    from camon_addon.blender.properties.access import scene_settings
    from camon_addon.blender.properties.stored_report import stored_rough_move
    from camon_addon.blender.shots.snapshot import take_snapshot
    from camon_addon.core.progress import drain

    open_blend(path)
    scene, rng, before, move = typed_context().scene, np.random.default_rng(1 + seed), 0.0, ""
    while not SEEN_BEFORE[0] <= before <= SEEN_BEFORE[1]:
        move, before = _key_rough_move(rng), _visibility(step=6)
    began = time.perf_counter()
    report = api.solve_camera("Hero", keep_move=True)
    seconds_taken, shot = time.perf_counter() - began, scene_settings(scene).shots[0]
    eyes = np.array(present(stored_rough_move(shot))["rough"])[:, :3]
    moved = np.linalg.norm(eyes - report.path, axis=1)
    least = _least_shift(
        drain(take_snapshot(shot, present(scene.camera), typed_context().view_layer)).shot_scene(), eyes
    )
    shaking = np.sqrt((np.diff(report.path, 2, axis=0) ** 2).sum(axis=1).mean()) * scene.render.fps**2
    figures = before, _visibility(), report.visibility, moved.mean(), least, moved.max(), shaking, seconds_taken
    return [move, *(f"{each:.3f}" for each in figures), str(report.wall_crossings)]


def walk_through(path: Path) -> list[str]:
    """The stops are empties at chest height, where the hero passes at even intervals."""
    import bpy
    from mathutils import Vector

    from camon_addon import api
    from camon_addon.blender.data.blend_files import open_blend
    from camon_addon.blender.data.narrowing import typed_context

    open_blend(path)
    scene, stops = typed_context().scene, []
    for frame in np.linspace(scene.frame_start, scene.frame_end, STOPS + 1)[1:].astype(int).tolist():
        scene.frame_set(frame)
        stops.append(bpy.data.objects.new("Stop", None))
        stops[-1].location = scene.objects["Hero"].matrix_world.translation + Vector((0, 0, 1.2))
        scene.collection.objects.link(stops[-1])
    began = time.perf_counter()
    report = api.solve_camera(stops, motion="walk-through")
    speeds = np.linalg.norm(np.diff(report.path, axis=0), axis=1) * scene.render.fps
    figures = (
        min(each.score for each in report.scores),
        report.least_clearance,
        speeds.max(),
        time.perf_counter() - began,
    )
    return [path.stem, *(f"{each:.2f}" for each in figures), str(report.wall_crossings)]


def main() -> None:
    folder = scene_folder(__doc__)
    header = ["Rough move", "Seen before", "After", "Reported", "Mean shift", "Bound", "Most", "m/s²", "Seconds"]
    header += ["Crossings"]
    print_table("Keep My Move", header, (isolated(keep_move, folder / "forest.blend", seed) for seed in SEEDS))
    header = ["Scene", "Least seen stop", "Clearance", "Top speed", "Seconds", "Crossings"]
    print_table(
        "Walk-Through", header, (isolated(walk_through, folder / f"{name}.blend") for name in ("building", "dungeon"))
    )


if __name__ == "__main__":
    main()
