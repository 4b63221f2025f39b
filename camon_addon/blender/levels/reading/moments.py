"""Where the level's objects are on a frame, and what their keys say."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....geometry.arrays import Floats
from ...data.matrices import world_matrix
from .parts import Part


@dataclass
class Moment:
    """Only what moves by itself is recorded. The rest follows from its parents, even where Blender does not
    evaluate it, as in a disabled collection. So an empty moment is the scene as it stands."""

    matrices: dict[Any, Floats] = field(default_factory=dict)
    values: dict[tuple[Any, str], Any] = field(default_factory=dict)
    strides: dict[Any, Floats] = field(default_factory=dict)  # how far root motion has carried a character
    airborne: set[Any] = field(default_factory=set)

    def world(self, part: Part) -> Floats:
        matrix = world_matrix(part.obj, self.matrices)
        for instancer in reversed(part.instancers):
            shifted = matrix.copy()
            shifted[:3, 3] -= np.array(instancer.instance_collection.instance_offset, dtype=float)
            matrix = world_matrix(instancer, self.matrices) @ shifted
        return matrix

    def value(self, obj: Any, path: str) -> Any:
        return self.values[obj, path] if (obj, path) in self.values else obj.path_resolve(path)
