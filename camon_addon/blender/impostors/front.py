"""Which way a source faces, as a yaw: the degrees by which its front is turned from its own -Y, anticlockwise."""

import math

import numpy as np
from bpy.types import Armature, Depsgraph

from ...geometry.arrays import Floats, length, transform
from ..data.matrices import to_array
from ..data.narrowing import instance_of, present
from ..properties.impostor import FrontChoice
from ..scene.characters.rest_front import front_from_bones
from ..scene.members import CharacterRig, instanced_collection
from .model_space import translation

YAWS: dict[FrontChoice, float] = {"NEG_Y": 0.0, "POS_X": 90.0, "POS_Y": 180.0, "NEG_X": -90.0}
ON_AXIS = 12  # degrees; a front this close to an axis is that axis
LEAST_SKELETON = 0.3  # of the model's size; a smaller rig is a door's or a bystander's, and says nothing of the whole
LEAST_LEVEL = 0.5  # the horizontal share of the front vector; with less, the body is lying down


def character_yaw(rig: CharacterRig, depsgraph: Depsgraph, to_ground: Floats, model_size: float) -> float | None:
    """Return the yaw that a rig's bones show: 0 if the source is no character, and None if they do not tell."""
    matrix = to_ground
    for instancer in rig.instancers:
        offset = translation(-present(instanced_collection(instancer)).instance_offset)
        matrix = matrix @ to_array(instancer.evaluated_get(depsgraph).matrix_world) @ offset
    armature = rig.armature.evaluated_get(depsgraph)
    matrix = matrix @ to_array(armature.matrix_world)
    bones = instance_of(Armature, armature.data).bones
    joints = np.array([joint for bone in bones for joint in (bone.head_local, bone.tail_local)])
    if not len(joints) or length(np.ptp(transform(matrix, joints), axis=0)) < LEAST_SKELETON * model_size:
        return 0.0
    if (front := front_from_bones(rig.armature)) is None:
        return None
    x, y, z = matrix[:3, :3] @ front
    if math.hypot(x, y) < LEAST_LEVEL * math.hypot(x, y, z):
        return None
    yaw = math.degrees(math.atan2(x, -y))
    return next((axis for axis in YAWS.values() if abs(math.remainder(yaw - axis, 360)) < ON_AXIS), yaw)
