"""The bundled presets frame as their names say, and users can save their own."""

import math

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import watch

from camon_addon import api
from camon_addon.blender.shots.stored.presets import apply_preset, find_preset

HEAD = slice(8, 16)  # of the test rig's vertices


@pytest.fixture
def actors(scene):
    scenes.floor()
    scenes.camera()
    scene.frame_end = 10
    (anna, anna_body), (ben, ben_body) = scenes.rigged("Anna"), scenes.rigged("Ben")
    for objects, x in (((anna, anna_body), -0.9), ((ben, ben_body), 0.9)):
        for obj in objects:
            obj.location.x, obj.rotation_euler.z = x, -math.copysign(math.pi / 2, x)
    return anna, ben, anna_body, ben_body


def looks_right(footage):
    """Anna faces +X."""
    return footage.poses[0, 0, 0] > 0


@pytest.mark.parametrize(("preset", "lens", "head_size"), [("close-up", 70, 0.52), ("Medium", 50, 0.3)])
def test_close_shots_crop_and_leave_room(actors, preset, lens, head_size):
    anna, ben, body, _ = actors
    report = api.solve_camera([anna, ben], preset=preset)
    head = watch(body, vertices=HEAD)
    assert bpy.context.scene.camera.data.lens == lens
    assert np.ptp(head.poses, axis=0).max() == 0
    assert head.sizes[0] == pytest.approx(head_size, abs=0.06)
    assert 0.58 < head.places[0, 1] < 0.82
    assert head.screen[..., 1].max() < 0.98
    assert (0.5 - head.places[0, 0]) * (1 if looks_right(head) else -1) > 0.06
    assert not watch(body).framed
    assert report.weak_stretches == ()


def test_the_head_is_found_by_object_name_or_by_height(scene):
    scenes.stage()
    scene.frame_end = 5
    doll = scenes.hero((5, 0, 0), "Doll", (0.44, 0.26, 1.45))
    head = scenes.solid("Doll Head", "ball", (0.32, 0.32, 0.36), (0, 0, 1.63), None, doll)
    scenes.solid("Doll Hair", "ball", (0.35, 0.33, 0.28), (0, 0.03, 0.07), None, head)
    api.solve_camera("Doll", preset="closeup")
    assert watch(bpy.data.objects["Doll Head"]).sizes == pytest.approx(0.47, abs=0.05)  # the hair is the rest
    api.solve_camera("Hero", preset="closeup")
    assert 0.7 < watch(bpy.data.objects["Hero"]).screen[..., 1].max() < 1


def test_over_the_shoulder_frames_the_far_head_past_the_near_one(actors):
    anna, ben, anna_body, ben_body = actors
    report = api.solve_camera([anna, ben], preset="over-the-shoulder")
    far, near = watch(anna_body, vertices=HEAD), watch(ben_body, vertices=HEAD)
    assert far.framed and not watch(ben_body).framed
    assert far.eyes[0, 0] > 1.2
    assert near.sizes[0] > 1.5 * far.sizes[0]
    assert (near.places[0, 0] - far.places[0, 0]) * (1 if looks_right(far) else -1) > 0.35
    assert report.visibility > 0.95


def test_a_two_shot_frames_both_heads_apart(actors):
    api.solve_camera(list(actors[:2]), preset="two-shot")
    heads = [watch(body, vertices=HEAD) for body in actors[2:]]
    assert all(head.framed and head.places[0, 1] > 0.55 for head in heads)
    assert abs(heads[0].places[0, 0] - heads[1].places[0, 0]) > 0.4


@pytest.mark.parametrize(
    ("preset", "size", "height", "azimuth"),
    [
        ("full", 0.8, (1, 2), 30),
        ("wide", 0.35, (1.2, 2.2), None),
        ("low-angle", 0.75, (0, 0.6), 20),
        ("high", 0.45, (4, 9), 20),
        ("tracking", 0.65, (1, 2), 90),
    ],
)
def test_whole_body_presets_give_their_size_height_and_side(scene, preset, size, height, azimuth):
    hero, _ = scenes.stage()
    scenes.follow(hero, [(0, 0), (0, -2)], speed=1.2)
    api.solve_camera(hero, preset=preset)
    footage = watch(hero)
    assert footage.framed
    # A wide shot stands still and lets the hero come nearer.
    assert (np.median(footage.sizes) if preset == "wide" else footage.sizes) == pytest.approx(size, abs=0.04)
    assert (footage.speeds.max() == 0) == (preset == "wide")
    assert height[0] < footage.eyes[0, 2] < height[1]
    assert azimuth is None or np.abs(footage.azimuths) == pytest.approx(azimuth, abs=6)


