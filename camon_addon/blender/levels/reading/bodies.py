"""Measuring the size and the outline of characters."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from bpy.types import Depsgraph, Object, ViewLayer

from ....geometry.arrays import Floats, transform
from ....geometry.meshes import outline
from ...data.narrowing import present
from ...scene.members import with_attached
from ...scene.surfaces import MeshReader, rendered_surfaces

Bodies = dict[Object, set[Object]]  # the objects of each character
BodySize = tuple[float, float]  # how far a character's middle lies above its origin, and its radius


def measure(character: Object, view_layer: ViewLayer, origin: Floats) -> BodySize | None:
    body = with_attached([character], view_layer.objects)
    return sizes_of(present(view_layer.depsgraph), {character: body}, {character: origin}).get(character)


def sizes_of(depsgraph: Depsgraph, bodies: Bodies, origins: dict[Object, Floats]) -> dict[Object, BodySize]:
    corners = _points_of(depsgraph, bodies, lambda evaluated: np.array(evaluated.bound_box, dtype=float))
    return {
        key: (float((at[:, 2].min() + at[:, 2].max()) / 2 - origins[key][2]), float(np.ptp(at, axis=0).max() / 2))
        for key, at in corners.items()
    }


def outlines_of(depsgraph: Depsgraph, bodies: Bodies) -> dict[Object, Floats]:
    vertices = _points_of(depsgraph, bodies, lambda evaluated: MeshReader().read(evaluated).vertices)
    return {key: outline(points) for key, points in vertices.items()}


def _points_of(depsgraph: Depsgraph, bodies: Bodies, read: Callable[[Object], Floats]) -> dict[Object, Floats]:
    """Return the points of each body that has any, in world space. One pass over the depsgraph serves all."""
    owned = defaultdict(list)
    for surface in rendered_surfaces(depsgraph, set().union(*bodies.values())):
        owned[surface.owner].append(transform(surface.matrix, read(surface.evaluated)))
    members = {key: sorted(body, key=lambda obj: obj.name_full) for key, body in bodies.items()}
    parts = {key: [points for obj in body for points in owned[obj]] for key, body in members.items()}
    return {key: np.concatenate(points) for key, points in parts.items() if any(map(len, points))}
