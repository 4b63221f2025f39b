"""The still surfaces within reach of a shot or a level. The others' meshes are never read."""

from collections.abc import Callable, Container
from dataclasses import replace
from typing import Literal

import numpy as np
from bpy.types import Depsgraph, Object, PointCloud
from mathutils import Matrix

from ...geometry.arrays import Floats
from ...geometry.meshes import Mesh, overlap, transform_bounds
from ...geometry.rays.obstacles import PlacedMesh
from ...geometry.transparency import Transparency
from ..data.narrowing import mesh_of, present
from . import limits
from .materials.reader import KnownMeshes, MaterialReader
from .surfaces import MeshReader, Surface, is_among, is_fog, rendered_surfaces

EVERYWHERE = np.array([[[-np.inf] * 3, [np.inf] * 3]])


def scenery_without(
    owners: set[Object],
    depsgraph: Depsgraph,
    reach: Floats = EVERYWHERE,
    ignored: Container[Object] = (),
    materials: MaterialReader | None = None,
) -> list[PlacedMesh]:
    """A level's scenery, all opaque without `materials`. What is `ignored` is left out wherever it is instanced."""

    def opacity(surface: Surface) -> bool | None:
        return None if surface.owner in owners or is_among(surface, ignored) else True

    def transparency(surface: Surface, known: KnownMeshes) -> Transparency | None:
        return materials and materials.transparency_of(surface.evaluated, known)

    return read_scenery(depsgraph, reach, opacity, transparency, "level")[True]


def read_scenery(
    depsgraph: Depsgraph,
    reach: Floats,
    opacity: Callable[[Surface], bool | None],
    transparency: Callable[[Surface, KnownMeshes], Transparency | None],
    job: Literal["shot", "level"] = "shot",
    on_read: Callable[[Surface, Mesh, Depsgraph], None] | None = None,
) -> dict[bool, list[PlacedMesh]]:
    """Return the still meshes in two lists, keyed by whether they are opaque. `opacity` gives None to skip one."""
    boxes: dict[int, tuple[Floats, float]] = {}
    meshes: dict[int, Mesh] = {}
    known: KnownMeshes = {}
    (left, front, _), (right, back, _) = reach[:, 0].min(axis=0).tolist(), reach[:, 1].max(axis=0).tolist()

    def may_touch(evaluated: Object, matrix: Matrix) -> bool:
        """A quick test without numpy, since it runs for every tree of a forest."""
        if (data := present(evaluated.data).as_pointer()) not in boxes:
            corners = np.array(evaluated.bound_box, dtype=float)
            boxes[data] = np.array([corners.min(axis=0), corners.max(axis=0)]), np.linalg.norm(corners, axis=1).max()
        (x, y, _), radius = matrix.translation, boxes[data][1] * matrix.to_scale().length
        return left - radius <= x <= right + radius and front - radius <= y <= back + radius

    found: dict[bool, list[PlacedMesh]] = {True: [], False: []}
    triangles, limit = 0, limits.TRIANGLES if job == "shot" else limits.LEVEL_TRIANGLES
    for surface in rendered_surfaces(depsgraph, wanted=may_touch):
        data, is_opaque = present(surface.evaluated.data), opacity(surface)
        box = transform_bounds(surface.matrix, boxes[data.as_pointer()][0])
        if is_opaque is None or not overlap(box, reach).any() or is_fog(surface.evaluated):
            continue
        triangles += _triangle_count(surface.evaluated)
        limit.check(f"With {surface.owner.name!r}, the {job}", triangles)
        mesh = meshes[data.as_pointer()] = meshes.get(data.as_pointer()) or MeshReader().read(surface.evaluated)
        if see_through := transparency(surface, known):
            mesh = replace(mesh, transparency=see_through)
        if len(mesh.triangles):
            found[is_opaque].append(PlacedMesh(surface.owner.name, mesh, surface.matrix))
            if on_read:
                on_read(surface, mesh, depsgraph)
    return {is_opaque: sorted(placed, key=lambda item: item.name) for is_opaque, placed in found.items()}


def _triangle_count(evaluated: Object) -> int:
    if isinstance(evaluated.data, PointCloud):
        return 8 * len(evaluated.data.points)
    return len((mesh := mesh_of(evaluated)).loops) - 2 * len(mesh.polygons)
