"""Bakes in the child process: files, faults and the command."""

import json
import shutil
import subprocess

import bpy
import jsonschema
import numpy as np
import pytest
from support import scenes
from support.bakes import SMALL, Baked, bake_here, configure, painted, principled
from support.faults import FIXTURES, stored
from support.footage import inventory
from support.project import ROOT

from camon_addon import api
from camon_addon.blender.data.images import read_image
from camon_addon.blender.impostors import launcher
from camon_addon.blender.impostors.advice import advise
from camon_addon.blender.impostors.requests import BakeRequest, bake_request
from camon_addon.blender.impostors.sources import distinct_assets, file_name_for
from camon_addon.cli.main import main
from camon_addon.impostors.metadata import read_impostor


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_button_bakes_each_asset_once_and_again_under_the_same_names(scene, tmp_path):
    tower = configure(painted(scenes.hero(name="../To:wer é"), principled((1, 0, 0))), **SMALL, page_size="64")
    twin, hut = (
        scenes.add_object("Twin", tower.data, (5, 0, 0)),
        configure(scenes.box("Hut", (2, 2, 1), (9, 0, 0)), **SMALL),
    )
    scenes.select(tower, twin, hut)
    scene.camon.impostors.folder, nodes = str(tmp_path), len(tower.data.materials[0].node_tree.nodes)
    configure(twin, **SMALL)
    assert bpy.ops.camon.bake_impostor() == {"FINISHED"}
    first = contents(tmp_path)
    assert sorted(name for name in first if name.endswith(".json")) == ["Hut.impostor.json", "_To_wer é.impostor.json"]
    assert {"Hut_albedo.png", "Hut_normal.png", "Hut_depth.png", "Hut_orm.png"} < first.keys()
    assert sum(obj.camon.impostor.is_stand_in for obj in scene.objects) == 2
    assert len(tower.data.materials[0].node_tree.nodes) == nodes
    jsonschema.validate(
        json.loads(first["Hut.impostor.json"]), json.loads((ROOT / "docs/formats/impostor.schema.json").read_text())
    )
    tower.name, hut.name = "Keep", "Shed"
    counts = [len(blocks) for blocks in (bpy.data.objects, bpy.data.images, bpy.data.materials, bpy.data.collections)]
    bpy.ops.camon.bake_impostor()
    assert contents(tmp_path) == first
    assert [
        len(blocks) for blocks in (bpy.data.objects, bpy.data.images, bpy.data.materials, bpy.data.collections)
    ] == counts


def test_sources_share_pages_and_stale_ones_are_removed(scene, tmp_path):
    boxes = [
        configure(painted(scenes.hero(name=name, size=(1, 1, 1)), principled(colour)), **SMALL, page_size="64")
        for name, colour in (("A", (1, 0, 0)), ("B", (0, 0, 1)))
    ]
    api.bake_impostor(boxes[0], tmp_path)
    assert "A_albedo_4.png" in contents(tmp_path)
    boxes[0].camon.impostor.page_size = "256"
    bakes = [Baked(path) for path in api.bake_impostor(boxes, tmp_path, shared_name="both").files]
    assert [baked.at("albedo", 0, 0.5)[:3].tolist() for baked in bakes] == [[255, 0, 0], [0, 0, 255]]
    assert {name.partition("_")[0] for name in contents(tmp_path)} == {"A.impostor.json", "B.impostor.json", "both"}
    with pytest.raises(api.CamOnError, match=r"'B.impostor.json' uses the pages named 'both'"):
        api.bake_impostor(boxes[0], tmp_path, shared_name="both")


def test_esc_an_error_or_a_crash_leaves_the_scene_and_the_files(scene, tmp_path, monkeypatch):
    hero = configure(scenes.hero(), **SMALL)
    scenes.animate(hero, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    hero.location.z = 3
    shutil.copytree(FIXTURES / "out", tmp_path, dirs_exist_ok=True)
    hero.camon.impostor.file_name = "Crate"  # whose earlier bake is in the folder
    children, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: children.append(popen(*a, **k)) or children[-1])

    def state():
        return (
            inventory(),
            contents(tmp_path),
            hero.location[:],
            hero.camon.impostor.cell,
            hero.camon.impostor.result.path,
        )

    def started():
        work = bake_request(scene, [hero], BakeRequest(), tmp_path, "", False)
        while next(work).stage in ("Checking the earlier bake", "Starting Blender"):
            pass
        return work

    before = state()
    started().close()
    assert (children[-1].poll() is not None, state()) == (True, before)
    work = started()
    children[-1].kill()
    with pytest.raises(api.CamOnError, match="ended with status"):
        list(work)
    with pytest.raises(api.CamOnError, match="animates nothing"):
        api.bake_impostor(hero, tmp_path, cell=32, actions=[bpy.data.actions.new("Idle")])
    bpy.data.actions.remove(bpy.data.actions["Idle"])
    assert state() == before


def test_the_child_ends_when_its_parent_is_gone(scene, tmp_path, monkeypatch):
    children, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: children.append(popen(*a, **k)) or children[-1])
    work = bake_request(scene, [scenes.hero()], BakeRequest(), tmp_path, "", False)
    while not children:
        next(work)
    children[0].stdin.close()
    assert children[0].wait(60) == 1
    work.close()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layout": "octa", "views": 64, "cell": 8192}, "need about"),
        ({"preset": "godot", "cell": 2048}, "grid on one page"),
        ({"layout": "cube"}, "ring, hemi or octa"),
        ({"layout": "hemi", "views": 1}, "too few"),
        ({"preset": "hanheld"}, "Did you mean 'handheld'"),
        ({"actions": ["Walk"]}, "no action named"),
        ({"preset": "tree", "cell": 0}, "from 1 to"),
    ],
)
def test_bad_requests_are_refused_before_any_work(scene, tmp_path, monkeypatch, arguments, message):
    monkeypatch.delattr(launcher, "run")
    before = stored((hero := scenes.hero()).camon.impostor)
    with pytest.raises(api.CamOnError, match=message):
        api.bake_impostor(hero, tmp_path / "new", **arguments)
    assert (list(tmp_path.iterdir()), stored(hero.camon.impostor)) == ([], before)


