"""Time Stretching is honoured, and the other time settings change nothing."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import keys_of, watch

from camon_addon import api
from camon_addon.blender.levels import creating
from camon_addon.blender.levels.reading.reader import read_scene
from camon_addon.blender.shots.fingerprint import is_outdated
from camon_addon.core.progress import drain


def stretch(scene, new):
    """The hero walks through all the frames that render."""
    hero, camera = scenes.stage()
    scene.render.frame_map_new = new
    scenes.animate(hero, "location", {0: (0, 0, 0), 6000 / new: (4, 0, 0)})
    return hero, camera


@pytest.mark.parametrize("new", [200, 50, 130])
def test_the_frames_that_render_show_what_is_reported(scene, new):
    hero, camera = stretch(scene, new)
    shot = api.add_shot(hero)
    shot.use_focus = shot.use_zoom = True
    report, footage = api.solve_shot(shot), watch(hero)
    assert footage.framed
    assert footage.eyes == pytest.approx(np.array(report.path), abs=1e-3)
    assert keys_of(camera.data)["dof.focus_distance", 0][-1][0] == pytest.approx(6000 / new)
    shot.part_start, shot.part_end = 21, 41
    bpy.ops.camon.solve_part()
    outside = np.r_[:20, 41:60]
    assert watch().poses[outside] == pytest.approx(footage.poses[outside], abs=2e-5)
    assert not is_outdated(shot)
    scene.render.frame_map_new = 100
    assert is_outdated(shot)


@pytest.mark.parametrize("new", [300, 40, 130])
def test_each_frame_of_a_sequence_renders_with_its_shots_camera(scene, new):
    hero, _ = stretch(scene, new)
    for frames in ((1, 19), (20, 43), (44, 60)):
        api.add_shot(hero, frames=frames).motion = "STATIC"
    for _ in range(2):
        paths = np.concatenate([outcome.report.path for outcome in api.solve_all()])
        assert watch().eyes == pytest.approx(paths, abs=1e-3)
        assert len(scene.timeline_markers) == 3


def test_shots_from_markers_start_when_the_markers_cut(scene):
    hero, _ = stretch(scene, 250)
    for time in (0, 9):
        scene.timeline_markers.new(f"At {time}", frame=time)
    scenes.select(hero)
    bpy.ops.camon.shots_from_markers()
    assert [(shot.frame_start, shot.frame_end) for shot in scene.camon.shots] == [(0, 22), (23, 60)]


def test_game_cameras_play_and_bake_on_the_frames_that_render(scene):
    hero, camera = stretch(scene, 200)
    scenes.animate(camera, "location", {0.5: (0, -8, 2), 30: (5.9, -8, 2)})
    creating.new_box(scene, "Zone", "ZONE", (0, 0, 0), (20, 20, 3)).camon.part.region.camera = camera
    assert len(drain(read_scene(bpy.context.view_layer)).level.cameras[0].animation.poses) == 60
    api.play_level(hero)
    assert watch().eyes[:, 0] == pytest.approx(0.1 * np.arange(60), abs=2e-3)


def test_frame_step_preview_range_and_subframes_change_nothing(scene):
    hero, camera = stretch(scene, 100)
    scene.render.fps_base = 1.001
    api.solve_camera(hero, frames=(-5, 20))
    keys = keys_of(camera)
    scene.frame_step, scene.use_preview_range, scene.frame_preview_start, scene.show_subframe = 3, True, 10, True
    scene.frame_set(7, subframe=0.4)
    api.solve_camera(hero, frames=(-5, 20))
    assert keys_of(camera) == keys
    assert keys["location", 0][0][0] == -5
