"""The third-person camera on the shared walks: in Blender, and in Godot beside SpringArm3D.

The variable GODOT names the program.
"""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import print_table, scene_folder, scoring_tool
from godot_impostors import godot
from scipy.interpolate import CubicSpline

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.narrowing import typed_context
from camon_addon.blender.floors.surveying import walker_of
from camon_addon.blender.levels.reading.reader import Reading
from camon_addon.blender.levels.viewport.preview import Preview
from camon_addon.core.progress import drain
from camon_addon.geometry.arrays import Floats
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Sighting

Stick = tuple[float, ...]  # radians a second, for a second each

SCENES = "building", "city", "dungeon"
STICK, NO_STICK = (0.0, 2.2, 0.0, 0.0, -1.6, 0.0, -2.5, 0.0), (0.0,)
SCRIPT = Path(__file__).resolve().with_suffix(".gd")
SECONDS, RUNNING = 59.5, 2.0  # in Godot the walk is played that much faster
POP = 0.3  # metres nearer or farther, in one frame of 60 a second


class Walk(NamedTuple):
    """The hero's way through a scene, under a third-person camera."""

    reading: Reading
    origin: CubicSpline  # from times to places
    to_feet: Floats

    @classmethod
    def opened(cls, file: Path) -> "Walk":
        open_blend(file)
        api.add_third_person("Hero")
        preview = drain(Preview.start(typed_context().view_layer))
        reading, playback = preview.reading, preview.playback
        places = np.array([each.targets[reading.level.player].position for each in playback.walk])
        origin = CubicSpline(np.arange(len(places)) * playback.seconds, places)
        return cls(reading, origin, (walker_of(reading)[1] - places[0]) * [0, 0, 1])

    def stepped(self, fps: int, start: float = 0, stick: Stick = NO_STICK) -> tuple[Floats, Floats]:
        """Step the director once a frame. Return each step's eye and milliseconds."""
        level, first, eyes, times = self.reading.level, self.reading.situation_at(self.reading.recording.rest), [], []
        director = Director(level)
        for frame, place in enumerate(self.origin(start + np.arange(int(SECONDS * fps)) / fps).tolist()):
            look = stick[max(0, frame - 1) // fps % len(stick)], 0.0
            began = time.thread_time()
            now = first._replace(targets={level.player: Sighting(place)}, look=look)
            eyes.append(director.step(now, 1 / fps).position)
            times.append(1000 * (time.thread_time() - began))
        return np.array(eyes), np.array(times)


def in_godot(walk: Floats) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        api.export_godot(project := Path(folder))
        scene = next(project.glob("camon/*/level.tscn")).relative_to(project).as_posix()
        request = {"scene": f"res://{scene}", "walk": walk.tolist(), "stick": STICK}
        godot.import_files(project)
        answer = godot.run_script(project, SCRIPT, request, options=("--fixed-fps", 60))
    (seen, away), (arm_seen, arm_away) = (np.array(answer[key])[2:].T for key in ("camon", "arm"))
    pops = [(np.abs(np.diff(each)) > POP).sum() for each in (away, arm_away)]
    times = f"{np.mean(answer['times']):.2f}", f"{np.percentile(answer['times'], 99):.2f}"
    return [*map(str, ((seen < 0.45).sum(), (arm_seen < 0.45).sum(), pops[0] + answer["cuts"], pops[1])), *times]


def main() -> None:
    folder = scene_folder(__doc__)
    judge, in_blender, beside_arm = scoring_tool(folder, "judge").judge, [], []
    for name in SCENES:
        walk = Walk.opened(folder / f"{name}.blend")
        times = walk.stepped(30)[1]
        beside_arm.append([name, *in_godot(walk.origin(np.arange(0, SECONDS, RUNNING / 60)) + walk.to_feet)])
        api.play_level()
        figures = judge("Hero")
        counts = (str(figures[key]) for key in ("wall_crossings", "jumps", "cuts"))
        numbers = figures["rms_acceleration_m_s2"], times.mean(), np.percentile(times, 99)
        in_blender.append([name, f"{figures['visibility']:.3f}", *counts, *(f"{each:.2f}" for each in numbers)])
    header = ["Scene", "Visibility", "Crossings", "Jumps", "Cuts", "m/s²", "Step, ms", "99th"]
    print_table("In Blender, without the stick", header, in_blender)
    header = ["Scene", "Hidden frames", "The arm's", "Pops and cuts", "The arm's", "Step, ms", "99th"]
    print_table("In Godot, with the stick", header, beside_arm)


if __name__ == "__main__":
    main()
