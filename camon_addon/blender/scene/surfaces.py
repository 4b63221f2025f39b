"""The surfaces in a dependency graph that a camera would see, as meshes."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Object, PointCloud
from mathutils import Matrix

from ...geometry.arrays import Floats
from ...geometry.meshes import Mesh
from ..data.matrices import to_array
from ..data.narrowing import instance_of, mesh_of, present
from ..data.nodes import is_volume_only

GEOMETRY_TYPES = ("MESH", "POINTCLOUD", "CURVE", "CURVES", "SURFACE", "FONT", "META", "VOLUME", "GREASEPENCIL")
OCTAHEDRON = Mesh(
    np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], dtype=np.float32),
    np.array([[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4], [1, 0, 5], [2, 1, 5], [3, 2, 5], [0, 3, 5]], dtype=np.int32),
)

SurfaceKey = tuple[Object | int, ...]  # identifies a surface from frame to frame


class Surface(NamedTuple):
    """One object or instance. `evaluated` is valid only until the iteration moves on."""

    key: SurfaceKey
    owner: Object  # the object in the scene that puts it there
    evaluated: Object
    matrix: Floats

    @property
    def source(self) -> Object:
        """The object in the file that it shows: the owner itself, or what the owner instances."""
        return present(self.evaluated.original)


def rendered_surfaces(
    depsgraph: Depsgraph, owners: set[Object] | None = None, wanted: Callable[[Object, Matrix], bool] | None = None
) -> Iterator[Surface]:
    """Yield the meshes and point clouds that show, of all objects or of `owners`. Curves and text come as meshes.

    `wanted` is asked about each evaluated object and its matrix, before any more time is spent on it.
    """
    for instance in depsgraph.object_instances if owners is None or owners else ():
        holder = instance.parent or present(instance.object)
        if owners is not None and holder.original not in owners:
            continue
        evaluated = present(instance.object)
        if evaluated.type not in ("MESH", "POINTCLOUD") or (wanted and not wanted(evaluated, instance.matrix_world)):
            continue
        owner = present(holder.original)
        if not (instance.show_self and holder.visible_camera and evaluated.visible_camera):
            continue
        key = (owner, present(evaluated.original), *instance.persistent_id) if instance.is_instance else (owner,)
        yield Surface(key, owner, evaluated, to_array(instance.matrix_world))


def surface_of(owner: Object, depsgraph: Depsgraph) -> Surface:
    evaluated = owner.evaluated_get(depsgraph)
    return Surface((owner,), owner, evaluated, to_array(evaluated.matrix_world))


def is_among(surface: Surface, objects: Container[Object]) -> bool:
    """Whether the surface's owner, or the object that it is an instance of, is one of the objects."""
    return surface.owner in objects or surface.source in objects


def changing_objects(depsgraph: Depsgraph) -> tuple[set[Object], int]:
    """Return the objects that depend on time or instance one that does, and the number of instances in the graph.

    Whatever depends on time is updated by every change of frame, so one frame tells.
    """
    changing = {present(update.id.original) for update in depsgraph.updates if isinstance(update.id, Object)}
    instances = 0
    for instance in (instance for instance in depsgraph.object_instances if instance.is_instance):
        instances += 1
        if present(instance.object).original in changing:
            changing.add(present(present(instance.parent).original))
    return changing, instances


def may_instance(obj: Object) -> bool:
    """Whether only a walk through the whole graph finds everything that the object shows."""
    generates = any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers)
    return generates or obj.instance_type != "NONE" or (obj.type in GEOMETRY_TYPES and obj.type != "MESH")


def is_fog(evaluated: Object) -> bool:
    """Whether the object only bounds a volume shader."""
    materials = [slot.material for slot in evaluated.material_slots]
    return bool(materials) and all(map(_is_fog_material, materials))


def _is_fog_material(material: Material | None) -> bool:
    tree = material and material.node_tree
    output = tree and (tree.get_output_node("ALL") or tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
    return output is not None and is_volume_only(output)


@contextmanager
def mesh_data(evaluated: Object) -> Iterator[bpy.types.Mesh]:
    """Give an evaluated object's mesh. In Edit Mode it has no arrays until it is converted."""
    mesh = mesh_of(evaluated)
    if _has_arrays(mesh):
        yield mesh
        return
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def _has_arrays(mesh: bpy.types.Mesh) -> bool:
    return "position" in mesh.attributes and not mesh.is_editmode


class MeshReader:
    """Reads one surface again and again, and triangulates it only when its topology changes."""

    def __init__(self) -> None:
        self._counts: tuple[int, ...] = ()
        self._triangles = np.empty((0, 3), dtype=np.int32)

    def read(self, evaluated: Object) -> Mesh:
        if evaluated.type == "POINTCLOUD":
            return _beads(instance_of(PointCloud, evaluated.data))
        if _has_arrays(data := mesh_of(evaluated)):  # as nearly always, and `with` is slow for every frame
            return self._read_arrays(data)
        with mesh_data(evaluated) as data:
            return self._read_arrays(data)

    def _read_arrays(self, data: bpy.types.Mesh) -> Mesh:
        counts = (len(data.vertices), len(data.loops), len(data.polygons))
        if counts != self._counts:
            self._counts, self._triangles = counts, np.empty((len(data.loop_triangles), 3), dtype=np.int32)
            data.loop_triangles.foreach_get("vertices", self._triangles.ravel())
        return Mesh(_positions(data, counts[0]), self._triangles)


def _positions(data: bpy.types.Mesh | PointCloud, count: int) -> Floats:
    positions = np.empty((count, 3), dtype=np.float32)
    if count:
        data.attributes["position"].path_resolve("data").foreach_get("vector", positions.ravel())
    return positions


def _beads(cloud: PointCloud) -> Mesh:
    """Return an octahedron for each point."""
    count = len(cloud.points)
    radii = np.full(count, 0.01, dtype=np.float32)
    if count and "radius" in cloud.attributes:
        cloud.attributes["radius"].path_resolve("data").foreach_get("value", radii)
    vertices = _positions(cloud, count)[:, None] + radii[:, None, None] * OCTAHEDRON.vertices
    triangles = OCTAHEDRON.triangles + 6 * np.arange(count, dtype=np.int32)[:, None, None]
    return Mesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3))