def test_an_unsaved_file_and_newer_metadata_are_refused(scene, tmp_path):
    scenes.select(hero := scenes.hero())
    with pytest.raises(RuntimeError, match="not saved"):
        bpy.ops.camon.bake_impostor()
    (tmp_path / "Hero.impostor.json").write_text('{"format": "camon-impostor", "version": 2}')
    with pytest.raises(api.CamOnError, match="newer CamOn"):
        api.bake_impostor(hero, tmp_path)


def test_an_empty_folder_is_not_the_working_directory(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.CamOnError, match="no folder"):
        api.bake_impostor(configure(scenes.hero(), **SMALL), "")


def test_sources_keep_their_order_and_a_baked_one_stands_for_its_duplicates(scene):
    new, baked = scenes.hero(), configure(scenes.box("Hut", (2, 2, 1), (9, 0, 0)), file_name="Hut")
    baked.camon.impostor.result.owner = "Hut"
    scene.collection.objects.link(twin := baked.copy())
    assert distinct_assets([new, twin, baked]) == [new, baked]


def test_file_names_are_safe_and_distinct():
    assert [file_name_for(name, ["tree"]) for name in ("a/b\\c", "..", "CON", "Aux.001", "Cone", "Tree")] == [
        "a_b_c",
        "impostor",
        "CON_",
        "Aux_.001",
        "Cone",
        "Tree-2",
    ]


@pytest.mark.parametrize("file_format", ["TGA", "EXR"])
def test_other_formats_grids_and_loose_frames_are_written(scene, tmp_path, file_format):
    box = painted(scenes.hero(size=(1, 1, 1)), principled(0.214))
    baked = bake_here(
        box,
        tmp_path,
        layout="HEMI",
        views=4,
        cell=32,
        packing="GRID",
        convention="GODOT",
        file_format=file_format,
        writes_frames=True,
    )
    assert [(s["x"], s["y"], s["width"]) for s in baked.sprites] == [
        (32 * (i % 4), 32 * (i // 4), 32) for i in range(16)
    ]
    assert baked.data["world_size"] == pytest.approx(3**0.5)
    page = read_image(tmp_path / f"it_albedo.{file_format.lower()}")
    assert (page.shape, page[16, 16].tolist()) == (
        (128, 128, 4),
        pytest.approx([0.214 if file_format == "EXR" else 0.5] * 3 + [1], abs=0.003),
    )
    assert (read_image(tmp_path / "it_frames" / f"albedo_f000_v005.{file_format.lower()}") == page[32:64, 32:64]).all()
    baked.data["sprites"][3]["x"] = 120
    (tmp_path / "it.impostor.json").write_text(json.dumps(baked.data))
    with pytest.raises(api.CamOnError, match=r"sprites\[3\] must lie within a page"):
        read_impostor(tmp_path / "it.impostor.json")


def test_advice_fits_the_settings_to_a_distance(scene):
    scenes.select(hero := scenes.hero())
    scene.camon.impostors.distance, hero.camon.impostor.layout = 12, "RING"
    scene.camon.impostors.blends_views = False
    assert advise(hero, scene).step > 6
    bpy.ops.camon.impostor_fit()
    assert advise(hero, scene).switch_distance == pytest.approx(12, rel=0.05)
    assert advise(hero, scene).step <= 6


@pytest.mark.parametrize("suffix", [".obj", ".fbx"])
def test_the_command_bakes_a_whole_imported_file(scene, tmp_path, suffix):
    scenes.hero(size=(1, 1, 2))
    scenes.box("Annex", (1, 1, 1), (1, 0, 0.5))
    (bpy.ops.wm.obj_export if suffix == ".obj" else bpy.ops.export_scene.fbx)(filepath=str(tmp_path / f"hut{suffix}"))
    assert (
        main(
            [
                "bake",
                str(tmp_path / f"hut{suffix}"),
                "--layout",
                "ring",
                "--views",
                "1",
                "--cell",
                "32",
                "--out",
                str(tmp_path / "out"),
            ]
        )
        == 0
    )
    baked = Baked(tmp_path / "out" / "hut.impostor.json")
    assert baked.sprite()[..., 3].sum() / 255 * baked.texel**2 == pytest.approx(3, rel=0.03)


@pytest.mark.shared
@pytest.mark.slow
def test_the_handheld_preset_fits_a_rigged_fox_into_its_budget(shared, tmp_path):
    fox = str(shared / "assets/characters/Fox.glb")
    assert (
        main(["bake", fox, "--object", "root", "--action", "Walk", "--preset", "handheld", "--out", str(tmp_path)]) == 0
    )
    baked, pages = Baked(tmp_path / "root.impostor.json"), list(tmp_path.glob("*.tga"))
    assert len(baked.sprites) == 160
    assert sum(not sprite["mirrored"] for sprite in baked.sprites) <= 90
    assert sum(page.stat().st_size for page in pages) <= 4 * 2**20
    assert max(sprite["width"] for sprite in baked.sprites) > 120  # so long a body is limited by the page
    assert {read_image(page).shape for page in pages} == {(128, 128, 4)}
    assert np.ptp([baked.sprite(index=16 * frame + 4)[..., 3].sum() for frame in range(10)]) > 0
