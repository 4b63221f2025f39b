"""Blender's matrices as arrays."""

from collections.abc import Mapping

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...geometry.arrays import Floats
from .keys.animation import moves_itself


def to_array(matrix: Matrix) -> Floats:
    """For a 4×4 matrix. The reader calls this for every mover on every frame, and `np.array(matrix)` is slow."""
    rows = matrix.copy()  # or each row would fetch the whole property again
    return np.array(rows[0][:] + rows[1][:] + rows[2][:] + rows[3][:]).reshape(4, 4)


def world_matrix(obj: Object, known: Mapping[Object, Floats] = {}) -> Floats:
    """The object's world matrix, worked out from its parents, since Blender does not update a disabled object's."""
    if obj in known:
        return known[obj]
    if moves_itself(obj):
        return to_array(obj.matrix_world)
    own = to_array(obj.matrix_basis)
    return world_matrix(obj.parent, known) @ to_array(obj.matrix_parent_inverse) @ own if obj.parent else own
