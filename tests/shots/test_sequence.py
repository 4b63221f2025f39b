"""Many shots: ranges, cuts and the list."""

import math

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import causes, inventory, keys_of, watch

from camon_addon import api
from camon_addon.blender.properties import shot_queries
from camon_addon.blender.shots import sequence
from camon_addon.blender.shots.fingerprint import is_outdated
from camon_addon.cli.main import main


@pytest.fixture
def pair(scene):
    scenes.floor()
    scenes.camera()
    anna, ben = scenes.hero((-1, 0, 0), "Anna"), scenes.hero((1, 0, 0), "Ben")
    anna.rotation_euler.z, ben.rotation_euler.z = math.pi / 2, -math.pi / 2
    return anna, ben


def two_shots(first, second, preset="medium"):
    return api.add_shot(first, preset=preset, frames=(1, 30)), api.add_shot(second, preset=preset, frames=(31, 60))


def angle(footage, first, second):
    return math.degrees(math.acos(min(1, footage.poses[first, :3, 2] @ footage.poses[second, :3, 2])))


@pytest.mark.parametrize("keep_line", [True, False])
def test_a_cut_keeps_to_its_side_of_the_line_when_asked(pair, keep_line):
    _, second = two_shots(*pair)
    second.keep_line = keep_line
    reports = [outcome.report for outcome in api.solve_all()]
    eyes = watch().eyes
    assert (eyes[29, 1] * eyes[30, 1] > 0) == keep_line
    assert [causes(report) for report in reports] == ["", ""]


@pytest.mark.parametrize("motion", ["STATIC", "FREE"])
@pytest.mark.parametrize("avoid", [True, False])
def test_a_cut_changes_the_angle_or_the_size_to_avoid_a_jump(pair, avoid, motion):
    for shot in two_shots(pair[0], pair[0], "full"):
        shot.motion, shot.avoid_jump_cut = motion, avoid
    api.solve_all()
    footage = watch(pair[0])
    resized = abs(math.log(footage.sizes[30] / footage.sizes[29])) > math.log(1.35)
    assert (angle(footage, 29, 30) >= 30 or resized) == avoid


def test_solve_all_binds_markers_once(scene, pair):
    first, second = two_shots(*pair)
    api.solve_all()
    state = inventory()
    api.solve_all()
    assert inventory() == state
    first.frame_end, second.frame_start = 19, 20
    api.solve_all()
    assert first.camera != second.camera
    assert {(m.frame, m.camera) for m in scene.timeline_markers} == {(1, first.camera), (20, second.camera)}
    scene.frame_set(25)
    assert scene.camera == second.camera


def test_a_shot_that_flows_on_keeps_the_camera_and_moves_smoothly(scene):
    hero, camera = scenes.stage()
    scenes.follow(hero, [(0, 0), (6, 0)], speed=1.2)
    api.add_shot(hero, frames=(1, 60))
    second = api.add_shot(hero, frames=(61, 151))
    second.opening, second.subjects[0].size = "FLOW", 0.8
    api.solve_all()
    footage = watch(hero, step=0.5)
    assert second.camera == camera
    assert np.linalg.norm(np.diff(footage.eyes, 2, axis=0), axis=1).max() * 3600 < 4
    assert np.abs(np.diff(footage.turns)).max() < 0.03
    assert footage.sizes[[0, -1]] == pytest.approx([0.5, 0.8], abs=0.1)


def test_a_reused_set_up_repeats_the_view_and_a_reverse_mirrors_it(scene, pair):
    anna, ben = pair
    scene.frame_end = 90
    first, second = two_shots([anna, ben], [ben, anna], "over-the-shoulder")
    third = api.add_shot([anna, ben], preset="close-up", frames=(61, 90))
    second.opening, second.source, third.opening, third.source = "REVERSE", first.name, "REUSE", first.name
    first.name = "Renamed"
    assert [outcome.error for outcome in api.solve_all()] == [None] * 3
    on_anna, on_ben = watch(anna), watch(ben)
    assert on_anna.screen[70] == pytest.approx(on_anna.screen[10], abs=1e-4)
    assert on_ben.eyes[40] == pytest.approx(on_anna.eyes[10] * (-1, 1, 1), abs=0.01)
    assert on_ben.places[40] == pytest.approx(on_anna.places[10] * (-1, 1) + (1, 0), abs=0.01)


def test_shots_from_markers_follow_their_markers(scene, pair):
    markers = [scene.timeline_markers.new(name, frame=frame) for name, frame in (("A", 1), ("B", 25))]
    markers[1].camera = scenes.camera("Second")
    scenes.select(pair[0])
    bpy.ops.camon.shots_from_markers()
    markers[1].frame = 40
    bpy.ops.camon.solve_all()
    assert [(shot.name, shot_queries.frame_range(shot)) for shot in scene.camon.shots] == [
        ("A", (1, 39)),
        ("B", (40, 60)),
    ]
    assert [marker.camera for marker in scene.timeline_markers] == [shot.camera for shot in scene.camon.shots]
    assert markers[0].camera != markers[1].camera == bpy.data.objects["Second"]


def test_adding_a_shot_splits_at_the_playhead(scene, pair):
    api.add_shot(pair[0])
    scene.frame_set(20)
    bpy.ops.camon.shot_add()
    assert [shot_queries.frame_range(shot) for shot in scene.camon.shots] == [(1, 19), (20, 60)]
    assert scene.camon.shots[1].subjects[0].object == pair[0]


