"""How far the third-person camera parts between frame rates: in Bake, in Godot, and if a host steps it once a frame.

The variable GODOT names the program.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from common import print_table, scene_folder
from godot_impostors import godot
from third_person import NO_STICK, SCENES, SECONDS, STICK, Walk

from camon_addon import api
from camon_addon.blender.data.blend_files import open_blend
from camon_addon.blender.data.keys.animation import active_curves, played_channelbags
from camon_addon.blender.data.narrowing import typed_context
from camon_addon.geometry.arrays import Floats, length

Run = Callable[[int, float], Floats]  # from a frame rate and a start to the eye on each frame from the first

FASTEST, RATES = 144, (24, 30, 60)
SAMPLES_A_SECOND = 6  # at these times, all four rates have a frame
STARTS = 0.0137 * np.arange(16)  # seconds into the walk, so that corners fall differently between frames
HEADER = "Scene", "Played by", "As it is, cm", "Worst start, cm", f"Starts over 5 cm, of {len(STARTS)}"


def compared(run: Run, reference: Run | None = None) -> list[str]:
    """Return how far each rate parts from the fastest."""

    def samples(of: Run, fps: int) -> Floats:
        return np.array([of(fps, start)[:: fps // SAMPLES_A_SECOND] for start in STARTS])

    wanted = samples(reference or run, FASTEST)
    rates = (*RATES, FASTEST) if reference else RATES
    widest = 100 * np.array([length(samples(run, fps) - wanted).max(axis=1) for fps in rates])
    figures = (np.char.mod("%.2f", each) for each in (widest[:, 0], widest.max(axis=1)))
    return ["; ".join(each) for each in (*figures, (widest > 5).sum(axis=1).astype(str))]


def baked(file: Path, fps: int, start: float) -> Floats:
    """Bake the scene, with its keys moved to that start, and stretched in time to that frame rate."""
    open_blend(file)
    scene = typed_context().scene
    bags = {bag for obj in scene.objects if obj.animation_data for bag in played_channelbags(obj.animation_data)}
    for key in (key for bag in bags for curve in bag.fcurves for key in curve.keyframe_points):
        for point in (key.co, key.handle_left, key.handle_right):
            point.x -= scene.frame_start + start * scene.render.fps
    stretch = scene.render.fps / fps
    scene.render.frame_map_old, scene.render.frame_map_new, scene.render.fps = scene.render.fps, fps, fps
    scene.frame_start, scene.frame_end = 0, int(SECONDS * fps)
    scene.frame_set(0)
    api.add_third_person("Hero")
    curves = [curve for curve in active_curves(api.play_level().camera) if curve.data_path == "location"]
    return np.array([[curve.evaluate(frame * stretch) for curve in curves] for frame in range(scene.frame_end)])


def shown(project: Path, walk: Walk, is_mouse: bool, fps: int, start: float) -> Floats:
    """Play the exported level. Its first frame is drawn when a frame's time has passed, so a sample is skipped."""
    places = walk.origin(start + np.arange(0, SECONDS, 1 / 60)) + walk.to_feet
    request = {"walk": places.tolist(), "turning": STICK, "is_mouse": is_mouse}
    eyes = godot.run_script(project, "frame_rates.gd", request, options=("--fixed-fps", fps))
    return np.array(eyes[fps // SAMPLES_A_SECOND - 1 :])


def rows(folder: Path) -> Iterator[list[str]]:
    for name in (*SCENES, "traffic"):
        yield [name, "Bake", *compared(partial(baked, folder / f"{name}.blend"))]
    for name in SCENES:
        walk = Walk.opened(folder / f"{name}.blend")
        with tempfile.TemporaryDirectory() as scratch:
            api.export_godot(project := Path(scratch))
            godot.import_files(project)
            by_stick = cache(partial(shown, project, walk, False))
            yield [name, "Godot, stick", *compared(by_stick)]
            yield [name, "Godot, mouse, also at 144", *compared(partial(shown, project, walk, True), by_stick)]
        for label, stick in (("no stick", NO_STICK), ("stick", STICK)):
            figures = compared(lambda fps, start, walk=walk, stick=stick: walk.stepped(fps, start, stick)[0])
            yield [name, f"A step a frame, {label}", *figures]


if __name__ == "__main__":
    print_table(f"At {RATES} fps, from the run at {FASTEST}", HEADER, rows(scene_folder(__doc__)))
