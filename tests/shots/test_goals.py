"""Subjects, and what can be asked of them."""

import math

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import causes, watch

from camon_addon import api
from camon_addon.blender.data.keys.animation import animated_paths
from camon_addon.blender.shots.stored import shot_list


@pytest.mark.parametrize("solver", ["hybrid", "reactive"])
@pytest.mark.parametrize(("view", "azimuth"), [("front", 0), ("left", 90), ("right", -90), ((150, 30), 150)])
def test_size_view_and_position_are_met_together(scene, solver, view, azimuth):
    hero, camera = scenes.stage()
    camera.data.shift_x, scene.frame_end = 0.1, 20
    api.solve_camera(hero, size=0.4, view=view, at=(0.3, 0.6), solver=solver)
    footage = watch(hero)
    assert footage.sizes[-1] == pytest.approx(0.4, abs=0.02)
    assert footage.azimuths[-1] == pytest.approx(azimuth, abs=5)
    assert footage.places[-1] == pytest.approx((0.3, 0.6), abs=0.025)


def test_keyframed_values_and_weights_are_followed(scene):
    hero, _ = scenes.stage()
    scene.frame_end = 240
    shot = api.add_shot(hero)
    goals = shot.subjects[0]
    goals.use_position, goals.position = True, (0.25, 0.5)
    scenes.animate(goals, "size", {60: 0.3, 180: 0.7})
    scenes.animate(goals, "position_weight", {100: 0, 140: 1})
    api.solve_shot(shot)
    footage = watch(hero)
    assert footage.sizes[[10, -10]] == pytest.approx([0.3, 0.7], abs=0.04)
    assert footage.places[[10, -10], 0] == pytest.approx([0.5, 0.25], abs=0.03)


def test_keyframes_stay_with_their_subject_when_another_is_removed(scene):
    shot = api.add_shot([scenes.hero(), scenes.hero(name="Friend")])
    scenes.animate(shot.subjects[0], "weight", {1: 2})
    scenes.animate(shot.subjects[1], "size", {1: 0.2})
    shot_list.remove_subject(shot, 0)
    assert animated_paths(scene) == {"camon.shots[0].subjects[0].size"}


def test_hidden_can_be_asked_for(scene):
    hero, _ = scenes.stage()
    scenes.wall((-2, 1.5), (2, 1.5))
    shot = api.add_shot(hero)
    shot.subjects[0].visibility = 0
    report = api.solve_shot(shot)
    assert report.visibility < 0.02
    assert report.scores[0].score > 0.98
    assert (watch().eyes[:, 1:] > (1.6, 0)).all()


def test_a_size_beyond_the_frame_crops(scene):
    hero, _ = scenes.stage()
    report = api.solve_camera(hero, size=1.5)
    assert watch(hero).sizes == pytest.approx(1.5, abs=0.1)
    assert report.weak_stretches == ()


def test_several_subjects_are_all_shown_and_weight_counts(scene):
    hero, _ = scenes.stage()
    friend = scenes.hero((0, 2.5, 0), "Friend")
    shot = api.add_shot([hero, friend])
    shot.subjects[1].weight, shot.use_group = 4, False
    shot.use_room = False  # looking room would shift both
    for subject in shot.subjects:
        subject.use_size, subject.use_view, subject.elevation = True, True, 0
    report = api.solve_shot(shot)
    first, second = watch(hero), watch(friend)
    assert report.visibility > 0.98
    assert first.framed and second.framed
    assert abs(first.places[0, 0] - 0.5) > 2 * abs(second.places[0, 0] - 0.5) > 0.01


def test_reactive_drops_a_subject_that_cannot_be_seen(scene):
    hero, _ = scenes.stage()
    prisoner = scenes.hero((3, 0, 0), "Prisoner")
    scenes.box("Cell", (0.8, 0.8, 2.2), (3, 0, 1))
    report = api.solve_camera([hero, prisoner], solver="reactive")
    assert watch(hero).places[-1] == pytest.approx((0.5, 0.5), abs=0.05)
    assert "Prisoner: behind Cell" in causes(report)


@pytest.mark.parametrize(
    ("off", "sees", "jumps"), [("", True, False), ("use_roadmap", True, True), ("use_global_search", False, False)]
)
def test_each_reactive_part_can_be_switched_off(scene, off, sees, jumps):
    hero, _ = scenes.stage()
    scene.frame_end = 150
    screen = scenes.wall((-2.5, -1), (4, -1), height=6)
    scenes.animate(screen, "hide_render", {1: True, 20: False}, "CONSTANT")
    shot = api.add_shot(hero)
    shot.solver, shot.jump_below = "REACTIVE", 0
    if off:
        setattr(shot, off, False)
    report = api.solve_shot(shot)
    assert (report.frame_visibility[-1] > 0.9, bool(report.cuts)) == (sees, jumps)


