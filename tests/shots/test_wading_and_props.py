"""What counts as the subject: the part that is in the open, and the props that it carries."""

import bpy
import numpy as np
import pytest
from support import materials, scenes
from support.footage import causes, watch

from camon_addon import api


def wader(depth):
    bpy.context.scene.frame_end = 20
    hero, _ = scenes.stage()
    scenes.animate(hero, "location", {1: (0, 0, 0), 20: (0, -0.6, 0)})
    bpy.ops.mesh.primitive_plane_add(size=100, location=(0, 0, depth))
    bpy.context.object.name = "Water"
    return bpy.context.object


@pytest.mark.parametrize("solver", ["hybrid", "reactive", "pareto", "follow"])
@pytest.mark.parametrize("depth", [1.0, 1.5])
def test_a_wader_is_filmed_from_above_the_water_and_the_report_counts_what_it_hides(scene, solver, depth):
    wader(depth)
    report = api.solve_camera("Hero", solver=solver)
    assert np.array(report.path)[:, 2].min() > depth
    assert report.visibility == pytest.approx((0.2 + 1.8 * (1.8 - depth)) / 3.64, abs=0.05)
    assert "partly sunk into Water" in causes(report)


@pytest.mark.parametrize("kind", ["clear", "flipped", "a box"])
def test_a_low_angle_stays_above_any_water(scene, kind):
    water = wader(1.0)
    if kind == "clear":
        water.data.materials.append(materials.glass())
    elif kind == "flipped":
        water.data.flip_normals()
    else:
        water.modifiers.new("Depth", "SOLIDIFY").thickness = 2
    report = api.solve_camera("Hero", view=(0, -15))
    assert np.array(report.path)[:, 2].min() > 1
    assert (report.visibility > 0.95) == (kind == "clear")


def test_a_head_that_pokes_into_the_ceiling_is_no_wader(scene):
    wader(1.7).data.flip_normals()
    report = api.solve_camera("Hero")
    assert np.array(report.path)[:, 2].max() < 1.7
    assert report.visibility > 0.95


def prop(name, size, location, carrier, path, values):
    obj = scenes.box(name, size, location)
    grip = obj.constraints.new("CHILD_OF")
    grip.target = carrier
    scenes.animate(grip, path, values, "CONSTANT")
    return obj


@pytest.mark.parametrize("path", ["influence", "enabled"])
def test_a_prop_counts_as_the_subject_only_while_it_is_carried(scene, path):
    scene.frame_end = 300
    hero, _ = scenes.stage()
    banner = prop("Banner", (0.1, 0.1, 4), (0.5, 0, 2), hero, path, {1: False, 150: True})
    scenes.box("Flag", (0.1, 0.6, 0.4), (0, 0.3, 1.8), banner)
    scene.frame_set(1)
    api.solve_camera("Hero", size=0.5, view="front")
    assert watch(hero).sizes[:10] == pytest.approx(0.5, abs=0.05)
    assert watch(banner).sizes[-10:] == pytest.approx(0.5, abs=0.06)


def test_a_prop_that_was_put_down_hides_the_subject(scene):
    scene.frame_end = 30
    hero, _ = scenes.stage()
    prop("Shield", (3, 0.1, 3), (0, -1, 1.5), hero, "influence", {1: 1, 16: 0})
    report = api.solve_shot(materials.pin_in_front(api.add_shot("Hero"), distance=9))
    assert report.frame_visibility == (1,) * 15 + (0,) * 15
    assert "behind Shield" in causes(report)


def test_a_close_up_stays_on_the_head_when_a_long_prop_is_picked_up(scene):
    scenes.floor()
    rig, body = scenes.rigged()
    scenes.camera()
    prop("Pike", (4, 0.05, 0.05), (2.4, 0, 0.8), rig, "influence", {1: 0, 20: 1})
    assert causes(api.solve_camera("Rig", preset="close-up")) == ""
    assert watch(body, vertices=slice(8, 16)).framed


def test_the_player_is_measured_without_a_prop_that_it_picks_up_later(scene):
    scenes.floor(5)
    hero = scenes.hero()
    alone = api.audit_level("Hero").grid
    prop("Lamp", (0.1, 0.1, 0.1), (2, 2, 4), hero, "influence", {1: 0, 30: 1})
    assert api.audit_level("Hero").grid == alone
