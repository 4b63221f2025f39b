"""Large levels: what is refused, and what spares work without changing the result."""

import sys

import bpy
import numpy as np
import pytest
from support import scenes
from support.capped import refusal

from camon_addon.blender.levels import creating
from camon_addon.blender.levels.reading.reader import read_scene
from camon_addon.blender.levels.viewport.sketcher import PARTS_A_STEP, Sketcher
from camon_addon.blender.scene.splines import spline_points
from camon_addon.core.errors import CamOnError
from camon_addon.core.progress import drain

NESTED = """
from camon_addon.blender.levels import creating
asset = scenes.collection("Asset", {part}, link=False)
for _ in range({depth}):
    asset = scenes.collection("Ten", *(scenes.instance(asset) for _ in range(10)), link=False)
scenes.instance(asset)
"""
ZONE = 'creating.new_box(scene, "Zone", "ZONE", (0, 0, 0), (1, 1, 1))'


def zones(scene, count):
    return [creating.new_box(scene, f"Zone {x}", "ZONE", (x, 0, 0), (1, 1, 1)) for x in range(count)]


def read():
    return drain(read_scene(bpy.context.view_layer)).level


def test_instances_of_instances_are_counted_before_they_are_listed():
    message = refusal(NESTED.format(part=ZONE, depth=9) + "api.check_level()")
    assert "1,000,000,000 parts" in message
    assert "up to 50,000" in message


def test_vertices_are_counted_in_every_instance():
    field = 'creating.new_floor(scene, "Field", (0, 0, 0), (1, 1, 1), cells=299)'
    assert "90,000,000 vertices" in refusal(NESTED.format(part=field, depth=3) + "api.check_level()")


def test_frames_are_counted_for_every_platform_that_moves():
    script = f"""{NESTED.format(part=ZONE, depth=3)}
scenes.animate(scene.objects[-1], "location", {{1: (0, 0, 0), 9: (1, 0, 0)}})
scene.frame_end = 100_000
api.play_level(scenes.hero())
"""
    assert "places to record" in refusal(script)


def test_too_many_frames_vertices_or_rail_points_are_refused_by_name(scene):
    rail = creating.new_rail(scene, "Long", [(0, 0, 0), (50_000, 0, 0)])
    with pytest.raises(CamOnError, match=r"Rail 'Long' has [\d,]+ points.*Raise its Spacing"):
        read()
    bpy.data.objects.remove(rail)
    (zone,) = zones(scene, 1)
    zone.modifiers.new("Many", "ARRAY").count = 12_501
    with pytest.raises(CamOnError, match="With its modifiers, 'Zone 0' has 100,008 vertices"):
        read()
    assert list(bpy.data.objects) == [zone]
    zone.modifiers.remove(zone.modifiers["Many"])
    zone.data.vertices.add(100_000)
    with pytest.raises(CamOnError, match="'Zone 0' has 100,008 vertices"):
        read()
    scene.frame_end = 1_000_000
    with pytest.raises(CamOnError, match="1,000,000 frames"):
        drain(read_scene(bpy.context.view_layer, whole_timeline=True))


def test_each_zone_gets_its_own_modifiers(scene):
    for count, zone in enumerate(zones(scene, 3), 1):
        zone.modifiers.new("Longer", "ARRAY").count = count
    assert [np.ptp(zone.vertices, axis=0)[0] for zone in read().zones] == [1, 2, 3]


@pytest.mark.parametrize("kind", ["POLY", "NURBS", "BEZIER"])
@pytest.mark.parametrize("has_shape_key", [False, True])
def test_a_spline_has_the_points_that_blender_evaluates(scene, kind, has_shape_key):
    curve = bpy.data.curves.new("Curve", "CURVE")
    curve.dimensions, spline = "3D", curve.splines.new(kind)
    points = spline.bezier_points if kind == "BEZIER" else spline.points
    points.add(4)
    for point, place in zip(points, np.random.default_rng(0).uniform(1, 2, (5, 4)), strict=True):
        point.co = place[: len(point.co)]
    for point, handle in zip(spline.bezier_points, ("VECTOR", "VECTOR", "AUTO", "AUTO", "FREE"), strict=False):
        point.handle_left_type = point.handle_right_type = handle
    spline.use_cyclic_u, spline.order_u, spline.resolution_u = True, 3, 5
    obj = scenes.add_object("Curve", curve)
    if has_shape_key:
        _, key = obj.shape_key_add(), obj.shape_key_add()
        key.value, key.data[0].co.x = 1, 7
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    expected = np.array([vertex.co[:] for vertex in mesh.vertices])
    assert spline_points(curve, 5) == (pytest.approx(expected), True)
    assert (len(bpy.data.curves), len(bpy.data.objects)) == (1, 1)


def surveyed():
    sketcher = Sketcher(bpy.context.view_layer)
    list(sketcher.survey())
    return sketcher


def drawn(sketch):
    return sorted(rows.tobytes() for rows in (*sketch.lines, *sketch.faces)), sorted(row[1] for row in sketch.labels)


def test_an_edit_or_a_frame_redraws_only_the_parts_that_show_it(scene):
    linked, carried, keyed, _ = zones(scene, 4)
    camera = linked.camon.part.region.camera = creating.camera_over(scene, linked)
    lift = carried.parent = scenes.add_object("Lift", None)
    scenes.animate(keyed, "location", {1: (0, 0, 0), 9: (0, 8, 0)})
    sketcher = surveyed()
    before = list(sketcher.sketch.faces)
    camera.color, lift.location.z = (0, 1, 0, 1), 5
    scene.frame_set(5)
    list(sketcher.update({camera.session_uid, lift.session_uid}, is_new_frame=True))
    assert [new is old for new, old in zip(sketcher.sketch.faces, before, strict=True)] == [False, False, False, True]
    assert drawn(sketcher.sketch) == drawn(surveyed().sketch)


def test_the_overlay_catches_up_with_parts_that_go_in_mid_survey(scene, monkeypatch):
    made, overlay = zones(scene, 2 * PARTS_A_STEP), sys.modules["camon_extension.panels.levels.overlay"]
    monkeypatch.setattr(overlay, "SLICE_SECONDS", -1)
    monkeypatch.setattr(overlay, "PAUSE_SECONDS", 0)
    assert overlay.refresh() == 0
    bpy.data.objects.remove(made[-1])
    while overlay.refresh() is not None:
        pass
    assert len(overlay._state.sketch.labels) == len(made) - 1
    made[0].hide_viewport, made[1].location.y = True, 9
    made[2].data.transform(made[3].matrix_basis)
    made[2].data.update()
    bpy.context.view_layer.update()
    while overlay.refresh() is not None:
        pass
    assert len(overlay._state.sketch.labels) == len(made) - 2
    assert drawn(overlay._state.sketch) == drawn(surveyed().sketch)
