"""Every long operator in Edit and Pose Mode, among other scenes and view layers, and on library overrides."""

import json
import sys

import bpy
import pytest
from support import scenes
from support.faults import OPERATORS, RENDERING, activate, open_yard, press, scene_state, stored
from support.footage import keys_of

from camon_addon import api

LENGTHY = ("find_alternatives", "zone_place", *RENDERING)
EACH = [pytest.param(name, marks=[pytest.mark.slow] * (name in LENGTHY)) for name in OPERATORS]
NEED_OBJECT_MODE = ("level_place", "zone_place", "level_import", "godot_export", "compare_impostor")


@pytest.fixture
def yard(tmp_path):
    yield open_yard(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def edit(name, lift):
    """Stays in Edit Mode, with a change that the mesh does not have yet."""
    obj = activate(name)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, lift))
    return obj


def lowest(obj):
    return min(vertex.co.z for vertex in obj.data.vertices)


def run_in_mode(name, obj, mode):
    operator = getattr(bpy.ops.camon, name)
    if name in NEED_OBJECT_MODE:
        with pytest.raises(RuntimeError, match="Go to Object Mode"):
            operator(**OPERATORS[name][1])
    else:
        assert operator(**OPERATORS[name][1]) == {"FINISHED"}
    assert (bpy.context.active_object, obj.mode) == (obj, mode)


@pytest.mark.parametrize("name", EACH)
def test_in_edit_mode_an_operator_works_or_says_why_not_and_the_edit_is_kept(name, yard):
    before = lowest(yard.objects[OPERATORS[name][0]])
    run_in_mode(name, obj := edit(OPERATORS[name][0], 0.1), "EDIT")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert lowest(obj) == pytest.approx(before + 0.1 / obj.scale.z)


@pytest.mark.slow
def test_work_in_edit_mode_sees_the_edit(yard, tmp_path):
    def results():
        api.solve_all()
        api.export_level(tmp_path / "a.camon.json")
        return keys_of(yard.camon.shots[1].camera), (tmp_path / "a.camon.json").read_text()

    for name in ("Hero", "Zone"):
        unedited = results()
        edit(name, 0.5)
        editing = results()
        bpy.ops.object.mode_set(mode="OBJECT")
        assert editing == results() != unedited


@pytest.mark.parametrize("name", EACH)
def test_in_pose_mode_an_operator_works_or_says_why_not_and_the_pose_is_kept(name, yard):
    rig, _ = scenes.rigged()
    rig.parent, arm = yard.objects["Hero"] if name not in RENDERING else None, rig.pose.bones["arm"]
    scenes.animate(arm, "rotation_euler", {1: (0, 0, 0), 12: (1, 0, 0)})
    settings = rig.camon.impostor
    settings.layout, settings.views, settings.cell, settings.frames = "RING", 2, 16, 2
    activate("Rig")
    bpy.ops.object.mode_set(mode="POSE")
    arm.rotation_euler.x = 2
    run_in_mode(name, rig, "POSE")
    assert rig.pose.bones["arm"].rotation_euler.x == 2


@pytest.mark.parametrize("name", EACH)
def test_an_operator_keeps_to_its_own_scene_and_view_layer(name, yard):
    """A block would bury the player, but it is only in another scene, and in the first view layer."""
    block = scenes.box("Block", (30, 30, 30), (0, 0, 0))
    scenes.collection("Blocks", block)
    other = bpy.data.scenes.new("Another")
    other.collection.objects.link(block)
    bpy.context.window.view_layer = layer = yard.view_layers.new("Second")
    layer.layer_collection.children["Blocks"].exclude = True
    before = stored(other.camon)
    assert press(name) == {"FINISHED"}
    assert (bpy.context.scene, bpy.context.view_layer) == (yard, layer)
    assert (stored(other.camon), other.objects[:], other.collection.children[:]) == (before, [block], [])
    assert not [problem.message for problem in yard.camon.level.problems if "Block" in problem.message]
    assert api.solve_shot(yard.camon.shots[-1]).visibility == 1