def test_a_group_stays_in_frame(scene):
    hero, _ = scenes.stage()
    others = [scenes.hero((x, y, 0), "Other") for x, y in ((4, 1), (-2, 3))]
    scenes.follow(hero, [(0, 0), (-5, -3)], speed=1.5)
    report = api.solve_camera([hero, *others])
    assert all(watch(obj).framed for obj in (hero, *others))
    assert {each.goal: each.score for each in report.scores}["group"] > 0.9


def test_goals_that_conflict_are_not_settled_behind_a_wall(scene):
    hero, _ = scenes.stage()
    scenes.box("Room", (16, 16, 4), (0, 0, 1.9))
    shot = api.add_shot([hero, scenes.hero((7, 0, 0), "Far")])
    shot.use_group, shot.use_lens, shot.lens = False, True, 50
    for subject in shot.subjects:
        subject.use_size, subject.size, subject.use_view, subject.elevation = True, 0.8, True, -0.25
    report = api.solve_shot(shot)
    assert report.cuts == ()
    assert report.visibility >= 0.5


def test_a_second_subject_joins_gently(scene):
    hero, _ = scenes.stage()
    scene.frame_end = 150
    shot = api.add_shot([hero, scenes.hero((3, 1, 0), "Friend")])
    shot.use_group, shot.subjects[0].use_view, shot.subjects[0].use_size = False, True, True
    scenes.animate(shot.subjects[1], "weight", {60: 0, 90: 1})
    for shot.solver in ("HYBRID", "REACTIVE", "FOLLOW"):
        api.solve_shot(shot)
        turns = watch().turns
        assert turns.sum() > 3
        assert turns.max() < turns.sum() / 10


def test_a_matched_view_solves_back_to_the_same_pose(scene):
    hero, camera = scenes.stage()
    camera.location, camera.rotation_euler = (3, -4, 2.5), (1.25, 0, 0.9)
    api.add_shot(hero)
    pose = watch().poses[0]
    bpy.ops.camon.match_view()
    camera.location = (0, 0, 9)
    bpy.ops.camon.solve_camera()
    assert watch().poses[0] == pytest.approx(pose, abs=0.05)


def test_users_save_and_apply_their_own_presets(actors, tmp_path, monkeypatch):
    monkeypatch.setattr(bpy.utils, "user_resource", lambda *_, **__: str(tmp_path))
    mine = api.add_shot(list(actors[:2]), preset="two-shot")
    mine.lens, mine.subjects[1].position = 33, (0.25, 0.75)
    bpy.ops.camon.shot_preset_add(name="My Shot")
    other = api.add_shot(list(actors[:2]), preset="low")
    bpy.ops.camon.preset_apply(filepath=str(tmp_path / "My_Shot.py"))
    assert (other.lens, other.motion, other.subjects[1].position[:]) == (33, "STATIC", (0.25, 0.75))
    assert any("camon_addon" in folder for folder in bpy.utils.preset_paths("camon/shots"))


def test_presets_leave_the_picture_goals_alone(actors, tmp_path, monkeypatch):
    monkeypatch.setattr(bpy.utils, "user_resource", lambda *_, **__: str(tmp_path))
    shot = api.add_shot(actors[0])
    shot.use_face, shot.use_room, shot.face_weight = True, False, 0.25
    apply_preset(shot, find_preset("medium"))
    assert (shot.use_face, shot.use_room, shot.face_weight) == (True, False, 0.25)
    bpy.ops.camon.shot_preset_add(name="Mine")
    assert "face" not in (tmp_path / "Mine.py").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shot.lens = 20\nopen('ran', 'w')", "Line 2"),
        ("shot.lens = (", "Line 1"),
        ("shot.lens = 20\nshot.motion = 'HOP'", "does not fit"),
        ("main.size = 0.3\nother.size = 0.2", "needs two subjects"),
        ("", "sets nothing"),
    ],
)
def test_a_bad_preset_changes_nothing(scene, tmp_path, text, message):
    shot = api.add_shot(scenes.hero(), preset="close-up")
    (tmp_path / "bad.py").write_text(text)
    with pytest.raises(api.CamOnError, match=message):
        apply_preset(shot, tmp_path / "bad.py")
    assert (shot.lens, shot.motion) == (70, "STATIC")
    with pytest.raises(api.CamOnError, match="Did you mean 'close-up'"):
        find_preset("clse-up")
