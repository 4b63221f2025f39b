"""Time and memory of reading, solving and keying, with Embree and with Blender's own ray caster beside it."""

import os
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from common import isolated, peak_megabytes, print_table, scene_folder

SCENES = ("forest", "building", "city", "traffic", "dungeon", "town")


class Run(NamedTuple):
    seconds: float
    plays: float
    rays: int
    ray_seconds: float
    megabytes: float


def measure(path: Path, caster: str, solver: str) -> Run:
    """Runs in a process of its own, so that the peak of memory is this run's."""
    os.environ["CAMON_RAY_CASTER"] = caster
    from camon_addon import api
    from camon_addon.blender.data.blend_files import open_blend

    open_blend(path)
    blenders_own = peak_megabytes()
    from camon_addon.blender.shots import solve_shot
    from camon_addon.shots.scene import ShotScene

    for module in ("blender.shots.sequence", "shots.motions.free", "shots.solvers.reactive.solver"):
        import_module(f"camon_addon.{module}")  # so that imports are not timed

    scenes: list[ShotScene] = []
    solve = solve_shot.solve
    solve_shot.solve = lambda scene, mount, earlier=None: scenes.append(scene) or solve(scene, mount, earlier)
    began = time.perf_counter()
    report = api.solve_camera("Hero", size=0.5, solver=solver)
    seconds, world = time.perf_counter() - began, scenes[0].world
    assert report.ray_caster == caster
    plays = len(report.path) / scenes[0].shot.fps
    return Run(seconds, plays, world.rays_cast, world.ray_seconds, peak_megabytes() - blenders_own)


def main() -> None:
    folder, rows = scene_folder(__doc__), []
    for name in SCENES:
        path = folder / f"{name}.blend"
        embree, fallback = isolated(measure, path, "embree", "hybrid"), isolated(measure, path, "mathutils", "hybrid")
        reactive = isolated(measure, path, "embree", "reactive")
        rows.append(
            [
                name,
                f"{embree.seconds:.1f} s, {embree.plays / embree.seconds:.0f}×",
                f"{embree.megabytes:.0f} MB",
                f"{embree.rays / 1e6:.1f} M",
                f"{embree.ray_seconds / embree.seconds:.0%}",
                f"{fallback.seconds:.1f} s",
                f"{fallback.ray_seconds / fallback.seconds:.0%}",
                f"{reactive.seconds:.1f} s, {reactive.plays / reactive.seconds:.0f}×",
            ]
        )
    header = ["Scene", "Hybrid, Embree", "Memory", "Rays", "In rays", "Hybrid, fallback", "In rays", "Reactive, Embree"]
    print_table("Time, and how many times faster than the shot plays", header, rows)


if __name__ == "__main__":
    main()
