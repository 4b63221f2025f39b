"""The front of a character, found from its bones."""

import importlib
import math

import bpy
import pytest
from mathutils import Matrix, Vector
from support.skeletons import JOINTS, NAMINGS, armature_of, figure

from camon_addon.blender.scene.characters.rest_front import front_from_bones, parse_front
from camon_addon.core.errors import CamOnError

TURNS = [Matrix.Rotation(math.radians(degrees), 4, "Z") for degrees in (0, 90, 180, 270, 40)]
Z_UP, Y_UP, MIRROR = Matrix(), Matrix.Rotation(-math.pi / 2, 4, "X"), Matrix.Scale(-1, 4, (1, 0, 0))


def assert_front_turns_with_the_rest_pose(rig, changes=(Z_UP, Y_UP, MIRROR)):
    for matrix in (change @ turn for change in changes for turn in TURNS):
        rig.data.transform(matrix)
        assert front_from_bones(rig) == pytest.approx(matrix @ Vector((0, -1, 0)), abs=0.03)
        rig.data.transform(matrix.inverted())


@pytest.mark.parametrize("naming", NAMINGS)
def test_a_biped_is_read_in_any_naming_turned_y_up_or_mirrored(naming):
    assert_front_turns_with_the_rest_pose(figure(naming))


def test_without_toes_the_sides_tell_and_made_up_tails_do_not():
    assert_front_turns_with_the_rest_pose(figure(joints=JOINTS[:-1]), (Z_UP, Y_UP))


@pytest.mark.parametrize("kind", ["human", "basic_human", "basic_quadruped", "wolf", "cat", "horse", "bird"])
def test_rigify_bipeds_and_animals_are_read(kind):

    folder = "" if kind == "human" else "Basic." if "basic" in kind else "Animals."
    bpy.ops.preferences.addon_enable(module="rigify")
    try:
        rig = armature_of({})
        importlib.import_module(f"rigify.metarigs.{folder}{kind}").create(rig)
        bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.ops.preferences.addon_disable(module="rigify")
    assert_front_turns_with_the_rest_pose(rig)


@pytest.mark.parametrize(
    "bones",
    [
        {"Spine": ((0, 0, 0), ""), "Head": ((0, -1, 0), "Spine"), "Tail": ((0, 1, 0), "Spine")},
        {"Wheel_FL": ((1, -2, 0), ""), "Wheel_FR": ((-1, -2, 0), ""), "Wheel_RL": ((1, 2, 0), "")}
        | {"Wheel_RR": ((-1, 2, 0), "")},
    ],
    ids=["fish", "car"],
)
def test_a_body_without_legs_is_read_along_its_length(bones):
    assert_front_turns_with_the_rest_pose(armature_of(bones))


@pytest.mark.parametrize("names", [(), ("Bone", "Bone.001"), ("Body", "Head"), ("Door.L", "Door.R")])
def test_bones_that_do_not_tell_give_no_front(names):
    rig = armature_of({name: ((0, 0, height), "") for height, name in enumerate(names)})
    assert front_from_bones(rig) is None


def test_a_front_is_typed_as_an_axis_or_auto():
    typed = ["Auto", "x", "+X", "-x", " +y", "-Y", "z", "-z"]
    assert list(map(parse_front, typed)) == ["AUTO", "POS_X", "POS_X", "NEG_X", "POS_Y", "NEG_Y", "POS_Z", "NEG_Z"]
    with pytest.raises(CamOnError, match=r"'north' is unknown.*\+x"):
        parse_front("north")
