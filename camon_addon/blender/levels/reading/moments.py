"""Where the level's objects are on a frame, and what their keys say."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....geometry.arrays import Floats
from ...data.matrices import to_array
from .parts import Part, moves_itself


@dataclass
class Moment:
    """Only what moves by itself is recorded. The rest follows from its parents, even where Blender does not
    evaluate it, as in a disabled collection. So an empty moment is the scene as it stands."""

    matrices: dict[Any, Floats] = field(default_factory=dict)
    values: dict[tuple[Any, str], Any] = field(default_factory=dict)
    strides: dict[Any, Floats] = field(default_factory=dict)  # how far root motion has carried a character
    airborne: set[Any] = field(default_factory=set)

    def world(self, part: Part) -> Floats:
        matrix = self._of(part.obj)
        for instancer in reversed(part.instancers):
            shifted = matrix.copy()
            shifted[:3, 3] -= np.array(instancer.instance_collection.instance_offset, dtype=float)
            matrix = self._of(instancer) @ shifted
        return matrix

    def value(self, obj: Any, path: str) -> Any:
        return self.values[obj, path] if (obj, path) in self.values else obj.path_resolve(path)

    def _of(self, obj: Any) -> Floats:
        if obj in self.matrices:
            return self.matrices[obj]
        if moves_itself(obj):
            return to_array(obj.matrix_world)
        own = to_array(obj.matrix_basis)
        return self._of(obj.parent) @ to_array(obj.matrix_parent_inverse) @ own if obj.parent else own
