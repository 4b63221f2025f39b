"""A solve changes nothing outside its frames."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import inventory, keys_of, watch

from camon_addon import api
from camon_addon.blender.data.keys.animation import active_curves
from camon_addon.blender.data.keys.clock import Clock
from camon_addon.blender.data.keys.splicing import Seam, Window, splice
from camon_addon.blender.shots import solve_shot
from camon_addon.geometry.curves import fit_keys


def looks(camera, frames):
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        data = camera.data
        rows.append(
            [*np.ravel(camera.matrix_world), data.lens, data.dof.focus_distance, data.dof.use_dof, data.clip_end]
        )
    return np.array(rows)


def unkeyed(camera):
    camera.rotation_euler = (1.4, 0, 7)


def keyed_far_outside(camera):
    scenes.animate(camera, "location", {-20: (1, -9, 2), 5: (3, -7, 4), 55: (6, -8, 5), 90: (0, 0, 9)}, "BEZIER")
    scenes.animate(camera.data, "lens", {1: 20, 60: 40}, "BEZIER")


def keyed_inside(camera):
    scenes.animate(camera, "location", {22: (1, -9, 2), 28: (3, -7, 4)})
    active_curves(camera)[0].extrapolation = "LINEAR"


def push_down(block):
    animation = block.animation_data
    animation.nla_tracks.new().strips.new("Move", 1, animation.action)
    animation.action = None


def posed_by_strips(camera):
    scenes.animate(camera, "location", {1: (1, -9, 2), 60: (3, -7, 4)}, "BEZIER")
    scenes.animate(camera, "rotation_euler", {1: (1, 0, 0), 60: (1.5, 0, 1)}, "BEZIER")
    push_down(camera)


def partly_by_strips(camera):
    camera.rotation_euler = (1.4, 0, 0.5)
    scenes.animate(camera, "location", {1: (1, -9, 2), 60: (3, -7, 4)}, "BEZIER")
    push_down(camera)
    scenes.animate(camera.data, "lens", {1: 20, 60: 40}, "BEZIER")
    push_down(camera.data)


def shot_of(hero, camera, frames, lens):
    shot = api.add_shot(hero, frames=frames)
    shot.camera, shot.use_focus, shot.use_lens, shot.lens, shot.motion = camera, True, True, lens, "STATIC"
    return shot


@pytest.mark.parametrize("prepare", [unkeyed, keyed_far_outside, keyed_inside, posed_by_strips, partly_by_strips])
def test_other_frames_stay_through_repeated_adjoining_and_separate_shots(scene, prepare):
    hero, camera = scenes.stage()
    prepare(camera)
    expected = looks(camera, range(1, 61))
    for frames, lens in (((20, 30), 50), ((31, 35), 35), ((45, 50), 70)):
        shot = shot_of(hero, camera, frames, lens)
        report, inside = api.solve_shot(shot), slice(frames[0] - 1, frames[1])
        now = looks(camera, range(1, 61))
        expected[inside] = now[inside]
        assert now == pytest.approx(expected, abs=3e-5)
        assert now[inside, [3, 7, 11]] == pytest.approx(np.array(report.path), abs=1e-3)
        assert (now[inside, [16, 18]] == (lens, True)).all()
    keys = keys_of(camera), keys_of(camera.data)
    assert api.solve_shot(shot).notes == ()
    assert (keys_of(camera), keys_of(camera.data)) == keys
    assert looks(camera, range(1, 61)) == pytest.approx(expected, abs=3e-5)


def test_strips_that_play_the_whole_pose_stay_in_charge(scene):
    hero, camera = scenes.stage()
    posed_by_strips(camera)
    api.solve_camera(hero, frames=(20, 30), motion="static")
    assert all(19 <= time <= 31 for keys in keys_of(camera).values() for time, _ in keys)


def test_a_camera_that_shares_the_lens_data_is_left_alone(scene, monkeypatch):
    hero, camera = scenes.stage()
    other = scenes.add_object("Other", camera.data)
    shot = shot_of(hero, camera, None, 50)
    before, everything = looks(other, [1, 30]), inventory()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(solve_shot, "report_fields", lambda *_: 1 / 0)
        api.solve_shot(shot)
    assert (inventory(), camera.data) == (everything, other.data)
    assert "shared its lens data" in api.solve_shot(shot).notes[-1]
    assert (looks(other, [1, 30]) == before).all()
    assert camera.data.lens == 50


def test_guard_keys_are_ours_and_a_whole_scene_needs_none(scene):
    hero, camera = scenes.stage()
    api.solve_camera(hero, frames=(20, 30), motion="static")
    assert api.solve_camera(hero, motion="static").notes == ()
    assert {time for keys in keys_of(camera).values() for time, _ in keys} == {1, 60}


def test_a_shot_that_flows_on_has_no_step_between_frames(scene):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(0, 0), (4, 0)], speed=2)
    api.add_shot(hero, frames=(1, 30))
    api.add_shot(hero, frames=(31, 61)).opening = "FLOW"
    api.solve_all()
    speeds = watch(step=0.25).speeds[112:124]
    assert speeds == pytest.approx(speeds.mean(), rel=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_any_curve_keeps_its_values_outside_the_window(scene, seed):
    random = np.random.default_rng(seed)
    for _ in range(60):
        obj = scenes.add_object("Keyed", None)
        for frame in random.choice(np.arange(-10, 70), random.integers(1, 9), replace=False):
            obj.location.x = random.normal(0, 3)
            obj.keyframe_insert("location", index=0, frame=int(frame))
        (curve,) = active_curves(obj)
        curve.extrapolation = random.choice(["CONSTANT", "LINEAR"])
        for key in curve.keyframe_points:
            key.interpolation = random.choice(["BEZIER"] * 5 + ["LINEAR", "CONSTANT", "BOUNCE", "SINE"])
            key.handle_left_type = key.handle_right_type = random.choice(["AUTO", "AUTO_CLAMPED", "VECTOR", "ALIGNED"])
        curve.update()
        clock = Clock(random.choice([1, 1, 0.5, 1.3]))
        times = [clock.time(frame) for frame in range(60)]
        expected = np.array([curve.evaluate(time) for time in times])
        for first in random.integers(2, 45, 2).tolist():
            keys = fit_keys(np.linspace(*random.normal(0, 3, 2), 10)[:, None], (), 1e-3, 1e-3)
            splice(curve, keys, 0, Window(clock, first, first + 9, *random.choice([Seam.CUT, Seam.JOIN], 2)))
            expected[first : first + 10] = keys.at_frames(10)[:, 0]
            assert [curve.evaluate(time) for time in times] == pytest.approx(expected, abs=1e-4, rel=1e-4)
