"""Third-person cameras in a scene: setting them up, their walls, the preview, the file, and the script's parts."""

import json
import math

import bpy
import numpy as np
import pytest
from support import scenes
from support.faults import FIXTURES, scene_state

from camon_addon import api
from camon_addon.blender.levels.viewport.preview import Preview
from camon_addon.cli.main import main
from camon_addon.core.progress import drain

SQUARE = [(-3, -3, 0), (3, -3, 0), (3, 3, 0), (-3, 3, 0)]


@pytest.fixture
def hero(scene):
    scenes.floor(30)
    scene.camon.level.player = scenes.hero()
    return scene.camon.level.player


def baked_eyes(scene, frames):
    camera = api.play_level().camera
    return np.array([scene.frame_set(frame) or camera.matrix_world.translation[:] for frame in frames])


@pytest.mark.parametrize(("scale", "metres"), [(1, 1), (100, 0.01), (0.2, 1)])
def test_the_camera_starts_behind_a_player_of_any_size(scene, hero, scale, metres):
    hero.scale, hero.rotation_euler.z, scene.unit_settings.scale_length = [scale] * 3, math.pi / 2, metres
    assert bpy.ops.camon.third_person_add() == {"FINISHED"}
    assert baked_eyes(scene, [1])[0] / scale == pytest.approx([-3.86, -0.3, 2.14], abs=0.05)
    with pytest.raises(api.CamOnError, match="third-person camera already"):
        api.add_third_person()


def test_a_bake_keeps_in_front_of_a_wall_that_closes_in(scene, hero):
    wall = scenes.box("Door", (30, 0.2, 9), (0, 8, 0))
    scenes.animate(wall, "location", {1: (0, 8, 0), 59: (0, 2.5, 0)})
    camera = api.add_third_person()
    assert (baked_eyes(scene, [1, 60])[:, 1] < (4, 2.4)).all()
    camera.camon.part.camera.walls.avoids = False
    assert baked_eyes(scene, [60])[0, 1] > 3.8


def test_the_mouse_turns_the_preview_which_goes_on_from_there(scene, hero):
    api.add_third_person()
    preview = drain(Preview.start(bpy.context.view_layer))
    preview.turn(math.pi / 2, 0)
    assert preview.on_tick(0.1).view.forward[0] > 0.9
    scene.frame_set(2)
    assert preview.on_frame().view.forward[0] > 0.9
    scene.frame_set(1)
    assert preview.on_frame().view.forward[1] < -0.9


def test_the_command_sets_it_up_and_the_file_comes_back_whole(scene, hero, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    assert (
        main(["place", str(tmp_path / "in.blend"), "--kind", "third-person", "--out", str(tmp_path / "out.blend")]) == 0
    )
    default = bpy.context.scene.camon.level.default_camera
    default.camon.part.camera.orbit.shoulder = -0.5
    close = api.add_game_camera("orbit", (0, 4, 2), (0, 0, 1))
    assert close.camon.part.camera.orbit.shoulder == -0.5 and close.camon.part.format_version == 2
    api.add_zone(SQUARE, 3, camera=close)
    api.export_level(first := tmp_path / "a.camon.json")
    assert [json.loads(first.read_bytes())[key] for key in ("version", "least_shot")] == [2, 0.75]
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    api.import_level(first)
    api.export_level(tmp_path / "b.camon.json")
    assert (tmp_path / "b.camon.json").read_bytes() == first.read_bytes()


def test_a_level_of_version_1_gets_no_least_shot_from_a_new_zone():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "yard.blend"))
    api.add_zone(SQUARE, 3)
    assert bpy.context.scene.camon.level.least_shot == 0


def test_the_field_of_view_is_the_games_and_sets_the_lens(scene, hero, tmp_path):
    settings = (camera := scenes.camera()).camon.part.camera
    api.add_zone(SQUARE, 3, camera=camera)
    settings.field_of_view = math.radians(50)
    api.export_level(tmp_path / "a.camon.json")
    assert json.loads((tmp_path / "a.camon.json").read_bytes())["cameras"][0]["pose"]["vertical_fov"] == pytest.approx(
        50, abs=0.01
    )


def test_a_script_makes_a_zone_with_a_camera_on_a_rail(scene, hero):
    rail = api.add_rail([(-5, -4, 2), (5, -4, 2)])
    api.add_zone(SQUARE, 3, camera=api.add_game_camera("dynamic", (-5, -4, 2), (0, 0, 1), rail=rail))
    assert api.check_level() == [] and baked_eyes(scene, [1])[0, 1:] == pytest.approx([-4, 2], abs=0.01)


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda: api.add_zone(SQUARE[:2], 3), "three corners"),
        (lambda: api.add_zone([(0, 0), (1, 0), (1, 1)], 3), "three numbers"),
        (lambda: api.add_zone(SQUARE, math.nan), "height"),
        (lambda: api.add_zone(SQUARE, 3, camera="Hero"), "no camera"),
        (lambda: api.add_rail([(0, 0, 0), (math.inf, 0, 0)]), "three numbers"),
        (lambda: api.add_game_camera("orbital", (0, 0, 0), (0, 1, 0)), "orbit"),
        (lambda: api.add_game_camera("dynamic", (0, 0, 0), (0, 1, 0), rail="Hero"), "must be a curve"),
    ],
)
def test_a_bad_part_is_refused(hero, add, message):
    before = scene_state()
    with pytest.raises(api.CamOnError, match=message):
        add()
    assert scene_state() == before


def test_the_audit_reports_a_zone_that_flickers_until_the_least_shot_holds_it(scene, hero):
    bpy.data.objects["Floor"].scale = 0.2, 0.1, 1
    for name, left, right in (("West", -4, -0.4), ("Sliver", -0.4, 0.4), ("East", 0.4, 4)):
        camera = api.add_game_camera("dynamic", (left, -7, 3), (0, 0, 1))
        camera.camon.part.camera.blend.time = 0
        api.add_zone([(left, -3, 0), (right, -3, 0), (right, 3, 0), (left, 3, 0)], 3, camera=camera, name=name)
    assert api.audit_level().problems == []
    scene.camon.level.least_shot = 0
    assert [(problem.kind, problem.ids) for problem in api.audit_level().problems] == [("flicker", ("sliver",))]


@pytest.mark.slow
def test_the_demo_level_passes_its_audit():
    from camon_addon.cli.demo import keep

    keep.build()
    assert api.audit_level().problems == []


@pytest.mark.slow
@pytest.mark.shared
@pytest.mark.parametrize(
    "name", ["building", *(pytest.param(each, marks=pytest.mark.long) for each in ("city", "dungeon"))]
)
def test_the_judge_passes_the_shared_walks(shared, judge, name):
    bpy.ops.wm.open_mainfile(filepath=str(shared / "scenes" / f"{name}.blend"))
    api.add_third_person("Hero")
    api.play_level()
    figures = judge("Hero")
    assert figures["visibility"] >= 0.97 and figures["wall_crossings"] == 0 and figures["jumps"] + figures["cuts"] <= 3
