"""Time and memory of a default solve, beside those of an earlier commit in the same run."""

import sys
import time
from pathlib import Path

import numpy as np
from common import RELEASE, ROOT, isolated, peak_megabytes, print_table, released_source, scene_folder

SCENES = ("forest", "building", "city", "traffic", "dungeon", "town", "tavern", "grove")
RUNS = 3  # of each, in turns


def measure(source: Path, path: Path) -> tuple[float, float]:
    """Return seconds and megabytes. A short shot is solved first, so that imports are not timed."""
    sys.path.insert(0, str(source))
    import bpy

    from camon_addon import api

    assert Path(api.__file__).is_relative_to(source)
    bpy.ops.wm.open_mainfile(filepath=str(path))
    blenders_own = peak_megabytes()
    api.solve_camera("Hero", frames=(1, 20))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    began = time.perf_counter()
    api.solve_camera("Hero")
    return time.perf_counter() - began, peak_megabytes() - blenders_own


def main() -> None:
    folder, rows = scene_folder(__doc__), []
    with released_source() as release:
        for name in SCENES:
            path = folder / f"{name}.blend"
            runs = [[isolated(measure, source, path) for source in (release, ROOT)] for _ in range(RUNS)]
            (old, _), (new, megabytes) = np.median(runs, axis=0)
            rows.append([name, f"{old:.1f}", f"{new:.1f}", f"{new / old:.2f}", f"{megabytes:.0f}"])
    print_table(f"Medians of {RUNS} solves", ["Scene", f"At {RELEASE}, s", "Now, s", "Ratio", "Memory, MB"], rows)


if __name__ == "__main__":
    main()
