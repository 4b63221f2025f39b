"""How much of a body each bone carries, which is its weight in deciding where the body faces."""

from collections import defaultdict

import bpy
import numpy as np

from ....geometry.arrays import Floats, length
from ....geometry.meshes import Mesh
from ..members import CharacterRig, carrying_bone
from ..surfaces import Surface, mesh_data
from .bone_names import read_bone_name
from .skinning import group_names

OBJECT_ITSELF = ""  # stands for a bone's name where a part is parented to the armature object
WEIGHED_VERTICES = 1000
LEAST_WEIGHT = 0.25  # with which a vertex belongs to a bone
LEAST_THICKNESS = 0.02  # of a part's length, so that a figure made of cards has weight too
# Arms turn freely, with all that they hold. So does a head, but it also steadies a torso that twists in a run.
INFLUENCE_OF_PART = {"arm": 0.02, "prop": 0.02, "head": 0.3, "tail": 0.1}
# Modifiers through which a part may follow the bones without naming them.
FOLLOWING = {"ARMATURE", "MESH_DEFORM", "SURFACE_DEFORM", "LATTICE", "HOOK", "SHRINKWRAP", "CURVE", "CLOTH", "NODES"}


def bone_loads(rig: CharacterRig, surface: Surface, mesh: Mesh) -> dict[str, float]:
    """The bulk of the surface that each bone carries. Skin and rigid parts are measured alike."""
    bones, obj = rig.bones, surface.source
    carrier = carrying_bone(obj, rig.armature)
    is_skinned = obj.find_armature() == rig.armature
    parts = _skin_by_bone(surface, set(bones.keys())) if is_skinned or (not carrier and _follows(obj)) else {}
    if not parts and (carrier in bones or _rides_on(obj, rig.armature)):
        parts = {carrier: mesh.vertices}
    scale = length(surface.matrix[:3, :3].T)
    return {name: _bulk(points * scale) * _influence(bones.get(name)) for name, points in parts.items() if len(points)}


def _skin_by_bone(surface: Surface, bones: set[str]) -> dict[str, Floats]:
    names = {index: name for index, name in group_names(surface).items() if name in bones}
    if not names:
        return {}
    points = defaultdict(list)
    with mesh_data(surface.evaluated) as data:
        for index in range(0, len(data.vertices), 1 + len(data.vertices) // WEIGHED_VERTICES):
            vertex = data.vertices[index]
            weights = {names[item.group]: item.weight for item in vertex.groups if item.group in names}
            for name, weight in weights.items():
                if weight > LEAST_WEIGHT * sum(weights.values()):
                    points[name].append(vertex.co[:])
    return {name: np.array(rows) for name, rows in points.items()}


def _follows(obj: bpy.types.Object) -> bool:
    return any(modifier.type in FOLLOWING for modifier in obj.modifiers)


def _rides_on(obj: bpy.types.Object, armature: bpy.types.Object) -> bool:
    """Whether plain parenting to the armature object is all that moves it."""
    while obj != armature:
        if obj.parent is None or obj.parent_type != "OBJECT" or obj.constraints or _follows(obj):
            return False
        obj = obj.parent
    return True


def _bulk(points: Floats) -> float:
    """Length times thickness squared: a torso has much of it, and a sword, a shield or a cape little."""
    centred = points - points.mean(axis=0)
    principal_axes = np.linalg.eigh(centred.T @ centred)[1]
    # A cube has no principal axes, so the mesh's own may fit it more tightly.
    extents = min(np.ptp(centred, axis=0), np.ptp(centred @ principal_axes, axis=0), key=np.prod)
    return float(extents.max() * max(extents.min(), LEAST_THICKNESS * extents.max()) ** 2)


def _influence(bone: bpy.types.Bone | None) -> float:
    """Go by the nearest bone, from this one up, whose name tells a part of the body."""
    while bone:
        if (part := read_bone_name(bone.name).part) not in ("", "helper", "eye", "muzzle"):
            return INFLUENCE_OF_PART.get(part, 1.0)
        bone = bone.parent
    return 1.0
