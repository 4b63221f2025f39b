"""Where a subject faces in a shot: by its bones, by what they carry, and while it tumbles."""

import math
import sys

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from scipy.spatial.transform import Rotation
from support import scenes
from support.skeletons import figure

from camon_addon import api
from camon_addon.blender.data.transaction import transaction
from camon_addon.blender.scene.characters.subject_track import SubjectSource
from camon_addon.blender.scene.quick_read import read_quickly
from camon_addon.blender.shots.live.live_follow import LiveFollow
from camon_addon.core.errors import CamOnError

FRAMES = np.arange(1, 61)


def body_of(subject, forward="AUTO"):
    work = read_quickly(
        bpy.context.view_layer, FRAMES.tolist(), [SubjectSource(subject.name, subject, forward=forward)]
    )
    try:
        while True:
            next(work)
    except StopIteration as done:
        return done.value.bodies[0]


def degrees_off(directions, wanted):
    """Level angles between directions (n, 3) and the wanted ones."""
    (x, y), (wanted_x, wanted_y) = np.transpose(directions)[:2], np.transpose(wanted)[:2]
    return np.abs(np.angle((x + 1j * y) / (wanted_x + 1j * wanted_y), deg=True))


def assert_faces(subject, wanted, within=3, forward="AUTO"):
    axes = body_of(subject, forward).axes
    assert degrees_off(-axes[..., 1], wanted).max() < within
    assert axes[:, 2, 2] == pytest.approx(1, abs=1e-3)


def carry(rig, bone, size, place):
    part = scenes.box(f"On {bone}", size, place)
    bpy.context.view_layer.update()
    world = part.matrix_world.copy()
    part.parent, part.parent_type, part.parent_bone = rig, "BONE" if bone else "OBJECT", bone
    bpy.context.view_layer.update()
    part.matrix_world = world
    return part


def skin(rig, bone, size, place):
    part = scenes.box(f"Skin of {bone}", size, place, rig)
    part.vertex_groups.new(name=bone).add(range(len(part.data.vertices)), 1, "REPLACE")
    part.modifiers.new("Skin", "ARMATURE").object = rig


def turn(rig, bone, degrees):
    """About the vertical, in a `figure` that faces -Y."""
    rig.pose.bones[bone].rotation_mode = "XYZ"
    rig.pose.bones[bone].rotation_euler.z = math.radians(degrees)


def character(degrees=0):
    rig = figure()
    rig.data.transform(Matrix.Rotation(math.radians(degrees), 4, "Z"))
    skin(rig, "hips", (0.4, 0.4, 1.8), (0, 0, 0.9))
    return rig


def key(owner, places, rotations):
    owner.rotation_mode = "QUATERNION"
    scenes.animate(owner, "location", dict(zip(FRAMES.tolist(), places, strict=True)))
    turns = rotations.as_quat(scalar_first=True)
    scenes.animate(owner, "rotation_quaternion", dict(zip(FRAMES.tolist(), turns, strict=True)))


@pytest.mark.parametrize(("degrees", "front", "axis"), [(90, (1, 0, 0), "+X"), (180, (0, 1, 0), "+Y")])
def test_the_bones_tell_the_front_and_a_note_says_so(scene, degrees, front, axis):
    rig = character(degrees)
    assert_faces(rig, front)
    assert f"faces its own {axis}." in body_of(rig).front_note


def test_the_panel_says_what_automatic_comes_to(scene):
    text_for = sys.modules["camon_extension.panels.shots.goals"].automatic_front_text
    assert text_for(character(90)) == "+X, from the bones"
    assert text_for(scenes.hero()) == "No bones tell: -Y is assumed"


def test_a_y_up_import_under_an_empty_needs_no_note(scene):
    rig = figure()
    rig.data.transform(Matrix.Rotation(-math.pi / 2, 4, "X"))
    skin(rig, "hips", (0.4, 1.8, 0.4), (0, 0.9, 0))
    rig.parent, rig.rotation_euler.x = scenes.add_object("Root", None), math.pi / 2
    for subject in (rig, rig.parent):
        assert_faces(subject, (0, -1, 0))
        assert body_of(subject).front_note == ""


def test_a_front_that_the_user_set_wins_even_if_it_is_the_default(scene):
    scene.frame_end = 5
    shot = api.add_shot(character(180))
    subject = shot.subjects[0]
    subject.use_view = True
    assert (subject.front, subject.forward) == ("AUTO", "NEG_Y")
    assert degrees_off(api.solve_shot(shot).path, (0, 1, 0)).max() < 5
    subject.forward = "NEG_Y"
    assert subject.front == "NEG_Y"
    assert degrees_off(api.solve_shot(shot).path, (0, -1, 0)).max() < 5
    subject.front = "AUTO"
    assert degrees_off(api.solve_shot(shot).path, (0, 1, 0)).max() < 5


def test_a_failed_change_leaves_the_front_automatic(scene):
    subject = api.add_shot(scenes.hero()).subjects[0]
    with pytest.raises(CamOnError), transaction() as changes:
        changes.set(subject, forward="POS_X")
        raise CamOnError("Failed")
    assert subject.front == "AUTO"


def test_the_operator_takes_a_front(scene):
    scene.frame_end = 5
    scenes.hero()
    bpy.ops.camon.solve_camera(subject="Hero", view="front", front="+x")
    assert scene.camon.shots[0].subjects[0].forward == "POS_X"
    assert degrees_off([scene.camera.location], (1, 0, 0)).max() < 5


