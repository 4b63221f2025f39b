"""The solved move in awkward situations, as Blender plays it."""

import math
import sys

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support import colonnade, scenes
from support.footage import causes, keys_of, watch, without_picture_goals

from camon_addon import api

BOTH_SOLVERS = pytest.mark.parametrize("solver", ["hybrid", "reactive"])


def test_a_shot_among_pillars_is_framed_level_and_sparsely_keyed(scene):
    hero = colonnade.build()
    report = api.solve_shot(without_picture_goals(api.add_shot(hero)))
    footage = watch(hero, step=0.5)
    assert report.visibility > 0.995
    assert (footage.crossings, report.cuts, report.weak_stretches) == (0, (), ())
    assert footage.framed
    assert np.abs(footage.poses[:, 2, 0]).max() < 1e-4
    assert 1.3 < np.median(footage.eyes[:, 2]) < 1.9
    assert max(map(len, keys_of(bpy.context.scene.camera).values())) <= len(report.path) / 5
    assert footage.eyes[::2] == pytest.approx(np.array(report.path), abs=1e-4)


def test_the_camera_passes_straight_overhead_without_flipping(scene):
    hero, _ = scenes.stage()
    scene.frame_end = 120
    shot = api.add_shot(hero)
    shot.subjects[0].use_view = True
    scenes.animate(shot.subjects[0], "elevation", {1: math.radians(20), 120: math.radians(160)})
    api.solve_shot(shot)
    footage = watch(hero)
    assert footage.eyes[0, 1] < -2 < 2 < footage.eyes[-1, 1]
    assert np.linalg.norm(footage.eyes[:, :2], axis=1).min() < 1
    assert footage.turns.max() < 10
    assert footage.poses[:, 2, 1].min() > -1e-3
    assert footage.framed


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_two_whole_orbits_turn_smoothly(scene, mode):
    hero, camera = scenes.stage()
    camera.rotation_mode, scene.frame_end = mode, 150
    shot = api.add_shot(hero)
    shot.subjects[0].use_view, shot.use_room = True, False  # without looking room, the hero stays in the middle
    scenes.animate(shot.subjects[0], "azimuth", {1: 0, 150: 4 * math.pi})
    api.solve_shot(shot)
    footage = watch(hero, step=0.5)
    assert np.ptp(np.unwrap(footage.azimuths, period=360)) == pytest.approx(720, abs=25)
    assert footage.turns.max() < 4
    assert np.abs(footage.places - 0.5).max() < 0.05


@pytest.mark.parametrize("scale", [(1, 1, 1), (3, 3, 3), (1, 2, 0.5), (-1, 1, 1)])
def test_a_parent_does_not_change_the_view(scene, scale):
    hero, camera = scenes.stage()
    scenes.follow(hero, [(0, 0), (3, 1)], speed=1.5)
    api.solve_camera(hero)
    alone = watch().poses
    camera.parent = crane = scenes.add_object("Crane", None)
    crane.scale, camera.delta_location, camera.delta_rotation_euler = scale, (1, 0, 0), (0, 0.2, 0.1)
    scenes.animate(crane, "location", {1: (1, 2, 3), scene.frame_end: (-2, 0, 1)})
    scenes.animate(crane, "rotation_euler", {1: (0.3, 0.2, 0), scene.frame_end: (0, -0.2, 1)})
    api.solve_camera(hero)
    assert watch().poses == pytest.approx(alone, abs=0.015)


@pytest.mark.parametrize(("scale", "offset"), [(100, 0), (0.01, 0), (1, 5000)])
def test_the_shot_is_as_good_at_any_scale_and_place(scene, scale, offset):
    floor, hero = scenes.floor(), scenes.hero()
    scenes.l_corridor(width=2.5)
    scenes.follow(hero, [(0, 3), (0, 6), (3, 6)], speed=1.5)
    usual = api.solve_camera(hero)
    bpy.data.objects.remove(scene.camera)
    roots = list(scene.objects)
    world = scenes.add_object("World", None)
    world.matrix_world = Matrix.Translation((offset, -offset, 0)) @ Matrix.Scale(scale, 4)
    for obj in roots:
        obj.parent = world
    report = api.solve_camera(hero)
    assert floor.parent == world
    assert (report.visibility, report.fitness) == pytest.approx((usual.visibility, usual.fitness), abs=0.01)
    assert report.least_clearance / scale == pytest.approx(usual.least_clearance, rel=0.2)
    assert report.keys_per_channel <= scene.frame_end / 5
    assert watch(hero).framed


@BOTH_SOLVERS
def test_the_camera_stays_inside_a_narrow_corridor(scene, solver):
    hero, _ = scenes.stage()
    scenes.l_corridor()
    scenes.follow(hero, [(0, 0), (0, 6), (6, 6)], speed=1.5)
    report = api.solve_camera(hero, size=0.3, solver=solver)
    assert watch(step=0.25).crossings <= len(report.cuts)
    assert "too large in frame, no room to back away from Wall" in causes(report)
    assert report.visibility > 0.95
    assert solver == "reactive" or (report.cuts == () and report.least_clearance > 0.15)


@BOTH_SOLVERS
@pytest.mark.parametrize("in_place", [False, True])
def test_a_subject_that_stays_gets_a_still_camera(scene, in_place, solver):
    scenes.floor()
    scenes.camera()
    rig, _ = scenes.rigged()
    scene.frame_end = 120
    if in_place:
        scenes.animate(rig.pose.bones["arm"], "rotation_euler", {f: (0.7 * (-1) ** f, 0, 0) for f in range(1, 130, 15)})
        scenes.animate(rig.pose.bones["trunk"], "location", {f: (0, 0.06 * (f % 2), 0) for f in range(1, 130, 7)})
    api.solve_camera(rig, solver=solver)
    assert np.ptp(watch().poses, axis=0).max() < (1e-6 if solver == "hybrid" else 0.02)


