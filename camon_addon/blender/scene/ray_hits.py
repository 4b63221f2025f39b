"""Single rays through the scene as it is now, for the live camera, moving ground and clicks in the viewport.

Blender keeps its own ray trees up to date, so these see every move and edit without reading any mesh.
"""

from collections.abc import Container, Iterator
from typing import NamedTuple

from bpy.types import Depsgraph, Object
from mathutils import Vector

from ..data.narrowing import present
from .surfaces import Surface, is_fog, surface_of

MOST_HITS = 64  # a ray that has passed this many faces counts as free


class RayHit(NamedTuple):
    """Where a ray meets a face."""

    obj: Object  # for an instance, Blender names the object that is instanced
    face: int
    place: Vector
    facing: float  # the cosine between the face's normal and the way back along the ray


def hits_along(
    depsgraph: Depsgraph, origin: Vector, direction: Vector, reach: float = 1e30, gap: float = 1e-4
) -> Iterator[RayHit]:
    """Yield the faces along a ray, nearest first. Those within `gap` behind another are skipped."""
    scene, start = present(depsgraph.scene_eval), origin
    for _ in range(MOST_HITS):
        if (left := reach - (start - origin).length) <= 0:
            return
        met, place, normal, face, obj, _ = scene.ray_cast(depsgraph, start, direction, distance=left)
        if not met:
            return
        yield RayHit(obj.original or obj, face, place, -normal.dot(direction))
        start = place + direction * max(gap, 1e-6 * max(place.length, (place - start).length))


def surface_hits(
    depsgraph: Depsgraph, hits: Iterator[RayHit], without: Container[Object]
) -> Iterator[tuple[RayHit, Surface]]:
    """Keep the hits on what the scene reader takes for a surface: what a camera would see in a render."""
    for hit in (hit for hit in hits if hit.obj not in without):
        surface = surface_of(hit.obj, depsgraph)
        is_only_in_viewport = depsgraph.mode == "VIEWPORT" and hit.obj.hide_render
        if surface.evaluated.visible_camera and not (is_only_in_viewport or is_fog(surface.evaluated)):
            yield hit, surface
