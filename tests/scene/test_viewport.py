"""Buttons that read a viewport."""

import math
import sys
import threading

import bpy
import pytest
from mathutils import Euler, Vector
from support import scenes
from support.footage import inventory, watch

from camon_addon import api
from camon_addon.blender.scene.viewport import first_seen


@pytest.fixture
def area(scene):
    return next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")


def test_matching_is_refused_with_the_playhead_outside_the_shot(scene):
    hero, camera = scenes.stage()
    camera.rotation_euler.x = 1.45
    subject = api.add_shot(hero, frames=(30, 60)).subjects[0]
    with pytest.raises(RuntimeError, match="Go to one of frames 30–60"):
        bpy.ops.camon.match_view()
    assert not subject.use_view


def test_matching_a_turned_viewport_gives_its_view(scene, area):
    hero, _ = scenes.stage()
    api.add_shot(hero)
    view = area.spaces.active.region_3d
    view.view_location, view.view_distance = (0, 0, 1), 8
    view.view_rotation = Euler((math.radians(70), 0, math.radians(120))).to_quaternion()
    eye = view.view_location + view.view_rotation @ Vector((0, 0, 8))
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=area):
        bpy.ops.camon.match_view()
    bpy.ops.camon.solve_camera()
    assert watch().eyes[0] == pytest.approx(eye[:], abs=0.1)
    region = next(region for region in area.regions if region.type == "WINDOW")
    half_height = 36 * region.height / region.width  # a viewport is 72 mm wide
    assert scene.camera.data.lens / (18 * 9 / 16) == pytest.approx(area.spaces.active.lens / half_height, rel=1e-4)


@pytest.mark.parametrize(("roof_is", "height"), [("drawn", 3), ("culled", 0), ("one-sided", 0), ("wire", 0)])
def test_a_click_lands_on_the_surface_that_is_drawn(area, roof_is, height):
    scenes.floor()
    bpy.ops.mesh.primitive_plane_add(size=4, location=(0, 0, 3), rotation=(math.pi, 0, 0))
    roof, space = bpy.context.object, area.spaces.active
    roof.data.materials.append(bpy.data.materials.new("Roof"))
    roof.active_material.use_backface_culling = roof_is == "one-sided"
    roof.display_type = "WIRE" if roof_is == "wire" else "TEXTURED"
    space.shading.type = "MATERIAL" if roof_is == "one-sided" else "SOLID"
    space.shading.show_backface_culling = roof_is == "culled"
    ray = Vector((0.1, 0.2, 5)), Vector((0, 0, -1))
    place = first_seen(bpy.context.scene, bpy.context.evaluated_depsgraph_get(), space, space.region_3d, *ray)
    assert place.z == pytest.approx(height, abs=1e-4)


def test_a_render_thread_leaves_the_live_camera_to_the_main_thread(scene):
    hero, camera = scenes.stage()
    api.add_shot(hero).solver = "FOLLOW"
    before, live = inventory(), sys.modules["camon_extension.operators.shots.live_session"]
    bpy.ops.camon.follow_live()
    followed = camera.location.copy()
    hero.location.x = 3
    bpy.context.view_layer.update()
    for handler in (*bpy.app.handlers.render_init, *bpy.app.handlers.frame_change_post):
        if handler.__module__.startswith("camon_extension.operators"):
            thread = threading.Thread(target=handler, args=(scene, None))
            thread.start()
            thread.join()
    assert camera.location == followed
    hero.location.x = 0
    live.on_tick()
    assert (live.is_live(), inventory()) == (False, before)
