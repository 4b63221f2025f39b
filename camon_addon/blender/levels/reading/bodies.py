"""How large characters are."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from ....geometry.arrays import Floats, transform
from ....geometry.meshes import outline
from ...scene.surfaces import MeshReader, rendered_surfaces

Bodies = dict[Any, set[Any]]  # the objects of each character


def measure(depsgraph: Any, members: set[Any], origin: Floats) -> tuple[float, float] | None:
    """How far the middle of a character lies above its origin, and its radius."""
    return sizes_of(depsgraph, {None: members}, {None: origin}).get(None)


def sizes_of(depsgraph: Any, bodies: Bodies, origins: dict[Any, Floats]) -> dict[Any, tuple[float, float]]:
    corners = _points_of(depsgraph, bodies, lambda evaluated: np.array(evaluated.bound_box, dtype=float))
    return {
        key: (float((at[:, 2].min() + at[:, 2].max()) / 2 - origins[key][2]), float(np.ptp(at, axis=0).max() / 2))
        for key, at in corners.items()
    }


def outlines_of(depsgraph: Any, bodies: Bodies) -> dict[Any, Floats]:
    vertices = _points_of(depsgraph, bodies, lambda evaluated: MeshReader().read(evaluated).vertices)
    return {key: outline(points) for key, points in vertices.items()}


def _points_of(depsgraph: Any, bodies: Bodies, read: Callable[[Any], Floats]) -> dict[Any, Floats]:
    """In the world, for those that have any. One walk through the graph serves all."""
    owned = defaultdict(list)
    for surface in rendered_surfaces(depsgraph, set().union(*bodies.values())):
        owned[surface.owner].append(transform(surface.matrix, read(surface.evaluated)))
    members = {key: sorted(body, key=lambda obj: obj.name_full) for key, body in bodies.items()}
    parts = {key: [points for obj in body for points in owned[obj]] for key, body in members.items()}
    return {key: np.concatenate(points) for key, points in parts.items() if any(map(len, points))}
