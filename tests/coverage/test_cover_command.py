"""`camon cover`, `camon format`, and the flags that work with the artist's camera."""

import bpy
import pytest
from support import conversation, scenes

from camon_addon.cli.main import main


@pytest.fixture
def folder(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_cover_writes_the_shots_and_the_cut_and_names_a_stranger(folder, scene, capsys):
    conversation.build(scene)
    scene.frame_end = 200
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "in.blend"))
    conversation.write_srt(folder / "in.srt")
    command = ["cover", "in.blend", "--cast", "Anna", "--lines", "in.srt", "--pace", "2.5", "--out", "out.blend"]
    assert main(command) == 1 and "Ben" in capsys.readouterr().err and not (folder / "out.blend").exists()
    assert main([*command, "--cast", "Ben", "--otio", "cut.otio"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(folder / "out.blend"))
    shots = bpy.context.scene.camon.shots
    assert len(shots) > 1 and all(shot.name in (folder / "cut.otio").read_text() for shot in shots)


def test_a_move_is_kept_on_a_copy_and_reframed(folder, scene):
    _, camera = scenes.stage()
    scene.frame_end = 12
    camera.constraints.new("LIMIT_DISTANCE").target = scenes.box("Post", (1, 1, 1), (9, 9, 0))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "in.blend"))
    command = ["solve", "in.blend", "--subject", "Hero", "--keep-move", "--out", "solved.blend"]
    assert main(command) == 1 and main([*command, "--on-copy"]) == 0
    assert main(["format", "solved.blend", "--aspect", "9:16", "--out", "upright.blend"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(folder / "upright.blend"))
    wide, upright = bpy.data.scenes
    assert wide.camera.name == "Camera Copy" and wide.camon.shots[0].use_rough_move
    assert upright.render.resolution_y == 1920