def test_events_start_and_end_a_shot(scene, pair):
    anna, ben = pair
    scenes.animate(anna, "location", {1: (-7.05, 0, 0), 61: (-1.05, 0, 0)})
    gate = scenes.add_object("Gate", None, (-5, 0, 1))
    gate.empty_display_type, gate.hide_render, gate.hide_viewport = "CUBE", True, True
    shot = api.add_shot(anna, frames=(1, 60))
    shot.start.kind, shot.start.subject, shot.start.volume = "ENTERS", anna, gate
    shot.end.kind, shot.end.subject, shot.end.other, shot.end.distance = "NEAR", anna, ben, 3
    report = api.solve_shot(shot)
    assert (report.first_frame, report.last_frame) == (12, 51)


def never(shot, pair):
    shot.start.kind, shot.start.subject, shot.start.other, shot.start.distance = "NEAR", *pair, 0.5


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (never, "'Anna' never comes within 0.5 of 'Ben'"),
        (lambda shot, _: setattr(shot, "frame_start", 15), "overlaps 'Shot 1' in frames 15–20"),
        (lambda shot, _: setattr(shot.end, "kind", "MARKER"), "no marker"),
        (lambda shot, _: setattr(shot, "opening", "REUSE"), "no earlier shot"),
        (lambda _, pair: bpy.data.objects.remove(pair[1]), "was deleted"),
        (lambda _, pair: bpy.context.scene.collection.objects.unlink(pair[1]), "'Ben' was deleted"),
    ],
)
def test_one_failing_shot_does_not_cost_the_others(pair, spoil, message, tmp_path, capfd):
    for subject, frames in ((pair[0], (1, 20)), (pair[1], (21, 40)), (pair[0], (41, 60))):
        api.add_shot(subject, frames=frames)
    spoil(bpy.context.scene.camon.shots[1], pair)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    capfd.readouterr()
    assert main(["solve", str(tmp_path / "in.blend"), "--out", str(tmp_path / "out.blend")]) == 1
    line = capfd.readouterr().err.splitlines()[-1]
    assert "camon: Shot 2: " in line
    assert message in line
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    assert [bool(shot.result.digest) for shot in bpy.context.scene.camon.shots] == [True, False, True]
    assert len(bpy.data.cameras) == 2


def test_locked_shots_are_skipped(pair):
    first, second = two_shots(*pair)
    api.solve_all()
    keys, first.locked = keys_of(first.camera), True
    first.subjects[0].size = second.subjects[0].size = 0.4
    assert [(bool(outcome.report), outcome.error) for outcome in api.solve_all()] == [(False, None), (True, None)]
    assert keys_of(first.camera) == keys


def test_cancelling_solve_all_takes_back_the_shots_already_done(scene, pair):
    two_shots(*pair)
    api.add_shot(pair[0], frames=(61, 90))
    before, lens = inventory(), scene.camera.data.lens
    work = sequence.solve_all(scene, bpy.context.view_layer)
    assert any(progress.fraction > 0.9 for progress in work)
    work.close()
    assert (inventory(), scene.camera.data.lens) == (before, lens)
    assert not any(shot.result.digest or shot.camera for shot in scene.camon.shots)


def test_outdated_shots_are_told_apart(scene, pair, tmp_path):
    scenes.animate(pair[1], "location", {35: (1, 0, 0), 60: (1.2, 0, 0)})
    two_shots(*pair)
    api.solve_all()
    scene.frame_set(50)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))

    def outdated_after(change):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
        change(bpy.data.objects, bpy.context.scene.camon.shots)
        return [is_outdated(shot) for shot in bpy.context.scene.camon.shots]

    assert outdated_after(lambda *_: bpy.context.scene.frame_set(3)) == [False, False]
    assert outdated_after(lambda objects, _: scenes.animate(objects["Ben"], "location", {45: (2, 0, 0)})) == [
        False,
        True,
    ]
    assert outdated_after(lambda _, shots: setattr(shots[0].subjects[0], "size", 0.3)) == [True, False]
    assert outdated_after(lambda *_: scenes.wall((0, 0), (1, 1))) == [True, True]
    assert outdated_after(lambda objects, _: objects["Floor"].data.transform(np.eye(4) * 2)) == [True, True]


def test_a_setting_that_a_later_version_adds_outdates_nothing(pair):
    shot = api.add_shot(pair[0], frames=(1, 5))
    api.solve_shot(shot)
    type(shot).added = bpy.props.FloatProperty(default=2)
    try:
        assert not is_outdated(shot)
        shot.added = 3
        assert is_outdated(shot)
    finally:
        del type(shot).added


def test_only_markers_that_are_ours_and_unused_are_removed(scene, pair):
    markers = scene.timeline_markers
    markers.new("", frame=99)
    _, second = two_shots(*pair)
    api.solve_all()
    after = api.add_shot(pair[0], frames=(20, 30))
    after.end.kind, after.end.marker = "MARKER", second.result.marker
    for index in (1, 0, 0):
        scene.camon.active_shot = index
        bpy.ops.camon.shot_remove()
    assert sorted(marker.frame for marker in markers) == [31, 99]
