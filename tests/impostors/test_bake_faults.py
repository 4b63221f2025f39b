"""The impostor operators, when the disk fills up in the child process or a late stage fails."""

import importlib
import shutil
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from support import scenes
from support.bakes import bake_here, configure
from support.faults import FIXTURES, disk_full_after, files_in, open_yard, press, scene_state

from camon_addon import api
from camon_addon.blender.data.images import write_image
from camon_addon.blender.data.nodes import geometry_group
from camon_addon.blender.impostors.cards.card_nodes import INPUTS
from camon_addon.blender.impostors.child.studio import Studio
from camon_addon.blender.impostors.job import Answer, Comparison
from camon_addon.impostors.compare_sheet import sheet_of

resource = pytest.importorskip("resource")
EXTENSION = "camon_extension.camon_addon.blender.impostors"
SHOWING = [
    "cards.card_images.read_image",
    "cards.card_groups.near_meshes",
    "cards.card_groups.CardMaterials",
    "cards.card_nodes.CardNodes._frame",
]


@pytest.fixture
def state(tmp_path):
    scene = open_yard(tmp_path)

    def now():
        nodes = {tree.name: (tree.session_uid, len(tree.nodes)) for tree in bpy.data.node_groups}
        return scene_state(), files_in(tmp_path), nodes, scene.cycles.transparent_max_bounces

    return now


@pytest.fixture
def instant_child(monkeypatch):
    """In the child's place, the fixtures' files with one more byte, which tells them from the earlier ones."""

    def run(job):
        yield 0, "Rendering"
        for file in (FIXTURES / "out").glob("Crate*"):
            name = "compare.png" if job.compares else file.name.replace("Crate.", f"{job.sources[0].name}.")
            Path(job.folder, name).write_bytes(file.read_bytes() + b"\n")
        if job.compares:
            shutil.copy(FIXTURES / "out/Crate_albedo.png", Path(job.folder, "compare.png"))
        return Answer(comparisons=(Comparison(1, 1, 0),))

    monkeypatch.setattr(f"{EXTENSION}.launcher.run", run)


def earlier_cards():
    """Real ones take half a second to build."""
    cards = bpy.data.objects["Crate"].camon.impostor.result.cards = geometry_group("Cards", INPUTS)
    cards.nodes.new("NodeGroupOutput")
    return cards


def fault(*_arguments, **_named):
    raise ZeroDivisionError


@pytest.mark.parametrize(
    ("name", "room", "message"),
    [
        pytest.param("bake_impostor", 0, "ended with status 1.*free space", marks=pytest.mark.slow),  # nor an answer
        ("bake_impostor", 300_000, "Crate_albedo.tga.*free space"),
        pytest.param("compare_impostor", 2000, "could not render.*free space", marks=pytest.mark.slow),
    ],
)
def test_a_full_disk_in_the_child_is_reported_and_changes_nothing(name, room, message, state, monkeypatch):
    def cramped(*arguments, **named):
        child = popen(*arguments, **named)
        resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (room, room))
        return child

    if not hasattr(resource, "prlimit"):
        pytest.skip("only Linux can limit another process")
    crate = configure(bpy.data.objects["Crate"], packing="GRID", cell=256, file_format="TGA")
    crate.scale = 1, 0.01, 0.01  # its render is smaller than its page
    importlib.import_module(f"{EXTENSION}.launcher")  # while Popen is still a class, which its annotations need
    before, popen = state(), subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", cramped)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would keep what it had cut short
    with pytest.raises(RuntimeError, match=message):
        press(name)
    assert state() == before


