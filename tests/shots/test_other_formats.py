"""Add Format reframes a sequence in a scene of its own."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.footage import inventory, watch

from camon_addon import api


@pytest.fixture
def sequence(scene):
    hero, _ = scenes.stage()
    scenes.animate(hero, "location", {1: (0, 0, 0), 60: (2, -1, 0)})
    friend = scenes.hero((3.5, -1, 0), "Friend")
    api.add_shot(hero, frames=(1, 30)), api.add_shot([hero, friend], frames=(31, 60))
    api.solve_all()
    return hero, friend


@pytest.mark.parametrize(("aspect", "pixels"), [("9:16", (1080, 1920)), ("1:1", (1080, 1080))])
def test_a_format_has_the_same_cuts_and_places_and_frames_afresh(scene, sequence, aspect, pixels):
    hero, friend = sequence
    before, original = watch(hero), inventory()
    assert bpy.ops.camon.format_add(aspect=aspect) == {"FINISHED"}
    reframed = bpy.context.scene
    assert (reframed.render.resolution_x, reframed.render.resolution_y) == pixels
    assert [marker.frame for marker in reframed.timeline_markers] == [1, 31]
    assert not any(marker.camera.name in scene.objects for marker in reframed.timeline_markers)
    after = watch(hero)
    assert after.eyes == pytest.approx(before.eyes, abs=0.02)
    assert after.framed and (np.abs(watch(friend).screen[30:, :, :2] - 0.5) < 0.5).all()
    assert np.median(after.sizes[:30]) == pytest.approx(0.5, abs=0.04)
    bpy.ops.camon.format_show(scene=scene.name)
    assert watch(hero).screen == pytest.approx(before.screen)
    assert all(inventory()[part] == original[part] for part in ("keys", "poses", "scene"))


@pytest.mark.parametrize(
    ("aspect", "message"), [("tall", "is no format"), ("0:1", "is no format"), ("1:1", "no solved")]
)
def test_a_format_that_cannot_be_made_is_refused(scene, aspect, message):
    with pytest.raises(api.CamOnError, match=message):
        api.add_format(aspect)
    assert len(bpy.data.scenes) == 1
