"""The buttons of Solve Camera, pressed as a script would."""

import sys
import tomllib

import bpy
import pytest
from support import scenes
from support.footage import inventory, watch
from support.project import ROOT

from camon_addon.blender.properties.stored_report import stored_report


def test_select_and_click_makes_a_camera_and_films_the_whole_character(scene):
    scenes.floor()
    rig, body = scenes.rigged()
    scenes.select(body)
    assert bpy.ops.camon.solve_camera() == {"FINISHED"}
    assert [subject.object for subject in scene.camon.shots[0].subjects] == [rig]
    assert watch(body).sizes == pytest.approx(0.5, abs=0.03)

    scenes.select()
    scene.camon.shots[0].subjects[0].size = 0.3
    bpy.ops.camon.solve_camera()
    assert watch(body).sizes == pytest.approx(0.3, abs=0.03)
    assert (len(scene.camon.shots), len(bpy.data.cameras)) == (1, 1)


def test_the_operator_takes_the_commands_arguments(scene):
    hero, _ = scenes.stage()
    bpy.ops.camon.solve_camera(subject="Hero", size=0.3, view="left", at=(0.3, 0.5), frames=(1, 20), solver="reactive")
    report, footage = stored_report(scene.camon.shots[0]), watch(hero)
    assert (report.solver, report.last_frame) == ("reactive", 20)
    assert (footage.sizes[19], footage.places[19, 0]) == pytest.approx((0.3, 0.3), abs=0.03)


@pytest.mark.parametrize(("selected", "message"), [("Camera", "Nothing to film"), ("Hidden", "has no geometry")])
def test_a_bad_selection_gets_a_message(scene, selected, message):
    scenes.stage()
    scenes.hero(name="Hidden").hide_render = True
    scenes.select(bpy.data.objects[selected])
    before = inventory()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.camon.solve_camera()
    assert inventory() == before


def test_the_editing_buttons_add_and_remove_shots_subjects_and_rules(scene):
    hero, _ = scenes.stage()
    assert not bpy.ops.camon.subject_add.poll()
    bpy.ops.camon.shot_add()
    shot = scene.camon.shots[0]
    scenes.select(hero)
    bpy.ops.camon.solve_camera()
    bpy.ops.camon.position_pick(column=0, row=2)
    bpy.ops.camon.subject_add()
    bpy.ops.camon.obstacle_rule_add()
    bpy.ops.camon.go_to_frame(frame=12)
    assert [subject.object for subject in shot.subjects] == [hero, None]
    assert shot.subjects[0].position[:] == pytest.approx((1 / 3, 2 / 3))
    assert (len(shot.obstacle_rules), scene.frame_current) == (1, 12)
    with pytest.raises(RuntimeError, match="subject is empty or was deleted"):
        bpy.ops.camon.solve_camera()
    bpy.ops.camon.subject_remove()
    bpy.ops.camon.obstacle_rule_remove(index=0)
    assert (len(shot.subjects), len(shot.obstacle_rules)) == (1, 0)
    bpy.ops.camon.shot_remove()
    assert not scene.camon.shots


def test_the_path_overlay_breaks_at_cuts(scene):
    hero, _ = scenes.stage()
    scenes.animate(hero, "location", {1: (0, 0, 0), 3: (40, 0, 0)}, "CONSTANT")
    bpy.ops.camon.solve_camera(subject="Hero", frames=(1, 4))
    overlay = sys.modules["camon_extension.panels.shots.path_overlay"]
    assert overlay.segments(stored_report(scene.camon.shots[0])) == [(0, 1), (2, 3)]


def test_every_property_has_a_tooltip():
    groups = [group.bl_rna for group in sys.modules["camon_extension.camon_addon.blender.properties"].CLASSES]
    own = [prop for group in groups for prop in group.properties if prop.identifier not in ("rna_type", "name")]
    assert len(own) > 40
    assert [prop.identifier for prop in own if not prop.description] == []


def test_the_package_and_the_extension_have_one_version():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text()) for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]
