"""Export, import, and files that were edited by hand."""

import json
import re

import bpy
import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import scenes
from support.footage import inventory
from support.project import ROOT

from camon_addon import api
from camon_addon.cli.demo import keep
from camon_addon.levels import model
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Situation
from camon_addon.levels.level_file import AXES, read_level

FORMATS = ROOT / "docs" / "formats"


def schema(name):
    return json.loads((FORMATS / f"{name}.schema.json").read_text())


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The demo level's text, for each choice of axes."""
    keep.build()
    porch = bpy.data.objects["Porch"]
    porch.name = 'Entrée "süd" \\ 門'
    for name, value in {
        "hits": 3,
        "gain": 0.1,
        "lit": True,
        "tint": [0.5, 1.0],
        "more": {"a": [1, 2], "b": "é"},
    }.items():
        porch[name] = value
    bpy.data.objects["Porch Camera"].rotation_euler = (0, 0, 1)
    path, texts = tmp_path_factory.mktemp("level") / "a.camon.json", {}
    for axes in AXES:
        api.export_level(path, axes=axes)
        texts[axes] = path.read_text(encoding="utf-8")
    return texts


def written(tmp_path, content):
    path = tmp_path / "edited.camon.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("axes", AXES)
def test_export_import_and_export_give_the_same_file(exported, scene, tmp_path, axes):
    scenes.box("Gate", (1, 1, 1), (0, 40, 0))  # a namesake, so that the zone must take another name
    bpy.ops.camon.level_import(filepath=str(written(tmp_path, exported[axes])))
    bpy.ops.camon.level_export(filepath=str(tmp_path / "again.camon.json"))
    assert (tmp_path / "again.camon.json").read_text(encoding="utf-8") == exported[axes]
    (tmp_path / "again.camon.json").unlink()
    bpy.ops.camon.level_export()
    assert (tmp_path / "again.camon.json").exists()


def test_axes_are_those_of_the_engines_importers(exported):
    places = {
        axes: next(t for t in json.loads(text)["targets"] if t["id"] == "statue-top")["position"]
        for axes, text in exported.items()
    }
    assert {axes: tuple(place.values()) for axes, place in places.items()} == {
        "blender": (37, 6.5, 2.8),
        "gltf": (37, 2.8, -6.5),
        "unity": (-37, 2.8, -6.5),
        "unreal": (37, -6.5, 2.8),
    }


def test_the_file_meets_its_schema_and_suits_json_utility(exported):
    data = json.loads(exported["unity"])
    jsonschema.validate(data, schema("level"))

    def values(value):
        yield value
        for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from values(item)

    declared = [set(part["properties"]) for part in (schema("level"), *schema("level")["$defs"].values())]
    assert all(set(value) in declared for value in values(data) if isinstance(value, dict))
    assert not [v for v in values(data) if v is None or (isinstance(v, list) and any(isinstance(i, list) for i in v))]
    data["zones"][0]["priority"] = "high"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, schema("level"))


def test_the_demo_level_uses_every_feature(exported, tmp_path):
    level, _ = read_level(written(tmp_path, exported["blender"]))
    assert all(getattr(level, name) for name in model.LISTS)
    assert {camera.kind for camera in level.cameras} == {"fixed", "animated", "dynamic"}
    assert {camera.dynamics.distance_mode for camera in level.cameras} == {"fixed", "limited", "free", "fit"}
    assert list(next(zone for zone in level.zones if zone.id.startswith("entree")).properties[1:3]) == [
        ("hits", "int", "", (3,)),
        ("lit", "bool", "", (1,)),
    ]


def test_a_file_edited_by_hand_reads_the_same(exported, tmp_path):
    data = json.loads(exported["gltf"], object_pairs_hook=lambda pairs: dict([("note", [[1], None]), *pairs[::-1]]))
    edited = "\ufeff" + json.dumps(data, indent="\t").replace("\n", "\r\n").replace(".0,", ",")
    assert read_level(written(tmp_path, edited)) == read_level(written(tmp_path, exported["gltf"]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "version 3.*Update CamOn"),
        ('"camon-level"', '"other"', "another kind of file"),
        ('"priority": 1,', '"priority": 1.5,', r"zones\[\d\].priority must be a whole number"),
        ('"radius": 1.4', '"radius": NaN', r"targets\[\d\].radius must be from 0"),
        ('"kind": "fixed"', '"kind": "static"', "kind must be one of fixed, animated, dynamic"),
        ('"camera": "porch-camera"', '"camera": "gone"', r"zones\[\d\].camera is 'gone'"),
        ('"id": "gate"', '"id": "deck"', "must be unique"),
        ('"triangles": [0', '"triangles": [999', "three numbers below"),
        ('"id": "gate",', '"id": "gate"', r"line \d+, column \d+: expecting ','"),
        ('"numbers": [3.0]', '"numbers": [1e30]', "cannot store a property"),
        ('"name": "Gate"', '"name": "\\ud800"', "no character"),
        ('"zones": [', None, r"line \d+, column \d+.*end too early"),
    ],
)
def test_a_bad_file_names_the_place_and_changes_nothing(exported, scene, tmp_path, old, new, message):
    text, before = exported["blender"], inventory()
    assert old in text
    path = written(tmp_path, text.replace(old, new, 1) if new else text[: text.index(old)])
    with pytest.raises(api.CamOnError, match=message):
        api.import_level(path)
    assert inventory() == before


