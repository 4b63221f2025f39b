"""How a rig's bones carry the surfaces of a subject."""

import numpy as np
from bpy.types import Depsgraph, Object

from ....geometry.arrays import Bools, Floats, length, transform
from ....geometry.meshes import Mesh
from ...data.matrices import to_array
from ...data.narrowing import present
from ..members import CharacterRig, carrying_bone
from ..surfaces import Surface, mesh_data

CONTROL_REACH = 0.9  # bone lengths round a bone that carries nothing by itself
MEASURED_VERTICES = 1000


def rig_matrix(rig: CharacterRig, depsgraph: Depsgraph) -> Floats:
    matrix = to_array(rig.armature.evaluated_get(depsgraph).matrix_world)
    for instancer in reversed(rig.instancers):
        offset = np.eye(4)
        offset[:3, 3] = -np.array(present(instancer.instance_collection).instance_offset)
        matrix = to_array(instancer.evaluated_get(depsgraph).matrix_world) @ offset @ matrix
    return matrix


def group_names(surface: Surface) -> dict[int, str]:
    groups = surface.evaluated.vertex_groups if surface.evaluated.type == "MESH" else ()
    return {group.index: group.name for group in groups}


class BoneRegion:
    """The part of a character that a bone and its children carry."""

    def __init__(self, rig: CharacterRig, bone: str, members: set[Object]) -> None:
        objects = present(rig.instancers[-1].instance_collection).all_objects if rig.instancers else members
        self._rig, self._bone = rig, bone
        self._names = {bone, *(child.name for child in rig.bones[bone].children_recursive)}
        self._is_control = not any(
            carrying_bone(obj, rig.armature) in self._names or any(name in obj.vertex_groups for name in self._names)
            for obj in objects
            if obj.type == "MESH"
        )

    def triangles(self, surface: Surface, mesh: Mesh, depsgraph: Depsgraph) -> Bools:
        if self._is_control:
            return self._near_bone(surface, mesh, depsgraph)[mesh.triangles].any(axis=1)
        if bone := carrying_bone(surface.source, self._rig.armature):
            return np.full(len(mesh.triangles), bone in self._names)
        groups = {index for index, name in group_names(surface).items() if name in self._names}
        if not groups:
            return np.zeros(len(mesh.triangles), dtype=bool)
        with mesh_data(surface.evaluated) as data:
            weights = [sum(item.weight for item in vertex.groups if item.group in groups) for vertex in data.vertices]
        return np.array(weights)[mesh.triangles].mean(axis=1) >= min(0.5, 0.8 * max(*weights, 0.1))

    def some_vertices(self, surface: Surface, mesh: Mesh, depsgraph: Depsgraph) -> Floats:
        """Enough of the region's vertices to measure it by. Blender gives weights only one at a time."""
        if self._is_control:
            return mesh.vertices[self._near_bone(surface, mesh, depsgraph)]
        if bone := carrying_bone(surface.source, self._rig.armature):
            return mesh.vertices if bone in self._names else mesh.vertices[:0]
        groups = {index for index, name in group_names(surface).items() if name in self._names}
        if not groups:
            return mesh.vertices[:0]
        some = range(0, len(mesh.vertices), 1 + len(mesh.vertices) // MEASURED_VERTICES)
        with mesh_data(surface.evaluated) as data:
            vertices = data.vertices
            weights = [sum(item.weight for item in vertices[index].groups if item.group in groups) for index in some]
        return mesh.vertices[:: some.step][np.array(weights) >= 0.5]

    def has_bone(self, name: str) -> bool:
        return name in self._names

    def _near_bone(self, surface: Surface, mesh: Mesh, depsgraph: Depsgraph) -> Bools:
        bone = present(self._rig.armature.evaluated_get(depsgraph).pose).bones[self._bone]
        head, tail = transform(rig_matrix(self._rig, depsgraph), np.array([bone.head, bone.tail], dtype=float))
        return length(transform(surface.matrix, mesh.vertices) - (head + tail) / 2) < CONTROL_REACH * length(
            tail - head
        )
