"""Kinds of motion, zoom, pins, parts, limits and the layer."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector
from support import scenes
from support.footage import causes, inventory, keys_of, watch

from camon_addon import api
from camon_addon.blender.properties.camera_layer import layer_of


@pytest.fixture
def walk(scene):
    hero, camera = scenes.stage()
    scenes.follow(hero, [(-3, 0), (3, 0)], speed=1.2)
    return hero, camera, api.add_shot(hero)


def pin(frame, eye, look_at, roll=0.0):
    scene = bpy.context.scene
    scene.frame_set(frame)
    turn = (Vector(look_at) - Vector(eye)).to_track_quat("-Z", "Y").to_matrix()
    turn = turn @ turn.Rotation(roll, 3, "Z")
    scene.camera.location, scene.camera.rotation_euler = eye, turn.to_euler()
    bpy.ops.camon.pin_add()
    return np.array(scene.camera.matrix_basis)


def accelerations(footage):
    return np.linalg.norm(np.diff(footage.eyes, 2, axis=0), axis=1) * 900


@pytest.mark.parametrize("motion", ["STATIC", "PAN"])
def test_a_tripod_is_placed_for_the_whole_shot(walk, motion):
    hero, _, shot = walk
    scenes.wall((0.5, -1), (9, -1), height=9)  # the best place for the first frame would lose the end of the walk
    shot.motion = motion
    report = api.solve_shot(shot)
    footage = watch(hero)
    assert np.ptp(footage.eyes, axis=0).max() == 0
    assert (footage.turns.max() == 0) == (motion == "STATIC")
    assert footage.framed
    assert report.visibility > 0.99


@pytest.mark.parametrize("pinned", [False, True])
def test_a_dolly_is_straight(walk, pinned):
    hero, _, shot = walk
    shot.motion = "DOLLY"
    poses = {frame: pin(frame, (x, -4, 1.5), (x, 0, 1)) for frame, x in ((20, -2), (130, 2)) if pinned}
    report = api.solve_shot(shot)
    footage = watch(hero)
    along, across, _ = np.linalg.svd(footage.eyes - footage.eyes.mean(axis=0))[1]
    assert along > 10 > 0.01 > across
    assert footage.framed
    assert report.fitness > (0.8 if pinned else 0.95)
    for frame, pose in poses.items():
        assert footage.poses[frame - 1] == pytest.approx(pose, abs=1e-3)


def test_an_orbit_keeps_its_distance_and_takes_the_open_side(scene):
    hero, _ = scenes.stage()
    scenes.wall((-9, -1), (9, -1), height=9)
    shot = api.add_shot(hero)
    shot.motion, shot.orbit_angle, scene.frame_end = "ORBIT", math.radians(120), 120
    report = api.solve_shot(shot)
    footage = watch(hero)
    assert np.ptp(np.linalg.norm(footage.eyes - footage.centres, axis=1)) < 0.02
    assert np.ptp(np.unwrap(footage.azimuths, period=360)) == pytest.approx(120, abs=1)
    assert (report.visibility, footage.crossings) == (pytest.approx(1), 0)


@pytest.mark.parametrize("end_to_end", [False, True])
def test_the_camera_stays_on_a_closed_curve(walk, end_to_end):
    hero, _, shot = walk
    bpy.ops.curve.primitive_nurbs_circle_add(radius=5, location=(0, 0, 1.5), rotation=(0, 0, 1))
    shot.motion, shot.curve, shot.end_to_end = "CURVE", bpy.context.object, end_to_end
    shot.curve.data.bevel_depth, shot.curve.hide_viewport = 0.3, True
    report = api.solve_shot(shot)
    footage = watch(hero)
    assert np.linalg.norm(footage.eyes - (0, 0, 1.5), axis=1) == pytest.approx(5, abs=0.02)
    assert report.visibility > 0.99
    if end_to_end:
        assert footage.speeds == pytest.approx(2 * math.pi, rel=0.05)
    else:
        assert report.fitness > 0.88
        assert accelerations(footage).max() < 4


def test_zoom_holds_the_size_within_its_range(scene):
    hero, camera = scenes.stage()
    scenes.follow(hero, [(0, 0), (0, 6)], speed=1.2)
    shot = api.add_shot(hero)
    shot.motion, shot.use_zoom, shot.lens_min, shot.lens_max = "PAN", True, 20, 60
    pin(1, (0, -4, 1.5), (0, 0, 0.9))
    report = api.solve_shot(shot)
    keys, sizes = keys_of(camera.data), watch(hero).sizes
    lenses = [lens for _, lens in keys["lens", 0]]
    assert 19.9 < min(lenses) < 30 < 45 < max(lenses) < 60.2
    assert sizes[45:] == pytest.approx(0.5, abs=0.04)
    assert report.scores[1].score == pytest.approx(1 - np.abs(sizes / 0.5 - 1).mean(), abs=0.01)
    api.solve_shot(shot)
    assert keys_of(camera.data) == keys


def test_the_move_passes_smoothly_through_pins(walk):
    hero, _, shot = walk
    api.solve_shot(shot)
    poses = {40: pin(40, (-4, -7, 3), (-1, 0, 1), roll=0.2), 120: pin(120, (4, -3, 0.8), (2, 0, 1))}
    report = api.solve_shot(shot)
    footage = watch(hero)
    for frame, pose in poses.items():
        assert footage.poses[frame - 1] == pytest.approx(pose, abs=1e-3)
    assert accelerations(footage).max() < 6
    assert np.abs(np.diff(footage.turns)).max() < 0.2
    assert report.cuts == ()


@pytest.mark.parametrize("stored", [True, False])
def test_a_part_joins_the_rest_without_a_kink(walk, stored):
    hero, _, shot = walk
    api.solve_shot(shot)
    before = watch(hero)
    if stored:
        shot.subjects[0].size, shot.part_start, shot.part_end = 0.3, 33, 125
        bpy.ops.camon.solve_part()
    else:
        api.solve_camera(hero, size=0.3, frames=(33, 125))
    after = watch(hero)
    outside = np.r_[0:33, 124:151]
    assert after.poses[outside] == pytest.approx(before.poses[outside], abs=0.01)
    # Both joins hold the old size of 0.5, and the goals give way for 1.2 s at each. In the 3 s between them a smooth
    # move only gets to 0.43, not to the wanted 0.3.
    assert after.sizes[79] < 0.44
    assert accelerations(after).max() < 4
    assert np.abs(np.diff(after.turns)).max() < 0.05
    if stored:
        report = api.solve_shot(shot, frames=(33, 125))
        assert np.array(report.path) == pytest.approx(watch().eyes, abs=1e-4)


@pytest.mark.parametrize("solver", ["HYBRID", "REACTIVE", "PARETO", "FOLLOW"])
def test_every_solver_keeps_between_the_height_limits(walk, solver):
    _, _, shot = walk
    shot.solver, shot.use_min_height, shot.min_height, shot.use_max_height, shot.max_height = (
        solver,
        True,
        2.5,
        True,
        2.8,
    )
    api.solve_shot(shot)
    assert watch().eyes[:, 2] == pytest.approx(2.65, abs=0.17)


@pytest.mark.parametrize("motion", ["FREE", "PAN", "DOLLY"])
@pytest.mark.parametrize("mode", ["INSIDE", "OUTSIDE"])
def test_the_camera_keeps_to_its_side_of_a_volume(walk, motion, mode):
    _, _, shot = walk
    shot.motion, shot.subjects[0].use_view, shot.subjects[0].azimuth = motion, True, -math.pi / 2
    centre, size = ((6, 7, 2), (2, 3, 2)) if mode == "INSIDE" else ((0, -4, 2), (4, 3, 4))
    limit = shot.volume_limits.add()
    limit.volume, limit.mode = scenes.box("Volume", size, centre), mode
    limit.volume.hide_render = mode == "OUTSIDE"
    report = api.solve_shot(shot)
    depth = (np.array(size) / 2 - np.abs(watch().eyes - centre)).min(axis=1)
    assert (depth if mode == "INSIDE" else -depth).min() > -0.02
    assert report.visibility > 0.99
    assert "limit" not in [stretch.kind for stretch in report.weak_stretches], causes(report)


def test_the_layer_survives_solving(walk):
    _, camera, shot = walk
    api.solve_shot(shot)
    plain, keys = watch().poses, keys_of(camera)
    bpy.ops.camon.layer_add()
    layer = layer_of(camera)
    layer.rotation_euler.z, layer.location.y = 0.2, 0.1
    api.solve_shot(shot)
    assert keys_of(camera) == keys
    assert watch().poses == pytest.approx(plain @ np.array(layer.matrix_basis), abs=1e-4)
    steady = watch().turns
    layer.camon.shake = math.radians(1)
    api.solve_shot(shot)
    assert 0.05 < np.abs(watch().turns - steady).mean() < 1


def in_a_wall(shot):
    scenes.box("Tower", (2, 2, 4), (0, -4, 2))
    pin(30, (0, -4, 2), (0, 0, 1))


def too_far(shot):
    shot.use_top_speed, shot.top_speed = True, 1
    pin(10, (0, -4, 2), (0, 0, 1))
    pin(30, (0, 9, 2), (0, 0, 1))


def two_tripods(shot):
    shot.motion = "PAN"
    pin(10, (0, -4, 2), (0, 0, 1))
    pin(30, (1, -4, 2), (0, 0, 1))


def open_volume(shot):
    bpy.ops.mesh.primitive_plane_add()
    shot.volume_limits.add().volume = bpy.context.object


def setting(**values):
    return lambda shot: [setattr(shot, name, value) for name, value in values.items()]


@pytest.mark.parametrize(
    ("contradict", "message"),
    [
        (in_a_wall, "inside 'Tower' at the pin at frame 30"),
        (too_far, "No free path reaches the pin at frame 30"),
        (two_tripods, "Pan motion cannot pass through the pin at frame 30"),
        (open_volume, "'Plane' encloses nothing"),
        (setting(motion="CURVE"), "needs a curve"),
        (setting(motion="ORBIT", solver="FOLLOW"), "Follow solver cannot do Orbit"),
        (setting(use_min_height=True, min_height=5, use_max_height=True), "lowest height is above"),
        (setting(locked=True), "locked"),
    ],
)
def test_contradictions_name_the_shot_and_the_cause(walk, contradict, message):
    contradict(walk[2])
    before = inventory()
    with pytest.raises(api.CamOnError, match=f"^Shot 1: .*{message}"):
        api.solve_shot(walk[2])
    assert inventory() == before
