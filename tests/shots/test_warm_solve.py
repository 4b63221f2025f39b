"""Solving again from the present move, in the scene that the last solve read."""

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from support import colonnade, scenes
from support.footage import inventory, keys_of, watch

from camon_addon import api
from camon_addon.blender.properties.stored_report import _decode, stored_report
from camon_addon.blender.shots.fingerprint import is_outdated
from camon_addon.blender.shots.live import kept_scene, warm_solve
from camon_addon.blender.shots.live.framing import framing_of
from camon_addon.blender.shots.stored import pins
from camon_addon.blender.shots.stored.presets import find_preset
from camon_addon.shots.report import GoalScore
from camon_addon.shots.solve import _is_better


@pytest.fixture
def solved(scene):
    """A walk between two rests."""
    hero, camera = scenes.stage()
    camera.data.lens, scene.frame_end = 35, 200
    scenes.animate(hero, "location", {50: (0, 0, 0), 150: (0, -5, 0)}, "BEZIER")
    shot = api.add_shot(hero)
    return hero, shot, api.solve_shot(shot)


def warm(shot):
    """The report of a warm solve, and the stages that it went through."""
    stages = set()
    return api.solve_shot(shot, warm=True, on_progress=lambda progress: stages.add(progress.stage)), stages


READING, SEARCHING = "Reading the scene", "Searching for viewpoints"


def still_steps(report):
    return np.linalg.norm(np.diff(report.path, axis=0), axis=1) < 1e-7


def test_size_position_and_angle_follow_without_reading_or_searching(solved):
    hero, shot, first = solved
    subject, side = shot.subjects[0], np.median(watch(hero).azimuths)
    subject.size = 0.75
    assert not warm(shot)[1] & {READING, SEARCHING}
    assert np.median(watch(hero).sizes) == pytest.approx(0.75, abs=0.03)
    assert np.median(watch(hero).azimuths) == pytest.approx(side, abs=5)

    subject.use_position, subject.position = True, (0.3, 0.5)
    subject.use_view, subject.azimuth = True, math.radians(side + 40)
    report, stages = warm(shot)
    footage = watch(hero)
    assert not stages & {READING, SEARCHING}
    assert np.median(footage.places, axis=0) == pytest.approx((0.3, 0.5), abs=0.02)
    assert np.median(footage.azimuths) == pytest.approx(side + 40, abs=5)
    assert footage.eyes == pytest.approx(np.array(report.path), abs=1e-4)
    assert still_steps(report).tolist() == still_steps(first).tolist()
    assert still_steps(report).sum() > 40
    assert not is_outdated(shot)


def test_a_move_among_pillars_keeps_its_character_and_is_as_good_as_a_fresh_one(scene):
    hero = colonnade.build()
    shot = api.add_shot(hero, frames=(1, 170))
    scene.frame_end = 170
    api.solve_shot(shot)
    before = watch(hero).azimuths
    shot.subjects[0].size = 0.62
    report, _ = warm(shot)
    footage = watch(hero, step=0.5)
    assert np.median(np.abs((footage.azimuths[::2] - before + 180) % 360 - 180)) < 12
    assert footage.crossings == 0 and report.visibility > 0.99
    assert report.fitness > api.solve_shot(shot).fitness - 0.03


def test_a_swing_among_pillars_stays_calm_and_in_sight_without_a_search(scene):
    hero = colonnade.build()
    shot = api.add_shot(hero)
    subject = shot.subjects[0]
    subject.use_view, subject.azimuth = True, math.radians(150)
    api.solve_shot(shot)
    for subject.azimuth in np.radians([165, 180, 195]):
        report, stages = warm(shot)
        assert SEARCHING not in stages and report.visibility > 0.99
        assert np.sqrt((np.diff(report.path, 2, axis=0) ** 2).sum(axis=1).mean()) * scene.render.fps**2 < 1.5


def test_a_fresh_move_that_follows_the_drag_wins_even_if_it_scores_less_overall(solved):
    def scored(view, size, fitness):
        scores = GoalScore("Hero", "view", view), GoalScore("Hero", "size", size)
        return replace(solved[2], scores=scores, fitness=fitness)

    earlier, adapted = scored(1, 1, 1), scored(0.65, 1, 0.9)
    assert _is_better(scored(0.85, 0.6, 0.85), adapted, earlier)
    assert not _is_better(scored(0.68, 0.6, 0.85), adapted, earlier)


def test_a_move_that_can_no_longer_meet_the_goals_is_searched_afresh(solved):
    hero, shot, first = solved
    (x, y, _), (_, last_y, _) = first.path[0], first.path[-1]
    scenes.wall((x / 2, 3), (x / 2, last_y - 3), height=8)
    scenes.wall((x / 2, y / 2), (x * 9, y / 2), height=8)
    report, stages = warm(shot)
    assert {READING, SEARCHING} <= stages
    assert report.visibility > 0.99 and watch(hero).crossings == 0


