"""What a solve writes, and what it leaves alone."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import inventory, keys_of, watch

from camon_addon import api
from camon_addon.blender.data.keys.animation import active_curves
from camon_addon.blender.properties.stored_report import stored_report
from camon_addon.blender.shots import requests, solve_shot


@pytest.fixture
def walk(scene):
    hero, camera = scenes.stage()
    scenes.follow(hero, [(0, 0), (2, 0), (2, 2)], speed=2)
    scene.frame_set(7)
    return hero, camera


@pytest.mark.parametrize("solver", ["hybrid", "reactive"])
def test_solving_twice_changes_nothing(walk, solver):
    hero, camera = walk
    outside = {-10: (1.0, 2.0, 3.0), 200: (4.0, 5.0, 6.0)}
    scenes.animate(camera, "location", outside)
    api.solve_camera(hero, solver=solver)
    keys, actions = keys_of(camera), bpy.data.actions.keys()
    api.solve_camera(hero, solver=solver)
    assert (keys_of(camera), bpy.data.actions.keys()) == (keys, actions)
    assert len(actions) == 2
    assert len(bpy.context.scene.camon.shots) == 1
    assert [keys["location", 1][0], keys["location", 1][-1]] == [(-10, 2), (200, 5)]


def test_our_own_keys_need_no_spare_when_part_is_solved_again(walk):
    hero, _ = walk
    for frames in (None, (20, 40), None):
        assert api.solve_camera(hero, frames=frames).notes == ()


@pytest.mark.parametrize("edited", [False, True])
def test_keys_in_the_way_are_kept_in_a_spare_action(walk, edited):
    hero, camera = walk
    if edited:
        api.solve_camera(hero)
        active_curves(camera)[0].keyframe_points[1].co.y += 0.5
    else:
        scenes.animate(camera, "location", {10: (1, 2, 3), 20: (3, 2, 1)})
    mine, name = keys_of(camera), camera.animation_data.action.name
    report = api.solve_camera(hero)
    assert camera.animation_data.action.name == name
    assert f"'{name} Spare'" in report.notes[0]
    assert keys_of(camera) != mine
    camera.animation_data.action = spare = bpy.data.actions[f"{name} Spare"]
    assert spare.use_fake_user
    assert keys_of(camera) == mine


def test_an_action_shared_with_another_object_stays_as_it_is(walk):
    hero, camera = walk
    scenes.animate(camera, "location", {10: (1, 2, 3)})
    twin, before = camera.copy(), keys_of(camera)
    bpy.context.scene.collection.objects.link(twin)
    api.solve_camera(hero)
    assert keys_of(twin) == before != keys_of(camera)


def test_lens_keys_in_the_same_action_survive(walk):
    hero, camera = walk
    scenes.animate(camera, "scale", {5: (1, 1, 1)})
    scenes.animate(camera.data, "lens", {1: 20, 60: 24})
    shot = api.add_shot(hero)
    shot.use_focus = True
    for _ in range(2):
        assert api.solve_shot(shot).notes == ()
    assert keys_of(camera.data)["lens", 0] == [(1, 20), (60, 24)]
    assert ("dof.focus_distance", 0) in keys_of(camera.data)
    assert watch(hero).framed


def test_the_file_plays_without_the_add_on(walk, tmp_path):
    report = api.solve_camera(walk[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    poses = watch().poses
    script = (
        "import bpy, numpy, os\n"
        "bpy.ops.wm.open_mainfile(filepath=os.path.abspath('shot.blend'), use_scripts=False)\n"
        "scene = bpy.context.scene\n"
        f"poses = [scene.frame_set(f + 1) or scene.camera.matrix_world.copy() for f in range({len(poses)})]\n"
        "numpy.save('poses', poses)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=120)
    assert np.load(tmp_path / "poses.npy") == pytest.approx(poses, abs=1e-6)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert stored_report(bpy.context.scene.camon.shots[0]) == report


def tracking(camera, _):
    camera.constraints.new("TRACK_TO").target = bpy.data.objects["Hero"]


def driven(camera, _):
    camera.driver_add("location", 0)


def looping(camera, _):
    scenes.animate(camera, "location", {1: (0, 0, 0)})
    active_curves(camera)[0].modifiers.new("CYCLES")


def panoramic(camera, _):
    camera.data.type = "PANO"


def linked(camera, folder):
    bpy.data.libraries.write(str(folder / "cameras.blend"), {camera})
    bpy.data.objects.remove(camera)
    with bpy.data.libraries.load(str(folder / "cameras.blend"), link=True) as (_, loaded):
        loaded.objects = ["Camera"]
    bpy.context.scene.collection.objects.link(loaded.objects[0])
    bpy.context.scene.camera = loaded.objects[0]


def squashed(camera, _):
    camera.parent = scenes.add_object("Jelly", None)
    scenes.animate(camera.parent, "scale", {1: (1, 1, 1), 60: (1, 1, 3)})
    bpy.context.scene.frame_set(7)


@pytest.mark.parametrize(
    ("hinder", "message"),
    [
        (tracking, "constraint 'Track To'"),
        (driven, "driver on location"),
        (looping, "modifier"),
        (panoramic, "neither a perspective nor an orthographic camera"),
        (linked, "linked from a library"),
        (squashed, "uneven scale of 'Jelly'"),
    ],
)
def test_a_camera_that_cannot_be_keyed_is_refused_with_the_cause(walk, tmp_path, hinder, message):
    hinder(walk[1], tmp_path)
    bpy.context.view_layer.update()
    before = inventory()
    with pytest.raises(api.CamOnError, match=message):
        api.solve_camera(walk[0])
    assert inventory() == before


@pytest.mark.parametrize("stage", ["Reading", "Collecting", "Searching", "Smoothing", "Checking"])
def test_cancelling_at_any_stage_leaves_the_scene_as_it_was(scene, walk, stage):
    hero, camera = walk
    bpy.data.objects.remove(camera)
    bpy.context.view_layer.update()
    hero.location.z = 0.25
    before = inventory()
    work = requests.solve_request(scene, bpy.context.view_layer, requests.ShotRequest([hero]))
    assert any(progress.stage.startswith(stage) for progress in work)
    work.close()
    assert inventory() == before


def test_a_failure_while_writing_leaves_the_scene_as_it_was(walk, monkeypatch):
    hero, camera = walk
    scenes.animate(camera, "location", {7: (1, 2, 3)})
    before = inventory()
    monkeypatch.setattr(solve_shot, "report_fields", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        api.solve_camera(hero)
    assert inventory() == before


def test_unkeyed_poses_the_frame_and_render_handlers_are_left_alone(scene):
    rig, _ = scenes.rigged()
    arm, renders = rig.pose.bones["arm"], []
    scenes.animate(arm, "rotation_euler", {1: (0, 0, 0), 60: (1, 0, 0)})
    rig["mood"] = 0.0
    rig.keyframe_insert('["mood"]', frame=1)
    scene.frame_set(7)
    arm.rotation_euler.x, rig["mood"] = -0.5, 0.75
    bpy.app.handlers.render_complete.append(lambda *_: renders.append(1))
    try:
        api.solve_camera(rig)
    finally:
        bpy.app.handlers.render_complete.pop()
    bpy.context.view_layer.update()
    assert (arm.rotation_euler.x, rig["mood"], scene.frame_current, renders) == (-0.5, 0.75, 7, [])


def test_newer_data_is_refused_and_left_intact(walk):
    shot = api.add_shot(walk[0])
    assert (shot.format_version, shot.result.format_version, shot.subjects[0].format_version) == (2, 2, 1)
    shot.subjects[0].format_version = 2
    before = inventory()
    for attempt in (lambda: api.solve_shot(shot), lambda: api.solve_camera(walk[0])):
        with pytest.raises(api.CamOnError, match="newer version"):
            attempt()
    assert not bpy.ops.camon.solve_camera.poll()
    assert (inventory(), shot.subjects[0].format_version) == (before, 2)
