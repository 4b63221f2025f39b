"""Levels as scene objects: making, reading and checking them."""

import json
import math
import struct
import sys

import bmesh
import bpy
import numpy as np
import pytest
from support import levels, scenes
from support.footage import inventory

from camon_addon import api
from camon_addon.blender.levels import creating
from camon_addon.blender.levels.reading.reader import read_scene
from camon_addon.core.progress import drain
from camon_addon.levels import model
from camon_addon.levels.check.checks import check_level
from camon_addon.levels.director.situation import Instant, LevelIndex, Sighting, Situation
from camon_addon.levels.director.zone_query import Query

L_SHAPE = [(0, 0, 0), (4, 0, 0), (4, 1, 0), (1, 1, 0), (1, 4, 0), (0, 4, 0)]


def level_of():
    return drain(read_scene(bpy.context.view_layer)).level


def zones_at(*point):
    level = level_of()
    instant = Instant(LevelIndex(level), Situation({"": Sighting(point)}), 0, 1)
    return sorted(hit.source for hit in Query(level).hits(instant))


def draw_zone(outline=L_SHAPE):
    bpy.ops.camon.zone_draw(points=[{"name": "", "location": corner} for corner in outline], height=3)
    return bpy.context.active_object


def kinds():
    return [problem.kind for problem in api.check_level()]


def test_concave_turned_mirrored_parented_and_stacked_zones_hold_the_right_points(scene):
    zone = draw_zone()
    assert [zones_at(*point) for point in ((3, 0.5, 1), (3, 3, 1), (0.5, 3, 0), (0.5, 3, 3.1))] == [
        ["zone"],
        [],
        ["zone"],
        [],
    ]
    bpy.ops.object.duplicate()
    upstairs = bpy.context.active_object
    upstairs.location.z = 3.2
    assert (zones_at(0.5, 3, 1), zones_at(0.5, 3, 4)) == (["zone"], ["zone-001"])
    zone.parent = scenes.add_object("Wing", None, (10, 0, 0))
    zone.parent.rotation_euler.z, zone.parent.scale.x = math.pi / 2, -2
    zone.hide_viewport = zone.parent.hide_viewport = True
    assert [zones_at(*point) for point in ((9.5, -7, 1), (7, -1, 1), (7, -6, 1))] == [["zone"], ["zone"], []]
    assert kinds() == []


def test_ids_survive_renaming_duplicating_and_saving(scene, tmp_path):
    zone = draw_zone()
    api.export_level(tmp_path / "a.camon.json")
    bpy.ops.object.duplicate()
    zone.name, bpy.context.active_object.name = "Zu", "Ábaco"
    assert {zone.id: zone.name for zone in level_of().zones} == {"zone": "Zu", "abaco": "Ábaco"}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert {zone.id: zone.name for zone in level_of().zones} == {"zone": "Zu", "abaco": "Ábaco"}


@pytest.mark.parametrize("link", [False, True])
def test_appended_linked_and_instanced_rooms_bring_their_own_cameras(scene, tmp_path, link):
    draw_zone()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "room.blend"), link=link) as (_, wanted):
        wanted.collections = [creating.COLLECTION]
    for name, x in (("West", -10), ("East", 10)):
        placed = scenes.add_object(name, None, (x, 0, 0))
        placed.instance_type, placed.instance_collection = "COLLECTION", wanted.collections[0]
    level = level_of()
    assert [(zone.id, zone.camera) for zone in level.zones] == [
        (f"{n}/zone", f"{n}/zone-camera") for n in ("east", "west")
    ]
    assert level.cameras[0].pose.position.x - level.cameras[1].pose.position.x == pytest.approx(20)
    assert zones_at(10.5, 3, 1) == ["east/zone"]


def test_any_closed_mesh_is_a_zone_with_its_modifiers_and_can_be_released(scene):
    bpy.ops.mesh.primitive_torus_add(major_radius=3, minor_radius=1, location=(5, 0, 0))
    ring = bpy.context.active_object
    bpy.ops.camon.part_assign(role="ZONE")
    ring.modifiers.new("Twin", "ARRAY").relative_offset_displace = (1.5, 0, 0)
    assert [bool(zones_at(x, 0, 0)) for x in (2, 5, 14, 17)] == [True, False, True, False]
    bpy.ops.camon.part_assign(role="NONE")
    assert (ring.hide_render, len(ring.modifiers), len(ring.users_collection), level_of().zones) == (False, 1, 1, ())


def add_one_of_each():
    draw_zone()
    bpy.ops.camon.zone_add()
    bpy.ops.camon.rail_draw(points=[{"name": "", "location": point} for point in L_SHAPE[:3]])
    for kind in ("GRADIENT", "PAINTING"):
        bpy.ops.camon.field_add(kind=kind)
    for kind in ("FIXED", "ANIMATED", "DYNAMIC", "OVERRIDE"):
        bpy.ops.camon.game_camera_add(kind=kind)
    bpy.ops.camon.target_add()
    bpy.ops.camon.group_add()


