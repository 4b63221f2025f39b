"""What a ray caster must do, and the fast one."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Protocol

import numpy as np

from ..arrays import Bools, Floats, Ints, rows_of
from ..meshes import Mesh


class RayTree(Protocol):
    """Casts rays, as float32 arrays (n, 3), at one mesh. Each covers the fraction `reach` of its span."""

    def blocked(self, starts: Floats, spans: Floats, reach: Floats) -> Bools: ...

    def first_hit(self, starts: Floats, spans: Floats, reach: Floats) -> tuple[Ints, Floats]:
        """The triangle, or -1, and the fraction of the span at which it was met."""
        ...


class PointTree(Protocol):
    """Finds the nearest surface."""

    def nearest(self, points: Floats, radius: float) -> Floats:
        """The nearest surface point to each point, or NaN where none lies within the radius."""
        ...


@dataclass(frozen=True)
class Caster:
    """A library that builds search trees for meshes."""

    name: str
    ray_tree: Callable[[Mesh], RayTree]
    point_tree: Callable[[Mesh], PointTree]  # apart from the rays, because Embree's binding has no such query


class Embree:
    """Builds trees that share one device. Raises ImportError where no wheel fits."""

    def __init__(self) -> None:
        self._device = _embreex("rtcore").EmbreeDevice()

    def __call__(self, mesh: Mesh) -> RayTree:
        return _EmbreeTree(self._device, mesh)


def _embreex(module: str) -> ModuleType:
    return importlib.import_module(f"embreex.{module}")


class _EmbreeTree:
    def __init__(self, device: object, mesh: Mesh) -> None:
        self._scene = _embreex("rtcore_scene").EmbreeScene(device, robust=True)  # no ray slips between two triangles
        # The binding reads each number through Python, which takes half as long if they are Python's objects already.
        triangles = np.fromiter(rows_of(mesh.triangles), dtype=object, count=len(mesh.triangles))
        _embreex("mesh_construction").TriangleMesh(self._scene, mesh.vertices.astype(object), triangles)

    def blocked(self, starts: Floats, spans: Floats, reach: Floats) -> Bools:
        return self._scene.run(starts, spans, dists=reach, query="OCCLUDED") != -1

    def first_hit(self, starts: Floats, spans: Floats, reach: Floats) -> tuple[Ints, Floats]:
        hits = self._scene.run(starts, spans, dists=reach, output=True)
        return hits["primID"], hits["tfar"]
