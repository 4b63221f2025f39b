"""How much each triangle of a mesh hides, where its materials are not all opaque."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .arrays import Bools, Floats, Ints
from .formulas import SurfacePoints, Value, checksum_of, constant, evaluate, is_always


@dataclass(frozen=True, eq=False)
class Material:
    """How much a material hides."""

    opacity: Value  # from 0 for clear to 1
    is_culled: bool = False  # it is not drawn from behind

    @cached_property
    def is_opaque_in_front(self) -> bool:
        return is_always(self.opacity, 1)

    @property
    def is_opaque(self) -> bool:
        return self.is_opaque_in_front and not self.is_culled

    @cached_property
    def checksum(self) -> int:
        return 2 * checksum_of(self.opacity) + self.is_culled


OPAQUE = Material(constant(1))


@dataclass(frozen=True, eq=False)
class Transparency:
    """The materials of a mesh's triangles."""

    materials: tuple[Material, ...]
    material_of_triangle: Ints
    corners: Floats  # (triangles, 3, columns): the attributes that each triangle's material reads
    most_layers: int  # the renderer draws nothing that lies behind more see-through surfaces than these

    def subset(self, keep: Bools | Ints) -> "Transparency":
        return replace(self, material_of_triangle=self.material_of_triangle[keep], corners=self.corners[keep])

    def flipped(self) -> "Transparency":
        """Return it for the same triangles with their corners in reverse order."""
        return replace(self, corners=self.corners[:, ::-1])

    def opacity_at(self, triangles: Ints, weights: Floats, facing: Floats) -> Floats:
        """Return the opacity at barycentric `weights` (n, 3) of triangles, for rays at the cosines `facing`."""
        opacity, numbers = np.empty(len(triangles), dtype=np.float32), self.material_of_triangle[triangles]
        attributes = np.einsum("nk,nkc->nc", weights, self.corners[triangles])
        for number in np.unique(numbers).tolist():
            material, rows = self.materials[number], np.flatnonzero(numbers == number)
            values = evaluate(material.opacity, SurfacePoints(facing[rows, None], attributes[rows]))[..., 0]
            opacity[rows] = np.where(material.is_culled & (facing[rows] < 0), 0, values)
        return np.nan_to_num(opacity, nan=1).clip(0, 1)

    @cached_property
    def checksum(self) -> int:
        materials = [material.checksum for material in self.materials]
        arrays = self.material_of_triangle.tobytes() + self.corners.tobytes()
        return zlib.crc32(repr((materials, self.most_layers)).encode() + arrays)


def join_transparencies(parts: Sequence[Transparency]) -> Transparency:
    materials = dict.fromkeys(material for part in parts for material in part.materials)
    numbers = {material: number for number, material in enumerate(materials)}
    renumbered = [np.array([numbers[each] for each in part.materials])[part.material_of_triangle] for part in parts]
    columns = max(part.corners.shape[2] for part in parts)
    corners = [np.pad(part.corners, ((0, 0), (0, 0), (0, columns - part.corners.shape[2]))) for part in parts]
    return Transparency(tuple(materials), np.concatenate(renumbered), np.concatenate(corners), parts[0].most_layers)
