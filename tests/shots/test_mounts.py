"""Tripods, dollies, orbits and curves: turntables, rooms, cues and pauses, and the lens that a room needs."""

import json
import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import causes, inventory, watch

from camon_addon import api
from camon_addon.blender.properties.stored_report import pack, stored_report


def shot_of(subject, motion, **settings):
    shot = api.add_shot(subject)
    shot.motion = motion
    for name, value in settings.items():
        setattr(shot, name, value)
    return shot


def steps_of(report):
    return np.linalg.norm(np.diff(report.path, axis=0), axis=1)


def room(width, kind="outwards"):
    """A room of single planes, or of slabs, with a 50 mm camera."""
    half = width / 2
    scenes.camera().data.lens = 50
    if kind in ("slabs", "roofless"):
        scenes.floor()
        scenes.walls([(-half, -half), (half, -half), (half, half), (-half, half)], 2.7)
    if kind == "slabs":
        scenes.box("Ceiling", (width, width, 0.1), (0, 0, 2.75))
    elif kind != "roofless":
        shell = scenes.box("Room", (width, width, 2.72), (0, 0, 1.34))
        if kind == "inwards":
            shell.data.flip_normals()
    hero = scenes.hero()
    scenes.follow(hero, [(0, -0.8), (0, 0.8)], speed=0.8)
    return hero


def straight_curve():
    curve = bpy.data.curves.new("Track", "CURVE")
    curve.dimensions = "3D"
    points = curve.splines.new("POLY").points
    points.add(1)
    points[0].co, points[1].co = (0, -6, 1.5, 1), (0, -1.5, 1.5, 1)
    return scenes.add_object("Track", curve)


def test_a_full_orbit_is_a_turntable_that_loops(scene):
    hero, _ = scenes.stage()
    arm = scenes.box("Arm", (0.1, 0.1, 0.6), (0.3, 0, 1.2), hero)
    scenes.animate(arm, "location", {frame: (0.3 + 0.3 * (frame % 20 > 1), 0, 1.2) for frame in range(1, 92, 10)})
    scene.frame_end = 90
    shot = shot_of(hero, "ORBIT", orbit_angle=math.tau)
    subject = shot.subjects[0]
    subject.use_view, subject.azimuth, subject.elevation = True, math.radians(40), math.radians(25)
    report = api.solve_shot(shot)
    footage = watch(hero)
    offsets = footage.eyes - (*footage.eyes.mean(axis=0)[:2], 0.9)
    assert np.degrees(np.arctan2(offsets[:, 2], np.hypot(*offsets[:, :2].T))) == pytest.approx(25, abs=1)
    assert np.ptp(np.linalg.norm(offsets, axis=1)) < 0.02
    assert footage.azimuths[0] == pytest.approx(40, abs=1.5)
    looped = replace(footage, poses=footage.poses[[*range(90), 0]])
    assert looped.turns == pytest.approx(4, abs=0.1)
    assert looped.speeds == pytest.approx(looped.speeds.mean(), rel=0.03)
    assert "view" not in [stretch.kind for stretch in report.weak_stretches], causes(report)


def test_a_partial_orbit_eases_in_and_out(scene):
    hero, _ = scenes.stage()
    steps = steps_of(api.solve_shot(shot_of(hero, "ORBIT")))
    assert max(steps[0], steps[-1]) < 0.1 * steps[30]
    assert steps[15:45] == pytest.approx(steps[30], rel=0.03)


@pytest.mark.parametrize(
    ("motion", "width", "kind"),
    [("STATIC", 4, "outwards"), ("PAN", 4, "roofless"), ("DOLLY", 3, "slabs"), ("ORBIT", 4, "inwards")],
)
def test_a_mount_stays_in_the_room_and_the_advised_lens_cures_the_crop(scene, motion, width, kind):
    hero = room(width, kind)
    shot = shot_of(hero, motion, orbit_angle=math.tau)
    report = api.solve_shot(shot)
    assert (np.abs(np.array(report.path) - (0, 0, 1.35)) < (width / 2, width / 2, 1.35)).all()
    assert 0.4 < report.visibility < 0.9
    assert f"A lens of {report.advised_lens} mm would do." in " ".join(report.notes)

    assert bpy.ops.camon.use_advised_lens() == {"FINISHED"}
    footage, cured = watch(hero), stored_report(shot)
    assert scene.camera.data.lens == report.advised_lens
    assert footage.framed
    assert np.median(footage.sizes) == pytest.approx(0.5, abs=0.1)
    assert (cured.advised_lens, cured.notes) == (None, ())


