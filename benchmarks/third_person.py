"""The third-person camera on the shared walks: in Blender, at other frame rates, and in Godot beside SpringArm3D.

The variable GODOT names the program.
"""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import print_table, scene_folder, scoring_tool
from scipy.interpolate import CubicSpline

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.narrowing import typed_context
from camon_addon.blender.floors.surveying import walker_of
from camon_addon.blender.levels.reading.reader import Reading, read_scene
from camon_addon.core.progress import drain
from camon_addon.geometry.arrays import Floats, length
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Sighting

SCRIPT = Path(__file__).with_suffix(".gd")
SECONDS, RUNNING = 59.5, 2.0  # in Godot the walk is played that much faster
POP = 0.3  # metres nearer or farther, in one frame of 60 a second


def played(reading: Reading, way: Callable[[Floats], Floats], fps: int) -> tuple[Floats, Floats]:
    """Return the eye six times a second, and each step's milliseconds."""
    director, first, eyes, times = Director(reading.level), reading.situation_at(reading.recording.rest), [], []
    for place in way(np.arange(int(SECONDS * fps)) / fps).tolist():
        began = time.thread_time()
        eyes.append(director.step(first._replace(targets={reading.level.player: Sighting(place)}), 1 / fps).position)
        times.append(1000 * (time.thread_time() - began))
    return np.array(eyes[:: fps // 6]), np.array(times)


def in_godot(walk: Floats) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        api.export_godot(project := Path(folder))
        scene = next(project.glob("camon/*/level.tscn")).relative_to(project).as_posix()
        (project / "request.json").write_text(json.dumps({"scene": f"res://{scene}", "walk": walk.tolist()}))
        shutil.copy(SCRIPT, project)
        for arguments in (["--import"], ["--fixed-fps", "60", "--script", f"res://{SCRIPT.name}"]):
            command = [*shlex.split(os.environ["GODOT"]), "--headless", "--path", folder, *arguments]
            subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
        answer = json.loads((project / "answer.json").read_text())
    (seen, away), (arm_seen, arm_away) = (np.array(answer[key])[2:].T for key in ("camon", "arm"))
    pops = [(np.abs(np.diff(each)) > POP).sum() for each in (away, arm_away)]
    times = f"{np.mean(answer['times']):.2f}", f"{np.percentile(answer['times'], 99):.2f}"
    return [*map(str, ((seen < 0.45).sum(), (arm_seen < 0.45).sum(), pops[0] + answer["cuts"], pops[1])), *times]


def main() -> None:
    folder = scene_folder(__doc__)
    judge, in_blender, beside_arm = scoring_tool(folder, "judge").judge, [], []
    for name in ("building", "city", "dungeon"):
        open_blend(folder / f"{name}.blend")
        api.add_third_person("Hero")
        reading = drain(read_scene(typed_context().view_layer, whole_timeline=True))
        places = np.array([each.targets[reading.level.player].position for each in drain(reading.walk())])
        way = CubicSpline(np.arange(len(places)) / typed_context().scene.render.fps, places)
        runs = {fps: played(reading, way, fps) for fps in (24, 30, 60, 144)}
        apart = [100 * length(runs[fps][0] - runs[144][0]).max() for fps in (24, 30, 60)]
        feet = walker_of(reading)[1] - places[0]
        beside_arm.append([name, *in_godot(way(np.arange(0, SECONDS, RUNNING / 60)) + feet * [0, 0, 1])])
        api.play_level()
        figures = judge("Hero")
        counts = (str(figures[key]) for key in ("wall_crossings", "jumps", "cuts"))
        times = runs[30][1].mean(), np.percentile(runs[30][1], 99)
        numbers = figures["rms_acceleration_m_s2"], *apart, *times
        in_blender.append([name, f"{figures['visibility']:.3f}", *counts, *(f"{each:.2f}" for each in numbers)])
    header = ["Scene", "Visibility", "Crossings", "Jumps", "Cuts", "m/s²", "24 fps, cm", "30", "60", "Step, ms", "99th"]
    print_table("In Blender, without the stick", header, in_blender)
    header = ["Scene", "Hidden frames", "The arm's", "Pops and cuts", "The arm's", "Step, ms", "99th"]
    print_table("In Godot, with the stick", header, beside_arm)


if __name__ == "__main__":
    main()