def glb_meshes(path):
    bpy.ops.export_scene.gltf(filepath=str(path))
    data = path.read_bytes()
    return [mesh["name"] for mesh in json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["meshes"]]


def test_parts_are_no_geometry_in_gltf_or_fbx(scene, tmp_path):
    scenes.floor()
    add_one_of_each()
    scenes.select(bpy.data.objects["Zone"])
    bpy.ops.object.duplicate()
    assert glb_meshes(tmp_path / "a.glb") == ["Floor"]
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    assert [obj.name for obj in bpy.data.objects if obj.type == "MESH" and obj.data.vertices] == ["Floor"]


def test_parts_from_another_file_are_no_geometry_in_gltf(scene, tmp_path):
    scenes.floor()
    draw_zone()
    bpy.data.collections.remove(bpy.data.collections["glTF_not_exported"])
    addon = bpy.context.preferences.addons.new()
    addon.module = "camon_extension"
    try:
        assert glb_meshes(tmp_path / "a.glb") == ["Floor"]
    finally:
        bpy.context.preferences.addons.remove(addon)


def test_parts_block_no_shot_and_a_solve_takes_no_game_camera(scene):
    scenes.floor()
    scenes.follow(scenes.hero(), [(0, 0), (8, 0)], 4)
    add_one_of_each()
    report = api.solve_camera("Hero", view="left")
    assert (report.visibility, scene.camera.camon.part.role) == (1, "NONE")
    bpy.ops.camon.rail_from_shot()
    rail = next(rail for rail in level_of().rails if rail.id == "shot-1-rail")
    assert np.linalg.norm(np.array(report.path)[:, None] - rail.points, axis=2).min(axis=1).max() < 0.12


@pytest.mark.parametrize("kind", ["bezier_circle", "nurbs_circle", "nurbs_path", "poly"])
def test_any_curve_is_a_rail_sampled_by_arc_length(scene, kind):
    getattr(bpy.ops.curve, f"primitive_{kind.replace('poly', 'nurbs_path')}_add")(radius=3)
    curve = bpy.context.active_object
    curve.scale.x = 2
    if kind == "poly":
        curve.data.splines[0].type = "POLY"
    bpy.ops.camon.game_camera_add(kind="DYNAMIC")
    bpy.context.active_object.camon.part.camera.dynamics.rail = curve
    (rail,) = level_of().rails
    gaps = np.linalg.norm(np.diff(rail.points + rail.points[:1] * rail.closed, axis=0), axis=1)
    assert (rail.closed, curve.hide_render) == ("circle" in kind, True)
    assert 0.095 < gaps.min() <= gaps.max() < min(0.1002, gaps.min() + 0.001)


def test_lengths_are_metres_whatever_the_scenes_unit(scene):
    scene.unit_settings.scale_length = 0.01
    bpy.ops.camon.zone_add()
    level = level_of()
    assert np.ptp(level.zones[0].vertices, axis=0) == pytest.approx((6, 6, 3))
    assert (level.cameras[0].dynamics.distance, level.cameras[0].near) == (6, 0.1)


def test_objects_that_join_a_level_in_centimetres_get_defaults_in_metres(scene):
    scene.unit_settings.scale_length = 0.01
    camera, rail = scenes.camera(), scenes.add_object("Rail", bpy.data.curves.new("Rail", "CURVE"))
    camera.camon.part.camera.dynamics.least_distance = 50
    scenes.select(camera)
    bpy.ops.camon.part_assign(role="CAMERA")
    camera.camon.part.camera.dynamics.rail = rail
    level = level_of()
    assert (level.cameras[0].dynamics.distance, level.cameras[0].dynamics.least_distance) == (6, 0.5)
    assert (level.rails[0].spacing, level.rails[0].speed_limit) == (0.1, 8)
    assert scene.camon.level.respawn_jump == pytest.approx(500)


def test_the_check_calls_what_has_no_name_by_its_id():
    items = model.Rail("bare"), model.Group("nobody"), model.Camera("still", kind="animated")
    problems = drain(check_level(levels.level(*items)))
    assert [problem.message.split("'")[1] for problem in problems] == ["bare", "nobody", "still"]


def test_a_target_follows_a_character_or_a_bone(scene):
    hero = scenes.hero((2, 3, 0))
    scenes.select(hero)
    bpy.ops.camon.target_add()
    (target,) = level_of().targets
    assert (target.node, target.position, target.offset, target.radius) == ("Hero", (2, 3, 0), (0, 0, 0.9), 0.9)
    bpy.ops.object.armature_add(location=(5, 0, 2))
    bpy.ops.object.mode_set(mode="POSE")
    bpy.context.object.data.bones.active = bpy.context.object.data.bones[0]
    bpy.ops.camon.target_add()
    assert level_of().targets[0][2:5] == ("Armature", "Bone", (5, 0, 2))


