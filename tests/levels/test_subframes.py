"""Preview and Bake between frames: the same camera at any frame rate, whatever the subframes hold."""

import math

import bpy
import numpy as np
import pytest
from support import scenes

from camon_addon import api
from camon_addon.blender.levels.viewport.preview import Preview
from camon_addon.core.progress import drain


@pytest.fixture
def hero(scene):
    scenes.floor(30)
    api.add_third_person(hero := scenes.hero())
    return hero


def playback():
    return drain(Preview.start(bpy.context.view_layer)).playback


def eyes_of(played):
    return np.array([played.still(index).view.position for index in range(len(played.walk))])


def retime(scene, fps, seconds):
    """Play keys that were set at 30 fps."""
    scene.render.fps, scene.render.frame_map_old, scene.render.frame_map_new = fps, 30, fps
    scene.frame_start, scene.frame_end = 0, seconds * fps


def test_any_frame_rate_bakes_the_same_among_walls_that_move(scene, hero):
    def baked(fps):
        retime(scene, fps, 4)
        camera = api.play_level().camera
        frames = range(0, 4 * fps, fps // 6)
        return np.array([scene.frame_set(frame) or camera.matrix_world.translation[:] for frame in frames])

    scenes.box("Wall", (9, 0.2, 9), (5.2, -2, 0))
    scenes.animate(scenes.box("Van", (4, 2, 4), (0, 0, 0)), "location", {0: (-14, 0, 1), 120: (14, 0, 1)})
    scenes.animate(hero, "location", {0: (0, 1.5, 0), 43: (0, -2.8, 0), 120: (6, -3, 0)})
    fastest, *others = map(baked, (144, 24, 30, 60))
    assert np.abs(np.subtract(others, fastest)).max() < 0.003


def test_a_preview_reads_the_subframes_anew_for_another_frame_rate(scene, hero):
    scenes.animate(hero, "location", {1: (0, 0, 0), 60: (5, 0, 0)})
    earlier = drain(Preview.start(bpy.context.view_layer))
    scene.render.fps = 24
    assert drain(Preview.start(bpy.context.view_layer, earlier)).reading.recording.subframes[:2] == [1.4, 1.8]


def test_constant_keys_on_every_frame_give_no_steps(scene, hero):
    scene.render.fps, places = 24, {frame: (frame / 6, 0, 0) for frame in range(1, 61)}
    scenes.animate(hero, "location", places)
    smooth = eyes_of(playback())
    scenes.animate(hero, "location", places, "CONSTANT")
    assert eyes_of(playback()) == pytest.approx(smooth, abs=1e-3)


def test_a_flipped_angle_does_not_whirl_the_player_round(scene, hero):
    hero.parent, hero.location.x = scenes.box("Carousel", (9, 9, 0.1), (0, 0, -0.2)), 3
    angles = {frame: 2 + frame / 25 for frame in range(1, 61)}
    scenes.animate(hero.parent, "rotation_euler", {frame: (0, 0, angle) for frame, angle in angles.items()})
    smooth = eyes_of(playback())
    flipped = {frame: (0, 0, math.remainder(angle, math.tau)) for frame, angle in angles.items()}
    scenes.animate(hero.parent, "rotation_euler", flipped)
    assert eyes_of(playback()) == pytest.approx(smooth, abs=1e-3)


def test_a_simulated_player_falls_between_frames_too(scene, hero):
    scene.render.fps, scene.frame_end, hero.location.z = 24, 20, 9
    with bpy.context.temp_override(object=hero, active_object=hero):
        bpy.ops.rigidbody.object_add()
    with bpy.context.temp_override(point_cache=scene.rigidbody_world.point_cache):
        bpy.ops.ptcache.bake(bake=True)
    walk = drain(drain(Preview.start(bpy.context.view_layer)).reading.walk())
    heights = [now.targets["hero"].position[2] for now in walk.values()]
    assert heights == pytest.approx([9 - 9.81 / 2 * (frame / 24) ** 2 for frame in walk], abs=0.05)


def test_a_cut_between_two_frames_is_kept(scene, hero):
    scenes.animate(hero, "location", {1: (0, 0, 0), 31: (9, 0, 0)})
    camera = api.add_game_camera("fixed", (6, -7, 3), (6, 0, 1))
    camera.camon.part.camera.blend.time = scene.camon.level.least_shot = 0
    zone = api.add_zone([(3, -3, 0), (12, -3, 0), (12, 3, 0), (3, 3, 0)], 3, camera=camera)
    for shift in (0, 0.1, 0.2):  # each third of a frame's way
        zone.delta_location.x = shift
        assert len(api.play_level().cuts) == 1
