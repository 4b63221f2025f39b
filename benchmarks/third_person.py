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
from collections.abc import Callable, Iterator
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

Way = Callable[[Floats], Floats]  # from times to places
Stick = tuple[float, ...]  # radians a second, for a second each

STICK, NO_STICK = (0.0, 2.2, 0.0, 0.0, -1.6, 0.0, -2.5, 0.0), (0.0,)
SCRIPT = Path(__file__).with_suffix(".gd")
RATES = 24, 30, 60
SECONDS, RUNNING = 59.5, 2.0  # in Godot the walk is played that much faster
STARTS = 0.0137 * np.arange(16)  # seconds into the walk, so that corners fall differently between frames
POP = 0.3  # metres nearer or farther, in one frame of 60 a second


def played(reading: Reading, way: Way, fps: int, start: float = 0, stick: Stick = NO_STICK) -> tuple[Floats, Floats]:
    """Return the eye six times a second, and each step's milliseconds."""
    director, first, eyes, times = Director(reading.level), reading.situation_at(reading.recording.rest), [], []
    for frame, place in enumerate(way(start + np.arange(int(SECONDS * fps)) / fps).tolist()):
        look = stick[max(0, frame - 1) // fps % len(stick)], 0.0
        began = time.thread_time()
        now = first._replace(targets={reading.level.player: Sighting(place)}, look=look)
        eyes.append(director.step(now, 1 / fps).position)
        times.append(1000 * (time.thread_time() - began))
    return np.array(eyes[:: fps // 6]), np.array(times)


def by_frame_rate(reading: Reading, way: Way, stick: Stick) -> Iterator[list[str]]:
    """Yield a row for each frame rate, of how far it parts from 144 fps."""
    fastest, *others = ([played(reading, way, fps, start, stick)[0] for start in STARTS] for fps in (144, *RATES))
    for fps, eyes in zip(RATES, others, strict=True):
        gaps = 100 * length(np.subtract(eyes, fastest))
        widest = gaps.max(axis=1)
        figures = (f"{each:.2f}" for each in (widest[0], np.median(widest), widest.max()))
        yield [str(fps), *figures, f"{(widest > 5).sum()} of {len(STARTS)}", f"{(gaps > 5).mean():.2%}"]


def in_godot(walk: Floats) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        api.export_godot(project := Path(folder))
        scene = next(project.glob("camon/*/level.tscn")).relative_to(project).as_posix()
        request = {"scene": f"res://{scene}", "walk": walk.tolist(), "stick": STICK}
        (project / "request.json").write_text(json.dumps(request))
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
    judge, in_blender, by_rate, beside_arm = scoring_tool(folder, "judge").judge, [], [], []
    for name in ("building", "city", "dungeon"):
        open_blend(folder / f"{name}.blend")
        api.add_third_person("Hero")
        reading = drain(read_scene(typed_context().view_layer, whole_timeline=True))
        places = np.array([each.targets[reading.level.player].position for each in drain(reading.walk())])
        way = CubicSpline(np.arange(len(places)) / typed_context().scene.render.fps, places)
        times = played(reading, way, 30)[1]
        for label, stick in (("no", NO_STICK), ("yes", STICK)):
            by_rate += [[name, label, *row] for row in by_frame_rate(reading, way, stick)]
        feet = walker_of(reading)[1] - places[0]
        beside_arm.append([name, *in_godot(way(np.arange(0, SECONDS, RUNNING / 60)) + feet * [0, 0, 1])])
        api.play_level()
        figures = judge("Hero")
        counts = (str(figures[key]) for key in ("wall_crossings", "jumps", "cuts"))
        numbers = figures["rms_acceleration_m_s2"], times.mean(), np.percentile(times, 99)
        in_blender.append([name, f"{figures['visibility']:.3f}", *counts, *(f"{each:.2f}" for each in numbers)])
    header = ["Scene", "Visibility", "Crossings", "Jumps", "Cuts", "m/s²", "Step, ms", "99th"]
    print_table("In Blender, without the stick", header, in_blender)
    header = ["Scene", "Stick", "fps", "As it is", "Median start", "Worst start", "Starts over 5", "Time over 5"]
    print_table("Centimetres from the run at 144 fps", header, by_rate)
    header = ["Scene", "Hidden frames", "The arm's", "Pops and cuts", "The arm's", "Step, ms", "99th"]
    print_table("In Godot, with the stick", header, beside_arm)


if __name__ == "__main__":
    main()
