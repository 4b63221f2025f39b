"""Place Cameras, for the whole floor and for one zone."""

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from support import scenes
from support.footage import inventory

from camon_addon import api
from camon_addon.blender.floors import place_cameras
from camon_addon.blender.levels import creating
from camon_addon.blender.levels.reading.reader import read_scene
from camon_addon.cli.main import main
from camon_addon.core.progress import drain
from camon_addon.floors.placement import corridor_ends, zone_outlines
from camon_addon.levels.director.director import Director
from camon_addon.levels.director.situation import Sighting
from camon_addon.levels.vectors import cross


@pytest.fixture
def settings(scene):
    scene.camon.level.player = scenes.hero()
    scene.camon.level.floor.use_grid, scene.camon.level.floor.grid = True, 0.35
    return scene.camon.level.floor


def room(left, right, half=3.0, z=0.0):
    for height in (z - 0.1, z + 3.4):
        scenes.box("Slab", (right - left, 2 * half, 0.2), ((left + right) / 2, 0, height))
    for wall in scenes.walls([(left, -half), (right, -half), (right, half), (left, half)], 3.4):
        wall.location.z += z


def two_rooms():
    room(-3, 9)
    scenes.wall((3, -3), (3, 1), 3.4)


def level():
    return drain(read_scene(bpy.context.view_layer)).level


def views_at(points):
    reading = drain(read_scene(bpy.context.view_layer, with_scenery=True))
    director, at_rest = Director(reading.level), reading.situation_at(reading.recording.rest)
    for point in points:
        director.reset()
        yield director.step(at_rest._replace(targets={reading.level.player: Sighting(tuple(point))}), 0)


def well_seen(low, high):
    """The share of random places at which Blender's own rays find the player in frame, in sight and large enough."""
    points, scene, good = np.random.default_rng(1).uniform(low, high, (150, 3)), bpy.context.scene, []
    views = list(views_at(points))
    scene.camon.level.player.hide_set(True)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for point, view in zip(points, views, strict=True):
        lines = point + np.linspace(0.05, 1.75, 10)[:, None] * (0, 0, 1) - view.position
        x, y, depth = np.array([cross(view.forward, view.up), view.up, view.forward]) @ lines.T
        x, y = np.array([x * 9 / 16, y]) / depth / np.tan(np.radians(view.vertical_fov) / 2)
        met = [scene.ray_cast(depsgraph, view.position, line, distance=np.linalg.norm(line))[0] for line in lines]
        good.append(np.mean(~np.array(met) & (abs(x) < 1) & (abs(y) < 1)) >= 0.8 and np.ptp(y) / 2 >= 0.12)
        assert view.forward[2] >= -np.sin(np.radians(60)) and 30 <= view.vertical_fov <= 70
    scene.camon.level.player.hide_set(False)
    return np.mean(good)


@pytest.mark.parametrize(("kind", "kinds"), [("PANNING", {"dynamic"}), ("FIXED", {"fixed"})])
def test_few_cameras_cover_two_rooms_and_pass_the_audit(settings, kind, kinds):
    two_rooms()
    settings.kind = kind
    assert bpy.ops.camon.level_place() == {"FINISHED"}
    cameras = level().cameras
    assert len(cameras) <= 6 and {camera.kind for camera in cameras} == kinds
    assert min(well_seen((-2.7, -2.7, 0), (2.7, 2.7, 0)), well_seen((3.3, -2.7, 0), (8.7, 2.7, 0))) >= 0.96
    report = api.audit_level()
    assert report.good_share >= 0.98
    assert {problem.kind for problem in report.problems} <= {"reversed_controls", "hidden", "out_of_frame"}
    with pytest.raises(RuntimeError, match="lies in a zone already"):
        bpy.ops.camon.level_place()


def test_no_zone_is_spent_on_a_reversal_where_any_turn_is_allowed(settings):
    room(-3, 3)
    settings.greatest_turn = np.pi
    assert len(api.place_cameras().zones) <= 2 and api.audit_level().problems == []


