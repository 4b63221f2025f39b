"""Keep My Move changes the artist's own move only where it fails."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import keys_of, watch

from camon_addon import api
from camon_addon.blender.properties.stored_report import stored_rough_move


@pytest.fixture
def rough(scene):
    """A tilted camera that tracks sideways, and half way through runs into a pillar."""
    hero, camera = scenes.stage()
    scene.frame_end = 240
    scenes.animate(hero, "location", {1: (-6, 0, 0), 240: (6, 0, 0)})
    scenes.animate(camera, "location", {1: (-6, -4, 1.3), 20: (-5, -4, 1.4), 240: (6, -4, 1.3)})
    scenes.animate(camera, "rotation_euler", {1: (1.5, 0.1, 0.1), 240: (1.5, 0.1, -0.1)})
    scenes.box("Pillar", (0.5, 0.5, 4), (0, -3.9, 2))
    return hero, camera


def test_a_wall_is_cleared_and_the_rest_stays_as_it_was(rough):
    hero, camera = rough
    before, keys = watch(hero), keys_of(camera)
    report = api.solve_camera(hero, keep_move=True)
    after = watch(hero)
    assert (before.crossings > 0, after.crossings) == (True, 0)
    assert report.visibility > 0.99 and after.framed
    for part in (slice(40), slice(-40, None)):
        assert after.poses[part] == pytest.approx(before.poses[part], abs=1e-5)
    assert np.linalg.norm(after.eyes - before.eyes, axis=1).mean() < 0.25
    assert np.abs(np.diff(after.eyes, 2, axis=0)[25:]).max() * 30**2 < 5
    assert after.poses[:, 2, 0] == pytest.approx(before.poses[:, 2, 0], abs=0.01)  # the roll
    assert keys_of(camera)["location", 2][:2] == keys["location", 2][:2]
    camera.animation_data.action = next(action for action in bpy.data.actions if "Spare" in action.name)
    assert keys_of(camera) == keys


def test_solving_again_starts_from_the_artists_move_and_strength_decides(rough):
    hero, _ = rough
    before = watch().eyes
    bpy.context.view_layer.objects.active = hero
    scenes.select(hero)
    assert bpy.ops.camon.solve_camera(keep_move=True) == {"FINISHED"}
    shot, moved = bpy.context.scene.camon.shots[0], []
    shot.subjects[0].use_size, shot.subjects[0].size = True, 0.7
    for shot.rough_move_weight in (0.05, 10):
        api.solve_shot(shot)
        moved.append(np.linalg.norm(watch().eyes - before, axis=1).mean())
    assert moved[0] > 0.6 > 0.25 > moved[1]
    assert np.array(stored_rough_move(shot)["rough"])[:, :3] == pytest.approx(before, abs=1e-5)


def test_a_subject_out_of_frame_is_brought_in_by_turning_alone(scene):
    hero, camera = scenes.stage()
    scene.frame_end, camera.rotation_euler = 90, (1.45, 0, 0)
    scenes.animate(hero, "location", {1: (0, 0, 0), 90: (12, 0, 0)})
    api.solve_camera(hero, keep_move=True)
    footage = watch(hero)
    assert footage.framed
    assert np.ptp(footage.eyes, axis=0).max() < 1e-6


def test_a_tracking_rigs_move_is_kept_too(rough):
    hero, camera = rough
    target = camera.constraints.new("TRACK_TO").target = scenes.add_object("Target", None)
    scenes.animate(target, "location", {1: (-6, 3, 1), 240: (6, 3, 1)})
    before = watch()
    api.solve_camera(hero, keep_move=True)
    after = watch()
    assert after.crossings == 0
    assert after.poses[:40] == pytest.approx(before.poses[:40], abs=1e-5)


def test_some_frames_of_hand_keys_are_solved_and_joined(rough):
    hero, _ = rough
    before = watch()
    api.solve_shot(api.add_shot(hero), frames=(70, 170))
    after = watch()
    assert after.crossings == 0
    for part in (slice(70), slice(169, None)):
        assert after.poses[part] == pytest.approx(before.poses[part], abs=2e-3)
    assert after.speeds.max() < 6