def test_a_collection_is_framed_as_one_subject(scene):
    hero, _ = scenes.stage()
    friend = scenes.hero((3, 0, 0), "Friend")
    scenes.collection("Pair", hero, friend)
    api.solve_camera("Pair", size=0.6, view="front")
    assert np.ptp(np.concatenate([watch(obj).screen[0, :, 0] for obj in (hero, friend)])) == pytest.approx(
        0.6, abs=0.03
    )


def test_a_bone_is_framed_from_its_own_front(scene):
    scenes.floor()
    scenes.camera()
    rig, body = scenes.rigged()
    rig.pose.bones["head"].rotation_euler.y = math.radians(90)
    report = api.solve_camera("Rig:head", view="front")
    head = watch(body, vertices=slice(8, 16))
    assert head.sizes == pytest.approx(0.5, abs=0.03)
    assert head.azimuths == pytest.approx(90, abs=5)
    assert report.visibility > 0.95


def test_child_of_binds_a_prop_to_its_rig(scene):
    scenes.floor()
    scenes.camera()
    rig, _ = scenes.rigged()
    flag = scenes.box("Flag", (0.1, 0.1, 4), (0.6, 0, 2))
    flag.constraints.new("CHILD_OF").target = rig
    api.solve_camera(rig)
    assert watch(flag).sizes == pytest.approx(0.48, abs=0.03)


@pytest.mark.parametrize("brought_in", ["local", "instanced", "overridden"])
def test_the_camera_follows_bones_that_travel_while_the_object_stays(scene, tmp_path, brought_in):
    rig, body = scenes.rigged()
    scenes.animate(rig.pose.bones["root"], "location", {1: (0, 0, 0), 60: (3, 0, 0)})
    rig.pose.bones["root"].rotation_euler.z = math.radians(90)
    rig.pose.bones["arm"].rotation_euler.y = 2
    subject = rig
    if brought_in != "local":
        character = scenes.collection("Character", rig, body, link=False)
        bpy.data.libraries.write(str(tmp_path / "library.blend"), {character})
        bpy.data.batch_remove([rig, body, character])
        with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, loaded):
            loaded.collections = ["Character"]
        character = loaded.collections[0]
        if brought_in == "overridden":
            character = character.override_hierarchy_create(scene, bpy.context.view_layer)
        subject = (
            character.objects["Rig"] if brought_in == "overridden" else scenes.instance(character, "Hero", (0, 5, 0))
        )
        body = character.objects["Rig Body"]
    scenes.floor()
    scenes.camera()
    api.solve_camera(subject, view="front")
    footage = watch(body)
    assert np.ptp(footage.eyes[:, 0]) == pytest.approx(3, abs=0.4)
    assert footage.azimuths == pytest.approx(90, abs=8)
    assert np.abs(footage.places - 0.5).max() < 0.04


@pytest.mark.parametrize(("forward", "tilt", "azimuth"), [("POS_X", 0, 90), ("NEG_Y", 90, 0), ("NEG_Y", -90, 0)])
def test_the_front_view_respects_other_front_axes_and_y_up_imports(scene, forward, tilt, azimuth):
    hero = scenes.box("Hero", (1, 1, 1), (0, 0, 1))
    hero.rotation_euler.x = math.radians(tilt)
    shot = api.add_shot(hero)
    shot.subjects[0].use_view, shot.subjects[0].forward = True, forward
    api.solve_shot(shot)
    footage = watch(hero)
    assert footage.azimuths == pytest.approx(azimuth, abs=4)
    assert 1 < footage.eyes[0, 2] < 3


def test_a_subject_that_comes_late_is_reported(scene):
    hero, _ = scenes.stage()
    scenes.animate(hero, "hide_render", {1: True, 11: False}, "CONSTANT")
    assert causes(api.solve_camera(hero)) == "frames 1–10: the subject does not render"


def test_an_animated_lens_and_the_near_clip_are_respected(scene):
    hero, camera = scenes.stage()
    scene.frame_end = 150
    scenes.animate(camera.data, "lens", {1: 20, 150: 35})
    api.solve_camera(hero)
    assert watch(hero).sizes == pytest.approx(0.5, abs=0.03)
    camera.data.clip_start = 8
    report = api.solve_camera(hero)
    assert watch(hero).screen[..., 2].min() > 8
    assert "Clip Start" in report.notes[0]


def test_the_focus_distance_follows_the_subject(scene):
    hero, camera = scenes.stage()
    scenes.follow(hero, [(0, 0), (0, 4)], speed=2)
    shot = api.add_shot(hero)
    shot.use_focus, shot.use_top_speed, shot.top_speed = True, True, 0.2
    api.solve_shot(shot)
    depths = watch(hero).screen[..., 2].mean(axis=1)
    for frame in (1, 30, 60):
        scene.frame_set(frame)
        assert camera.data.dof.focus_distance == pytest.approx(depths[frame - 1], abs=0.15)
    assert camera.data.dof.use_dof
