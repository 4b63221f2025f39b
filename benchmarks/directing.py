"""How soon a drag is answered, beside a first solve of the same shot in the same run."""

import math
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median

from common import isolated, print_table, scene_folder

SHOTS = (("dungeon", 10), ("tavern", 10), ("dungeon", 60), ("tavern", 60))  # with their seconds
DRAGS: dict[str, list[dict[str, object]]] = {
    "size": [{"size": size} for size in (0.58, 0.66, 0.55)],
    "position": [{"use_position": True, "position": place} for place in ((1 / 3, 0.5), (0.4, 0.55), (2 / 3, 0.5))],
    "angle": [{"use_view": True, "azimuth": math.radians(degrees)} for degrees in (15, 30, 15)],  # from where it is
}


def seconds_of(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def measure(path: Path, seconds: int) -> list[list[str]]:
    from camon_addon import api
    from camon_addon.blender.data.blend_files import open_blend
    from camon_addon.blender.data.narrowing import present, typed_context
    from camon_addon.blender.shots.live import kept_scene, warm_solve
    from camon_addon.blender.shots.live.framing import framing_of

    open_blend(path)
    api.solve_camera("Hero", frames=(1, 20))  # so that imports are not timed
    open_blend(path)
    scene, view_layer, rows = typed_context().scene, typed_context().view_layer, []
    shot = api.add_shot("Hero", frames=(1, seconds * scene.render.fps))
    scene.frame_set(frame := 4 * scene.render.fps)
    first = seconds_of(lambda: api.solve_shot(shot))

    def show_frame() -> None:
        warm_solve.show_frame(shot, present(kept_scene.kept_for(shot, view_layer)), frame)
        view_layer.update()

    for name, drags in DRAGS.items():
        shown, settled, blocks, visibilities = [], [], [], []
        start = present(framing_of(shot, 0, view_layer)).azimuth
        for drag in drags:
            for setting, value in drag.items():
                setattr(
                    shot.subjects[0],
                    setting,
                    start + value if setting == "azimuth" and isinstance(value, float) else value,
                )
            shown.append(seconds_of(show_frame))
            pauses = [time.perf_counter()]
            report = api.solve_shot(shot, warm=True, on_progress=lambda _, at=pauses: at.append(time.perf_counter()))
            pauses.append(time.perf_counter())
            settled.append(pauses[-1] - pauses[0])
            blocks += [shown[-1], *(late - early for early, late in pairwise(pauses))]
            visibilities.append(report.visibility)
        times = [
            f"{1000 * each:.0f} ms, 1/{first / each:.1f}" for each in (median(shown), median(settled), max(settled))
        ]
        rows.append(
            [
                f"{path.stem}, {seconds} s",
                f"{first:.1f} s",
                name,
                *times,
                f"{1000 * max(blocks):.0f} ms",
                f"{min(visibilities):.3f}",
            ]
        )
    return rows


def main() -> None:
    folder = scene_folder(__doc__)
    rows = (row for name, seconds in SHOTS for row in isolated(measure, folder / f"{name}.blend", seconds))
    header = ["Shot", "First solve", "Drag", "Current frame", "Keyed", "Slowest", "Longest block", "Visibility"]
    print_table("Medians of three drags", header, rows)


if __name__ == "__main__":
    main()
