"""The heads of subjects and of bystanders."""

import math

import bpy
import numpy as np
import pytest
from support import scenes

from camon_addon import api
from camon_addon.blender.scene import motion_cache
from camon_addon.blender.shots.snapshot import take_snapshot
from camon_addon.cli.demo.props import add_object
from camon_addon.core.progress import drain


@pytest.fixture(autouse=True)
def stage(scene):
    scene.frame_end = 30
    scenes.floor()
    scenes.camera()
    motion_cache.forget()


def read(stored):
    return drain(take_snapshot(stored, bpy.context.scene.camera, bpy.context.view_layer)).shot


def head_of(target, **settings):
    stored = api.add_shot(target)
    for name, value in settings.items():
        setattr(stored.subjects[0], name, value)
    return read(stored).subjects[0].head


def figure(name, location=(0, 0, 0)):
    rig, body = scenes.rigged(name)
    body.parent, rig.location = rig, location
    return rig, body


def doll(name, location=(0, 0, 0), head="Head", size=(0.8, 0.7, 0.6)):
    root = add_object(name, None, location)
    scenes.box("Body", (0.4, 0.3, 0.6), (0, 0, 0.3), root)
    scenes.box(head, size, (0, 0, 0.9), root)
    return root


@pytest.mark.parametrize("settings", [{}, {"part": "HEAD"}, {"bone": "head"}])
def test_a_head_bone_gives_the_heads_size_and_carries_it(settings):
    rig, _ = figure("Hero")
    rig.scale, rig.rotation_euler.z = (2, 2, 2), math.pi / 4
    scenes.animate(rig.pose.bones["trunk"], "location", {1: (0, 0, 0), 30: (0, 1, 0)})
    head = head_of(rig, **settings)
    assert (head.half_width, head.half_height) == pytest.approx((0.3, 0.35), abs=1e-4)
    assert head.centre[[0, -1]] == pytest.approx(np.array([[0, 0, 3.25], [0, 0, 5.25]]), abs=1e-4)
    assert head.front[0] == pytest.approx([0.7071, -0.7071, 0], abs=1e-3)


def test_an_object_named_head_may_be_half_the_figure():
    head = head_of(doll("Hero", (1, 2, 0)))
    assert (*head.centre[0], head.half_width, head.half_height) == pytest.approx((1, 2, 0.9, 0.4, 0.3), abs=1e-4)


def test_the_top_seventh_of_an_upright_figure_stands_for_its_head():
    hero = scenes.hero(size=(0.4, 0.4, 2.1))
    scenes.animate(hero, "location", {1: (0, 0, 0), 30: (3, 0, 0)})
    head = head_of(hero)
    assert (*head.centre[-1], head.half_width, head.half_height) == pytest.approx((3, 0, 1.95, 0.2, 0.15), abs=0.01)


def test_a_crate_a_car_an_arm_and_a_crowd_have_no_head():
    assert head_of(scenes.hero(name="Crate", size=(1, 1, 1))) is None
    car = scenes.hero(name="Car", size=(1.8, 4.5, 1.3))
    scenes.box("HeadLight", (0.2, 0.2, 0.2), (0.6, -2.2, 0.6), car)
    scenes.box("Driver's head", (0.2, 0.2, 0.25), (0.4, 0, 1.4), car)
    assert head_of(car) is None
    one, other = figure("One"), figure("Other", (0, 0.4, 0))
    assert head_of(one[0], bone="arm") is None
    assert head_of(scenes.collection("Crowd", *one, *other)) is None


def test_bystanders_are_the_rendered_characters_within_reach():
    stored = api.add_shot(figure("Hero")[0])
    figure("Standing", (2, 0, 0))[0].rotation_euler.z = math.pi / 2
    scenes.animate(doll("Walking"), "location", {1: (0, 2, 0), 30: (1, 2, 0)})
    scenes.animate(doll("Distant"), "location", {1: (0, 90, 0), 30: (1, 90, 0)})
    scenes.instance(scenes.collection("Extra", *figure("Model"), link=False), "Copy", (-2, 0, 0))
    figure("Unrendered", (0, -2, 0))[1].hide_render = True
    rule = stored.obstacle_rules.add()
    rule.collection, rule.mode = scenes.collection("Ignored", *figure("Ghost", (1, 1, 0))), "IGNORE"
    doll("Bed", (1, -1, 0), "Head", (1.6, 0.1, 0.6))
    doll("Van", (-1, -1, 0), "head_light.L")
    heads = {head.name: head for head in read(stored).bystanders}
    assert list(heads) == ["Copy", "Standing", "Walking"]
    ends = np.array([head.centre[-1] for head in heads.values()])
    assert ends == pytest.approx(np.array([[-2, 0, 1.625], [2, 0, 1.625], [1, 2, 0.9]]), abs=1e-4)
    assert heads["Standing"].front[-1] == pytest.approx([1, 0, 0], abs=1e-4)


def test_a_bystander_is_absent_while_hidden_or_scaled_to_nothing():
    stored = api.add_shot(scenes.hero())
    scenes.animate(figure("Leaving", (2, 0, 0))[1], "hide_render", {1: False, 11: True}, "CONSTANT")
    scenes.animate(doll("Popping", (0, 2, 0)), "scale", {1: (0, 0, 0), 11: (1, 1, 1)}, "CONSTANT")
    leaving, popping = read(stored).bystanders
    assert leaving.present.tolist() == (~popping.present).tolist() == [True] * 10 + [False] * 20
    assert popping.half_width == pytest.approx(0.4)


def test_a_still_head_with_a_moving_part_is_one_head():
    stored, seated = api.add_shot(scenes.hero()), doll("Seated", (2, 0, 0))
    eye = scenes.box("Eye", (0.1, 0.1, 0.1), (0, -0.3, 0), bpy.data.objects["Head"])
    scenes.animate(eye, "scale", {1: (1, 1, 1), 30: (1, 1, 0.1)})
    (head,) = read(stored).bystanders
    assert (head.name, head.half_width) == (seated.name, pytest.approx(0.4))


def test_bystanders_follow_edits_while_the_motion_is_cached():
    stored, walking, standing = api.add_shot(figure("Hero")[0]), doll("Walking"), doll("Standing", (2, 0, 0))
    scenes.animate(walking, "location", {1: (0, 2, 0), 30: (1, 2, 0)})
    first = read(stored)
    standing.location.x = 3
    again = read(stored)
    assert again.subjects[0].points is first.subjects[0].points
    assert [head.centre[-1, 0] for head in again.bystanders] == pytest.approx([3, 1])
    bpy.data.objects["Head"].name = "Ball"
    assert [head.name for head in read(stored).bystanders] == ["Standing"]
