"""Audit Level: the faults that it finds on the floor, and the files that it writes."""

import json

import bpy
import numpy as np
import pytest
from matplotlib.image import imread
from support import scenes

from camon_addon import api
from camon_addon.blender.floors import heat_map
from camon_addon.blender.levels import creating
from camon_addon.cli.main import main
from camon_addon.floors.model import COLOURS, Verdict


@pytest.fixture
def yard(scene):
    """8 m square, with a zone and a camera that sees all of it."""
    scenes.floor(8)
    scene.camon.level.player = scenes.hero()
    scene.camon.level.floor.use_grid, scene.camon.level.floor.grid = True, 0.4
    return zone("Yard", -5, 5, camera("South"))


def camera(name, eye=(0, -12, 6), kind="FIXED", at=(0, 0, 1), time=0):
    made = creating.new_camera(bpy.context.scene, name, kind, eye, at)
    made.camon.part.camera.blend.time = time
    return made


def zone(name, left, right, shown, priority=0):
    made = creating.new_box(bpy.context.scene, name, "ZONE", ((left + right) / 2, 0, 0), (right - left, 10, 3))
    made.camon.part.region.camera, made.camon.part.region.priority = shown, priority
    return made


def only(kind):
    problems = api.audit_level().problems
    assert [problem.kind for problem in problems] == [kind]
    return problems[0]


def test_a_sound_level_has_no_problems_and_a_green_floor(scene, yard):
    scenes.box("Roof", (2, 2, 0.2), (0, 9, 5))
    assert bpy.ops.camon.level_audit() == {"FINISHED"}
    report = api.audit_level()
    assert (report.problems, report.good_share) == ([], 1)
    assert (report.reached_area, report.unreached_area) == pytest.approx((64, 4), rel=0.1)
    corners, colours = heat_map.triangles_of(scene.camon.level.floor.heat_map)
    assert colours[corners[:, 2] < 1, :3] == pytest.approx(np.tile(COLOURS[Verdict.GOOD], (2400, 1)))
    assert sum(mesh.name.startswith(".CamOn") for mesh in bpy.data.meshes) == 1


def test_floor_without_a_zone_is_one_click_away_but_a_seam_is_no_fault(scene, yard):
    yard.location.x = -3
    problem = only("no_zone")
    assert problem.area == pytest.approx(16, rel=0.1) and problem.place == pytest.approx((3, 0, 0), abs=0.3)
    bpy.ops.camon.problem_select(index=0)
    assert scene.cursor.location[:] == pytest.approx(problem.place)
    zone("East", 2.4, 5, yard.camon.part.region.camera)
    assert api.audit_level().problems == []


def test_a_hidden_player_names_the_obstacle(yard):
    scenes.wall((-1, 0.5), (1, 0.5), 2.5, "Screen")
    problem = only("hidden")
    assert "'Screen'" in problem.message and abs(problem.place[0]) < 0.5 < problem.place[1]
    bpy.ops.camon.problem_select(index=0)
    assert {obj.name for obj in bpy.context.selected_objects} == {"Yard", "South"}


def test_out_of_frame_is_mended_by_panning(yard):
    south = yard.camon.part.region.camera
    south.data.lens = 70
    assert only("out_of_frame").area > 10
    south.camon.part.camera.kind = "DYNAMIC"
    assert api.audit_level().problems == []


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
def test_too_small_follows_the_goal(scene, yard, kind):
    data = yard.camon.part.region.camera.data
    data.type, data.lens, data.ortho_scale = kind, 12, 20
    assert only("too_small").area > 50
    scene.camon.level.floor.least_size = 0.03
    assert api.audit_level().problems == []


def test_a_camera_in_a_wall_is_reported(yard):
    scenes.box("Tower", (1, 1, 1), (0, -12, 6))
    assert only("camera_in_wall").ids == ("yard", "south")


def test_a_blend_through_a_wall_is_mended_by_a_cut(yard):
    east = camera("East", (12, 0, 6), time=1)
    zone("Inner", 0, 5, east, 1)
    scenes.box("Tower", (3, 3, 20), (8.5, -8.5, 5))
    assert set(only("blend_through_wall").ids) == {"yard", "inner"}
    east.camon.part.camera.blend.time = 0
    assert api.audit_level().problems == []


def test_a_border_that_reverses_the_controls_is_reported(yard):
    zone("Inner", 0, 5, camera("North", (0, 12, 6)), 1)
    problem = only("reversed_controls")
    assert "180°" in problem.message and abs(problem.place[0]) < 0.5


@pytest.mark.parametrize(("left", "priority", "reason"), [(0, -1, "'Yard' outranks it"), (20, 1, "holds no floor")])
def test_a_zone_that_never_wins_is_reported(yard, left, priority, reason):
    zone("Loser", left, left + 2, camera("Other"), priority)
    assert reason in only("never_wins").message


def test_an_overlap_is_judged_from_both_sides(yard):
    """In it, the camera is that of the zone entered last. Only on the way back is that the blind one."""
    yard.location.x, narrow = 3, camera("Narrow", (-4, -12, 6), at=(-4, 0, 1))
    narrow.data.shift_x, narrow.data.lens = 0, 40
    scenes.wall((-2.5, -5), (5, -5), 8, "Screen")
    yard.camon.part.region.camera.location = 0, 0, 14
    yard.camon.part.region.camera.rotation_euler = 0, 0, 0
    bpy.context.scene.camon.level.floor.least_size = 0
    bpy.context.scene.camon.level.player.location.x = -3
    zone("West", -9, 1, narrow)
    problem = only("hidden")
    assert problem.ids == ("west", "narrow") and -2 < problem.place[0] < 1


def test_the_command_writes_json_and_a_picture_and_fails(yard, tmp_path, capsys):
    file = tmp_path / "yard.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(file))
    assert main(["check", str(file), "--audit"]) == 0
    bpy.data.objects["Yard"].location.x = -5
    bpy.ops.wm.save_mainfile()
    assert main(["check", str(file), "--audit"]) == 1
    report = json.loads((tmp_path / "yard.audit.json").read_text())
    assert [(p["kind"], round(p["place"]["x"])) for p in report["problems"]] == [("no_zone", 2)]
    picture = imread(tmp_path / "yard.audit.png")[..., :3]
    good, bare = (np.argwhere(abs(picture - COLOURS[v]).max(axis=2) < 0.02) for v in (Verdict.GOOD, Verdict.NO_ZONE))
    assert len(bare) == pytest.approx(len(good), rel=0.15) and good[:, 1].mean() < bare[:, 1].mean()
    assert (picture > 0.95).all(axis=2).sum() > 100, "the text"
    assert main(["check", str(file), "--audit", "--report", str(file)]) == 1
    assert "does not end in .json" in capsys.readouterr().err
