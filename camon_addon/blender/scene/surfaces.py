"""The surfaces in an evaluated graph that a camera would see, as meshes."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...geometry.arrays import Floats
from ...geometry.meshes import Mesh
from ..data.matrices import to_array

GEOMETRY_TYPES = ("MESH", "POINTCLOUD", "CURVE", "CURVES", "SURFACE", "FONT", "META", "VOLUME", "GREASEPENCIL")
OCTAHEDRON = Mesh(
    np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], dtype=np.float32),
    np.array([[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4], [1, 0, 5], [2, 1, 5], [3, 2, 5], [0, 3, 5]], dtype=np.int32),
)


class Surface(NamedTuple):
    """One object or instance. `evaluated` is valid only until the iteration moves on."""

    key: tuple[Any, ...]  # the same from frame to frame
    owner: Any  # the object in the scene that puts it there
    evaluated: Any
    matrix: Floats


def rendered_surfaces(
    depsgraph: Any, owners: set[Any] | None = None, wanted: Callable[[Any, Any], bool] | None = None
) -> Iterator[Surface]:
    """Curves, text and metaballs come as instances of their meshes, so only two types need reading.

    `wanted` is asked about each evaluated object and its matrix, before any more time is spent on it.
    """
    for instance in depsgraph.object_instances if owners is None or owners else ():
        holder = instance.parent or instance.object
        if owners is not None and holder.original not in owners:
            continue
        evaluated = instance.object
        if evaluated.type not in ("MESH", "POINTCLOUD") or (wanted and not wanted(evaluated, instance.matrix_world)):
            continue
        owner = holder.original
        if not (instance.show_self and holder.visible_camera and evaluated.visible_camera):
            continue
        key = (owner, evaluated.original, *instance.persistent_id) if instance.is_instance else (owner,)
        yield Surface(key, owner, evaluated, to_array(instance.matrix_world))


def surface_of(owner: Any, depsgraph: Any) -> Surface:
    evaluated = owner.evaluated_get(depsgraph)
    return Surface((owner,), owner, evaluated, to_array(evaluated.matrix_world))


def is_among(surface: Surface, objects: Container[Any]) -> bool:
    """By the object that puts it there, or the one that it shows."""
    return surface.owner in objects or surface.evaluated.original in objects


def changing_objects(depsgraph: Any) -> tuple[set[Any], int]:
    """Those that depend on time or show one that does; and how many instances there are.

    Whatever depends on time is updated by every change of frame, so one frame tells.
    """
    changing = {update.id.original for update in depsgraph.updates if isinstance(update.id, bpy.types.Object)}
    instances = 0
    for instance in (instance for instance in depsgraph.object_instances if instance.is_instance):
        instances += 1
        if instance.object.original in changing:
            changing.add(instance.parent.original)
    return changing, instances


def may_instance(obj: Any) -> bool:
    """Whether only a walk through the whole graph finds everything that the object shows."""
    generates = any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers)
    return generates or obj.instance_type != "NONE" or (obj.type in GEOMETRY_TYPES and obj.type != "MESH")


def is_fog(evaluated: Any) -> bool:
    """A mesh that only bounds a volume shader."""
    materials = [slot.material for slot in evaluated.material_slots]
    return bool(materials) and all(map(_is_volume_only, materials))


def _is_volume_only(material: Any) -> bool:
    tree = material and material.node_tree
    output = tree and (tree.get_output_node("ALL") or tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
    return bool(output) and output.inputs["Volume"].is_linked and not output.inputs["Surface"].is_linked


@contextmanager
def mesh_data(evaluated: Any) -> Iterator[Any]:
    """In Edit Mode an evaluated mesh has no arrays until it is converted."""
    if "position" in evaluated.data.attributes and not evaluated.data.is_editmode:
        yield evaluated.data
        return
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


class MeshReader:
    """Reads one surface again and again, and triangulates it only when its topology changes."""

    def __init__(self) -> None:
        self._counts: tuple[int, ...] = ()
        self._triangles = np.empty((0, 3), dtype=np.int32)

    def read(self, evaluated: Any) -> Mesh:
        if evaluated.type == "POINTCLOUD":
            return _beads(evaluated.data)
        with mesh_data(evaluated) as data:
            counts = (len(data.vertices), len(data.loops), len(data.polygons))
            if counts != self._counts:
                self._counts, self._triangles = counts, np.empty((len(data.loop_triangles), 3), dtype=np.int32)
                data.loop_triangles.foreach_get("vertices", self._triangles.ravel())
            return Mesh(_positions(data, counts[0]), self._triangles)


def _positions(data: Any, count: int) -> Floats:
    positions = np.empty((count, 3), dtype=np.float32)
    if count:
        data.attributes["position"].data.foreach_get("vector", positions.ravel())
    return positions


def _beads(cloud: Any) -> Mesh:
    count = len(cloud.points)
    radii = np.full(count, 0.01, dtype=np.float32)
    if count and "radius" in cloud.attributes:
        cloud.attributes["radius"].data.foreach_get("value", radii)
    vertices = _positions(cloud, count)[:, None] + radii[:, None, None] * OCTAHEDRON.vertices
    triangles = OCTAHEDRON.triangles + 6 * np.arange(count, dtype=np.int32)[:, None, None]
    return Mesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3))