def test_a_subject_sealed_in_a_box_is_reported_as_hidden(scene):
    hero, _ = scenes.stage()
    scenes.box("Crate", (0.7, 0.6, 2.0), (0, 0, 0.9))
    report = api.solve_camera(hero)
    assert watch().crossings == 0
    assert causes(report).startswith("frames 1–60: ")
    assert report.visibility < 0.5


@BOTH_SOLVERS
def test_a_teleport_is_a_clean_cut(scene, solver):
    hero, _ = scenes.stage()
    scenes.animate(hero, "location", {1: (0, 0, 0), 31: (40, 5, 0)}, "CONSTANT")
    report = api.solve_camera(hero, solver=solver)
    assert report.cuts == (31,)
    assert causes(report) == "frame 31: cut, because the subject teleports"
    assert report.visibility == pytest.approx(1)
    assert (watch(step=0.25).speeds > 1).sum() == 1


def test_it_cuts_once_when_the_subject_walks_through_a_wall(scene):
    hero, _ = scenes.stage()
    scenes.box("Room", (12, 12, 8), (6, 0, 1))
    scenes.follow(hero, [(-4, 0), (4, 0)], speed=1.5)
    report = api.solve_camera(hero)
    assert len(report.cuts) == 1
    assert f"frame {report.cuts[0]}: cut, because no path" in causes(report)
    assert report.visibility > 0.9
    assert report.wall_crossings == 0


@pytest.mark.parametrize(("speed", "size", "street"), [(7, (0.5, 0.4, 1.8), 4), (25, (1.8, 4.5, 1.4), 12)])
def test_fast_subjects_stay_framed_through_corners(scene, speed, size, street):
    scenes.floor(600)
    scenes.camera()
    hero, side, half = scenes.hero(size=size), 2.0 * speed, street / 2
    bend = [(half - half * math.cos(a), side - half + half * math.sin(a)) for a in np.linspace(0, math.pi / 2, 9)]
    second = [(side - half + y - (side - half), side + x) for x, y in bend]
    scenes.follow(hero, [(0, 0), *bend, *second, (side, 2 * side)], speed)
    left = [(-half, -side), (-half, side + half), (side - half, side + half), (side - half, 3 * side)]
    scenes.walls([*left, (side + half, 3 * side), (side + half, side - half), (half, side - half), (half, -side)], 12)
    report = api.solve_camera(hero)
    footage = watch(hero, step=0.25)
    assert (footage.crossings, report.cuts) == (0, ())
    assert footage.framed
    assert report.visibility > 0.99


def test_a_fast_subject_gets_lead_room(scene):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(0, 0), (21, 0)], speed=7)
    api.solve_camera(hero, view="right")
    assert 0.33 < np.median(watch(hero).places[:, 0]) < 0.45


@BOTH_SOLVERS
def test_top_speed_and_turn_rate_hold(scene, solver):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(0, 0), (6, 0), (6, 4)], speed=2.5)
    shot = api.add_shot(hero)
    shot.solver, shot.use_top_speed, shot.top_speed = solver.upper(), True, 0.6
    shot.use_top_turn_rate, shot.top_turn_rate = True, math.radians(12)
    report = api.solve_shot(shot)
    footage = watch()
    assert footage.speeds.max() < 0.6 * 1.05
    assert footage.turns.max() * 30 < 12 * 1.05
    assert report.cuts == ()


def test_smoothness_and_clearance_take_effect(scene):
    hero, _ = scenes.stage()
    scenes.l_corridor(width=3)
    scenes.follow(hero, [(0, 1), (0, 6), (4, 6)], speed=1.5)
    shot, roughness = api.add_shot(hero), []
    shot.use_clearance, shot.clearance = True, 0.8
    for shot.smoothness in (0, 1):
        assert api.solve_shot(shot).least_clearance > 0.75
        roughness.append((np.diff(watch().eyes, 2, axis=0) ** 2).sum())
    assert roughness[1] < roughness[0] / 2


def test_a_thin_pillar_does_not_slip_between_knots(scene):
    assert api.solve_camera(colonnade.build(), view=(25, 12)).visibility > 0.999


def test_a_moving_obstacle_is_dodged(scene):
    hero, _ = scenes.stage()
    scene.frame_end = 150
    van = scenes.box("Van", (3, 1.5, 2.6), (0, 0, 0))
    scenes.animate(van, "location", {1: (-8, -3, 1.3), 150: (8, -3, 1.3)})
    report = api.solve_camera(hero, view="front")
    assert report.visibility > 0.98
    assert report.wall_crossings == watch().crossings == 0
    assert report.least_clearance > 0.2


@pytest.mark.parametrize("frames", [(5, 5), (5, 6), (-2, 1)])
@BOTH_SOLVERS
def test_very_short_ranges_are_solved(scene, frames, solver):
    hero, _ = scenes.stage()
    scenes.animate(hero, "location", {-5: (0, 0, 0), 10: (1, 0, 0)})
    assert api.solve_camera(hero, frames=frames, solver=solver).visibility == pytest.approx(1)


def test_the_fallback_caster_solves_and_says_so(scene, monkeypatch):
    hero, _ = scenes.stage()
    scenes.wall((-2, -2), (2, -2))
    monkeypatch.setitem(sys.modules, "embreex.rtcore", None)
    report = api.solve_camera(hero, view="front")
    assert (report.ray_caster, report.visibility) == ("mathutils", pytest.approx(1))
    assert "Embree is not available" in report.notes[-1]
