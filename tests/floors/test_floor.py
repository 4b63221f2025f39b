"""What the player can reach."""

import bpy
import numpy as np
import pytest
from support import scenes

from camon_addon.blender.data.transaction import transaction
from camon_addon.blender.floors.surveying import survey
from camon_addon.blender.properties.part_roles import in_metres, scale_level_defaults
from camon_addon.core.errors import CamOnError
from camon_addon.core.progress import drain


@pytest.fixture
def settings(scene):
    scene.camon.level.player = scenes.hero()
    return scene.camon.level.floor


def slab(left, right, top=0.0, name="Slab"):
    return scenes.box(name, (right - left, 4, 0.2), ((left + right) / 2, 0, top - 0.1))


def floor():
    return drain(survey(bpy.context.view_layer))[1]


def reaches(x, z=0.0, found=None):
    return np.linalg.norm((found or floor()).spots.feet - (x, 0, z), axis=1).min() < 0.25


def test_the_area_is_the_rooms_less_the_players_radius_and_solids_have_no_floor_inside(settings):
    scenes.floor(8)
    scenes.walls([(-4, -4), (4, -4), (4, 4), (-4, 4)])
    scenes.box("Block", (2, 2, 3), (2, 2, 1.5))
    found = floor()
    assert (found.walker.height, found.walker.radius) == pytest.approx((1.8, 0.2))
    assert len(found.spots) * found.spot_area == pytest.approx(7.5**2 - 2.4**2, rel=0.08)
    assert found.unreached.feet[:, 2] == pytest.approx(3)


def test_stairs_lead_to_a_storey_above_the_start_even_with_flipped_faces(settings):
    settings.jump_height = 0
    slab(-3, 8).data.flip_normals()
    slab(-3, 1, 3)
    assert not reaches(0, 3)
    for step in range(14):
        scenes.box("Step", (0.3, 1.5, 0.2), (1.15 + 0.3 * step, 1, 2.7 - 0.2 * step))
    found = floor()
    assert reaches(0, 3, found) and reaches(-2, 0, found) and not len(found.unreached)


@pytest.mark.parametrize(
    ("jump", "top", "expected"), [(1, 0.9, True), (1, 1.1, False), (0, 0.3, True), (0, 0.5, False)]
)
def test_a_ledge_is_reached_only_within_the_jump_height_or_step(settings, jump, top, expected):
    settings.jump_height = jump
    slab(-2, 2)
    scenes.box("Ledge", (2, 4, top), (3, 0, top / 2))
    assert reaches(3, top) == expected


@pytest.mark.parametrize(("gap", "expected"), [(1.8, True), (2.4, False)])
def test_a_gap_is_crossed_only_within_the_jump_reach(settings, gap, expected):
    slab(-2, 2), slab(2 + gap, 7)
    assert reaches(6) == expected


def test_a_drop_goes_one_way_and_a_second_start_adds_its_floor(settings):
    slab(-2, 2), slab(2, 6, -5), slab(-6, -2, 5)
    assert reaches(4, -5) and not reaches(-4, 5)
    scenes.select(scenes.add_object("Lift", None, (-4, 0, 5)))
    bpy.ops.camon.start_add()
    assert reaches(-4, 5)
    bpy.ops.camon.start_remove()
    assert not reaches(-4, 5)


@pytest.mark.parametrize(
    ("width", "sill", "lintel", "expected"),
    [
        (0.44, 0, 2, True),
        (0.3, 0, 2, False),
        (1, 0, 1.5, False),
        (1, 0.8, 3, True),
        (0.2, 0.8, 3, False),
        (1, 0.8, 2, False),
    ],
)
def test_the_body_must_fit_a_door_or_a_window(settings, width, sill, lintel, expected):
    slab(-2, 5)
    scenes.wall((2, -3), (2, 0.07), 4), scenes.wall((2, 0.07 + width), (2, 3), 4)
    scenes.box("Lintel", (0.1, 4, 4 - lintel), (2, 0, 2 + lintel / 2))
    scenes.box("Sill", (0.1, 4, 1), (2, 0, sill - 0.5))
    assert reaches(4) == expected


def test_an_instance_of_an_ignored_object_is_no_wall_either(settings):
    slab(-2, 9)
    door = scenes.wall((2, 7), (2, 13))
    copy = scenes.add_object("Copy", None)
    copy.instance_type, copy.instance_collection, copy.location.y = "COLLECTION", scenes.collection("Doors", door), -10
    assert not reaches(4)
    settings.ignored = copy.instance_collection
    assert reaches(8)


@pytest.mark.parametrize("is_picked", [False, True])
def test_a_player_in_centimetres_jumps_as_far(scene, is_picked):
    hero = scenes.hero()
    for obj in (hero, slab(-2, 2), slab(3, 6, 0.7)):
        obj.scale, obj.location = 100 * obj.scale, 100 * obj.location
    scene.unit_settings.scale_length = 0.01
    if is_picked:
        scene.camon.level.player = hero
        assert scene.camon.level.floor.jump_reach == pytest.approx(200)
    assert reaches(5, 0.7, drain(survey(bpy.context.view_layer, hero))[1])


def test_a_failed_edit_leaves_defaults_in_metres(scene):
    scene.unit_settings.scale_length = 0.01
    with pytest.raises(ZeroDivisionError), transaction() as changes:
        changes.keep(scene.camon.level)
        scale_level_defaults(scene)
        raise ZeroDivisionError
    assert in_metres(scene.camon.level.floor, "jump_reach") == 2


def test_ignored_objects_are_no_walls_and_within_limits_the_floor(settings):
    slab(-2, 9)
    door = scenes.wall((2, -3), (2, 3))
    assert not reaches(4)
    settings.ignored = scenes.collection("Doors", door)
    assert reaches(8)
    settings.within = scenes.add_object("Part", None)
    settings.within.empty_display_size = 5
    assert reaches(4) and not reaches(8)
    bpy.ops.curve.primitive_bezier_circle_add(radius=5)
    settings.within = bpy.context.active_object
    assert reaches(4) and not reaches(8)


def test_lengths_follow_the_scenes_units(scene, settings):
    slab(-2, 2), slab(3.8, 6)
    scene.unit_settings.scale_length, settings.jump_reach = 10, 2
    found = floor()
    assert found.walker.height == pytest.approx(18) and found.spots.feet[:, 0].max() == pytest.approx(60, abs=3)


def test_bad_levels_get_messages(scene, settings):
    with pytest.raises(CamOnError, match=r"no floor with room.*Add a mesh"):
        floor()
    ground = slab(5, 9)
    with pytest.raises(CamOnError, match=r"start 'Hero' has no floor.*Move it"):
        floor()
    ground.scale = 1000, 1000, 1
    with pytest.raises(CamOnError, match=r"too large for a grid of 0.6 m.*raise Grid to 2.9"):
        floor()
    scene.camon.level.player = None
    with pytest.raises(CamOnError, match="no player"):
        floor()
