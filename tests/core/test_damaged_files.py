"""Damaged level, impostor and job files. tools/fuzz.py looks for more."""

import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
from support import levels
from support.faults import files_in, open_yard, scene_state
from support.project import ROOT, load

from camon_addon import api
from camon_addon.blender.data.blend_files import open_model
from camon_addon.blender.data.images import read_image
from camon_addon.core.json_files import to_text
from camon_addon.levels.level_file import read_level

pytest.importorskip("resource")
fuzz = load("fuzz", ROOT / "tools" / "fuzz.py")


def rewrite(path, change):
    data = json.loads(path.read_bytes())
    change(data)
    path.write_text(json.dumps(data))


def two_frames_without_a_rate(impostor):
    impostor["clips"][0] |= {"frames": 2, "rate": 0}
    impostor["sprites"] += [sprite | {"frame": 1} for sprite in impostor["sprites"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data["pages"][0].update(width=10**7, height=10**7), "too large"),
        (lambda data: data["pages"][0].update(width=64), "not the RGBA page"),
        (lambda data: data["pages"][0]["files"][0].update(file="../Crate_albedo.png"), "same folder"),
        (lambda data: data["pages"][0]["files"][0].update(file="x" * 300), "same folder"),
        (lambda data: data["pages"][0]["files"][0].update(file="yard.cuts.json"), "missing or damaged"),
        (two_frames_without_a_rate, r"clips\[0\].rate"),
    ],
)
def test_a_damaged_impostor_is_refused_and_leaves_nothing(change, message, tmp_path):
    open_yard(tmp_path)
    rewrite(tmp_path / "out/Crate.impostor.json", change)
    before = scene_state(), files_in(tmp_path)
    with pytest.raises(api.CamOnError, match=message):
        api.create_impostor("Crate")
    assert (scene_state(), files_in(tmp_path)) == before


def test_a_look_ahead_too_small_to_multiply_with_plays():
    level = levels.level(levels.dynamic("camera", look_ahead=5e-324))
    assert np.isfinite(levels.eyes(levels.play(level, lambda time: levels.at(0.1 * time), 0.1))).all()


def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.camon.json")
    with pytest.raises(api.CamOnError, match="folder or a device"):
        read_level(tmp_path / "a.camon.json")


@pytest.mark.parametrize("name", [pytest.param("level", marks=pytest.mark.slow), "import", "jobs"])
def test_a_short_run_of_the_fuzzer_gets_past_the_reader_and_finds_no_fault(name, scene, tmp_path):
    reader, dice, outcomes = fuzz.READERS[name], random.Random(0), set()
    path = reader.sample(tmp_path)
    sample = path.read_bytes()
    for _ in range(16):
        path.write_bytes(reader.damage(sample, dice))
        outcomes.add(fuzz.outcome_of(reader, path))
    assert outcomes - {"refused in use"} == {"refused", "used"}


def test_the_fuzzer_tells_a_fault_from_a_refusal(tmp_path):
    careless = fuzz.READERS["level"]._replace(use=lambda path: read_level(path)[0].zones[99])
    assert fuzz.outcome_of(careless, careless.sample(tmp_path)).startswith("FAULT IndexError")


def test_the_fuzzer_takes_a_reader_that_hangs_for_a_fault(tmp_path, monkeypatch):
    reader = fuzz.READERS["jobs"]
    path = reader.sample(tmp_path)
    monkeypatch.setattr("tomllib.loads", fuzz.give_up)
    assert fuzz.outcome_of(reader, path).startswith("FAULT")


def test_no_list_is_too_long_to_be_checked_for_numbers_that_json_lacks():
    with pytest.raises(ValueError, match="JSON"):
        to_text([np.nan] * 100)


@pytest.mark.parametrize(("name", "read"), [("a.png", read_image), ("a.blend", open_model), ("a.obj", open_model)])
def test_a_file_that_may_not_be_read_is_not_called_damaged(name, read, tmp_path, monkeypatch):
    def denied(*_arguments):
        raise PermissionError(13, "Permission denied")

    (tmp_path / name).touch()
    monkeypatch.setattr(Path, "open", denied)  # root could read it whatever its mode
    with pytest.raises(api.CamOnError, match="Permission denied"):
        read(tmp_path / name)
