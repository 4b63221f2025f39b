"""The places of the level's objects on one frame, and the values of their keyed settings."""

from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object

from ....core.errors import CamOnError
from ....geometry.arrays import Floats
from ....geometry.rotations import nearest_rotation
from ....levels.model import Vector
from ...data.matrices import world_matrix
from ...data.narrowing import present
from .parts import Part


@dataclass
class Moment:
    """One frame of the level. An empty moment is the scene as it stands: only what moves by itself is recorded,
    and the rest follows from its parents, even in a disabled collection, which Blender does not evaluate."""

    matrices: dict[Object, Floats] = field(default_factory=dict)
    values: dict[tuple[Object, str], float] = field(default_factory=dict)
    strides: dict[Object, Floats] = field(default_factory=dict)  # how far root motion has carried a character
    airborne: set[Object] = field(default_factory=set)

    def world(self, part: Part) -> Floats:
        matrix = world_matrix(part.obj, self.matrices)
        for instancer in reversed(part.instancers):
            shifted = matrix.copy()
            shifted[:3, 3] -= np.array(present(instancer.instance_collection).instance_offset, dtype=float)
            matrix = world_matrix(instancer, self.matrices) @ shifted
        return matrix

    def world_in_metres(self, part: Part, metres: float) -> Floats:
        matrix = np.diag([metres] * 3 + [1]) @ self.world(part)
        if not np.isfinite(matrix).all():
            raise CamOnError(f"The transform of {part.obj.name!r} is not a number. Check its drivers and constraints.")
        return matrix

    def position(self, target: Part, metres: float) -> Vector:
        """Return where a target is, in metres and with its root motion."""
        origin = self.world_in_metres(target, metres)[:3, 3]
        return Vector(*(origin + metres * self.strides.get(target.obj, 0)).tolist())

    def value(self, obj: Object, path: str) -> float:
        return self.values[obj, path] if (obj, path) in self.values else obj.path_resolve(path)


def turn_between(before: Floats, after: Floats) -> Floats:
    """Return the rotation from one world matrix of a platform to another, even if the platform is mirrored."""
    mirror = np.diag([np.sign(np.linalg.det(before[:3, :3])) or 1, 1, 1])
    return nearest_rotation(after[:3, :3] @ mirror) @ nearest_rotation(before[:3, :3] @ mirror).T