def test_a_long_corridor_gets_a_rail_at_any_angle_and_scale(scene, settings):
    room(-2, 28, 1.2)
    pivot = scenes.add_object("Pivot", None)
    for obj in scene.objects:
        obj.parent = None if obj == pivot else pivot
    pivot.rotation_euler.z, scene.unit_settings.scale_length = 0.4, 0.5
    placed = api.place_cameras()
    assert len(placed.rails) == 1 and len(placed.cameras) <= 3 and placed.good_share >= 0.98
    assert api.audit_level().good_share >= 0.98
    points = np.array(level().rails[0].points)
    assert np.ptp(points[:, 0]) > 11 and abs(points @ (-np.sin(0.4), np.cos(0.4), 0)).max() < 0.2


def test_one_rail_sees_into_the_nooks_behind_arches_and_looks_ahead(settings):
    room(-1, 26, 2.5)
    for x in (7, 14, 21):
        scenes.wall((x, -2.5), (x, -1.2), 3.4), scenes.wall((x, 1.2), (x, 2.5), 3.4)
    placed = api.place_cameras()
    assert len(placed.rails) == 1 and len(placed.zones) <= 3 and max(abs(p.y) for p in level().rails[0].points) < 0.4
    assert min(zone.dimensions.x * zone.dimensions.y for zone in placed.zones) > 1.5
    assert placed.good_share >= 0.98 and well_seen((7.3, 1.5, 0), (7.8, 2.2, 0)) == 1
    assert all(view.forward[0] > 0.7 for view in views_at([(x, 0, 0) for x in (5, 12, 19)]))


def test_each_branch_of_a_fork_gets_a_rail_that_looks_down_it(settings):
    outline = [(-1.5, -1), (1.5, -1), (1.5, 14), (22, 14), (22, 17), (-22, 17), (-22, 14), (-1.5, 14)]
    scenes.walls(outline, 3.4)
    for z in (-0.1, 3.4):
        scenes.box("Slab", (44, 18, 0.2), (0, 8, z))
    api.place_cameras()
    stem, left, right = views_at([(0, 8, 0), (-12, 15.5, 0), (12, 15.5, 0)])
    assert stem.forward[1] > 0.7 and left.forward[0] < -0.7 and right.forward[0] > 0.7
    assert "reversed_controls" not in {problem.kind for problem in api.audit_level().problems}


def test_two_traces_of_one_passage_are_joined_and_a_crossing_is_not():
    def line(start, end):
        return np.linspace((*start, 0, 2), (*end, 0, 2), 41)

    first, overlapping, across = line((0, 0), (20, 0)), line((38, 0.2), (18, 0.2)), line((20, 1), (20, -19))
    assert len(corridor_ends.joined([first, across], 1.8)) == 2
    (whole,) = corridor_ends.joined([first, overlapping], 1.8)
    assert np.ptp(whole[:, 0]) == 38 and np.abs(np.diff(whole[:, 0])) == pytest.approx(0.5)


def test_each_storey_gets_its_own_cameras(settings):
    room(-3, 3), room(-3, 3, z=3.6)
    settings.starts.add().object = scenes.add_object("Lift", None, (0, 0, 3.6))
    api.place_cameras()
    assert min(well_seen((-2.7, -2.7, z), (2.7, 2.7, z)) for z in (0, 3.6)) >= 0.96


def test_work_made_by_hand_stays_counts_and_is_cut_to_through_a_wall(scene, settings):
    two_rooms()
    own = creating.new_box(scene, "Mine", "ZONE", (0, 0, 0), (6, 6, 3))
    own.camon.part.region.camera = creating.new_camera(scene, "Eye", "DYNAMIC", (2.6, -2.6, 3), (0, 0, 1))
    before = level()
    placed = api.place_cameras()
    after = level()
    assert before.zones[0] in after.zones and len(placed.cameras) <= 2
    assert next(camera for camera in after.cameras if camera.id == "eye")._replace(transitions=()) == before.cameras[0]
    assert {view.camera for view in views_at([(x, y, 0) for x in (-2, 2.9) for y in (-2, 2)])} == {"eye"}
    assert "blend_through_wall" not in {problem.kind for problem in api.audit_level().problems}


def test_open_ground_needs_one_camera_and_the_players_animation_changes_nothing(scene, settings, tmp_path):
    scenes.floor(7)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "still.blend"))
    scenes.animate(scene.camon.level.player, "location", {1: (0, 0, 0), 60: (3, 3, 0)})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "walking.blend"))
    levels = []
    for name, seed in (("still", 0), ("walking", 0), ("still", 1)):
        arguments = [
            "place",
            tmp_path / f"{name}.blend",
            "--player",
            "Hero",
            "--seed",
            seed,
            "--out",
            tmp_path / "o.blend",
        ]
        assert main(list(map(str, arguments))) == 0
        levels.append(level())
    assert levels[0] == levels[1] != levels[2] and len(levels[0].cameras) == len(levels[0].zones) == 1


