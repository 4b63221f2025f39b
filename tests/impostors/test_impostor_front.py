"""Sources that do not face -Y."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support import scenes
from support.bakes import SMALL, Baked, bake_here, configure, painted, principled
from support.skeletons import figure

from camon_addon import api
from camon_addon.blender.impostors.requests import BakeRequest, bake_request
from camon_addon.core.progress import drain

RED = [255, 0, 0, 255]


def character(degrees):
    """A symmetric figure with a red chest, whose rest pose is turned from -Y."""
    rig, turn = figure(), Matrix.Rotation(math.radians(degrees), 4, "Z")
    body, chest = scenes.hero(name="Body"), painted(scenes.hero(name="Chest"), principled((1, 0, 0)))
    chest.data.transform(Matrix.Translation((0, -0.3, 1)) @ Matrix.Scale(0.3, 4))
    body.parent = chest.parent = rig
    for obj in (rig, body, chest):
        obj.data.transform(turn)
    return rig


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_the_first_view_shows_the_front_that_the_bones_tell(degrees, scene, tmp_path):
    rig = character(degrees)
    rig.rotation_euler.z = 0.4
    baked = bake_here(rig, tmp_path, mirror="AUTO")
    assert (baked.at("albedo", 0, 1.25).tolist(), baked.data["source_yaw"], baked.notes) == (RED, degrees, ())
    assert [sprite["mirrored"] for sprite in baked.sprites] == [False, False, False, True]


def test_a_chosen_front_overrules_the_bones(scene, tmp_path):
    baked = bake_here(character(0), tmp_path, front="POS_Y")
    assert baked.at("albedo", 0, 1.25, index=2).tolist() == RED


@pytest.mark.parametrize("is_building", [False, True])
def test_a_note_says_what_was_assumed_of_a_character_only(is_building, scene, tmp_path):
    rig, _ = scenes.rigged()
    if is_building:
        rig.parent = scenes.box("House", (9, 9, 9), (0, 0, 0))
    notes = bake_here(rig.parent or rig, tmp_path, views=1).notes
    assert ["-Y was taken as the front" in note for note in notes] == ([] if is_building else [True])


@pytest.mark.parametrize(("front", "message"), [("+z", "stands upright"), ("left", "is unknown")])
def test_a_front_that_is_no_level_axis_is_refused(front, message, scene, tmp_path):
    with pytest.raises(api.CamOnError, match=message):
        drain(bake_request(scene, [scenes.hero()], BakeRequest(front=front), tmp_path, "", False))


def chests_shown_by(shower):
    """Where the near meshes of a stand-in, crowd or replacement have their chests, from their feet."""
    found = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.parent and instance.parent.original == shower and instance.object.name.startswith("Chest"):
            middle = np.mean([vertex.co for vertex in instance.object.data.vertices], axis=0)
            found.append((np.array(instance.matrix_world.to_3x3()) @ middle)[:2])
    return np.array(found)


@pytest.mark.parametrize("is_collection", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_stand_ins_face_as_their_source_and_crowds_where_they_walk(is_collection, scene, tmp_path):
    source = rig = character(90)
    if is_collection:
        source = scenes.collection("Person", rig, *rig.children, link=False)
        scenes.instance(source)
    bakes = drain(bake_request(scene, [configure(source, **SMALL)], BakeRequest(front="+x"), tmp_path, "", False))
    assert Baked(bakes.files[0]).at("albedo", 0, 1.25).tolist() == RED
    stand_in = api.create_impostor(source)
    assert np.array(stand_in.matrix_world.to_3x3()) @ (0, -1, 0) == pytest.approx((1, 0, 0), abs=1e-6)

    scenes.camera().location = 0, -2, 1
    path = scenes.add_object("Path", bpy.data.curves.new("Path", "CURVE"))
    (points := path.data.splines.new("POLY").points).add(1)
    points[0].co, points[1].co = (0, 0, 0, 1), (0, 1, 0, 1)
    assert chests_shown_by(api.create_crowd(source, path, count=1)) == pytest.approx(np.array([(0, 0.3)]), abs=0.01)
    api.replace_with_impostors(source)
    replacement = bpy.data.objects[f"{source.name} Impostors"]
    assert chests_shown_by(replacement) == pytest.approx(np.array([(0.3, 0)]), abs=0.01)
