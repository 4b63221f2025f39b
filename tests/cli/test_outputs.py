"""What the commands may replace, and what a replaced or moved file keeps."""

import json
import os
import shutil
import stat
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import bpy
import pytest
from matplotlib.image import imsave
from support.faults import FIXTURES, files_in, read_only

from camon_addon import api
from camon_addon.blender.data.blend_files import resolved
from camon_addon.cli.demo import own_files
from camon_addon.cli.main import main
from camon_addon.core.files import check_writable, publish, write_together

SOLVE = "solve yard.blend --subject Hero --frames 1-2"
AUDIT = "check yard.blend --audit"
EXPORT = "export yard.blend --out yard.camon.json"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs links, or POSIX's permissions")


@pytest.fixture
def camon(tmp_path, monkeypatch, capsys):
    """Runs a command in a copy of the fixtures, and returns what it printed."""
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(command):
        main(command.split())
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def refused(camon, tmp_path, monkeypatch):
    """Asserts that a command is refused with these words before it starts its work, and changes no file."""

    def run(command, words):
        before = files_in(tmp_path)
        with monkeypatch.context() as patch:
            patch.setattr(
                "camon_addon.cli.terminal.progress_bar", lambda: nullcontext(lambda _: pytest.fail("it is at work"))
            )
            assert words in camon(command)
        assert files_in(tmp_path) == before

    return run


@pytest.mark.parametrize(
    ("command", "name", "like"),
    [
        (AUDIT, "yard.audit.json", "out/yard.cuts.json"),
        (AUDIT, "yard.audit.json", "out/Crate_albedo.png"),
        (AUDIT, "yard.audit.png", "out/Crate_albedo.png"),
        (AUDIT, "yard.audit.png", "out/yard.audit.json"),
        (EXPORT, "yard.cuts.json", "out/yard.report.json"),
        (EXPORT, "yard.cameras.glb", "yard.blend"),
        ("demo --out .", "level.blend", "yard.blend"),
        ("demo --out .", "crowd.png", "out/Crate_albedo.png"),
        ("demo --out .", "level.camon.json", "out/yard.camon.json"),
    ],
)
def test_a_file_that_was_not_named_is_not_replaced(refused, command, name, like):
    shutil.copy(like, name)
    refused(command, f"{name}' is in the way")


def test_cameras_from_another_exporter_are_not_replaced(refused, scene):
    bpy.ops.object.camera_add()
    bpy.ops.export_scene.gltf(filepath=str(Path("yard.cameras.glb").absolute()), export_cameras=True)
    refused(EXPORT, "yard.cameras.glb' is in the way")


def test_a_page_in_a_godot_project_is_replaced_only_if_an_export_put_it_there(camon, tmp_path):
    export, copies = "export yard.blend --godot game", Path("game/camon/yard/impostors")
    assert "Wrote" in camon(export)
    (copies / "Crate_albedo.png").write_text("of an earlier bake")
    assert "Wrote" in camon(export)
    assert (copies / "Crate_albedo.png").read_bytes() == Path("out/Crate_albedo.png").read_bytes()
    (copies / "Crate.impostor.json").unlink()
    (copies / "Crate_albedo.png").write_text("mine")
    before = files_in(tmp_path)
    assert "Crate_albedo.png' is in the way" in camon(export) and files_in(tmp_path) == before


def test_what_the_release_wrote_is_replaced_and_so_is_a_named_file(camon):
    shutil.copy("out/yard.audit.json", ".")
    shutil.copy(FIXTURES.parent / "released_audit.png", "yard.audit.png")
    assert "Wrote" in camon(AUDIT) and "Wrote" in camon(AUDIT)
    assert "Wrote" in camon("export yard.blend --out out/yard.camon.json")
    assert "Wrote" in camon(f"{AUDIT} --report out/yard.report.json --picture out/Crate_orm.png")
    assert Path("out/Crate_orm.png").read_bytes() == Path("yard.audit.png").read_bytes()


def test_the_demo_replaces_its_own_files_until_they_are_changed(tmp_path):
    with own_files.demo_folder(tmp_path):
        (tmp_path / "shot.blend").write_text("an example")
    with own_files.demo_folder(tmp_path):
        pass
    (tmp_path / "shot.blend").write_text("the example, with a day's work")
    with pytest.raises(api.CamOnError, match="in the way"), own_files.demo_folder(tmp_path):
        pass


def test_the_demo_recognises_a_whole_demo_that_has_no_record(scene, tmp_path):
    for name, held in own_files.EXAMPLES.items():
        bpy.data.libraries.write(str(tmp_path / name), {bpy.data.objects.get(held) or bpy.data.objects.new(held, None)})
    for name in own_files.PICTURES:
        imsave(tmp_path / name, [[0]])
    write_together({tmp_path / name: (FIXTURES / "out/Crate.impostor.json").read_bytes() for name in own_files.EXPORTS})
    with own_files.demo_folder(tmp_path):
        pass
    (tmp_path / own_files.RECORD).unlink()
    shutil.copy(FIXTURES / "yard.blend", tmp_path / "crowd.blend")
    with pytest.raises(api.CamOnError, match=r"crowd\.blend' is in the way"), own_files.demo_folder(tmp_path):
        pass


