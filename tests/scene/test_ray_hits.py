"""Single rays meet the scene as it is now, and only what a render would show."""

import bpy
import pytest
from mathutils import Matrix, Vector
from support import scenes

from camon_addon.blender.scene.ray_hits import hits_along, surface_hits


def first_surface_along_x():
    depsgraph = bpy.context.evaluated_depsgraph_get()
    hits = hits_along(depsgraph, Vector((0, 0, 0.1)), Vector((1, 0, 0)))
    return next(hit.place.x for hit, _ in surface_hits(depsgraph, hits, without=()))


def test_rays_notice_scenery_that_is_moved_or_edited(scene):
    crate = scenes.box("Crate", (1, 1, 1), (3, 0, 0))
    assert first_surface_along_x() == pytest.approx(2.5)
    crate.location.x = 5
    assert first_surface_along_x() == pytest.approx(4.5)
    crate.data.transform(Matrix.Scale(2, 4))
    crate.data.update()
    assert first_surface_along_x() == pytest.approx(4)


@pytest.mark.parametrize(("setting", "value"), [("hide_render", True), ("visible_camera", False)])
def test_rays_pass_what_a_render_would_not_show(scene, setting, value):
    setattr(scenes.box("Near", (1, 1, 1), (3, 0, 0)), setting, value)
    scenes.box("Far", (1, 1, 1), (6, 0, 0))
    assert first_surface_along_x() == pytest.approx(5.5)
