"""Ways in which Windows differs, imitated so that every system tests them."""

import errno
import importlib.util
import io
import ntpath
import os
import stat
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from support import scenes

from camon_addon.blender.data.blend_files import open_model, quiet
from camon_addon.blender.floors.surveying import survey
from camon_addon.core import files
from camon_addon.core.errors import CamOnError
from camon_addon.core.progress import drain
from camon_addon.floors import spots


class Console(io.RawIOBase):
    """Like Python's stream for a Windows console, it fails while its descriptor leads anywhere else."""

    def __init__(self, descriptor):
        self._descriptor, self._console, self.shown = descriptor, os.fstat(descriptor), b""

    def writable(self):
        return True

    def write(self, data):
        if not os.path.samestat(os.fstat(self._descriptor), self._console):
            raise OSError(errno.EBADF, "The handle is invalid")
        self.shown += bytes(data)
        return len(data)


def test_silencing_blender_does_not_break_the_console(scene, tmp_path, capfd, monkeypatch):
    scenes.box("Crate", (1, 1, 1), (0, 0, 0))
    consoles = {"stdout": Console(1), "stderr": Console(2)}
    for name, console in consoles.items():
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BufferedWriter(console), line_buffering=True))
    with quiet():
        print("hidden", file=sys.stderr)
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "crate.glb"))
    open_model(tmp_path / "crate.glb")
    print("shown")
    assert "Crate" in bpy.data.objects
    assert [console.shown.split() for console in consoles.values()] == [[b"shown"], []]


def test_blender_can_be_silenced_without_a_console(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    with quiet():
        print("hidden")
    assert sys.stdout is None


def test_a_wide_floor_is_the_same_where_numpy_chooses_32_bit_integers(scene, monkeypatch):
    def narrowed(make):
        def made(*arguments, **options):
            array = make(*arguments, **options)
            is_chosen_by_numpy = array.dtype == np.int64 and "dtype" not in options
            return array.astype(np.int32) if is_chosen_by_numpy else array

        return made

    scene.camon.level.player = scenes.hero()
    scenes.box("Street", (130, 1, 0.2), (0, 0, -0.1))
    expected = drain(survey(bpy.context.view_layer))[1]
    assert expected.spots.cells.max() > 512 and not len(expected.unreached)

    narrow = importlib.util.module_from_spec(spots.__spec__)
    for name in ("array", "arange"):
        monkeypatch.setattr(np, name, narrowed(getattr(np, name)))
    spots.__spec__.loader.exec_module(narrow)
    monkeypatch.setattr("camon_addon.floors.floor.find_spots", narrow.find_spots)
    found = drain(survey(bpy.context.view_layer))[1]
    assert found.spots.cells.dtype == np.int32
    assert np.array_equal(found.spots.feet, expected.spots.feet) and np.array_equal(found.steps, expected.steps)


@pytest.mark.parametrize("use", [lambda folder: files.check_writable(folder / "a.json"), files.scratch_folder])
def test_a_forbidden_folder_is_tried_once(use, tmp_path, monkeypatch):
    """There, `tempfile` takes a refusal for a name that is taken, and `os.access` knows nothing of access lists."""
    tries = []

    def refuse(path, *_, **__):
        tries.append(path)
        assert len(tries) == 1
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr("tempfile._os", type(os)("os"))
    vars(sys.modules["tempfile"]._os).update(vars(os), name="nt", open=refuse, mkdir=refuse, O_TEMPORARY=0)
    monkeypatch.setattr(os, "open", refuse)
    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(CamOnError, match="Access is denied"), use(tmp_path):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="the mode stands for Windows' access list")
def test_drafts_in_an_output_folder_are_not_private(tmp_path):
    """On Windows, a file keeps the access of the folder in which it was made."""
    (tmp_path / "plain").mkdir()
    with files.scratch_folder(tmp_path) as drafts, files.scratch_folder() as private:
        assert drafts.stat().st_mode == (tmp_path / "plain").stat().st_mode
        assert stat.S_IMODE(private.stat().st_mode) == 0o700
    assert not drafts.exists() and not private.exists()


def test_outputs_may_be_on_two_drives(tmp_path, monkeypatch):
    contents = {tmp_path / "C/shot.blend": b"shot", tmp_path / "D/report.json": b"report"}
    monkeypatch.setattr(os.path, "commonpath", lambda _, find=ntpath.commonpath: find(["C:\\", "D:\\"]))
    files.write_together(contents)
    assert {path: path.read_bytes() for path in contents} == contents


@pytest.mark.parametrize("name", ["NUL", "con.blend", "aux/a.json", "take:2.blend", "what?.png", "old./a.json"])
def test_a_reserved_name_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ON_WINDOWS", True)
    with pytest.raises(CamOnError, match="Windows does not allow"):
        files.check_writable(tmp_path / name)
    files.check_writable(tmp_path / "a/../console.d/.com10 null.blend")


def test_a_path_that_is_too_long_is_called_so(monkeypatch):
    monkeypatch.setattr(files, "ON_WINDOWS", True)
    path = Path("folder/" * 40, "a.json")
    with pytest.raises(CamOnError, match="too long"), files.writing(path):
        raise FileNotFoundError(errno.ENOENT, "The system cannot find the path specified", str(path))