def test_with_zoom_the_advice_widens_the_range_and_a_failure_changes_nothing(scene):
    shot = shot_of(room(6), "FREE", use_zoom=True, lens_min=50, lens_max=85)
    report = api.solve_shot(shot)
    assert f"zoom out to {report.advised_lens} mm" in " ".join(report.notes)
    shot.locked, before = True, inventory()
    with pytest.raises(RuntimeError, match="locked"):
        bpy.ops.camon.use_advised_lens()
    assert (inventory(), shot.lens_min) == (before, 50)
    shot.locked = False
    bpy.ops.camon.use_advised_lens()
    assert (shot.lens_min, shot.lens_max, shot.use_lens) == (report.advised_lens, 85, False)
    assert stored_report(shot).visibility > 0.99
    assert not bpy.ops.camon.use_advised_lens.poll()


def test_no_lens_is_advised_where_no_wall_is_to_blame(scene):
    hero, _ = scenes.stage()
    shot = shot_of(hero, "CURVE", curve=straight_curve(), use_lens=True, lens=100)
    report = api.solve_shot(shot)
    assert "too large" in causes(report)
    assert report.advised_lens is None


def test_a_report_that_was_stored_without_a_lens_still_opens(scene):
    shot = shot_of(scenes.stage()[0], "STATIC")
    report = api.solve_shot(shot)
    fields = json.loads(json.dumps(report, default=vars))
    del fields["advised_lens"]
    shot.result.report, shot.result.digest = pack(fields), "older"
    assert stored_report(shot) == report


@pytest.mark.parametrize("motion", ["DOLLY", "CURVE"])
def test_keyed_sizes_cue_a_push_in_and_a_pull_out(scene, motion):
    hero, _ = scenes.stage()
    scene.frame_end = 150
    shot = shot_of(hero, motion, curve=straight_curve())
    scenes.animate(shot.subjects[0], "size", {20: 0.4, 55: 0.75, 90: 0.75, 130: 0.5}, "BEZIER")
    steps = steps_of(api.solve_shot(shot))
    assert steps[19:54].sum() + steps[89:129].sum() > 0.97 * steps.sum()
    assert steps[[19, 53, 89, 128]].max() < 0.1 * steps.max()
    assert watch(hero).sizes[[0, 70, 149]] == pytest.approx([0.4, 0.75, 0.5], abs=0.04)


def test_a_dolly_waits_while_its_subject_rests(scene):
    hero, _ = scenes.stage()
    scene.frame_end = 180
    scenes.animate(hero, "location", {1: (-3, 0, 0), 60: (0, 0, 0), 120: (0, 0, 0), 180: (3, 0, 0)})
    steps = steps_of(api.solve_shot(shot_of(hero, "DOLLY")))
    assert steps[62:117].sum() < 0.03
    assert min(steps[:59].sum(), steps[120:].sum()) > 1
    assert watch(hero).framed


@pytest.mark.parametrize(("motion", "end_to_end"), [("DOLLY", 0), ("ORBIT", 0), ("CURVE", 0), ("CURVE", 1)])
def test_a_mount_eases_into_a_hold_and_out_of_it(scene, motion, end_to_end):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(0, -0.5), (0, 2.5)], speed=0.75)
    shot = shot_of(hero, motion, curve=straight_curve(), end_to_end=bool(end_to_end))
    hold = shot.holds.add()
    hold.frame_start, hold.frame_end = 50, 70
    steps = steps_of(api.solve_shot(shot))
    assert steps[49:69].sum() < 0.02
    assert steps[[48, 69]].max() < 0.1 * steps.max()
    assert min(steps[:49].sum(), steps[69:].sum()) > 0.2


@pytest.mark.parametrize("motion", ["STATIC", "PAN", "DOLLY", "ORBIT"])
def test_a_small_change_turns_the_view_little(scene, motion):
    hero, _ = scenes.stage()
    scenes.walls([(-3, -3), (3, -3), (3, 3), (-3, 3)])
    shot, views = shot_of(hero, motion), []
    for size, scene.frame_end in ((0.5, 30), (0.51, 30), (0.5, 31)):
        shot.subjects[0].size = size
        api.solve_shot(shot)
        views.append(watch().poses[:30, :3, 2])
    assert np.median(np.einsum("vtd,td->vt", views[1:], views[0]), axis=1).min() > math.cos(math.radians(10))
