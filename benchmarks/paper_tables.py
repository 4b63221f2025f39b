"""The three tables of Burelli and Yannakakis, with the Hybrid solver and a spring arm beside their cameras."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from common import print_table, scene_folder
from spring_arm import spring_arm

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.narrowing import present, typed_context
from camon_addon.blender.properties.access import scene_of
from camon_addon.blender.properties.shot import CamOnShot
from camon_addon.blender.shots.snapshot import take_snapshot
from camon_addon.core.progress import drain
from camon_addon.geometry.arrays import Floats, length
from camon_addon.shots.review import assess

SCENES = ("forest", "building", "city")
JUMP = 0.4  # metres in one frame
CONFIGURATIONS = {
    "APF": {"solver": "REACTIVE", "use_global_search": False, "use_roadmap": False},
    "APF, EA": {"solver": "REACTIVE", "use_roadmap": False},
    "APF, EA, PR": {"solver": "REACTIVE"},
    "Hybrid": {},
}


def published_shot(path: Path) -> CamOnShot:
    open_blend(path)
    shot = api.add_shot("Hero")
    shot.frame_coherence = 1
    goals = shot.subjects[0]
    goals.size, goals.use_view, goals.azimuth, goals.elevation, goals.view_weight = 0.9, True, 0, 0, 0.1
    return shot


def jumps(eyes: Floats, cuts: list[int]) -> int:
    return len({*cuts, *(np.flatnonzero(length(np.diff(eyes, axis=0)) > JUMP) + 1).tolist()})


def solver_figures(path: Path, settings: Mapping[str, object]) -> tuple[float, float, int]:
    shot = published_shot(path)
    for name, value in settings.items():
        setattr(shot, name, value)
    report = api.solve_shot(shot)
    cuts = [cut - report.first_frame for cut in report.cuts]
    return report.visibility, report.fitness, jumps(np.array(report.path), cuts)


def spring_arm_figures(path: Path) -> tuple[float, float, int]:
    shot = published_shot(path)
    scene = drain(take_snapshot(shot, present(scene_of(shot).camera), typed_context().view_layer)).shot_scene()
    take = drain(assess.measure_take(scene, *spring_arm(scene), cuts=()))
    return assess.mean_visibility(take)[0], assess.fitness(*assess.weights_and_scores(take)), jumps(take.eyes, [])


def main() -> None:
    folder, results = scene_folder(__doc__), {}
    for name in SCENES:
        path = folder / f"{name}.blend"
        results[name] = [*(solver_figures(path, parts) for parts in CONFIGURATIONS.values()), spring_arm_figures(path)]
    for column, (title, style) in enumerate([("Mean visibility", ".3f"), ("Mean fitness", ".3f"), ("Jumps", "d")]):
        rows = [[name, *(format(figures[column], style) for figures in row)] for name, row in results.items()]
        print_table(title, ["Scene", *CONFIGURATIONS, "Spring arm"], rows)


if __name__ == "__main__":
    main()
