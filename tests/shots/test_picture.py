"""The picture goals: each finds its fault and names it, and the camera avoids it where it can."""

import math

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import causes, watch, without_picture_goals

from camon_addon import api


@pytest.fixture
def hero(scene):
    hero, camera = scenes.stage()
    camera.data.lens, scene.frame_end = 35, 75
    return hero


def solved_from_the_front(hero):
    """The report for a camera that has to stand straight in front of the hero."""
    shot = api.add_shot(hero)
    subject = shot.subjects[0]
    subject.use_view, subject.elevation, subject.view_weight, subject.size_weight = True, 0.1, 10, 10
    for goal in ("foreground", "background", "face"):
        setattr(shot, f"{goal}_weight", 0.01)
    return api.solve_shot(shot)


def score(report, goal):
    return next(each.score for each in report.scores if each.goal == goal)


def objects_in_frame(depth):
    """The name of what Blender's own rays meet within that depth, on a grid over the frame."""
    scene, graph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    pose, (top_right, _, bottom_left, _) = scene.camera.matrix_world, scene.camera.data.view_frame(scene=scene)
    names = []
    for x in np.linspace(bottom_left.x, top_right.x, 24):
        for y in np.linspace(bottom_left.y, top_right.y, 12):
            direction = pose.to_3x3() @ type(top_right)((x, y, top_right.z)).normalized()
            hit = scene.ray_cast(graph, pose.translation, direction, distance=depth)[4]
            names.append(hit.name if hit else "")
    return names


def test_a_wall_that_looms_is_named_and_avoided(hero):
    for side in (-1, 1):
        scenes.wall((side * 0.5, -3.4), (side * 9, -3.4), name="Screen")
    assert "Screen" in causes(solved_from_the_front(hero)).partition(" looms in the foreground")[0]
    assert sum(name.startswith("Screen") for name in objects_in_frame(4)) > 100
    report = api.solve_camera(hero)
    assert score(report, "foreground") > 0.9
    assert not any(name.startswith("Screen") for name in objects_in_frame(3))


def test_a_post_that_grows_out_of_the_head_is_named_and_avoided(hero):
    api.solve_shot(without_picture_goals(api.add_shot(hero)))
    away = -watch().eyes[0, :2] / np.linalg.norm(watch().eyes[0, :2])
    for place in (away * 2, (0, 2)):
        scenes.box("Post", (0.2, 0.2, 4), (*place, 2))
    assert "seems to grow out of Hero's head" in causes(solved_from_the_front(hero))
    assert score(api.solve_camera(hero), "background") == 1
    for post in ("Post", "Post.001"):
        assert abs(watch(bpy.data.objects[post]).places[0, 0] - watch(hero).places[0, 0]) > 0.025


def test_a_post_behind_the_head_is_not_excused_by_the_post_beside_it(hero):
    scenes.box("Post", (0.12, 0.2, 4), (0, 2, 2))
    neighbour = scenes.box("Neighbour", (0.06, 0.2, 4), (0, 2, 2))
    for neighbour.location.x in np.arange(0.2, 0.8, 0.04):
        assert "seems to grow out of Hero's head" in causes(solved_from_the_front(hero))
        bpy.context.scene.camon.shots.clear()


def test_a_walker_is_filmed_from_the_front_unless_a_view_angle_says_otherwise(hero):
    scenes.follow(hero, [(0, 0), (0, -4)], speed=1.3)
    shot = api.add_shot(hero)
    assert score(api.solve_shot(shot), "face") > 0.95
    assert np.abs(watch(hero).azimuths).max() < 90
    shot.subjects[0].use_view, shot.subjects[0].azimuth = True, math.pi
    assert api.solve_shot(shot).weak_stretches == ()
    assert np.abs(watch(hero).azimuths).min() > 170


@pytest.mark.parametrize("side", [-1, 1])
def test_a_profile_gets_room_to_look_into_unless_it_is_placed(hero, side):
    shot = api.add_shot(hero)
    subject = shot.subjects[0]
    subject.use_view, subject.azimuth, subject.size = True, side * math.pi / 2, 0.8
    api.solve_shot(shot)
    footage = watch(hero)
    looks_right = np.sign(footage.poses[0, :3, 0] @ (0, -1, 0))
    assert 0.03 < (0.5 - footage.places[0, 0]) * looks_right < 0.15
    subject.use_position = True
    api.solve_shot(shot)
    assert watch(hero).places[0, 0] == pytest.approx(0.5, abs=0.01)


def test_a_crop_takes_the_legs_and_keeps_the_head(hero):
    api.solve_camera(hero, size=1.6)
    heights = watch(hero).screen[0, :, 1]
    assert 0.8 < heights.max() < 1
    assert heights.min() < -0.5


def test_a_close_up_is_a_clean_single(scene):
    scenes.floor()
    scenes.camera()
    rig, body = scenes.rigged()
    friend, friends_body = scenes.rigged("Friend")
    friends_body.parent = friend
    friend.location, friend.rotation_euler.z = (0.55, -1.1, 0), math.pi
    report = api.solve_camera(rig, preset="close-up")
    assert report.visibility > 0.99
    assert set(objects_in_frame(3)) == {"", body.name}


def test_a_view_angle_that_is_missed_for_long_is_reported(hero):
    scenes.l_corridor(width=1.2)
    scenes.follow(hero, [(0, 0), (0, 5)], speed=1.2)
    assert "off the view angle, Wall" in causes(api.solve_camera(hero, view="left", size=0.4))


def test_another_solver_leaves_the_picture_goals_out_of_its_report(hero):
    assert {each.goal for each in api.solve_camera(hero, solver="reactive").scores} == {"visibility", "size"}