EDITS = {
    "moved": lambda: setattr(bpy.data.objects["Floor"], "location", (0, 0, -0.3)),
    "hidden": lambda: setattr(bpy.data.objects["Floor"], "hide_render", True),
    "deleted": lambda: bpy.data.objects.remove(bpy.data.objects["Floor"]),
    "animated": lambda: scenes.animate(bpy.data.objects["Hero"], "location", {100: (1, -2, 0)}),
    "lens": lambda: setattr(bpy.context.scene.camera.data, "lens", 50),
    "format": lambda: setattr(bpy.context.scene.render, "resolution_x", 1080),
    "part": lambda: setattr(bpy.context.scene.camon.shots[0].subjects[0], "part", "UPPER"),
    "far beyond what was read": lambda: setattr(bpy.context.scene.camon.shots[0].subjects[0], "size", 0.1),
}


def test_the_scene_is_read_again_after_each_kind_of_edit_and_only_then(scene):
    hero, _ = scenes.stage()
    scene.frame_end = 10
    shot = api.add_shot(hero)
    api.solve_shot(shot)
    for name, edit in EDITS.items():
        edit()
        assert READING in warm(shot)[1], name
        scenes.select(hero)
        hero.update_tag()
        scene.frame_set(5)
        assert READING not in warm(shot)[1], name


def test_the_report_that_is_kept_in_memory_is_the_one_in_the_file(solved):
    _, shot, report = solved
    assert stored_report(shot) == _decode(shot.result.report) == report


def test_keyed_goals_are_read_from_their_curves(solved):
    hero, shot, _ = solved
    scenes.animate(shot.subjects[0], "size", {160: 0.5, 190: 0.8})
    assert READING not in warm(shot)[1]
    assert watch(hero).sizes[[20, -1]] == pytest.approx([0.5, 0.8], abs=0.06)


def test_a_dragged_pin_bends_the_move_and_aims_itself(solved):
    hero, shot, first = solved
    pins.pin_place(shot, 100, place := np.add(first.path[99], (1, 0, 0.3)))
    report, stages = warm(shot)
    assert SEARCHING not in stages
    assert report.path[99] == pytest.approx(place, abs=0.01)
    assert watch(hero).framed and watch().speeds.max() < 4


@pytest.mark.parametrize(("setting", "value"), [("motion", "STATIC"), ("solver", "REACTIVE"), ("let_leave", True)])
def test_other_changes_give_what_a_full_solve_gives(solved, setting, value):
    _, shot, _ = solved
    setattr(shot, setting, value)
    report, _ = warm(shot)
    assert report.fitness == pytest.approx(api.solve_shot(shot).fitness, abs=0.02)
    assert setting != "motion" or still_steps(report).all()


def test_the_current_frame_answers_without_a_key(solved, scene):
    _, shot, _ = solved
    scene.frame_set(100)
    subject, keys, view_layer = shot.subjects[0], keys_of(shot.camera), bpy.context.view_layer
    subject.size, subject.use_position, subject.position = 0.7, True, (0.65, 0.45)
    subject.use_view, subject.azimuth, subject.elevation = True, 1.2, 0.3
    warm_solve.show_frame(shot, kept_scene.kept_for(shot, view_layer), 100)
    view_layer.update()
    framing = framing_of(shot, 0, view_layer)
    shown = [framing.size, *framing.position, framing.azimuth, framing.elevation]
    assert shown == pytest.approx([0.7, 0.65, 0.45, 1.2, 0.3], abs=0.02)
    assert keys_of(shot.camera) == keys


def test_a_failed_warm_solve_changes_nothing(solved):
    _, shot, _ = solved
    pins.pin_place(shot, 100, (0, -2, -0.1))
    before = inventory()
    with pytest.raises(api.CamOnError, match="the pin at frame 100"):
        api.solve_shot(shot, warm=True)
    with pytest.raises(api.CamOnError, match="of the whole shot"):
        api.solve_shot(shot, frames=(10, 50), warm=True)
    assert inventory() == before


def test_a_duplicate_has_the_settings_but_frames_and_a_name_of_its_own(solved, scene):
    _, shot, _ = solved
    bpy.ops.camon.preset_apply(filepath=str(find_preset("low-angle")))
    shot.subjects[0].size = 0.66
    scene.frame_set(120)
    bpy.ops.camon.shot_duplicate()
    original, copy = scene.camon.shots
    assert (copy.name, copy.kind_name, copy.frame_start, original.frame_end) == ("Shot 1.001", "Low Angle", 120, 119)
    assert copy.subjects[0].size == pytest.approx(0.66)
    assert copy.uid != original.uid and not copy.result.digest and not copy.subjects[0].is_property_set("forward")
    assert all(outcome.report for outcome in api.solve_all())