def test_an_assumed_front_is_noted_only_where_it_matters(scene):
    scene.frame_end = 5
    hero = scenes.hero()
    assert api.solve_camera(hero).notes == ()
    (note,) = api.solve_camera(hero, solver="follow").notes
    assert api.solve_camera(hero, view="left").notes == (note,)
    assert "taken to face its own -Y" in note and "--front" in note


@pytest.mark.parametrize("bone", ["hips", ""], ids=["on a bone", "on the object"])
def test_a_rigid_body_outweighs_skinned_limbs(scene, bone):
    rig = figure()
    carry(rig, bone, (0.5, 0.3, 0.7), (0, 0, 1.2))
    for limb in ("upper_arm.L", "upper_arm.R", "foot.L", "foot.R"):
        skin(rig, limb, (0.2, 0.2, 0.2), rig.data.bones[limb].head_local)
        turn(rig, limb, 120)
    assert_faces(rig, (0, -1, 0))


@pytest.mark.parametrize("attach", [carry, skin])
@pytest.mark.parametrize(
    ("bone", "size"),
    [("Bone", (0.1, 2, 2)), ("Bone", (0.08, 0.4, 4)), ("upper_arm.L", (1, 1, 1)), ("head", (0.6, 0.6, 0.6))],
    ids=["shield", "sword", "crate", "big head"],
)
def test_what_is_held_or_worn_does_not_decide_the_front(scene, attach, bone, size):
    rig = figure()
    rig.data.bones["upper_arm.R"].name = "Bone"
    attach(rig, "hips", (0.5, 0.3, 1), (0, 0, 1))
    attach(rig, bone, size, (0.5, 0, 1.5))
    turn(rig, bone, 90)
    assert_faces(rig, (0, -1, 0))


def rolling(shape, bearings, speeds):
    """Roll a body of radius 0.5 without slipping. Returns it and its directions of travel."""
    ways = np.column_stack([np.cos(bearings), np.sin(bearings), 0 * bearings])
    steps = ways * speeds[:, None]
    if shape == "ball":
        bpy.ops.mesh.primitive_ico_sphere_add(radius=0.5)
        turns = [Rotation.from_euler("xyz", (1, 2, 3))]
        for step in steps[1:]:
            turns.append(Rotation.from_rotvec(np.cross((0, 0, 2), step)) * turns[-1])
        rotations = Rotation.concatenate(turns)
    else:
        bpy.ops.mesh.primitive_cylinder_add(radius=0.5, depth={"wheel": 0.2, "barrel": 1.6}[shape])
        angles = np.column_stack([bearings, np.full(60, -math.pi / 2), 2 * np.cumsum(speeds)])
        rotations = Rotation.from_euler("ZXZ", angles)
    key(bpy.context.object, np.cumsum(steps, axis=0) + np.array([0, 0, 0.5]), rotations)
    return bpy.context.object, ways


@pytest.mark.parametrize("shape", ["ball", "wheel", "barrel"])
def test_what_rolls_heads_where_it_goes_from_rest_through_a_curve_to_a_stop(scene, shape):
    speeds = np.interp(FRAMES, [8, 14, 44, 52], [0, 0.25, 0.25, 0])
    body, ways = rolling(shape, 0.7 + np.cumsum(speeds) / 5, speeds)
    assert_faces(body, ways, within=10)


def test_the_live_camera_trails_a_rolling_ball(scene):
    ball, ways = rolling("ball", np.full(60, 0.7), np.full(60, 0.12))
    shot = api.add_shot(ball)
    shot.solver, shot.camera = "FOLLOW", scenes.camera()
    live = LiveFollow(shot, bpy.context.evaluated_depsgraph_get())
    for frame in FRAMES.tolist():
        scene.frame_set(frame)
        live.step(shot, bpy.context.evaluated_depsgraph_get(), 1 / 15)
    assert degrees_off([ball.location - shot.camera.location], ways[-1]).max() < 15


@pytest.mark.parametrize("mover", ["box", "rig", "bone"])
@pytest.mark.parametrize("axis", ["X", "Y"], ids=["somersault", "cartwheel"])
@pytest.mark.parametrize("starts", [-30, 15], ids=["opens in the air", "opens standing"])
def test_a_flip_keeps_the_heading_while_it_curves_and_drifts_sideways(scene, mover, axis, starts):
    subject = scenes.hero() if mover == "box" else character()
    yaws, flips = FRAMES / 60, np.interp(FRAMES, [starts, 35], [0, math.tau])
    places = np.outer(FRAMES / 15, (1, 0.3, 0))
    owner = subject.pose.bones["hips"] if mover == "bone" else subject
    key(owner, places, Rotation.from_euler(f"Z{axis}", np.column_stack([yaws, flips])))
    assert_faces(subject, np.column_stack([np.sin(yaws), -np.cos(yaws)]))


def test_walking_backwards_and_sideways_while_turning_keeps_the_own_front(scene):
    cube, yaws = scenes.hero(size=(1, 1, 1)), FRAMES / 10
    key(cube, np.outer(FRAMES / 10, (1, 1, 0)), Rotation.from_rotvec(np.outer(yaws, (0, 0, 1))))
    assert_faces(cube, np.column_stack([np.sin(yaws), -np.cos(yaws)]), within=0.1)