def test_a_painted_field_shows_its_faces_only_while_it_is_painted(scene):
    bpy.ops.camon.field_add(kind="PAINTING")
    field = bpy.context.active_object
    for is_painting in (True, False):
        bpy.ops.camon.field_paint()
        assert bool(field.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons) == is_painting
    assert field.vertex_groups.active.name == field.camon.part.region.layers[1].vertex_group
    bpy.ops.camon.part_item_remove()
    assert [set(layer.weights) for layer in level_of().paintings[0].layers] == [{1}]


def test_the_check_finds_each_fault_and_a_click_selects_it(scene, tmp_path):
    bpy.data.objects.remove(draw_zone().camon.part.region.camera)
    draw_zone([(10, 0, 0), (14, 4, 0), (14, 0, 0), (10, 3, 0)])
    holed = draw_zone(np.add(L_SHAPE, (20, 0, 0)).tolist())
    builder = bmesh.new()
    builder.from_mesh(holed.data)
    builder.faces.remove(next(iter(builder.faces)))
    builder.to_mesh(holed.data)
    creating.new_object(scene, "Rail", bpy.data.curves.new("Rail", "CURVE"), "RAIL")
    creating.add_layer(creating.new_floor(scene, "Bare", (40, 0, 0), (4, 4)), holed.camon.part.region.camera)
    found = {problem.kind: problem.ids for problem in api.check_level()}
    assert found == {
        "no_camera": ("zone",),
        "crossing_zone": ("zone-001",),
        "open_zone": ("zone-002",),
        "empty_rail": ("rail",),
        "no_weights": ("bare",),
    }
    for index, problem in enumerate(scene.camon.level.problems):
        bpy.ops.camon.problem_select(index=index)
        assert [obj.name in problem.message for obj in bpy.context.selected_objects] == [True]
    with pytest.raises(RuntimeError, match=r"Nothing was exported.*4 more"):
        bpy.ops.camon.level_export(filepath=str(tmp_path / "a.camon.json"))
    assert not list(tmp_path.iterdir())


def two_rooms(scene, eyes):
    scenes.floor()
    scene.camon.level.player = scenes.hero()
    zones = [creating.new_box(scene, name, "ZONE", (x, 0, 0), (6, 6, 3)) for name, x in (("Hall", -3), ("Vault", 3))]
    for zone, eye in zip(zones, eyes, strict=True):
        zone.camon.part.region.camera = creating.new_camera(scene, "Camera", "FIXED", eye, (0, 0, 1))
    return [zone.camon.part.region.camera for zone in zones]


def test_the_check_warns_of_a_fragile_blend(scene):
    two_rooms(scene, [(0, -8, 2), (0.2, 8, 2)])
    assert kinds() == ["fragile_blend"]


def test_the_check_names_the_zones_of_a_blend_through_a_wall(scene):
    cameras = two_rooms(scene, [(-4, -6, 2), (4, -6, 2)])
    assert kinds() == []
    wall = scenes.wall((0, -4), (0, -12))
    (problem,) = api.check_level()
    assert all(name in problem.message for name in ("'Hall'", "'Vault'", "'Wall'"))
    wall.scale.x = 4  # now the player cannot cross either
    assert kinds() == []
    wall.scale.x = 1
    for camera in cameras:
        camera.camon.part.camera.blend.time = 0
    assert kinds() == []


def test_a_failed_drawing_and_newer_data_change_nothing(scene):
    before = inventory()
    with pytest.raises(RuntimeError, match="not in one line"):
        draw_zone([(0, 0, 0), (1, 1, 0), (2, 2, 0)])
    assert inventory() == before
    draw_zone().camon.part.format_version = 99
    with pytest.raises(api.CamOnError, match="newer version"):
        api.check_level()
    assert not bpy.ops.camon.camera_from_view.poll()


def test_the_overlay_sketches_zones_in_their_cameras_colours(scene):
    scene.camon.level.player = scenes.hero((9, 0, 0))
    add_one_of_each()
    bpy.data.objects["Zone Camera"].color = (0, 0, 1, 1)
    bpy.data.objects["Zone"].camon.part.region.priority = 7
    overlay = sys.modules["camon_extension.panels.levels.overlay"]
    overlay.refresh()
    sketch = overlay._state.sketch
    assert "Zone  (7)" in [text for _, text, _ in sketch.labels]
    assert [len(rows) for rows in sketch.lines if (rows[:, 3:6] == (0, 0, 1)).all()] == [2 * 18, 2]  # outline and link
    assert (len(sketch.faces), len(sketch.dollies)) == (4, 1)
