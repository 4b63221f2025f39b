"""Files that the commands open: those of a newer Blender, and models that the importer needs help with."""

import json
import re
from pathlib import Path

import bpy
import pytest
from support import scenes

from camon_addon.blender.data.blend_files import open_model
from camon_addon.cli.main import main
from camon_addon.core.errors import CamOnError
from camon_addon.geometry.glb import pack_glb, unpack_glb

WARNING = "Warning: 'newer.blend' was written by a newer Blender"


@pytest.fixture
def newer(scene, tmp_path, monkeypatch):
    """A file whose header has the version of the next Blender."""
    monkeypatch.chdir(tmp_path)
    scenes.stage()
    scene.frame_end = 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "own.blend"), compress=False)
    version = f"{bpy.app.version[0]}{bpy.app.version[1] + 1:02}".encode()
    path = Path("newer.blend")
    path.write_bytes(re.sub(rb"(v0?)\d{3}", rb"\g<1>" + version, Path("own.blend").read_bytes(), count=1))
    return path


@pytest.mark.parametrize(
    "command",
    [
        "solve --subject Hero --out out.blend",
        "play --out out.blend",
        "place --out out.blend",
        "export --out out.json",
        "check",
        "check --audit",
        "bake --object Nothing --out out",
    ],
)
def test_every_command_warns_of_a_file_from_a_newer_blender(newer, command, capsys):
    main([*command.split(), "newer.blend"])
    assert WARNING in capsys.readouterr().out
    main([*command.split(), "own.blend"])
    assert "newer Blender" not in capsys.readouterr().out


@pytest.mark.parametrize("command", ["solve --subject Hero", "play", "place --player Hero"])
def test_a_file_from_a_newer_blender_is_never_overwritten(newer, command, capsys):
    before = newer.read_bytes()
    assert main([*command.split(), "newer.blend", "--out", "newer.blend", "--overwrite"]) == 1
    assert "would lose data" in capsys.readouterr().err and newer.read_bytes() == before


@pytest.mark.slow
def test_a_batch_passes_the_warning_on(newer, capsys):
    Path("jobs.toml").write_text('[[job]]\ncommand="solve"\nfile="newer.blend"\nsubject="Hero"\nout="out.blend"')
    assert main(["batch", "jobs.toml"]) == 0 and WARNING in capsys.readouterr().out


def test_a_library_that_is_newer_or_missing_gets_a_warning(newer, capsys):
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(newer.absolute()), link=True) as (_, linked):
        linked.objects = ["Hero"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("shot.blend").absolute()))
    main(["check", "shot.blend"])
    assert WARNING in capsys.readouterr().out
    newer.unlink()
    main(["check", "shot.blend"])
    assert "newer.blend' is missing" in capsys.readouterr().out


@pytest.fixture
def model(scene, tmp_path):
    """The document and the buffer of a .glb file."""
    scenes.box("Body", (1, 1, 2), (0, 0, 1))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "model.glb"))
    return unpack_glb((tmp_path / "model.glb").read_bytes())


def test_a_vrm_bakes(model, tmp_path):
    document, buffer = model
    document |= {"extensionsUsed": ["VRMC_vrm"], "extensions": {"VRMC_vrm": {"specVersion": "1.0"}}}
    (tmp_path / "Avatar.VRM").write_bytes(pack_glb(document, buffer))
    assert main(["bake", str(tmp_path / "Avatar.VRM"), "--views=2", "--cell=16", f"--out={tmp_path}"]) == 0
    assert json.loads((tmp_path / "Avatar.impostor.json").read_bytes())["pages"]


def test_a_missing_draco_decoder_is_named(model, tmp_path, monkeypatch):
    def missing(path):
        raise OSError(f"{path}: no such file")

    document, buffer = model
    draco = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    document["meshes"][0]["primitives"][0]["extensions"] = draco
    document |= {"extensionsUsed": [*draco], "extensionsRequired": [*draco]}
    (tmp_path / "packed.glb").write_bytes(pack_glb(document, buffer))
    monkeypatch.setattr("ctypes.cdll.LoadLibrary", missing)  # some builds of Blender have it
    with pytest.raises(CamOnError, match="lacks the Draco decoder") as refusal:
        open_model(tmp_path / "packed.glb")
    assert "damaged" not in str(refusal.value)


def test_an_unknown_extension_is_named_and_only_a_damaged_file_is_called_so(model, tmp_path):
    document, buffer = model
    document |= dict.fromkeys(("extensionsUsed", "extensionsRequired"), ("EXT_of_tomorrow",))
    (path := tmp_path / "draco.glb").write_bytes(pack_glb(document, buffer))
    with pytest.raises(CamOnError, match="needs the glTF extension EXT_of_tomorrow"):
        open_model(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(CamOnError, match="damaged"):
        open_model(path)