@pytest.mark.parametrize("name", ["other.blend", "other.BLEND1", pytest.param("link", marks=posix_only)])
@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        (f"{SOLVE} --out new.blend --report", ".json"),
        (f"{AUDIT} --report", ".json"),
        (f"{AUDIT} --picture", ".png"),
        ("export yard.blend --out", ".json"),
    ],
)
def test_only_a_blend_output_may_name_a_blend_file(refused, command, suffix, name):
    if name == "link":
        Path(name := f"link{suffix}").symlink_to("yard.blend")
    else:
        shutil.copy("yard.blend", name)
    refused(f"{command} {name}", "camon: ")


def test_a_linked_library_is_no_output(refused, scene):
    with bpy.data.libraries.load(str(Path("yard.blend").absolute()), link=True) as (_, linked):
        linked.objects = ["Hero"]
    scene.collection.objects.link(linked.objects[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("shot.blend").absolute()))
    refused("solve shot.blend --subject Hero --out yard.blend", "is a library")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"{SOLVE} --overwrite --out yard.blend", "yard.blend"),
        (f"{SOLVE} --out new.blend --report out/yard.report.json", "out/yard.report.json"),
        ("play yard.blend --overwrite --out yard.blend", "yard.blend"),
        ("place yard.blend --overwrite --out yard.blend", "yard.blend"),
        (f"{AUDIT} --report out/yard.audit.json", "out/yard.audit.json"),
        *(
            ("export yard.blend --out out/yard.camon.json", f"out/yard.{kind}")
            for kind in ("camon.json", "cuts.json", "cameras.glb")
        ),
    ],
)
def test_a_read_only_file_is_refused(refused, command, name):
    Path(name).chmod(0o444)
    refused(command, "it is read-only")


@posix_only
def test_a_file_that_only_others_may_write_is_refused(tmp_path):
    (path := tmp_path / "theirs").touch()
    path.chmod(0o464)
    (tmp_path / "other").mkdir()
    with read_only(tmp_path / "other"), pytest.raises(api.CamOnError, match="Permission denied"):  # binds root too
        check_writable(path)


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(api.CamOnError, match="device"):
        write_together({tmp_path / "pipe": b""})


@posix_only
def test_links_are_written_through_and_permissions_are_kept(camon):
    Path("links").mkdir()
    Path("links/yard.blend").symlink_to("../yard.blend")
    Path("links/report.json").symlink_to("../out/new.json")
    Path("yard.blend").chmod(0o660)
    assert "Wrote" in camon(f"{SOLVE} --out links/yard.blend --overwrite --report links/report.json")
    assert [path.is_symlink() for path in Path("links").iterdir()] == [True, True]
    assert stat.S_IMODE(Path("yard.blend").stat().st_mode) == 0o660
    assert json.loads(Path("out/new.json").read_bytes())["shots"]
    assert Path("yard.blend").read_bytes() != (FIXTURES / "yard.blend").read_bytes()
    bpy.ops.wm.open_mainfile(filepath=str(Path("yard.blend").absolute()))
    assert bpy.data.objects["Crate"].camon.impostor.result.path == "//out/Crate.impostor.json"


@posix_only
def test_a_link_may_lead_to_another_disk(tmp_path):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second disk")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        (tmp_path / "link").symlink_to(Path(far, "page"))
        (tmp_path / "draft").write_text("new")
        publish({tmp_path / "link": tmp_path / "draft"})
        assert files_in(Path(far)) == {"page": b"new"} and files_in(tmp_path) == {"link": b"new"}


@pytest.mark.parametrize("out", ["deep/er/new.blend", "out/../side/new.blend"])
def test_relative_paths_work_from_another_folder(camon, tmp_path, out):
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "yard.blend"))
    bpy.data.images.load("//out/Crate_orm.png").use_fake_user = True
    bpy.context.scene.camon.level.export_path = "//out\\yard.camon.json"  # as Windows stores it
    bpy.ops.wm.save_mainfile()
    assert "Wrote" in camon(f"{SOLVE} --out {out}")
    bpy.ops.wm.open_mainfile(filepath=str((tmp_path / out).resolve()))
    paths = {
        "Crate_orm.png": bpy.data.images["Crate_orm.png"].filepath,
        "Crate.impostor.json": bpy.data.objects["Crate"].camon.impostor.result.path,
        "yard.camon.json": bpy.context.scene.camon.level.export_path,
    }
    for name, path in paths.items():
        assert path.startswith("//") and resolved(path).samefile(tmp_path / "out" / name)


def test_a_file_that_packs_itself_is_saved_although_an_image_is_missing(camon, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "yard.blend"))
    image = bpy.data.images.new("Gone", 1, 1)
    image.source, image.filepath, image.use_fake_user, bpy.data.use_autopack = "FILE", "//gone.png", True, True
    with pytest.raises(RuntimeError, match="Unable to pack"):
        bpy.ops.wm.save_mainfile()
    assert "Wrote solved.blend" in camon(f"{SOLVE} --out solved.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "solved.blend"))
    assert bpy.data.use_autopack and bpy.context.scene.camon.shots[-1].from_arguments
