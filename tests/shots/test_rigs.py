"""A rigged camera is keyed by its controls, and Blender then shows the move that the report describes."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import inventory, keys_of, watch

from camon_addon import api
from camon_addon.blender.data.keys.animation import active_curves


@pytest.fixture
def walk(scene):
    hero, camera = scenes.stage()
    scene.frame_end = 40
    scenes.animate(hero, "location", {1: (0, 0, 0), 40: (1, -2, 0)})
    return hero, camera


def paths_of(block):
    return {path for path, _ in keys_of(block)}


def constrain(obj, kind, target, **settings):
    constraint = obj.constraints.new(kind)
    for name, value in {"target": target, **settings}.items():
        setattr(constraint, name, value)
    return constraint


def mover(name):
    obj = scenes.add_object(name, None)
    scenes.animate(obj, "location", {1: (3, 0, 1), 40: (4, 2, 2)})
    scenes.animate(obj, "rotation_euler", {1: (0.2, 0, 0.5), 40: (0, 0.3, 1.2)})
    return obj


def assert_shows(report, hero):
    footage = watch(hero)
    assert np.abs(footage.eyes - report.path).max() < 0.01
    assert footage.framed
    assert np.abs(footage.poses[:, 2, 0]).max() < 0.02  # the horizon is level
    assert np.median(footage.sizes) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("kind", "settings", "keyed"),
    [
        ("TRACK_TO", {}, {"location"}),
        ("TRACK_TO", {"influence": 0.5}, {"location", "rotation_euler"}),
        ("DAMPED_TRACK", {}, {"location", "rotation_euler"}),
        ("LOCKED_TRACK", {"lock_axis": "LOCK_Y"}, {"location", "rotation_euler"}),
    ],
)
def test_a_tracking_camera_has_its_place_and_its_target_keyed(walk, kind, settings, keyed):
    hero, camera = walk
    target = scenes.add_object("Target", None)
    target.parent = mover("Root")
    constrain(camera, kind, target, track_axis="TRACK_NEGATIVE_Z", **settings)
    assert_shows(api.solve_camera(hero), hero)
    assert (paths_of(camera), paths_of(target)) == (keyed, {"location"})


@pytest.mark.parametrize("kind", ["CHILD_OF", "COPY_TRANSFORMS"])
@pytest.mark.parametrize("influence", [None, "BEZIER", "CONSTANT"])
def test_a_carried_camera_is_keyed_whatever_the_influence(walk, kind, influence):
    hero, camera = walk
    constraint = constrain(camera, kind, carrier := mover("Carrier"))
    if influence:
        scenes.animate(constraint, "influence", {10: 0, 25: 1}, influence)
    before = keys_of(carrier)
    assert_shows(api.solve_camera(hero), hero)
    assert (keys_of(carrier) == before) == (kind == "CHILD_OF")


@pytest.mark.parametrize(("is_fixed", "has_target"), [(True, True), (False, False)])
def test_a_camera_on_a_path_has_its_position_along_it_keyed(walk, is_fixed, has_target):
    hero, camera = walk
    bpy.ops.curve.primitive_bezier_circle_add(radius=3.8, location=(0.5, -1, 1.6))
    camera.location = 0, 0, 0
    constrain(camera, "FOLLOW_PATH", bpy.context.object, use_fixed_location=is_fixed, use_curve_follow=True)
    if has_target:
        constrain(camera, "TRACK_TO", scenes.add_object("Target", None))
    assert_shows(api.solve_camera(hero), hero)
    position = f'constraints["Follow Path"].{"offset_factor" if is_fixed else "offset"}'
    assert paths_of(camera) == {position} | (set() if has_target else {"rotation_euler"})


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "controls"),
    [("Dolly", ['"Camera"].location']), ("Crane", ['"Crane_Arm"].rotation_euler', '"Crane_Arm"].scale'])],
)
def test_the_dolly_and_the_crane_are_keyed_by_their_bones(shared, name, controls):
    bpy.ops.wm.open_mainfile(filepath=str(shared / "scenes" / "rigs.blend"))
    scene, rig = bpy.context.scene, bpy.data.objects[f"{name}_Rig"]
    scene.camera, scene.frame_end, rig.rotation_euler.z = bpy.data.objects[f"{name}_Camera"], 40, 0.7
    rig.pose.bones["Root"].location.x = 0.5
    shot = api.add_shot("Hero")
    shot.use_lens, shot.lens, shot.use_focus = True, 28, True
    report = api.solve_shot(shot)
    assert np.abs(watch().eyes - report.path).max() < 0.01
    assert report.visibility > 0.99
    expected = [*controls, '"Aim"].location', '"Camera"]["lens"]', '"Camera"]["focus_distance"]']
    assert paths_of(rig) == {f"pose.bones[{each}" for each in expected}
    assert ('pose.bones["Crane_Arm"].rotation_euler', 1) not in keys_of(rig)
    assert not keys_of(scene.camera)
    assert scene.camera.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.lens == pytest.approx(28)


@pytest.mark.shared
def test_the_2d_rig_is_solved_on_a_copy(shared):
    bpy.ops.wm.open_mainfile(filepath=str(shared / "scenes" / "rigs.blend"))
    scene, original = bpy.context.scene, bpy.data.objects["2d_Camera"]
    scene.camera, scene.frame_end = original, 20
    with pytest.raises(api.CamOnError, match="Solve on a Copy"):
        api.solve_camera("Hero")
    assert bpy.ops.camon.solve_camera(subject="Hero", on_copy=True) == {"FINISHED"}
    assert scene.camera != original
    assert not keys_of(original) and not keys_of(original.parent)
    assert watch().eyes == pytest.approx(np.array(api.solve_shot(scene.camon.shots[0]).path), abs=1e-4)


def test_a_copy_keeps_the_rigs_move_outside_the_shot(walk):
    hero, camera = walk
    constrain(camera, "TRACK_TO", hero)
    before = watch().poses
    api.solve_camera(hero, frames=(21, 40), on_copy=True)
    assert watch().poses[:20] == pytest.approx(before[:20], abs=2e-3)
    assert keys_of(camera) == {}


def test_noise_stays_on_top(walk):
    hero, camera = walk
    scenes.animate(camera, "location", {1: (0, -8, 2)})
    noise = active_curves(camera)[2].modifiers.new("NOISE")
    noise.strength, noise.scale = 0.4, 4
    shake = watch().eyes - (0, -8, 2)
    report = api.solve_camera(hero)
    assert np.abs(shake).max() > 0.05
    assert watch().eyes - report.path == pytest.approx(shake, abs=1e-3)


def push_down(obj, blend_type):
    animation = obj.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", 1, animation.action)
    strip.blend_type, animation.action = blend_type, None


@pytest.mark.parametrize("layout", ["alone", "over a strip", "under the action", "as the action"])
def test_an_additive_layer_stays_on_top(walk, layout):
    hero, camera = walk
    if layout in ("over a strip", "as the action"):
        scenes.animate(camera, "location", {1: (0, -8, 2), 40: (1, -8, 2)})
        push_down(camera, "REPLACE")
    scenes.animate(camera, "location", {1: (0, 0, 0), 40: (0, 0, 0.39)})
    if layout == "as the action":
        camera.animation_data.action_blend_type = "ADD"
    else:
        push_down(camera, "ADD")
    if layout == "under the action":
        scenes.animate(camera, "rotation_euler", {1: (1, 0, 0)})
    for size in (0.5, 0.4):
        report = api.solve_camera(hero, size=size)
        assert watch().eyes - report.path == pytest.approx(np.outer(np.arange(40) / 100, (0, 0, 1)), abs=1e-3)
    assert [track.name for track in camera.animation_data.nla_tracks].count("CamOn Move") == 1


def test_a_locked_channel_is_never_keyed(walk):
    hero, camera = walk
    camera.lock_rotation[1] = True
    assert_shows(api.solve_camera(hero), hero)
    assert ("rotation_euler", 1) not in keys_of(camera)


@pytest.mark.parametrize("solve", [lambda shot: api.solve_shot(shot), lambda _: api.solve_all()], ids=["one", "all"])
def test_a_camera_that_misses_the_solved_move_is_left_as_it_was(walk, solve):
    hero, camera = walk
    scenes.animate(camera, "location", {1: (0, -8, 9), 40: (0, -7, 9)})
    camera.lock_location[2], shot = True, api.add_shot(hero)
    before = inventory()
    try:
        (message,) = (outcome.error for outcome in solve(shot))
    except api.CamOnError as error:
        message = str(error)
    assert "would miss the solved move" in message and "Unlock location[2]" in message
    assert inventory() == before


@pytest.mark.parametrize("size", [0.3, 0.7])
def test_an_orthographic_cameras_scale_meets_the_size(walk, size):
    hero, camera = walk
    camera.data.type = "ORTHO"
    api.solve_camera(hero, size=size, view=(40, 30), at=(0.35, 0.5))
    footage = watch(hero)
    assert footage.sizes == pytest.approx(size, abs=0.03)
    assert footage.places == pytest.approx(np.tile((0.35, 0.5), (40, 1)), abs=0.03)


def test_an_orthographic_camera_is_judged_by_parallel_lines_of_sight(scene):
    hero, camera = scenes.stage()
    scene.frame_end, camera.data.type, camera.data.ortho_scale = 5, "ORTHO", 6
    camera.location, camera.rotation_euler = (0, -8, 0.9), (np.pi / 2, 0, 0)
    scenes.box("Board", (0.25, 0.02, 3), (0.135, -7.5, 1.5))  # it would hide all of the hero's right in perspective too
    scenes.box("Board", (3, 0.02, 0.88), (0, -7.4, 0.44)).location.z -= 0.3
    shot = api.add_shot(hero)
    shot.motion, shot.subjects[0].use_size = "STATIC", False
    bpy.ops.camon.pin_add()
    assert api.solve_shot(shot).visibility == pytest.approx(0.5 * (1 - 0.58 / 1.8), abs=0.06)
