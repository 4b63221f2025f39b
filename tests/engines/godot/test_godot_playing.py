"""An exported third-person level: its rigged character, platforms and cutscenes, and exporting it again."""

import math

import bpy
import numpy as np
import pytest
from support import godot, scenes

from camon_addon import api
from camon_addon.cli.demo.acting import Actor
from camon_addon.cli.demo.figure import build_figure
from camon_addon.engines.godot.gaits import action_for
from camon_addon.geometry.glb import unpack_glb


def walking_level(scene):
    scene.frame_end = 150
    scenes.floor(40), scenes.camera(), scenes.box("Wall", (20, 0.3, 9), (0, -2.5, 0))
    scenes.animate(scenes.box("Lift", (1, 1, 0.2), (8, 1, 0)), "location", {1: (8, 1, 0), 61: (8, 1, 2)})
    actor = Actor(hero := build_figure("Hero", "Red"))
    actor.walk([(-2, -1), (-5, -1)], 20, 140, facing=-90)
    actor.key()
    api.add_third_person(hero)
    return hero


def head_of(hero, frame):
    bpy.context.scene.frame_set(frame)
    return (hero.matrix_world @ hero.pose.bones["Head"].head)[:]


@pytest.mark.godot
def test_the_export_plays(scene, tmp_path):
    hero = walking_level(scene)
    (shot := api.add_shot(hero, frames=(61, 100))).name = "Arrival"
    report = api.solve_shot(shot)
    api.export_godot(tmp_path)
    assert "ERROR" not in godot.import_files(tmp_path)
    seen = godot.run_script(tmp_path, "third_person.gd", {}, options=("--fixed-fps", 60))
    assert seen["start"]["eye"][1] > 3.5 and seen["start"]["Head"] == pytest.approx(head_of(hero, 1), abs=0.03)
    assert seen["waited"]["lift"][2] == pytest.approx(0.5, abs=0.2)
    assert -2.3 < seen["turned"]["eye"][1] < -1 and seen["overlay"].startswith("Third Person (orbit)")
    assert [seen[moment]["clip"] for moment in ("waited", "walking", "stopped")] == ["Idle", "Walk", "Idle"]
    feet = [np.subtract(seen[moment]["Foot.L"], seen[moment]["player"]) for moment in ("walking", "walking on")]
    assert seen["stopped"]["player"][1] > 1 and math.dist(*feet) > 0.03 and np.abs(feet).max() < 0.7
    assert seen["locked"]["forward"][0] > 0.8
    assert seen["refused"] and seen["finished"] == ["Arrival"]
    assert seen["cutscene"]["eye"] == pytest.approx(report.path[15], abs=0.06)
    assert seen["cutscene"]["Head"] == pytest.approx(head_of(hero, 76), abs=0.06)
    assert seen["after"]["Head"] == pytest.approx(seen["locked"]["Head"], abs=0.05)
    assert seen["own"]["eye"] == pytest.approx([0, 0, 9], abs=1e-3)
    assert math.dist(seen["own"]["forward"], seen["shaken"]["forward"]) > 0.01


@pytest.mark.godot
def test_any_frame_rate_shows_the_same_under_a_stick_or_a_mouse(scene, tmp_path):
    def shown(fps, is_mouse):
        request = {"walk": walk.tolist(), "turning": [0, 2.2, 0, -1.6, 0, 0], "is_mouse": is_mouse}
        eyes = godot.run_script(tmp_path, "frame_rates.gd", request, options=("--fixed-fps", fps))
        return np.array(eyes[fps // 6 - 1 :: fps // 6][:35])

    scenes.floor(40), scenes.box("Wall", (20, 0.3, 9), (0, -2.5, 0))
    api.add_third_person(scenes.hero())
    api.export_godot(tmp_path)
    godot.import_files(tmp_path)
    walk = np.linspace((0, 0, 0), (9, -1, 0), 6 * 60)
    wanted = shown(60, False)
    assert np.ptp(wanted[:, 1]) > 3
    for fps, is_mouse in ((144, False), (24, True), (144, True)):
        assert shown(fps, is_mouse) == pytest.approx(wanted, abs=1e-3)


def test_the_skinned_character_comes_back_in_its_poses(scene, tmp_path):
    def vertices(body, frame):
        bpy.context.scene.frame_set(frame)
        mesh = (body := body.evaluated_get(bpy.context.evaluated_depsgraph_get())).data
        return np.array([(body.matrix_world @ vertex.co)[:] for vertex in mesh.vertices])

    hero = walking_level(scene)
    hero.scale, scene.frame_start = (1.5, 1.5, 1.5), 50  # in mid-stride
    scene.frame_set(50)
    start = np.array(hero.matrix_world.normalized())
    wanted = (vertices(hero.children[0], 70) - start[:3, 3]) @ start[:3, :3]
    api.export_godot(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "camon/level/player.glb"))
    found = vertices(next(obj for obj in bpy.data.objects if obj.find_armature()), 20)
    assert np.ptp(found, axis=0) == pytest.approx(np.ptp(wanted, axis=0), abs=0.005)
    assert found.min(axis=0)[:2] == pytest.approx(wanted.min(axis=0)[:2], abs=0.005)


@pytest.mark.shared
def test_an_imported_characters_actions_become_its_gaits(scene, shared, tmp_path):
    scenes.floor(9)
    bpy.ops.import_scene.gltf(filepath=str(shared / "assets" / "characters" / "Fox.glb"))
    api.add_third_person(next(obj for obj in scene.objects if obj.type == "ARMATURE"))
    api.export_godot(tmp_path)
    document, _ = unpack_glb((tmp_path / "camon/level/player.glb").read_bytes())
    assert {"Idle", "Walk", "Run"} <= {clip["name"] for clip in document["animations"]}


def test_the_plainest_action_is_taken_for_a_gait():
    names = [
        "2H_Melee_Idle",
        "Idle",
        "Walking_Backwards",
        "Walking_A",
        "Drunk",
        "Rig|FastRun",
        "Jump_Land",
        "Jump_Idle",
    ]
    assert [action_for(gait, names) for gait in ("Idle", "Walk", "Run", "Jump")] == [
        "Idle",
        "Walking_A",
        "Rig|FastRun",
        "Jump_Idle",
    ]


def test_a_renamed_file_updates_its_level_and_an_edit_is_kept(scene, tmp_path):
    scenes.floor(9)
    api.add_third_person(scenes.hero())
    game, messages = tmp_path / "game", lambda: [problem.message for problem in api.export_godot(game)]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "keep.blend"))
    assert messages() == []
    written = (path := game / "camon/keep/level.tscn").read_bytes()
    path.write_bytes(written.replace(b"\n", b"\r\n"))
    assert messages() == []
    path.write_bytes(edited := written + b'\n[node name="Mine" type="Node" parent="."]\n')
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "keep v2.blend"))
    renamed, kept = messages()
    assert "Name in Godot" in renamed and "level.tscn.edited1" in kept and messages() == []
    assert (path.read_bytes(), path.with_name("level.tscn.edited1").read_bytes()) == (written, edited)
    assert [folder.name for folder in (game / "camon").iterdir()] == ["keep"]
    scene.camon.level.godot_name = "tower"
    assert messages() == [] and (game / "camon/tower/level.tscn").exists()
