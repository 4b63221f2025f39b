"""The follow camera, baked and live."""

import sys

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import inventory, watch

from camon_addon import api
from camon_addon.blender.shots.stored.presets import find_preset
from camon_addon.shots.solvers.follow.local_search import FrameProblem, pruning


@pytest.fixture
def chase(scene):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(0, 0), (0, 4), (5, 4)], speed=1.5)
    shot = api.add_shot(hero)
    shot.solver = "FOLLOW"
    return hero, shot


def accelerations(footage):
    return np.linalg.norm(np.diff(footage.eyes, 2, axis=0), axis=1) * 900


@pytest.mark.parametrize("strategy", ["COOPERATIVE", "COMPETITIVE"])
def test_it_meets_its_constraints_and_then_rests(scene, chase, strategy):
    hero, shot = chase
    follow, scene.frame_end = shot.follow, 420
    follow.use_height, follow.height, follow.use_distance, follow.distance = True, 1, True, 5
    follow.use_orientation, follow.orientation, follow.pruning = True, np.radians(150), strategy
    api.solve_shot(shot)
    footage = watch(hero)
    offset = footage.eyes[-1] - footage.centres[-1]
    assert (offset[2], np.linalg.norm(offset)) == pytest.approx((1, 5), abs=0.25)
    assert footage.azimuths[-1] == pytest.approx(-120, abs=12)
    assert np.ptp(footage.poses[-60:], axis=0).max() < 2e-3
    assert footage.framed
    assert accelerations(footage).max() < 9


def test_it_uses_no_future_frames(scene, chase):
    hero, shot = chase
    whole = np.array(api.solve_shot(shot).path)
    scenes.animate(hero, "location", {frame: (0, 4 + frame - 100, 0) for frame in range(100, scene.frame_end + 1)})
    assert np.array(api.solve_shot(shot).path)[:95] == pytest.approx(whole[:95], abs=0.02)


@pytest.mark.parametrize("every", [1, 4])
def test_visibility_draws_it_round_a_corner(chase, every):
    _, shot = chase
    scenes.box("House", (8, 8, 5), (4.6, -0.6, 2.5))
    shot.follow.visibility_every, shot.follow.orientation_weight = every, 0.1
    seeing = api.solve_shot(shot)
    assert (watch(step=0.5).crossings, seeing.cuts) == (0, ())
    shot.follow.visibility_weight = 0
    assert seeing.visibility > 0.9
    assert api.solve_shot(shot).visibility < 0.7


def test_profiles_differ_and_switch_without_a_jump(scene, chase):
    _, shot = chase
    roughness, paths = {}, {}
    for name, frame in (("calm", 1), ("tight", 100)):
        scene.frame_set(frame)
        bpy.ops.camon.preset_apply(filepath=str(find_preset(name)))
        bpy.ops.camon.follow_key_profile()
        paths[name] = np.array(api.solve_shot(shot).path)
        roughness[name] = accelerations(watch())
    assert paths["tight"][:95] == pytest.approx(paths["calm"][:95], abs=0.02)
    assert roughness["tight"][100:].mean() > 1.5 * roughness["calm"][100:].mean()
    assert watch().speeds.max() < 10
    assert np.abs(np.diff(watch().speeds)).max() < 1


def test_competitive_pruning_decides_where_cooperative_pruning_searches_both_ways():
    def ways(place, bearing):
        problem = FrameProblem(0.2, bearing, np.ones(3), np.zeros(3), 1, np.zeros(3), np.zeros(3), 0)
        return [pruning(problem, np.array(place), competitive) for competitive in (False, True)]

    # Too far out and a little clockwise: both want less x, and they disagree about y.
    assert ways((2, 2, 0), bearing=0.9) == [[-1, 0, 1], [-1, -1, 1]]
    assert ways((0.8, 0.8, 0.5), bearing=2.5) == [[-1, 0, -1], [-1, 1, -1]]


def test_the_live_camera_follows_in_playback_and_while_dragging(scene, chase):
    hero, shot = chase
    scenes.box("House", (8, 8, 5), (4.6, -0.6, 2.5))
    baked = np.array(api.solve_shot(shot).path)
    scene.camera.animation_data_clear()
    scene.frame_set(1)
    before, live = inventory(), sys.modules["camon_extension.operators.shots.live_session"]
    bpy.ops.camon.follow_live()
    try:
        assert watch().eyes[5:] == pytest.approx(baked[5:], abs=0.3)
        parked = scene.camera.location.copy()
        for _ in range(60):
            hero.location.x += 0.05
            bpy.context.view_layer.update()
            live.on_tick()
        assert scene.camera.location.x - parked.x > 2
    finally:
        bpy.ops.camon.follow_live()
    scene.frame_set(1)
    assert not live.is_live()
    assert inventory() == before


def test_it_cuts_for_a_teleport_but_not_for_a_subject_that_no_place_shows(scene):
    hero, _ = scenes.stage()
    scene.frame_end = 150
    scenes.animate(hero, "location", {1: (0, 0, 0), 20: (30, 0, 0)}, "CONSTANT")
    crate = scenes.box("Crate", (0.7, 0.6, 2), (30, 0, 0.9))
    scenes.animate(crate, "hide_render", {1: True, 40: False}, "CONSTANT")
    assert api.solve_camera(hero, solver="follow").cuts == (20,)