@given(st.data())
def test_any_changed_value_is_refused_or_plays(exported, tmp_path_factory, data):
    text = exported["blender"]
    value = data.draw(st.sampled_from(list(re.finditer(r'(?<=": )("[^"\\]*"|[-\w.]+)', text))))
    new = data.draw(st.sampled_from(["0", "-1", "1e7", "1e999", '""', '"gate"', "null", "[]", "{}", "true"]))
    try:
        level, _ = read_level(
            written(tmp_path_factory.getbasetemp(), text[: value.start()] + new + text[value.end() :])
        )
    except api.CamOnError as error:
        assert "edited.camon.json" in str(error)
    else:
        assert np.isfinite(Director(level).step(Situation(), 0).position).all()


def test_importing_into_the_same_scene_updates_only_what_changed(tmp_path):
    keep.build()
    path, names = tmp_path / "a.camon.json", bpy.data.objects.keys()
    api.export_level(path)
    data = json.loads(path.read_text())
    data["rails"][0]["distance"], data["zones"][0]["properties"] = (
        9.0,
        [{"name": "a", "type": "text", "text": "b", "numbers": []}],
    )
    next(camera for camera in data["cameras"] if camera["id"] == "ferry-camera")["pose"]["position"]["z"] = 7.0
    path.write_text(json.dumps(data))
    api.import_level(path)
    assert (bpy.data.objects.keys(), bpy.data.objects["Arena Rail"].data.splines[0].type) == (names, "BEZIER")
    api.export_level(path)
    assert json.loads(path.read_text()) == data


def test_what_refers_to_a_rebuilt_zone_keeps_it_and_its_own_place(scene, tmp_path):
    scene.cursor.location = 0.3, 0.4, 0
    bpy.ops.camon.zone_add()
    zone, path = bpy.context.active_object, tmp_path / "a.camon.json"
    camera = zone.camon.part.region.camera
    camera.parent = scene.camon.level.floor.within = zone
    api.export_level(path)
    data = json.loads(path.read_text())
    for vertex in data["zones"][0]["vertices"]:
        vertex["z"] += 2
    path.write_text(json.dumps(data))
    api.import_level(path)
    assert camera.parent == scene.camon.level.floor.within == scene.objects["Zone"]
    api.export_level(path)
    assert json.loads(path.read_text()) == data


def test_a_rebuilt_field_leaves_no_planes_behind(exported, scene, tmp_path):
    level = json.loads(exported["blender"])
    api.import_level(written(tmp_path, exported["blender"]))
    before = sorted(scene.objects.keys())
    level["gradients"][0]["vertices"][0]["x"] -= 0.1
    api.import_level(written(tmp_path, json.dumps(level)))
    assert sorted(scene.objects.keys()) == before


def test_the_export_does_not_depend_on_the_current_frame(tmp_path):
    scene, texts = keep.build(), set()
    for frame in (1, 800):
        scene.frame_set(frame)
        api.export_level(tmp_path / "a.camon.json")
        texts.add((tmp_path / "a.camon.json").read_text())
    assert (len(texts), scene.frame_current) == (1, 800)


def test_an_export_to_a_bad_place_is_refused(scene, tmp_path):
    with pytest.raises(api.CamOnError, match="no game cameras"):
        api.export_level(tmp_path / "a.camon.json")
    bpy.ops.camon.zone_add()
    for path, message in (("//a.camon.json", "not saved"), (tmp_path / "a.blend", "does not end in")):
        with pytest.raises(api.CamOnError, match=message):
            api.export_level(path)
    with pytest.raises(api.CamOnError, match="Did you mean 'unity'"):
        api.export_level(tmp_path / "a.camon.json", axes="unty")


def test_solved_shots_export_as_a_cut_list_beside_gltf_cameras(scene, tmp_path):
    scenes.floor()
    scenes.follow(scenes.hero(), [(0, 0), (6, 0)], 3)
    api.add_shot("Hero", frames=(1, 30))
    api.add_shot("Hero", preset="wide", frames=(31, 61))
    api.solve_all()
    api.export_level(tmp_path / "film.camon.json")
    cut_list = json.loads((tmp_path / "film.cuts.json").read_text())
    jsonschema.validate(cut_list, schema("cuts"))
    assert [(cut["start"], cut["end"]) for cut in cut_list["cuts"]] == [(0, 1), (1, 2.0333)]
    scene.frame_set(45)
    name, pose = scene.camera.name, np.array(scene.camera.matrix_world)
    zoom = scene.camera.calc_matrix_camera(bpy.context.evaluated_depsgraph_get(), x=1920, y=1080)[1][1]
    assert (cut_list["cuts"][1]["camera"], cut_list["cuts"][1]["vertical_fov"]) == (
        name,
        [pytest.approx(np.degrees(2 * np.arctan(1 / zoom)), abs=1e-3)],
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / cut_list["cameras_file"]))
    bpy.context.scene.frame_set(44)
    assert np.array(bpy.data.objects[name].matrix_world) == pytest.approx(pose, abs=1e-4)
