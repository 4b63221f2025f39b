"""Shots without a character: empties and bare armatures as subjects, and a walk from one place to the next."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from support import scenes
from support.footage import watch

from camon_addon import api


def seen_for(place):
    """The number of frames on which the place is near the middle of the picture, with nothing before it."""
    scene, count = bpy.context.scene, 0
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        x, y, depth = world_to_camera_view(scene, scene.camera, place)
        way = place - (eye := scene.camera.matrix_world.translation)
        is_hidden = scene.ray_cast(
            bpy.context.evaluated_depsgraph_get(), eye, way.normalized(), distance=way.length - 0.05
        )[0]
        count += max(abs(x - 0.5), abs(y - 0.5)) < 0.2 and depth > 0 and not is_hidden
    return count


def test_an_empty_on_the_floor_is_a_subject(scene):
    scenes.floor(), scenes.camera()
    scene.frame_end = 10
    mark = scenes.add_object("Mark", None, (3, 2, 0))
    assert api.solve_camera(mark).visibility > 0.99
    assert seen_for(mark.location) == 10


def test_a_bare_armature_is_a_subject(scene):
    scenes.floor(), scenes.camera()
    scene.frame_end, (rig, body) = 20, scenes.rigged()
    bpy.data.objects.remove(body)
    scenes.animate(rig.pose.bones["root"], "location", {1: (0, 0, 0), 20: (1, 0, 0)})
    api.solve_camera(rig)
    scene.frame_set(20)
    feet, crown = (world_to_camera_view(scene, scene.camera, Vector((1, 0, z))) for z in (0, 1.8))
    assert crown.y - feet.y == pytest.approx(0.5, abs=0.1)
    assert crown.x == pytest.approx(0.5, abs=0.15)


@pytest.fixture
def two_rooms(scene):
    scenes.floor(30), scenes.camera()
    scene.frame_end = 360
    scenes.walls([(-6, -4), (6, -4), (6, 4), (-6, 4)])
    scenes.wall((0, -4), (0, 2.4)), scenes.wall((0, 3.4), (0, 4))
    places = (-4, -2.5, 1.2), (4, -2.5, 1.2), (4.5, 3, 1.2)
    return [scenes.add_object(f"Stop {index}", None, place) for index, place in enumerate(places)]


def test_a_walk_through_goes_by_the_door_and_dwells_on_each_stop(two_rooms):
    report = api.solve_camera(two_rooms, motion="walk-through")
    footage = watch()
    assert (footage.crossings, report.weak_stretches) == (0, ())
    assert footage.eyes[:, 2] == pytest.approx(1.6, abs=0.02)
    assert 2.6 < footage.eyes[np.abs(footage.eyes[:, 0]).argmin(), 1] < 3.2
    assert footage.speeds.max() < 3.5 and footage.turns.max() * 30 < 150
    assert all(seen_for(stop.location) >= 60 for stop in two_rooms)


def test_a_stop_that_no_way_leads_to_is_named(two_rooms):
    scenes.wall((0, 2.4), (0, 3.4))
    with pytest.raises(api.CamOnError, match=r"No way on foot .* 'Stop 0'"):
        api.solve_camera(two_rooms, motion="walk-through")
