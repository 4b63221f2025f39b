"""A clip's sprites depend on nothing but the clip, and NLA strips are animation too."""

import bpy
import numpy as np
import pytest
from support import scenes
from support.bakes import SMALL, bake_here, configure

from camon_addon.blender.impostors.cards.near_meshes import near_meshes
from camon_addon.impostors.metadata import read_impostor


def stashed(owner, name, path, keys):
    """An action that nothing plays yet."""
    scenes.animate(owner, path, keys)
    animation = owner.id_data.animation_data
    action, animation.action = animation.action, None
    action.name, action.use_fake_user = name, True
    return action


def puppet():
    """Grow stretches a bone, Wave turns another, Swell is a shape key's, and Lift moves a prop."""
    bpy.ops.wm.read_homefile(use_empty=True)
    rig, body = scenes.rigged()
    head, arm = rig.pose.bones["head"], rig.pose.bones["arm"]
    stashed(head, "Grow", "scale", {1: (1, 1, 1), 9: (1, 3, 1)})
    stashed(arm, "Wave", "rotation_euler", {1: (0, 0, 0), 9: (0, 0, 1)})
    body.shape_key_add()
    for point in (key := body.shape_key_add()).data:
        point.co.x *= 2
    stashed(key, "Swell", "value", {1: 0, 9: 1})
    prop = scenes.box("Prop", (0.2, 0.2, 0.2), (-1, 0, 0.1), rig)
    stashed(prop, "Lift", "location", {1: (-1, 0, 0.1), 9: (-1, 0, 1)})
    head.scale, arm.rotation_euler, key.value, prop.location.z = (1, 1, 1), (0, 0, 0), 0, 0.1
    return rig


def add_strip(block, name, start=1, track=None):
    track = track or block.animation_data.nla_tracks.new()
    return track.strips.new(name, start, bpy.data.actions[name])


def areas(baked, name):
    """The square metres that each frame of a clip covers, and its height."""
    clip = next(clip for clip in baked.data["clips"] if clip["name"] == name)
    frames = range(clip["first"], clip["first"] + clip["frames"])
    covered = [baked.sprite(index=frame)[..., 3].sum() / 255 * baked.texel**2 for frame in frames]
    return np.array([covered, [baked.sprites[frame]["pivot_y"] * baked.texel for frame in frames]])


def bake_clips(rig, folder, *names):
    for name in names:
        rig.camon.impostor.clips.add().action = bpy.data.actions[name]
    return bake_here(rig, folder, views=1, frames=2, animation="ACTIONS", cell=96, samples=16)


@pytest.mark.parametrize("played_by", ["strip", "action"])
def test_a_clip_is_the_same_wherever_the_playhead_is(played_by, tmp_path):
    alone, rig = bake_clips(puppet(), tmp_path / "alone", "Wave"), puppet()
    if played_by == "strip":
        add_strip(rig, "Grow")
    else:
        rig.animation_data.action = bpy.data.actions["Grow"]
    bpy.context.scene.frame_set(9)
    assert rig.pose.bones["head"].scale.y == 3
    assert np.array_equal(bake_clips(rig, tmp_path / "beside", "Wave").page("albedo"), alone.page("albedo"))


def test_clips_are_the_same_in_any_order(tmp_path):
    names, bakes = ["Grow", "Swell", "Lift", "Wave"], []
    for order in (names, names[::-1]):
        rig = puppet()
        bpy.data.objects["Prop"].animation_data.action = bpy.data.actions["Lift"]
        bakes.append(bake_clips(rig, tmp_path / order[0], *order))
    for name in names:
        assert areas(bakes[0], name) == pytest.approx(areas(bakes[1], name), abs=0.005), name
    assert areas(bakes[0], "Wave")[1] == pytest.approx([1.8, 1.8], abs=0.04)


def test_a_pose_that_the_playhead_does_not_move_is_kept(tmp_path):
    rig = puppet()
    add_strip(rig, "Grow")
    rig.animation_data.nla_tracks[0].mute = True  # as the glTF importer stashes actions
    rig.pose.bones["head"].scale.y = 2
    assert areas(bake_clips(rig, tmp_path, "Wave"), "Wave")[1] == pytest.approx([2.15, 2.15], abs=0.04)


def test_a_rig_that_only_strips_animate_gets_a_clip_for_each(tmp_path):
    rig = puppet()
    track = rig.animation_data.nla_tracks.new()
    grow = add_strip(rig, "Grow", 101, track)
    grow.scale, grow.repeat = 2, 3
    add_strip(rig, "Wave", round(grow.frame_end), track)
    add_strip(rig, "Wave").mute = True
    baked = bake_here(rig, tmp_path, views=1, frames=3, cell=96)
    assert [(clip["name"], round(clip["rate"])) for clip in baked.data["clips"]] == [("Grow", 3), ("Wave", 6)]
    assert areas(baked, "Grow")[1] == pytest.approx([1.8, 2.15, 2.5], abs=0.04)
    assert areas(baked, "Wave")[1] == pytest.approx([1.8] * 3, abs=0.04)

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "source.blend"))
    scene, rig = bpy.context.scene, configure(bpy.data.objects["Rig"], **SMALL)
    near = near_meshes(rig, read_impostor(tmp_path / "it.impostor.json"), scene)[0][0]
    scene.collection.children.link(near)
    scene.frame_set(8)  # the cards' middle frame
    copy = next(obj for obj in near.objects if obj.type == "ARMATURE")
    assert copy.pose.bones["head"].scale.y == pytest.approx(2, abs=0.01)


def test_stashed_strips_are_no_animation(tmp_path):
    rig = puppet()
    add_strip(rig, "Grow")
    rig.animation_data.nla_tracks[0].mute = True
    assert [clip["name"] for clip in bake_here(rig, tmp_path, views=1).data["clips"]] == ["Still"]
