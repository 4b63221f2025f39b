"""Files of format version 1 keep their meaning, and newer ones are refused and left intact."""

import io
import json
import re
import shutil

import bpy
import numpy as np
import pytest
import zstandard
from support.faults import FIXTURES, files_in, open_yard, press, scene_state

from camon_addon import api
from camon_addon.blender.floors.heat_map import triangles_of
from camon_addon.blender.properties.stored_report import stored_alternatives, stored_report
from camon_addon.blender.shots.fingerprint import fingerprint
from camon_addon.impostors.metadata import read_impostor
from camon_addon.levels.level_file import read_level
from camon_addon.shots.goals import PICTURE_GOALS

OUT = FIXTURES / "out"
# Of the first shot, as a CamOn of version 1 took it in each Blender.
FINGERPRINTS = {(4, 5): "b5e812dc6cae0aa94818e57fb29cd5fe", (5, 2): "d96c59c5d2768b45cefdb740a6f1c009"}


@pytest.fixture
def yard(tmp_path):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "yard.blend"))
    return bpy.context.scene


def assert_holds(new, old):
    """A later CamOn may add keys."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, abs=2e-3) if isinstance(old, float) else old)


def test_the_stored_shots_keep_their_settings_and_results(yard):
    first, second = yard.camon.shots
    assert (first.name, first.frame_start, first.frame_end, first.seed, first.smoothness) == ("Arrival", 1, 8, 7, 0.75)
    assert (first.solver, second.solver, second.follow.distance) == ("HYBRID", "FOLLOW", 4)
    assert (first.subjects[0].object.name, first.subjects[0].size, first.pins[0].frame) == ("Hero", 0.5, 1)
    assert [(rule.collection.name, rule.mode) for rule in first.obstacle_rules] == [("Props", "SEE_THROUGH")]
    assert [(limit.volume.name, limit.mode) for limit in first.volume_limits] == [("Pond", "OUTSIDE")]
    assert stored_alternatives(first)[0]["poses"] and yard.objects["Chase Camera Layer"].camon.is_layer
    yard.frame_set(8)
    assert stored_report(first).path[-1] == pytest.approx(first.camera.matrix_world.translation[:], abs=0.01)
    assert not any("Your own keys" in note for note in api.solve_shot(first).notes)


@pytest.mark.skipif(bpy.app.version[:2] not in FINGERPRINTS, reason="no fingerprint was taken in this Blender")
def test_new_settings_do_not_outdate_a_stored_shot(yard):
    assert fingerprint(yard.camon.shots[0]) == FINGERPRINTS[bpy.app.version[:2]]


def test_a_stored_shot_stays_version_1_until_it_is_solved_or_gets_a_hold(yard):
    first, second = yard.camon.shots
    first.subjects[0].weight = 0
    with pytest.raises(api.CamOnError):
        api.solve_shot(first)
    api.solve_shot(second)
    assert [(shot.format_version, shot.result.format_version) for shot in (first, second)] == [(1, 1), (2, 2)]
    assert not any(getattr(second, kind.switch) for kind in PICTURE_GOALS)
    yard.frame_set(2)
    bpy.ops.camon.hold_add()
    assert (first.format_version, yard.camon.format_version) == (2, 1)
    second.result.format_version = 3
    with pytest.raises(api.CamOnError, match="newer version"):
        api.solve_shot(first)


def test_the_stored_level_exports_as_it_did(yard, tmp_path):
    api.export_level("//again/yard.camon.json")
    for name in ("yard.camon.json", "yard.cuts.json"):
        assert_holds(*(json.loads((folder / name).read_bytes()) for folder in (tmp_path / "again", OUT)))


def test_the_stored_floor_audits_as_it_did(yard, tmp_path):
    floor, old = yard.camon.level.floor, json.loads((OUT / "yard.audit.json").read_bytes())
    assert (floor.kind, floor.starts[0].object.name) == ("FIXED", "Well")
    assert floor.heat_map["areas"].to_dict() == old["areas"]
    assert np.ptp(triangles_of(floor.heat_map)[0], axis=0)[:2] == pytest.approx(4.8)
    assert [problem.message for problem in yard.camon.level.problems] == [each["message"] for each in old["problems"]]
    api.audit_level(report="//again.json")
    new = json.loads((tmp_path / "again.json").read_bytes())
    for problem in old["problems"]:
        del problem["message"]  # its words may change
    assert_holds(new, old)


def test_the_level_file_is_still_read(scene):
    level, axes = read_level(OUT / "yard.camon.json")
    assert (axes, level.player, level.zones[0].camera, level.zones[0].priority) == ("gltf", "hero", "watch", 2)
    api.import_level(OUT / "yard.camon.json")
    objects = scene.objects
    assert (objects["Watch"].location[:], objects["Zone"]["music"]) == (pytest.approx((-1, -7, 3)), "calm")
    rider = objects["Track Camera"].camon.part.camera
    assert (rider.dynamics.rail.name, rider.target.name, rider.transitions[0].blend.time) == ("Track", "Pair", 0.25)
    assert objects["Painted"].vertex_groups[0].weight(0) == 0.5
    assert objects["Field"].camon.part.region.end_camera == objects["Track Camera"]


def test_the_cut_lists_cameras_stand_where_the_report_says(scene):
    cuts, report = (json.loads((OUT / f"yard.{name}.json").read_bytes()) for name in ("cuts", "report"))
    bpy.ops.import_scene.gltf(filepath=str(OUT / cuts["cameras_file"]))
    assert [cut["shot"] for cut in cuts["cuts"]] == [shot["name"] for shot in report["shots"]] == ["Arrival", "Chase"]
    for cut, shot in zip(cuts["cuts"], report["shots"], strict=True):
        assert round(cut["start"] * cuts["rate"]) + 1 == shot["first_frame"]
        assert [key for key in shot if key != "name" and key not in api.Report.__dataclass_fields__] == []
    scene.frame_set(0)
    assert scene.objects["Camera"].location[:] == pytest.approx(report["shots"][0]["path"][0], abs=0.01)


def test_the_stored_impostor_still_finds_its_files(yard):
    settings, impostor = yard.objects["Crate"].camon.impostor, read_impostor(OUT / "Crate.impostor.json")
    assert (settings.layout, settings.views, settings.cell) == ("RING", 2, 16)
    assert yard.objects["Hero"].camon.impostor.clips[0].action == yard.objects["Hero"].animation_data.action
    assert (impostor.extent, impostor.maps) == ((0.4, 0.5, 0.6), ["albedo", "normal", "depth", "orm"])
    stand_in = api.create_impostor("Crate")
    assert len(stand_in.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons)
    alphas = np.array(bpy.data.images["Crate albedo"].pixels)[3::4]
    assert alphas.sum() * impostor.texel**2 == pytest.approx(2 * 0.4 * 0.5, rel=0.1)


@pytest.mark.parametrize(
    ("file", "use"),
    [
        ("yard.camon.json", lambda: press("level_import")),
        ("yard.camon.json", lambda: press("level_export")),
        ("yard.cuts.json", lambda: press("level_export")),
        ("yard.audit.json", lambda: api.audit_level(report="//out/yard.audit.json")),
        ("Crate.impostor.json", lambda: press("bake_impostor")),
        ("Crate.impostor.json", lambda: api.create_impostor("Crate")),
    ],
)
def test_a_newer_file_is_refused_and_left_intact(file, use, tmp_path):
    open_yard(tmp_path)
    path = tmp_path / "out" / file
    path.write_bytes(path.read_bytes().replace(b'"version": 1', b'"version": 3'))
    before = scene_state(), files_in(tmp_path)
    with pytest.raises((RuntimeError, api.CamOnError), match=r"newer CamOn|Update CamOn"):
        use()
    assert (scene_state(), files_in(tmp_path)) == before


@pytest.mark.parametrize(
    ("group", "use"),
    [
        (lambda scene: scene.camon.shots[1].follow, api.solve_all),
        (lambda scene: scene.camon.level.floor, api.audit_level),
        (lambda scene: scene.objects["Zone"].camon.part, lambda: api.export_level("//out/yard.camon.json")),
        (lambda scene: scene.objects["Crate"].camon.impostor, lambda: api.bake_impostor("Crate", "//out", cell=8)),
    ],
)
def test_newer_stored_data_is_refused_and_left_intact(group, use, yard, tmp_path):
    group(yard).format_version = group(yard).newest_version + 1
    before = scene_state(), files_in(tmp_path)
    with pytest.raises(api.CamOnError, match="newer version"):
        use()
    assert (scene_state(), files_in(tmp_path)) == before


def test_the_fixtures_name_no_folder_of_the_machine_that_made_them():
    contents = files_in(FIXTURES)
    packed = io.BytesIO(contents["yard.blend"])
    contents["yard.blend"] = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read()
    assert contents["yard.blend"].startswith(b"BLENDER-v405")
    absolute = re.compile(rb"""[\0" ](?:/(?:[a-z][\w.-]+/)+|[A-Z]:\\\w{3})""")
    assert [found for content in contents.values() for found in absolute.findall(content or b"")] == []
