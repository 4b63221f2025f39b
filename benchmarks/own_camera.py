"""Keep My Move on rough moves through the forest, and walk-throughs of the building and the dungeon."""

import math
import time
from pathlib import Path

import numpy as np
from common import isolated, print_table, scene_folder

SEEDS = range(10)
SEEN_BEFORE = 0.55, 0.65
STOPS = 5


def _visibility() -> float:
    """Judge the camera as it is, by Blender's own rays at the hero's vertices."""
    from bpy_extras.object_utils import world_to_camera_view

    from camon_addon.blender.data.narrowing import mesh_of, present, typed_context

    scene, seen = typed_context().scene, []
    hero, camera = scene.objects["Hero"], present(scene.camera)
    parts = [obj for obj in (hero, *hero.children_recursive) if obj.type == "MESH"]
    for frame in range(scene.frame_start, scene.frame_end, 6):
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


def keep_move(path: Path, seed: int) -> list[str]:
    from camon_addon import api
    from camon_addon.blender.data.blend_files import open_blend
    from camon_addon.blender.data.narrowing import present, typed_context
    from camon_addon.blender.properties.access import scene_settings
    from camon_addon.blender.properties.stored_report import stored_rough_move

    open_blend(path)
    scene, rng, before, move = typed_context().scene, np.random.default_rng(1 + seed), 0.0, ""
    while not SEEN_BEFORE[0] <= before <= SEEN_BEFORE[1]:
        move, before = _key_rough_move(rng), _visibility()
    began = time.perf_counter()
    report = api.solve_camera("Hero", keep_move=True)
    seconds_taken, rough = time.perf_counter() - began, present(stored_rough_move(scene_settings(scene).shots[0]))
    moved = np.linalg.norm(np.array(rough["rough"])[:, :3] - report.path, axis=1)
    shaking = np.sqrt((np.diff(report.path, 2, axis=0) ** 2).sum(axis=1).mean()) * scene.render.fps**2
    figures = before, _visibility(), report.visibility, moved.mean(), moved.max(), shaking, seconds_taken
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
    header = ["Rough move", "Seen before", "After", "Reported", "Mean shift", "Most", "m/s²", "Seconds", "Crossings"]
    print_table("Keep My Move", header, (isolated(keep_move, folder / "forest.blend", seed) for seed in SEEDS))
    header = ["Scene", "Least seen stop", "Clearance", "Top speed", "Seconds", "Crossings"]
    print_table(
        "Walk-Through", header, (isolated(walk_through, folder / f"{name}.blend") for name in ("building", "dungeon"))
    )


if __name__ == "__main__":
    main()
