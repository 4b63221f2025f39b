"""A level's job that fails while it writes its result leaves the scene and the files as they were."""

import json
from importlib import import_module

import bpy
import pytest
from support.faults import files_in, open_yard, press, scene_state

BLENDER = "camon_extension.camon_addon.blender"


@pytest.fixture
def state(tmp_path):
    scene = open_yard(tmp_path)
    scene.camon.level.floor.use_grid, scene.camon.level.floor.grid = True, 0.5
    scene.camon.level.problems.add().offender = scene.objects["Zone"]
    scene.camon.level.floor.heat_map = bpy.data.meshes.new("Earlier")

    def more(obj):
        own = {name: str(obj[name]) for name in ("old", "new") if name in obj}
        return obj.session_uid, obj.parent, obj.users_collection, obj.matrix_parent_inverse.copy(), own

    return lambda: (scene_state(), {obj.name: more(obj) for obj in scene.objects}, files_in(tmp_path))


def fails_after(monkeypatch, name, function, state, calls=1):
    """The function does its work, and then raises."""
    module, _, attribute = function.rpartition(".")
    module = import_module(f"{BLENDER}.{module}")
    real, left, before = getattr(module, attribute), [calls], state()

    def faulty(*arguments):
        result, left[0] = real(*arguments), left[0] - 1
        return result if left[0] else 1 / 0

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="ZeroDivisionError"):
        patch.setattr(module, attribute, faulty)
        press(name)
    assert state() == before


@pytest.mark.parametrize("calls", [1, 3])  # the first and the last of the changed cameras
def test_a_failed_import_changes_nothing(state, monkeypatch, tmp_path, calls):
    path = tmp_path / "out" / "yard.camon.json"
    level = json.loads(path.read_text())
    for camera in level["cameras"]:
        camera |= {"name": f"Other {camera['id']}", "transitions": [], "properties": [{"name": "new"}]}
    path.write_text(json.dumps(level | {"aspect": 1.0}))
    bpy.data.objects["Track Camera"]["old"] = bpy.data.objects["Watch"]
    bpy.data.objects["Crate"].parent = bpy.data.objects["Zone"]
    fails_after(monkeypatch, "level_import", "levels.importing._apply_settings", state, calls)


def test_a_failed_place_cameras_changes_nothing(state, monkeypatch):
    fails_after(monkeypatch, "level_place", "floors.place_cameras._finish", state)


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_failed_find_camera_changes_nothing(state, monkeypatch, is_shared):
    zone, field = (bpy.data.objects[name].camon.part.region for name in ("Zone", "Field"))
    field.start_camera = zone.camera if is_shared else None
    fails_after(monkeypatch, "zone_place", "floors.place_cameras._finish", state)


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("level_check", "levels.checking.store_problems"),
        ("level_audit", "floors.heat_map.store"),
        ("level_export", "levels.exporting.store_problems"),
        ("godot_export", "engines.godot.export.store_problems"),
    ],
)
def test_a_failed_check_audit_or_export_keeps_the_earlier_findings_and_files(state, monkeypatch, name, function):
    fails_after(monkeypatch, name, function, state)


def test_an_export_that_cannot_write_settles_no_id(state, monkeypatch):
    bpy.data.objects["Zone"].name = "Renamed"
    before = state()
    monkeypatch.setattr(f"{BLENDER}.levels.exporting.write_together", lambda _: 1 / 0)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        press("level_export")
    assert state() == before


@pytest.mark.parametrize("is_again", [False, True])
def test_a_failed_bake_changes_nothing(state, monkeypatch, is_again):
    scene = bpy.context.scene
    scene.timeline_markers.new("Later", frame=scene.frame_end + 1).camera = scene.camera
    if is_again:
        press("level_bake")
    scene.timeline_markers.new("Mine", frame=2).camera = scene.objects["Watch"]
    fails_after(monkeypatch, "level_bake", "levels.play._mark_cuts", state)
