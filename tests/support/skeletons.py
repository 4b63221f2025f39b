"""Armatures of a figure, with the bone names of the common rigs."""

import bpy
import numpy as np

# A figure that faces -Y: the place of each joint on its left side, and the index of its parent.
JOINTS = [
    *(((0, 0, 1), None), ((0, 0, 1.6), 0), ((0.2, 0, 1.4), 0)),
    *(((0.1, 0, 0.95), 0), ((0.1, 0, 0.5), 3), ((0.1, 0, 0.1), 4), ((0.1, -0.12, 0.02), 5)),
]
NAMINGS = {
    "blender": ("hips,head,upper_arm.{},thigh.{},shin.{},foot.{},toe.{}", "L", "R"),
    "mixamo": ("m:Hips,m:Head,m:{}Arm,m:{}UpLeg,m:{}Leg,m:{}Foot,m:{}ToeBase", "Left", "Right"),
    "vroid": ("J_C_Hips,J_C_Head,J_{}_UpperArm,J_{}_UpperLeg,J_{}_LowerLeg,J_{}_Foot,J_{}_ToeBase", "L", "R"),
    "unreal": ("pelvis,head,upperarm_{},thigh_{},calf_{},foot_{},ball_{}", "l", "r"),
    "biped": ("Bip01 Pelvis,Bip01 Head,Bip01 {} Hand,Bip01 {} Thigh,Bip01 {} Calf,Bip01 {} Foot,Bip01 {} Toe0", *"LR"),
    "mmd": ("下半身,頭,{}腕,{}足,{}ひざ,{}足首,{}つま先", "左", "右"),
}


def armature_of(bones):
    """Bones are {name: (joint, parent's name)}. All tails point backwards, as an importer may leave them."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    edited = rig.data.edit_bones
    edited.remove(edited[0])
    for name, (joint, parent) in bones.items():
        bone = edited.new(name)
        bone.head, bone.tail, bone.parent = joint, np.add(joint, (0, 0.1, 0)), edited.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def figure(naming="blender", joints=JOINTS):
    names, *sides = NAMINGS[naming]
    bones = {}
    for side, sign in zip(sides, (1, -1), strict=True):
        named = [name.format(side) for name in names.split(",")]
        for name, ((x, y, z), parent) in zip(named, joints, strict=False):
            bones[name] = ((sign * x, y, z), "" if parent is None else named[parent])
    return armature_of(bones)