def test_the_api_leaves_the_scene_in_the_window_alone(yard, tmp_path):
    bpy.context.window.scene = shown = bpy.data.scenes.new("Another")
    assert [outcome.error for outcome in api.solve_all(scene=yard)] == [None, None]
    api.import_level("//out/yard.camon.json", scene=yard)
    assert api.place_cameras(scene=yard).zones and api.audit_level(scene=yard).good_share > 0.9
    api.export_godot(tmp_path / "game", scene=yard)
    assert api.play_level(scene=yard).camera == yard.camera
    assert (bpy.context.scene, shown.objects[:], shown.collection.children[:]) == (shown, [], [])


def test_a_baked_camera_that_two_scenes_share_gets_the_frames_of_the_baking_one(yard):
    camera = api.play_level().camera
    other = bpy.data.scenes.new("Another")
    other.frame_start = 100
    other.collection.objects.link(camera)
    camera.animation_data_clear()
    api.play_level()
    assert {frame for keys in keys_of(camera).values() for frame, _ in keys} <= set(range(1, 13))


@pytest.fixture
def overridden(yard, tmp_path):
    """Every object of the yard, as an editable override in a new file."""
    yard.frame_set(1)
    scenes.collection("All", *yard.objects).use_fake_user = True
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    with bpy.data.libraries.load(str(tmp_path / "yard.blend"), link=True) as (_, wanted):
        wanted.collections = ["All"]
    wanted.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    scene.frame_end, scene.camera, level = 12, scene.objects["Camera"], scene.camon.level
    level.player, level.floor.use_grid, level.floor.grid, level.floor.kind = scene.objects["Hero"], True, 0.8, "FIXED"
    scene.camon.impostors.folder = "//other/"
    shot = api.add_shot("Hero")
    shot.part_start, shot.part_end = 2, 7
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    return scene


@pytest.mark.parametrize("name", [each for each in EACH if each.values[0] != "level_import"])
def test_what_an_operator_does_to_overrides_survives_saving(name, overridden):
    if name == "solve_part":
        api.solve_all()
    if name == "apply_alternative":
        press("find_alternatives")
    assert press(name) == {"FINISHED"}
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_mainfile()
    done = scene_state()
    bpy.ops.wm.revert_mainfile()
    assert [key for key in ("keys", "poses", "parts", "scene") if scene_state()[key] != done[key]] == []


def test_settings_on_overrides_survive_saving(overridden):
    def settings():
        zone, crate, hero = (bpy.context.scene.objects[name].camon for name in ("Zone", "Crate", "Hero"))
        return zone.part.region.priority, zone.part.region.camera.name, crate.impostor.cell, len(hero.impostor.clips)

    zone = overridden.objects["Zone"].camon.part.region
    zone.priority, zone.camera = 9, overridden.objects["Track Camera"]
    overridden.objects["Crate"].camon.impostor.cell = 24
    activate("Hero")
    bpy.ops.camon.impostor_clip_add()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    assert settings() == (9, "Track Camera", 24, 2)
    bpy.context.scene.objects["Hero"].camon.impostor.active_clip = 0
    with pytest.raises(RuntimeError, match="comes from a library"):
        bpy.ops.camon.impostor_clip_remove()


def test_an_import_does_not_replace_overrides(overridden, tmp_path):
    level = json.loads((tmp_path / "out/yard.camon.json").read_bytes())
    level["zones"][0]["vertices"][0]["x"] -= 1
    (tmp_path / "out/yard.camon.json").write_text(json.dumps(level))
    before = scene_state()
    with pytest.raises(RuntimeError, match="Import into a new scene"):
        press("level_import")
    assert scene_state() == before


def test_disabling_and_enabling_keeps_the_data_and_leaves_no_handler(yard):
    def handlers():
        lists = (each for each in bpy.app.handlers if isinstance(each, list))
        return [each for found in lists for each in found if each.__module__.startswith("camon_extension")]

    extension, before, count = sys.modules["camon_extension"], scene_state(), len(handlers())
    extension.unregister()
    left = handlers()
    bpy.ops.wm.save_mainfile()
    extension.register()
    assert (left, len(handlers()), scene_state()) == ([], count, before)
    bpy.ops.wm.revert_mainfile()
    assert scene_state()["parts"] == before["parts"] and press("solve_camera") == {"FINISHED"}