@pytest.mark.parametrize("missing", [1, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_render_that_did_not_fit_is_not_read(missing, scene, tmp_path, monkeypatch):
    def cramped(studio, *arguments):
        render(studio, *arguments)
        with disk_full_after((tmp_path / "sheet.exr").stat().st_size - missing):
            return render(studio, *arguments)

    render = Studio.render
    monkeypatch.setattr(Studio, "render", cramped)
    with pytest.raises(api.CamOnError, match="free space"):
        bake_here(scenes.hero(), tmp_path, cell=16)


@pytest.mark.parametrize(
    ("work", "module", "function"),
    [
        pytest.param(
            lambda: api.bake_impostor("Crate", "//out", run_scripts=True),
            "child.main",
            "Atlas.metadata",
            marks=pytest.mark.slow,
        ),
        (lambda: api.compare_impostor("Crate", views=1, run_scripts=True), "cards.card_groups", "CardMaterials"),
    ],
    ids=["bake", "compare"],
)
def test_a_late_fault_in_the_child_is_reported_and_changes_nothing(work, module, function, state, capsys):
    script = bpy.data.texts.new("fault.py")
    script.from_string(f"import camon_addon.blender.impostors.{module} as it\nit.{function} = lambda *_: 1 / 0")
    script.use_module, before = True, state()
    with pytest.raises(api.CamOnError, match="fault of its own and changed nothing: ZeroDivisionError"):
        work()
    assert state() == before and "Traceback" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("place", "is_shown"),
    [
        *((place, True) for place in (*SHOWING, "baking.read_impostor")),
        *((place, False) for place in ("cards.stand_ins.new_card_object", "bake_folder.publish")),
    ],
)
def test_a_fault_after_the_render_keeps_the_earlier_bake(place, is_shown, state, instant_child, monkeypatch):
    if is_shown:
        earlier_cards()
    before = state()
    monkeypatch.setattr(f"{EXTENSION}.{place}", fault)
    with pytest.raises(RuntimeError, match="fault of its own"):
        press("bake_impostor")
    assert state() == before


def test_a_duplicate_baked_beside_the_blend_file_leaves_its_originals_cards(state, instant_child, tmp_path):
    scene, crate = bpy.context.scene, bpy.data.objects["Crate"]
    cards = earlier_cards()
    scene.collection.objects.link(twin := configure(crate.copy(), file_name="Chest"))
    scenes.select(twin)
    scene.camon.impostors.folder, result = "//", twin.camon.impostor.result
    assert bpy.ops.camon.bake_impostor() == {"FINISHED"} and (tmp_path / "Chest.impostor.json").is_file()
    assert (result.path, result.cards != cards, len(cards.nodes)) == ("//Chest.impostor.json", True, 1)


@pytest.mark.parametrize("name", ["bake_impostor", "compare_impostor"])
def test_a_fault_at_the_last_rename_brings_the_earlier_files_back(name, state, instant_child, tmp_path, monkeypatch):
    write_image(tmp_path / "out/Crate_compare.png", sheet_of(*np.zeros((2, 1, 8, 8, 4))))
    before, replace = state(), Path.replace
    last = ("Crate.impostor.json", "Crate_compare.png")
    monkeypatch.setattr(Path, "replace", lambda old, new: fault() if new.name in last else replace(old, new))
    with pytest.raises(RuntimeError, match="fault of its own"):
        press(name)
    assert state() == before


def test_a_bake_that_blender_cannot_show_is_kept_with_a_warning(state, instant_child, tmp_path, monkeypatch, capfd):
    earlier_cards()
    scene, files, *shown = state()
    monkeypatch.setattr(f"{EXTENSION}.cards.card_images.MOST_PIXELS", 1)
    assert press("bake_impostor") == {"FINISHED"} and "no stand-in shows this bake" in capfd.readouterr().out
    assert (files_in(tmp_path) != files, list(state()[2:]), state()[0]["images"]) == (True, shown, scene["images"])


def test_a_picture_that_cannot_be_opened_does_not_undo_the_comparison(state, instant_child, monkeypatch, capfd):
    monkeypatch.setattr("camon_extension.operators.impostors.rendering._open_picture", fault)
    assert press("compare_impostor") == {"FINISHED"}
    said = capfd.readouterr().out
    assert "Overlap 1.000" in said and "Crate_compare.png" in said and "fault of its own" in said


@pytest.mark.parametrize(
    ("name", "place"),
    [
        *(("create_impostor", place) for place in (*SHOWING, "cards.stand_ins.ground_matrix_of")),
        ("create_crowd", "cards.stand_ins.crowd_points"),
        ("replace_with_impostors", "cards.stand_ins.new_card_object"),
    ],
)
def test_a_fault_while_placing_leaves_nothing(name, place, state, monkeypatch):
    if name != "create_impostor":
        earlier_cards()
    scenes.select(bpy.data.objects["Crate"], bpy.data.objects["Floor"])
    before = state()
    monkeypatch.setattr(f"{EXTENSION}.{place}", fault)
    with pytest.raises(RuntimeError, match="fault of its own"):
        getattr(bpy.ops.camon, name)()
    assert state() == before


def test_if_the_second_source_cannot_be_replaced_nor_is_the_first(state):
    earlier_cards()
    before = state()
    with pytest.raises(api.CamOnError, match="no impostor yet"):
        api.replace_with_impostors(["Crate", "Hero"])
    assert state() == before
