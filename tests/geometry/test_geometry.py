"""Lenses, rotations, keyframe fitting and ray casting agree with Blender and with each other."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Euler, Vector
from scipy.spatial.transform import Rotation
from support import scenes

from camon_addon.blender.scene.camera import CameraTrack
from camon_addon.blender.scene.ray_casters import FALLBACK, choose_caster
from camon_addon.blender.scene.surfaces import MeshReader
from camon_addon.geometry.arrays import RowLog
from camon_addon.geometry.coarsening import coarsened
from camon_addon.geometry.curves import fit_keys
from camon_addon.geometry.lens import Lens
from camon_addon.geometry.meshes import Mesh, farthest_first, join
from camon_addon.geometry.rays import obstacles
from camon_addon.geometry.rays.world import World
from camon_addon.geometry.rotations import from_channels, level_rotation, to_channels
from camon_addon.optimize.evolution import EVALUATIONS, POPULATION, evolve
from camon_addon.shots.goals import GOALS

FIRST = np.array([0])
seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
@pytest.mark.parametrize("output", [(1920, 1080, 1, 1), (1080, 1920, 1, 1), (1000, 900, 1, 2), (720, 480, 1.5, 1)])
def test_projection_agrees_with_blender(scene, fit, output):
    render, camera = scene.render, scenes.camera()
    render.resolution_x, render.resolution_y, render.pixel_aspect_x, render.pixel_aspect_y = output
    camera.data.sensor_fit, camera.data.shift_x, camera.data.shift_y = fit, 0.2, -0.1
    camera.rotation_euler = (1.4, 0.1, 0.3)
    track = CameraTrack(camera, scene)
    track.record(bpy.context.evaluated_depsgraph_get(), camera)
    pose, points = np.array(camera.matrix_world, dtype=float), np.random.default_rng(0).uniform(-2, 2, (1, 20, 3))
    ours = track.lens().project(FIRST, pose[None, None, :3, 3], pose[None, None, :3, :3], points)
    blenders = [world_to_camera_view(scene, camera, Vector(point))[:] for point in points[0]]
    assert pytest.approx(np.array(blenders), abs=1e-3) == np.array(ours)[..., 0, 0].T


@given(seeds)
def test_aim_puts_a_point_where_it_is_wanted(seed):
    rng = np.random.default_rng(seed)
    lens = Lens(rng.uniform(0.7, 3, (1, 2)), rng.uniform(0.4, 0.6, (1, 2)), np.array([0.01]), np.array([100.0]))
    point, wanted = (
        np.array([[[*Euler((0, 0, seed)).to_matrix().col[0][:2], rng.uniform(-0.5, 0.5)]]]),
        rng.random((1, 2)),
    )
    rotation = level_rotation(lens.aim(FIRST, point, wanted[None]))
    seen = lens.project(FIRST, np.zeros((1, 1, 3)), rotation, point)
    assert [seen.x.item(), seen.y.item()] == pytest.approx(wanted[0], abs=1e-6)
    assert rotation[0, 0, 2, 0] == 0


@given(seeds, st.sampled_from(["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE"]))
def test_rotation_channels_round_trip_as_blender_reads_them(seed, mode):
    tumble = Rotation.from_rotvec(
        np.random.default_rng(seed).normal(0, 0.02, (300, 3)).cumsum(axis=0).cumsum(axis=0) / 9
    )
    values = to_channels(tumble.as_matrix(), mode)
    assert from_channels(values, mode) == pytest.approx(tumble.as_matrix(), abs=1e-6)
    if len(mode) == 3:
        assert np.array(Euler(values[-1], mode).to_matrix()) == pytest.approx(tumble[-1].as_matrix(), abs=1e-4)
    if mode == "QUATERNION":
        assert np.abs(np.diff(values, axis=0)).max() < 0.5


@given(seeds, st.integers(1, 200))
def test_keys_stay_true_to_any_samples_and_step_at_cuts(seed, count):
    samples = np.random.default_rng(seed).normal(size=(count, 3)).cumsum(axis=0)
    cuts = (count // 2,) if count > 1 and seed % 2 else ()
    keys = fit_keys(samples, cuts, fine=0.01, coarse=0.8)
    assert np.linalg.norm(keys.at_frames(count) - samples, axis=1).max() <= 0.8
    assert keys.times[keys.held].tolist() == [time for cut in cuts for time in (cut - 1, cut - 0.5)]


def test_a_smooth_curve_needs_few_keys():
    samples = np.sin(np.arange(600)[:, None] / [40, 60, 90])
    keys = fit_keys(samples, (), fine=0.002, coarse=0.1)
    assert len(keys.times) < 40
    assert np.abs(keys.at_frames(600) - samples).max() <= 0.002


def test_both_casters_agree_however_scenery_is_chunked(monkeypatch):
    rng = np.random.default_rng(1)
    corners = rng.uniform(-5, 5, (400, 1, 3)) + rng.normal(0, 0.6, (400, 3, 3))
    placed = [obstacles.PlacedMesh("Soup", Mesh(corners.reshape(-1, 3), np.arange(1200).reshape(-1, 3)), np.eye(4))]
    reach, (starts, ends) = np.array([[-9.0] * 3, [9.0] * 3]), rng.uniform(-5, 5, (2, 1, 500, 3))
    whole = World(list(obstacles.still_chunks(placed, reach, True)), 1, FALLBACK)
    monkeypatch.setattr(obstacles, "CHUNK_TRIANGLES", 60)
    chunks = list(obstacles.still_chunks(placed, reach, True))
    chunked = World(chunks, 1, choose_caster())
    assert len(chunks) == 8
    assert chunked.caster.name == "embree"
    assert 0.2 < whole.collides(FIRST, starts, ends).mean() < 0.9
    assert (whole.collides(FIRST, starts, ends) == chunked.collides(FIRST, starts, ends)).all()
    first, second = (world.first_hits(FIRST, starts, ends) for world in (whole, chunked))
    assert np.array(first[1:]) == pytest.approx(np.array(second[1:]), abs=1e-4)
    assert whole.nearest(FIRST, starts, 1)[0] == pytest.approx(chunked.nearest(FIRST, starts, 1)[0], abs=1e-5)


@pytest.mark.parametrize(
    ("goal", "wanted", "measured", "expected"),
    [
        ("visibility", 0, 0.25, 0.75),
        ("size", 0.5, 0.4, 0.8),
        ("size", 0.2, 0.9, 0),
        ("view", np.radians([170, 0]), np.radians([-145, 90]), 0.75 * 0.5),
        ("position", (0, 0), (0.5, 0.5), 0.5),
    ],
)
def test_each_goal_scores_its_measure_as_documented(goal, wanted, measured, expected):
    assert GOALS[goal].load().score(np.array([wanted]), np.array([measured])) == pytest.approx([expected])


def test_evolution_climbs_wherever_the_origin_is_and_survives_a_plateau():
    def run(centre, fitness):
        return evolve(lambda eyes: fitness(eyes - centre), centre, 3.0, centre, np.random.default_rng(0))

    def hill(offsets):
        return 0.99 / (1 + np.linalg.norm(offsets - [2, 1, 0], axis=1))

    near, far = run(np.zeros(3), hill)[0], run(np.full(3, 5000.0), hill)[0] - 5000
    assert near == pytest.approx([2, 1, 0], abs=0.1)
    assert far == pytest.approx(near, abs=1e-6)
    counts = []
    place, fitness = run(np.zeros(3), lambda offsets: counts.append(len(offsets)) or np.zeros(len(offsets)))
    assert np.isfinite(place).all()
    assert fitness == 0
    assert (counts[:2], sum(counts)) == ([POPULATION, 90], EVALUATIONS)


@pytest.mark.parametrize("is_flat_shaded", [False, True])
def test_a_coarse_body_hides_the_same_and_its_legs_still_part(scene, is_flat_shaded):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=6)
    ball = MeshReader().read(bpy.context.object)
    legs = join([Mesh(ball.vertices * (0.1, 0.1, 0.9) + (x, 0, 0), ball.triangles) for x in (-0.101, 0.101)])
    if is_flat_shaded:  # as glTF stores it: no two triangles share a vertex
        legs = Mesh(legs.vertices[legs.triangles.ravel()], np.arange(legs.triangles.size).reshape(-1, 3))
    kept, coarser = coarsened(legs)
    assert len(coarser.triangles) < len(legs.triangles) / 10
    apart = legs.vertices + np.sign(legs.vertices[:, :1]) * (0.3, 0, 0)
    starts = np.random.default_rng(0).uniform((-0.6, -1, -1), (0.6, -1, 1), (4000, 3)).astype(np.float32)
    rays = starts, np.tile(np.float32([0, 2, 0]), (len(starts), 1)), np.ones(len(starts), np.float32)
    fine, coarse = (
        choose_caster().ray_tree(mesh).blocked(*rays)
        for mesh in (Mesh(apart, legs.triangles), Mesh(apart[kept], coarser.triangles))
    )
    assert not (coarse & ~fine).any() and coarse.sum() > 0.95 * fine.sum()


def test_a_row_log_joins_its_rows_in_the_type_of_the_first():
    log, rows = RowLog(), np.arange(24.0).reshape(4, 2, 3)
    assert not log
    log.extend(rows[:1].swapaxes(1, 2))
    log.extend(rows[1:].swapaxes(1, 2).astype(np.float32))
    assert log and log.rows().tolist() == rows.swapaxes(1, 2).tolist()


def test_the_first_samples_of_a_body_are_its_middle_and_its_ends():
    heights = np.linspace(0, 2, 21)
    order = farthest_first(heights[:, None] * (0, 0, 1))
    assert heights[order[0]] == 1 and set(heights[order[1:3]]) == {0, 2}
    assert sorted(order) == list(range(21))
