"""The demo's characters: how they walk, and what CamOn makes of them."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import watch

from camon_addon import api
from camon_addon.cli.demo.acting import Actor
from camon_addon.cli.demo.figure import ANKLE, build_figure


def test_a_foot_on_the_ground_does_not_slide_and_the_legs_reach_it(scene):
    scene.frame_end = 140
    actor = Actor(build_figure("Doll", "Red"), facing=-70)
    actor.walk([(1, -1), (3, -1)], 5, 70, facing=90)
    actor.walk([(4, 0), (4, 2)], 75, 135, facing=130)
    doll, feet, shins = actor.key(), [], []
    for frame in range(1, 141):
        scene.frame_set(frame)
        feet.append([doll.matrix_world @ doll.pose.bones[f"Foot.{side}"].head for side in "LR"])
        shins.append([doll.matrix_world @ doll.pose.bones[f"Shin.{side}"].tail for side in "LR"])
    feet = np.array(feet)
    is_down = feet[..., 2] < ANKLE + 1e-4
    assert is_down.any(axis=1).all()
    assert np.linalg.norm(np.diff(feet, axis=0), axis=2)[is_down[1:] & is_down[:-1]].max() < 0.001
    assert np.abs(feet - shins).max() < 0.01
    assert feet[-1].mean(axis=0) == pytest.approx((4, 2, ANKLE), abs=1e-3)


@pytest.mark.parametrize("head", [1, 1.5])
def test_the_head_and_the_front_are_found_by_the_bones(scene, head):
    scene.frame_end = 2
    scenes.floor()
    scenes.camera()
    report = api.solve_camera(build_figure("Doll", "Red", head=head), preset="closeup")
    body = bpy.data.objects["Doll Body"]
    group = body.vertex_groups["Head"].index
    of_head = [vertex.index for vertex in body.data.vertices if vertex.groups[0].group == group]
    footage = watch(body)
    footage = replace(footage, screen=footage.screen[:, of_head])
    assert footage.framed and footage.sizes.min() > 0.4
    assert footage.eyes[0, 1] < -1
    assert not [note for note in report.notes if "front" in note]
