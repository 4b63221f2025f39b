"""What the depth map does for a card between the baked views, and how many samples a bake takes."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.bakes import bake_here, configure, painted, principled
from support.impostor_models import DISTANCE, walker

from camon_addon.blender.impostors import baking
from camon_addon.blender.impostors.child.comparing import measure, render_both
from camon_addon.blender.impostors.job import ChildJob
from camon_addon.core.progress import drain
from camon_addon.impostors.views import towards


def compared(source, folder, direction, **settings):
    configure(source, **settings)
    bpy.context.view_layer.update()
    job = ChildJob((baking.source_for_child(source, "it"),), bpy.context.scene.name_full, 1.0, str(folder))
    bake_here(source, folder, **settings)
    job = job._replace(compares=str(folder / "it.impostor.json"), distance=DISTANCE)
    return measure(*drain(render_both(job, folder, towards(*np.radians(direction)[:, None]), [0])))


@pytest.mark.parametrize(("uses_depth", "least", "most"), [(True, 0.85, 1), (False, 0, 0.7)])
def test_a_post_far_from_the_centre_stays_whole_only_with_depth(scene, tmp_path, uses_depth, least, most):
    tower = painted(scenes.hero(name="Tower", size=(0.6, 0.6, 2)), principled(0.8))
    painted(scenes.box("Post", (0.25, 0.25, 2), (0.9, -1.4, 1), tower), principled((0.8, 0.1, 0.1)))
    found = compared(tower, tmp_path, (15, 0), layout="RING", views=12, cell=64, use_depth=uses_depth)
    assert least < found.overlap < most


def test_a_default_character_holds_from_straight_above(scene, tmp_path):
    assert compared(walker(), tmp_path, (20, 90), layout="AUTO", views=0, cell=64, frames=2).overlap > 0.88


@pytest.mark.parametrize(("scale", "is_smoothed"), [(2, False), (300, True)])
def test_an_animation_gets_more_than_one_sample_only_for_detail_finer_than_a_texel(scene, tmp_path, scale, is_smoothed):
    def cloth(graph):
        return graph.node("ShaderNodeBsdfDiffuse", graph.node("ShaderNodeTexNoise", Scale=scale)["Fac"] > 0.5)

    rig = walker()
    painted(bpy.data.objects["Body"], cloth)
    alpha = bake_here(rig, tmp_path, views=12, frames=2).sprite()[..., 3]
    assert ((alpha > 0) & (alpha < 255)).any() == is_smoothed


@pytest.mark.parametrize(("is_cut", "share"), [(True, 0), (False, 1)])
def test_a_bake_tells_blended_leaves_from_cut_ones(scene, tmp_path, is_cut, share):
    def leaves(graph):
        alpha = graph.node("ShaderNodeTexNoise", Scale=8)["Fac"]
        return graph.node("ShaderNodeBsdfPrincipled", Alpha=alpha > 0.5 if is_cut else alpha)

    assert bake_here(painted(scenes.hero(), leaves), tmp_path).data["see_through"] == pytest.approx(share, abs=0.01)
