"""The `camon` command: what it writes, and what it says about bad input."""

import json
from pathlib import Path

import bpy
import pytest
from support import scenes
from support.footage import watch

from camon_addon.cli.main import main


@pytest.fixture
def folder(scene, tmp_path, monkeypatch):
    hero, _ = scenes.stage()
    scenes.hero((5, 5, 0), "Hidden").hide_render = True
    scenes.follow(hero, [(0, 0), (1, 0)], speed=1)
    text = bpy.data.texts.new("trap.py")
    text.from_string("open('ran', 'w').close()")
    text.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"), compress=False)
    (tmp_path / "cut.blend").write_bytes((tmp_path / "in.blend").read_bytes()[:3000])
    (tmp_path / "text.blend").write_text("not a scene")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_export_writes_a_godot_project_for_placed_cameras(folder, capsys):
    bpy.data.objects["Floor"].scale = 0.03, 0.03, 1
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "yard.blend"))
    assert main(["place", "yard.blend", "--player", "Hero", "--out", "placed.blend"]) == 0
    assert main(["export", "placed.blend"]) == 1 and "--godot DIR" in capsys.readouterr().err
    assert main(["export", "placed.blend", "--godot", "game"]) == 0
    assert (folder / "game" / "project.godot").is_file()
    assert len(json.loads((folder / "game" / "camon" / "placed" / "level.camon.json").read_text())["zones"]) == 1


def test_a_report_that_cannot_be_written_leaves_the_earlier_result(folder, monkeypatch, capsys):
    def no_space(*_):
        raise OSError(28, "No space left on device")

    Path("out.blend").write_text("earlier")
    monkeypatch.setattr(Path, "write_bytes", no_space)
    assert main(["solve", "in.blend", "--subject=Hero", "--frames=1-3", "--out=out.blend", "--report=r.json"]) == 1
    assert "No space" in capsys.readouterr().err
    assert Path("out.blend").read_text() == "earlier" and not Path("r.json").exists()


def test_solve_writes_the_file_and_a_report_and_runs_no_scripts(folder):
    original = Path("in.blend").read_bytes()
    arguments = "solve in.blend --subject Hero --size 0.4 --view -90,10 --at 0.4,0.5 --frames 1-31 --seed 3"
    assert main([*arguments.split(), "--out", "new/shöt 1.blend", "--report", "r.json"]) == 0
    report = json.loads(Path("r.json").read_text(encoding="utf-8"))
    assert report["visibility"] == pytest.approx(1)
    assert [score["goal"] for score in report["shots"][0]["scores"]][:4] == ["visibility", "size", "view", "position"]
    assert Path("in.blend").read_bytes() == original
    assert not Path("ran").exists()
    assert [path.name for path in Path("new").iterdir()] == ["shöt 1.blend"]

    assert main(["solve", "new/shöt 1.blend", "--out", "again.blend"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(folder / "again.blend"), use_scripts=False)
    assert watch(bpy.data.objects["Hero"]).sizes == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize(
    ("arguments", "solver", "motion"),
    [
        ("--solver pareto --motion static", "PARETO", "STATIC"),
        ("--solver follow --preset loose-chase", "FOLLOW", "FREE"),
        ("--preset close-up --motion pan --subject Floor", "HYBRID", "PAN"),
    ],
)
def test_solver_motion_and_preset_flags_reach_the_stored_shot(folder, arguments, solver, motion):
    assert main(["solve", "in.blend", "--subject", "Hero", *arguments.split(), "--out", "out.blend"]) == 0
    shot = bpy.context.scene.camon.shots[0]
    assert (shot.solver, shot.motion, len(shot.subjects)) == (solver, motion, 1 + arguments.count("--subject"))
    assert shot.result.digest


def test_the_input_is_overwritten_and_scripts_run_on_request(folder):
    assert main(["solve", "in.blend", "--subject", "Hero", "--out", "in.blend", "--overwrite", "--run-scripts"]) == 0
    assert Path("ran").exists()
    assert main(["solve", "in.blend", "--out", "out.blend"]) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.blend --subject Hero", "no file 'missing.blend'"),
        ("cut.blend --subject Hero", "damaged"),
        ("text.blend --subject Hero", "damaged"),
        ("in.blend --subject hreo", "Did you mean 'Hero'?"),
        ("in.blend --subject Hero:head", "has no armature"),
        ("in.blend --subject Hidden", "'Hidden' has no geometry"),
        ("in.blend --subject Hero --frames 20-10", "20–10 is empty"),
        ("in.blend --subject Hero --frames 1-900000", "Split it"),
        ("in.blend --subject Hero --size nan", "size nan is out of range"),
        ("in.blend --subject Hero --view up", "view 'up' is unknown"),
        ("in.blend --subject Hero --at 2,0", "not in the frame"),
        ("in.blend --subject Hero --solver best", "no solver 'best'"),
        ("in.blend --subject Hero --seed -1", "seed -1"),
        ("in.blend --subject Hero --motion hop", "no motion 'hop'"),
        ("in.blend --subject Hero --preset two-shot", "needs two subjects"),
        ("in.blend --subject Hero --preset xyz", "Choose one of: close-up"),
        ("in.blend", "no stored shots"),
        ("in.blend --size 0.3", "Add --subject"),
        ("in.blend --subject Hero --out ./in.blend", "is the input file"),
        ("in.blend --subject Hero --report in.blend", "would overwrite"),
        ("in.blend --subject Hero --out in.blend/out.blend", "not a writable folder"),
    ],
)
def test_bad_input_gets_one_line(folder, capfd, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    capfd.readouterr()
    assert main(["solve", "--out", "out.blend", *arguments.split()]) == 1
    lines = capfd.readouterr().err.splitlines()
    assert len(lines) == 1
    assert message in lines[0]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_usage_errors_and_help_return_a_status(capsys):
    assert main(["solve", "in.blend"]) == main(["batch", "jobs.toml", "--jobs", "0"]) == 2
    assert "required: --out. See 'camon solve --help'." in capsys.readouterr().err
    assert main(["--help"]) == 0 and "batch" in capsys.readouterr().out


def test_a_name_that_the_system_refuses_gets_one_line(capsys):
    assert main(["check", "x" * 300 + ".blend"]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
