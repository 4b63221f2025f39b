"""The camera holds, makes one move, and holds again: by itself, on cue, and where the artist says."""

import bpy
import numpy as np
import pytest
from support import colonnade, scenes
from support.footage import watch

from camon_addon import api
from camon_addon.api import CamOnError


def changes(footage):
    """How much the pose changes from each frame to the next."""
    return np.abs(np.diff(footage.poses, axis=0)).max(axis=(1, 2))


def add_hold(shot, first, last):
    hold = shot.holds.add()
    hold.frame_start, hold.frame_end = first, last


@pytest.fixture
def walk(scene):
    hero, camera = scenes.stage()
    camera.data.lens = 35
    scenes.follow(hero, [(0, 0), (0, -9)], speed=1.5)
    return hero, api.add_shot(hero)


def test_the_camera_rests_while_its_subject_does_and_eases_between(scene):
    hero, _ = scenes.stage()
    scene.frame_end = 330
    scenes.animate(hero, "location", {90: (0, 0, 0), 240: (0, -7, 0)}, "BEZIER")
    api.solve_camera(hero)
    footage = watch(hero)
    moving = np.flatnonzero(changes(footage) > 1e-6)
    assert 70 < moving[0] < moving[-1] < 260
    assert len(moving) == moving[-1] - moving[0] + 1
    assert np.abs(np.diff(footage.speeds)).max() * footage.rate < 2.5
    assert footage.framed


@pytest.mark.parametrize("motion", ["FREE", "DOLLY"])
def test_a_keyed_goal_is_a_cue(scene, motion):
    hero, _ = scenes.stage()
    scene.frame_end = 150
    shot = api.add_shot(hero)
    shot.motion, shot.subjects[0].use_view = motion, True
    scenes.animate(shot.subjects[0], "size", {60: 0.5, 90: 0.85}, "BEZIER")
    api.solve_shot(shot)
    footage = watch(hero)
    assert footage.speeds[59:89].sum() > 0.95 * footage.speeds.sum()
    assert footage.sizes[[0, -1]] == pytest.approx([0.5, 0.85], abs=0.05)


@pytest.mark.parametrize("motion", ["FREE", "DOLLY", "PAN"])
def test_a_hold_is_a_still_frame_that_keeps_the_walker(walk, motion):
    hero, shot = walk
    shot.motion, shot.subjects[0].use_view, shot.subjects[0].azimuth = motion, True, 1.2
    add_hold(shot, 70, 115)
    api.solve_shot(shot)
    footage = watch(hero)
    assert changes(footage)[69:114].max() < 1e-6
    assert min(changes(footage)[:69].max(), changes(footage)[114:].max()) > 1e-3
    assert footage.framed


def test_a_character_walks_into_a_still_frame_and_out_of_one(walk):
    hero, shot = walk
    shot.let_enter = shot.let_leave = True
    report = api.solve_shot(shot)
    footage = watch(hero)
    shown = ((np.abs(footage.screen[..., :2] - 0.5) < 0.5).all(axis=2) & (footage.screen[..., 2] > 0)).mean(axis=1)
    assert shown[[0, len(shown) // 2, -1]].tolist() == [0, 1, 0]
    passing = np.flatnonzero(shown[:-1] < 1)
    assert changes(footage)[passing].max() < 1e-6
    assert sum("The camera holds for the" in note for note in report.notes) == 2
    assert "visibility" not in [stretch.kind for stretch in report.weak_stretches]


def pin(shot, frame, location):
    made = shot.pins.add()
    made.frame, made.location, made.rotation = frame, location, (0.75, 0.66, 0, 0)


def test_a_pin_in_a_hold_decides_where_it_stands_and_two_are_refused(walk):
    _, shot = walk
    add_hold(shot, 70, 100)
    pin(shot, 80, (0, -11, 1.6))
    api.solve_shot(shot)
    assert watch().eyes[69:100] == pytest.approx(np.tile((0, -11, 1.6), (31, 1)), abs=1e-3)
    pin(shot, 90, (1, -11, 1.6))
    with pytest.raises(CamOnError, match="cannot hold on frames 70–100"):
        api.solve_shot(shot)


def test_a_small_change_gives_a_small_change(scene):
    hero = colonnade.build()
    views = []
    for size, last in ((0.5, 200), (0.51, 200), (0.5, 201)):
        bpy.context.scene.frame_end = last
        api.solve_camera(hero, size=size)
        views.append(watch().poses[:200, :3, 2])
    for other in views[1:]:
        assert np.median(np.degrees(np.arccos((views[0] * other).sum(axis=1).clip(max=1)))) < 10
