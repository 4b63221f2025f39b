"""Every operator that writes files, with a disk, a folder or a name that will not do."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from support.faults import WRITING, disk_full_after, files_in, open_yard, press, read_only, scene_state

from camon_addon import api
from camon_addon.blender.data.images import write_image
from camon_addon.blender.impostors.bake_folder import BakeFolder
from camon_addon.core.files import write_together

ODD_NAME = "../é \"a'/b\\:%s"


@pytest.fixture
def state(tmp_path):
    open_yard(tmp_path)
    return lambda: (scene_state(), files_in(tmp_path))


def write(name, folder="//out"):
    bpy.context.scene.camon.impostors.folder = folder
    if name == "audit":
        return api.audit_level(report=f"{folder}/yard.audit.json", picture=f"{folder}/yard.audit.png")
    places = {
        "level_export": {"filepath": f"{folder}/yard.camon.json"},
        "godot_export": {"directory": f"{folder}/game"},
    }
    return press(name, **places.get(name, {}))


def assert_refused(name, folder, message, state):
    bpy.context.scene.camon.impostors.folder = folder
    before = state()
    with pytest.raises((RuntimeError, api.CamOnError), match=message) as refusal:
        write(name, folder)
    assert "fault of its own" not in str(refusal.value) and "Traceback" not in str(refusal.value)
    assert state() == before


@pytest.mark.parametrize(
    ("name", "size"),
    [
        *((name, 0) for name in (*WRITING, "audit")),
        *(("level_export", 5000), ("godot_export", 9000), ("audit", 12_000)),  # after some files
    ],
)
def test_a_full_disk_gets_a_message_and_changes_nothing(name, size, state):
    with disk_full_after(size):
        assert_refused(name, "//new/deeper" if size else "//out", "free space", state)


@pytest.mark.parametrize("name", [*WRITING, "audit"])
def test_a_read_only_folder_gets_a_message_and_changes_nothing(name, state, tmp_path):
    with read_only(tmp_path):
        assert_refused(name, "//out", "Permission denied", state)


@pytest.mark.parametrize("name", ["level_export", "godot_export", "bake_impostor", "audit"])
@pytest.mark.parametrize(
    ("folder", "message"), [("//yard.blend/out", "writable folder"), ("//" + "x" * 300, "too long")]
)
def test_a_folder_that_cannot_be_made_gets_a_message(name, folder, message, state):
    assert_refused(name, folder, message, state)


@pytest.mark.parametrize("name", ["level_import", "compare_impostor"])
def test_a_missing_folder_to_read_from_gets_a_message(name, state, tmp_path):
    (tmp_path / "out").rename(tmp_path / "moved")
    assert_refused(name, "//out", "Cannot read", state)


@pytest.mark.parametrize("name", [*WRITING, "level_import", "audit"])
def test_a_relative_path_is_refused_in_a_file_that_is_not_saved(name, state, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bpy.ops.wm.read_homefile(filepath=str(tmp_path / "yard.blend"))
    assert_refused(name, "//out", "not saved", state)


@pytest.mark.slow
def test_odd_names_stay_within_a_new_folder_and_survive_the_files(tmp_path):
    scene = open_yard(tmp_path / "project")
    for block in (scene, scene.view_layers[0], *scene.camon.shots, scene.camera, scene.objects["Watch"]):
        block.name = ODD_NAME
    hero, crate, zone = (scene.objects[name] for name in ("Hero", "Crate", "Zone"))
    hero.name, crate.name, zone.name, crate.camon.impostor.file_name = f"{ODD_NAME}1", "..", f"{ODD_NAME}2", ODD_NAME
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "project" / "é \"a' ..blend"))
    before, folder = files_in(tmp_path), "//out/../né \"w'/.. x"
    assert [outcome.error for outcome in api.solve_all()] == [None, None]
    assert api.play_level().camera and api.audit_level(report=f"{folder}/a.json", picture=f"{folder}/a.png")
    (baked,) = api.bake_impostor(crate, folder).files
    assert api.create_impostor(crate).modifiers and json.loads(baked.read_bytes())["name"] == "_é _a'_b__%s"
    api.export_level(f"{folder}/é'.camon.json")
    api.export_godot(folder)
    written = {name for name, content in files_in(tmp_path).items() if content and before.get(name) != content}
    assert written and all(name.startswith("project/né \"w'/.. x/") for name in written)
    (cuts,), (level,) = tmp_path.rglob("é'.cuts.json"), tmp_path.rglob("é'.camon.json")
    assert json.loads(cuts.read_bytes())["cuts"][0]["shot"] == ODD_NAME
    bpy.ops.wm.read_homefile(use_empty=True)
    api.import_level(level)
    assert bpy.data.objects[f"{ODD_NAME}2"].camon.part.role == "ZONE"


@pytest.mark.parametrize("locked", ["a", "b", "c"])
def test_if_one_file_cannot_be_replaced_none_is(locked, tmp_path, monkeypatch):
    """As on Windows, while another program has it open."""
    write_together({tmp_path / name: b"earlier" for name in "abc"})
    before, replace = files_in(tmp_path), Path.replace

    def refusing(source, target):
        if locked in (source.name, target.name):
            raise PermissionError(13, "It is in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    with pytest.raises(api.CamOnError, match=f"{locked}': It is in use"):
        write_together({tmp_path / name: b"later" for name in ("new/d", *"abc")})
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("suffix", [".png", ".tga", ".exr"])
def test_a_page_that_did_not_fit_is_not_published(suffix, tmp_path):
    page = tmp_path / "drafts" / f"page{suffix}"
    pixels = np.zeros((300, 4, 4), np.float32 if suffix == ".exr" else np.uint8)
    write_image(page, pixels)
    size, out = page.stat().st_size, BakeFolder(tmp_path / "out", ["Crate"])
    out.publish(page.parent)
    before = files_in(tmp_path / "out")
    for room in (1, size // 2, size - 1):
        with pytest.raises(api.CamOnError, match="free space"):
            with disk_full_after(room):
                write_image(page, pixels)
            out.publish(page.parent)
    assert list(before) == [page.name] and files_in(tmp_path / "out") == before


def test_a_stand_in_that_cannot_be_made_leaves_nothing(state):
    before = state()
    with disk_full_after(0), pytest.raises(api.CamOnError, match="free space"):
        api.create_impostor("Crate")
    assert state() == before
