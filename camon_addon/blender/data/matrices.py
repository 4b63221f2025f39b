"""Blender's matrices as arrays."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np

from ...geometry.arrays import Floats
from .animation import moves_itself


def to_array(matrix: Any) -> Floats:
    """Reading a property's matrix row by row fetches it anew each time, so it is copied first."""
    return np.array([row[:] for row in matrix.copy()])


def world_matrix(obj: bpy.types.Object, known: Mapping[bpy.types.Object, Floats] = {}) -> Floats:
    """Worked out from the object's parents, since Blender does not update the matrix of a disabled object."""
    if obj in known:
        return known[obj]
    if moves_itself(obj):
        return to_array(obj.matrix_world)
    own = to_array(obj.matrix_basis)
    return world_matrix(obj.parent, known) @ to_array(obj.matrix_parent_inverse) @ own if obj.parent else own