@pytest.mark.slow
def test_one_zones_camera_follows_the_goals_and_looks_past_a_wall(scene, settings):
    scenes.floor(12)
    scenes.walls([(-3, -3), (3, -3), (3, 3), (-3, 3)], 9)[1].hide_render = True
    bpy.context.scene.objects["Wall.001"].hide_set(True)
    zone = creating.new_box(scene, "Court", "ZONE", (0, 0, 0), (5, 5, 3))
    bpy.context.view_layer.objects.active = zone
    for degrees in (10, 40):
        settings.pitch = np.radians(degrees)
        assert bpy.ops.camon.zone_place() == {"FINISHED"}
        assert -level().cameras[0].pose.pitch == pytest.approx(degrees, abs=7)
        assert well_seen((-2.5, -2.5, 0), (2.5, 2.5, 0)) >= 0.98
    assert len(bpy.data.cameras) == 1
    zone.location.z = 20
    with pytest.raises(api.CamOnError, match="holds no floor"):
        api.place_cameras(zone="Court")


def test_stopping_or_impossible_goals_change_nothing(settings):
    two_rooms()
    before, work = inventory(), place_cameras.place_all(bpy.context.view_layer)
    while next(work).fraction < 0.3:
        pass
    work.close()
    settings.least_size = 1
    with pytest.raises(api.CamOnError, match="Lower Least Size"):
        api.place_cameras()
    assert inventory() == before


def test_a_zone_with_corners_in_line_passes_the_check(scene):
    corners = [(0, 0), (5, -13), (7, -13), (7, -14), (9, -14), (9, -15), (12, -17), (17, -5), (14, 13), (10, 12)]
    corners += [(10, 11), (8, 11), (8, 10), (4, 10), (4, 9), (2, 9), (0, 7)]
    for size in np.linspace(0.25, 0.27, 8):
        zone = creating.new_prism(scene, "Zone", "ZONE", [(9.3 + size * x, 51.7 + size * y, 0) for x, y in corners], 3)
        zone.camon.part.region.camera = scene.camera or scenes.camera()
    assert api.check_level() == []


@given(arrays(bool, (7, 7)))
def test_a_simplified_outline_holds_its_cells_and_no_others(cells):
    from matplotlib.path import Path

    cells[3, 3] = True
    pieces = ndimage.label(np.pad(cells, 1))[0]
    patch = ndimage.binary_fill_holes(pieces == pieces[4, 4])
    kept = (np.argwhere(patch)[:, None] + zone_outlines.CORNERS).reshape(-1, 2)
    others = np.argwhere((pieces > 0) & ~patch) + 0.5
    polygon = Path(zone_outlines._simplified(zone_outlines._traced(patch), kept, others, 3))
    assert polygon.contains_points(np.argwhere(patch) + 0.5).all()
    nudged = others[:, None] + 1e-3 * np.array([(1, 0.3), (-1, -0.3)])
    assert not polygon.contains_points(nudged.reshape(-1, 2)).reshape(-1, 2).all(axis=1).any()


@pytest.mark.slow
@pytest.mark.shared
@pytest.mark.long
def test_the_shared_building_is_covered_and_its_walk_is_seen(shared, judge):
    bpy.ops.wm.open_mainfile(filepath=str(shared / "scenes" / "building.blend"))
    placed = api.place_cameras("Hero")
    assert len(placed.cameras) <= 20 and placed.good_share >= 0.98
    api.play_level()
    figures = judge("Hero")
    assert figures["visibility"] >= 0.95 and figures["cuts"] < 30 and figures["wall_crossings"] == figures["jumps"] == 0


@pytest.mark.shared
@pytest.mark.slow
def test_the_shared_dungeon_gets_few_zones_and_passes_its_audit(shared):
    bpy.ops.wm.open_mainfile(filepath=str(shared / "scenes" / "dungeon.blend"))
    placed = api.place_cameras("Hero")
    assert len(placed.zones) <= 15 and placed.good_share >= 0.98
    assert api.audit_level().problems == []
