"""Render and output settings neither stop a job nor change its result."""

import bpy
import pytest
from support import render_settings, scenes

from camon_addon import api


def results():
    report = api.solve_camera("Hero", frames=(1, 10))
    return report.path, report.visibility, api.audit_level("Hero").reached_area, api.play_level("Hero").cuts


def build():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = 10
    scenes.floor(4)
    scenes.animate(scenes.hero(), "location", {1: (0, 0, 0), 10: (0.5, 0, 0)})
    scenes.camera()
    api.place_cameras("Hero")


@pytest.fixture(scope="module")
def plain_results():
    build()
    return results()


@pytest.mark.parametrize(
    "change", [*render_settings.HARMLESS, render_settings.other_layer_only], ids=lambda change: change.__name__
)
def test_jobs_give_the_same_results_and_leave_the_setting(plain_results, change):
    build()
    scene = bpy.context.scene
    change(scene)
    before = scene.render.image_settings.file_format, scene.render.use_border, bpy.data.scenes.keys()
    assert results() == plain_results
    assert (scene.render.image_settings.file_format, scene.render.use_border, bpy.data.scenes.keys()) == before
    if change is render_settings.sequencer_strips:
        assert len(scene.sequence_editor.strips) == 2
