"""The opacity of whole faces, for the live camera, whose rays only learn which face they met."""

import bpy
import numpy as np

from ....geometry.arrays import Ints
from ....geometry.transparency import Transparency
from ..surfaces import mesh_data
from .reader import MaterialReader

CORNER_WEIGHTS = np.random.default_rng(0).dirichlet((1, 1, 1), 16)  # of the points at which a triangle is sampled


class FaceOpacities:
    """A cache of objects' transparency, read when a ray first meets each."""

    def __init__(self, materials: MaterialReader) -> None:
        self._materials = materials
        self._objects: dict[int, tuple[Transparency, Ints] | None] = {}

    def of(self, evaluated: bpy.types.Object, face: int, facing: float) -> float:
        """Return the mean opacity of a face. `facing` is as in `RayHit`."""
        if evaluated.session_uid not in self._objects:
            self._objects[evaluated.session_uid] = self._read(evaluated)
        if (found := self._objects[evaluated.session_uid]) is None:
            return 1.0
        transparency, face_of_triangle = found
        triangles = np.arange(*np.searchsorted(face_of_triangle, [face, face + 1])).repeat(len(CORNER_WEIGHTS))
        if not len(triangles):  # the mesh has changed since
            return 1.0
        weights = np.resize(CORNER_WEIGHTS, (len(triangles), 3))
        return float(transparency.opacity_at(triangles, weights, np.full(len(triangles), facing)).mean())

    def _read(self, evaluated: bpy.types.Object) -> tuple[Transparency, Ints] | None:
        if (transparency := self._materials.transparency_of(evaluated, {})) is None:
            return None
        with mesh_data(evaluated) as mesh:
            face_of_triangle = np.empty(len(mesh.loop_triangles), dtype=np.int32)
            mesh.loop_triangles.foreach_get("polygon_index", face_of_triangle)
        return transparency, face_of_triangle
