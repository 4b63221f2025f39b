"""The follow camera's time for a frame, baked and live, with the spring arm beside it."""

import time

from common import print_table, scene_folder
from spring_arm import spring_arm

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.narrowing import present, typed_context
from camon_addon.blender.properties.access import scene_of
from camon_addon.blender.properties.shot import CamOnShot
from camon_addon.blender.shots.live.live_follow import LiveFollow
from camon_addon.blender.shots.snapshot import take_snapshot
from camon_addon.core.progress import drain
from camon_addon.shots.solvers.follow.solver import solve_follow

SCENES = ("forest", "building", "city", "traffic", "dungeon", "town")


def live_milliseconds(shot: CamOnShot) -> float:
    """Without Blender's own work of changing the frame."""
    scene, depsgraph, spent = scene_of(shot), typed_context().evaluated_depsgraph_get(), 0.0
    live, frames = LiveFollow(shot, depsgraph), range(scene.frame_start, scene.frame_end + 1)
    for frame in frames:
        scene.frame_set(frame)
        began = time.perf_counter()
        live.step(shot, depsgraph, 1 / scene.render.fps)
        spent += time.perf_counter() - began
    live.stop()
    return 1000 * spent / len(frames)


def main() -> None:
    folder, rows = scene_folder(__doc__), []
    for name in SCENES:
        open_blend(folder / f"{name}.blend")
        shot = api.add_shot("Hero")
        shot.solver = "FOLLOW"
        shot_scene, times = (
            drain(take_snapshot(shot, present(scene_of(shot).camera), typed_context().view_layer)).shot_scene(),
            [],
        )
        for camera in (lambda shot_scene: drain(solve_follow(shot_scene)), spring_arm):
            began = time.perf_counter()
            camera(shot_scene)
            times.append(1000 * (time.perf_counter() - began) / shot_scene.shot.frame_count)
        times.insert(1, live_milliseconds(shot))
        report = api.solve_shot(shot)
        quality = f"{report.visibility:.3f}", str(len(report.cuts)), str(report.wall_crossings)
        rows.append([name, *(f"{each:.2f} ms" for each in times), *quality])
    print_table("Time for a frame", ["Scene", "Baking", "Live", "Spring arm", "Visibility", "Cuts", "Crossings"], rows)


if __name__ == "__main__":
    main()
