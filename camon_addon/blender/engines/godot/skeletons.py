"""An armature as the joints of a model, and the skins of the meshes that it deforms."""

import numpy as np
from bpy.types import FloatAttribute, Mesh

from ....engines.godot.models import VERTEX_NUMBER, ModelNode, Skin
from ....geometry.arrays import Floats, Ints, length, transform
from ...data.matrices import to_array
from ...data.narrowing import instance_of, present
from ...levels.reading.parts import Part
from .meshes import FrozenSurface

INFLUENCES = 4  # joints for each vertex


class Skeleton:
    """One occurrence of an armature. Its joints follow the node that holds them, which comes at `first_node`."""

    def __init__(self, part: Part, first_node: int, placed: Floats, pose: Floats) -> None:
        """`placed` takes the armature's space to the model's, and `pose` has the bones on the first frame."""
        self.part, self._holder, self._placed, self._pose = part, first_node, placed, pose
        self._bones = [bone.bone for bone in present(part.obj.pose).bones]
        self._numbers = {bone.name: number for number, bone in enumerate(self._bones)}
        self.joints = range(first_node + 1, first_node + 1 + len(self._bones))
        self._rest = np.array([to_array(bone.matrix_local) for bone in self._bones])
        # An importer's scale of 0.01, or a mirror, stays out of the joints.
        scales = length(placed[:3, :3].T).clip(min=1e-9) * np.copysign(1, np.linalg.det(placed))
        self._unscale = np.diag([*1 / scales, 1])

    def nodes(self, parent: int | None) -> list[ModelNode]:
        matrices = self.in_model(self._placed, self._pose)
        holder = ModelNode(
            f"{self.part.obj.name} Rig", np.eye(4), parent, skin=Skin(self.joints, np.linalg.pinv(matrices))
        )
        parents = (self.joint(bone.parent.name) if bone.parent else self._holder for bone in self._bones)
        return [holder, *map(ModelNode, self._numbers, matrices, parents)]

    def joint(self, bone: str) -> int | None:
        return self.joints[self._numbers[bone]] if bone in self._numbers else None

    def in_model(self, placed: Floats, poses: Floats) -> Floats:
        return placed @ poses @ self._unscale

    def tracks(self, poses: Floats, placed: Floats | None = None) -> dict[int, Floats]:
        """Return each joint's matrices. Without `placed` for each frame, the armature stays where it starts."""
        matrices = self.in_model(self._placed if placed is None else placed[:, None], poses)
        return dict(zip(self.joints, matrices.swapaxes(0, 1), strict=True))

    def skin(self, surface: FrozenSurface, matrix: Floats) -> Skin | None:
        """Return how the bones deform a surface with that matrix in the model, and put its mesh in the rest pose."""
        slots, weights = self._weights(surface)
        if not weights.any():
            return None
        weights[~weights.any(axis=1), 0] = 1  # glTF leaves no vertex behind
        weights /= weights.sum(axis=1, keepdims=True)
        binding = np.linalg.pinv(self.in_model(self._placed, self._rest)) @ matrix
        if VERTEX_NUMBER not in surface.mesh.attributes:  # unless another instance has been here
            moves = np.linalg.inv(matrix) @ self.in_model(self._placed, self._pose) @ binding
            _take_back(surface.mesh, np.einsum("nk,nkij->nij", weights, moves[slots]))
        return Skin(self.joints, binding, slots, weights)

    def _weights(self, surface: FrozenSurface) -> tuple[Ints, Floats]:
        deforming = {bone.name for bone in self._bones if bone.use_deform}
        numbers = {
            each.index: self._numbers[each.name] for each in surface.source.vertex_groups if each.name in deforming
        }
        found = np.zeros((len(surface.mesh.vertices), INFLUENCES, 2))
        for row, vertex in zip(found, surface.mesh.vertices, strict=True):
            own = sorted((each.weight, numbers[each.group]) for each in vertex.groups if each.group in numbers)
            row[: len(own)] = np.reshape(own[::-1][:INFLUENCES], (-1, 2))
        return found[..., 1].astype(int), found[..., 0]


def _take_back(mesh: Mesh, moves: Floats) -> None:
    """Undo each vertex's move, and number the vertices for the exporter."""
    places = np.empty((len(mesh.vertices), 1, 3), dtype=np.float32)
    mesh.vertices.foreach_get("co", places.ravel())
    mesh.vertices.foreach_set("co", transform(np.linalg.pinv(moves), places).astype(np.float32).ravel())
    numbers = instance_of(FloatAttribute, mesh.attributes.new(VERTEX_NUMBER, "FLOAT", "POINT"))
    numbers.data.foreach_set("value", np.arange(len(places), dtype=np.float32))
    mesh.update()
