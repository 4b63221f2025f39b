"""A digest of all that Blender stores about some objects and about what they refer to.

It goes by reflection, so it misses no setting. What it leaves out follows from the rest, or only serves the interface.
"""

import hashlib
import marshal
from collections.abc import Iterable
from typing import Any

import bmesh
import bpy
import numpy as np

from ....core.progress import Progress, Work
from ...data.animation import moving_paths, played_bags

DERIVED = {
    *("matrix_world", "matrix_local", "matrix_basis", "dimensions", "bound_box", "original", "preview", "users", "tag"),
    *("execution_time", "error_location", "error_rotation", "is_valid", "pixels", "bindcode", "motion_path"),
    *("rna_type", "camon", "cycles", "active_material", "material_slots", "materials", "paths_from_id", "asset_data"),
    *("loop_triangles", "loop_triangle_polygons", "vertex_normals", "polygon_normals", "corner_normals"),
    *("uv_layers", "uv_layer_clone", "uv_layer_stencil"),
    *("vertex_colors", "color_attributes", "edges", "loops", "all_objects", "channels", "groups", "storage_type"),
}
INTERFACE = ("select", "active", "is_active", "show_expanded", "is_selected")
PLAIN = int | float | str | bytes | None
POSED = ("matrix", "matrix_channel", "head", "tail", "length")
# What these do depends on more than the file: on caches, on earlier frames, or on the goals themselves.
UNKNOWABLE = {"PointCache", "CacheFile", "MeshCacheModifier", "NodesModifierBake", "RigidBodyObject", "Scene"}
# Long lists, with the only settings of theirs that are no attributes.
IN_BULK = {
    "Keyframe": ("co", "handle_left", "handle_right", "interpolation", "easing", "back", "amplitude", "period"),
    "FCurveSample": ("co",),
    "MeshPolygon": ("loop_start",),
    "MeshVertex": (),
    "ShapeKeyPoint": ("co",),
}


class _Unknowable(Exception):
    pass


class _Digest:
    def __init__(self) -> None:
        self.hash = hashlib.blake2b()
        self._notes: list[Any] = []  # of the data-block being taken
        self.waiting: list[Any] = []
        self._seen: set[tuple[int, str]] = set()
        self._moving: set[str] = set()
        self._moving_names: set[str] = set()
        self._fields: dict[str, list[tuple[str, str]]] = {}

    def refer(self, struct: Any) -> None:
        """A data-block waits its turn. Anything else is walked where it is first met."""
        if struct is None:
            return self._notes.append(None)
        if (kind := struct.bl_rna.identifier) in UNKNOWABLE:
            raise _Unknowable
        is_block, key = isinstance(struct, bpy.types.ID), (struct.as_pointer(), kind)
        self._notes += kind, struct.session_uid if is_block else getattr(struct, "name", "")
        if key not in self._seen:
            self._seen.add(key)
            self.waiting.append(struct) if is_block else self._walk(struct)
        return None

    def take(self, block: Any) -> None:
        if getattr(block, "is_editmode", False) or getattr(block, "is_dirty", False):
            raise _Unknowable
        animation = getattr(block, "animation_data", None)
        drivers = animation.drivers if animation else ()
        if any(curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression for curve in drivers):
            raise _Unknowable
        self._moving = moving_paths(block) if animation else set()
        self._moving_names = {path.rpartition(".")[2] for path in self._moving}
        self._walk(block)
        if isinstance(block, bpy.types.Mesh):
            self._weights(block)
        self.hash.update(repr(self._notes).encode())
        self._notes.clear()

    def _walk(self, struct: Any) -> None:
        for name, kind in self._fields_of(struct):
            if kind == "POINTER":
                self.refer(getattr(struct, name))
            elif kind == "COLLECTION":
                self._items(getattr(struct, name))
            elif name in self._moving_names and _path(struct, name) in self._moving:
                self._unkeyed_parts(struct, name)
            else:
                self._value(getattr(struct, name))
        for name, value in _custom(struct):
            if f'{_path(struct)}["{bpy.utils.escape_identifier(name)}"]' not in self._moving:
                self._value([name, value])

    def _unkeyed_parts(self, struct: Any, name: str) -> None:
        """A keyed value only tells the current frame, but a vector may be keyed in part."""
        value, animation = getattr(struct, name), struct.id_data.animation_data
        sources, path = [animation.drivers, *(bag.fcurves for bag in played_bags(animation))], _path(struct, name)
        for index, part in enumerate([value] if isinstance(value, int | float | str) else value):
            found = (curves.find(path, index=index) for curves in sources)
            self._value(None if any(curve and not curve.mute for curve in found) else part)

    def _fields_of(self, struct: Any) -> list[tuple[str, str]]:
        if (kind := struct.bl_rna.identifier) not in self._fields:
            left_out = DERIVED.union(POSED) if kind == "PoseBone" else DERIVED
            self._fields[kind] = [
                (field.identifier, field.type)
                for field in struct.bl_rna.properties
                if field.identifier not in left_out and not field.identifier.startswith(INTERFACE)
            ]
        return self._fields[kind]

    def _value(self, value: Any) -> None:
        if isinstance(value, PLAIN):
            self._notes.append(value)
        elif isinstance(value, bpy.types.ID):
            self.refer(value)
        else:
            parts = value.items() if hasattr(value, "items") else value
            for part in sorted(parts) if isinstance(parts, set) else parts:
                self._value(part)

    def _items(self, items: Any) -> None:
        self._notes.append(len(items))
        if not len(items):
            return
        rna = items[0].bl_rna
        if rna.identifier not in IN_BULK and not rna.identifier.endswith("AttributeValue"):
            for item in items:
                self.refer(item)
            return
        for name in IN_BULK[rna.identifier] if rna.identifier in IN_BULK else rna.properties.keys()[1:2]:
            field = rna.properties[name]
            if field.type == "STRING":
                continue
            kind = {"FLOAT": np.float32, "BOOLEAN": bool}.get(field.type, np.int32)
            values = np.empty(len(items) * max(getattr(field, "array_length", 1), 1), dtype=kind)
            items.foreach_get(name, values)
            self.hash.update(values.tobytes())

    def _weights(self, mesh: Any) -> None:
        if len(mesh.vertices):
            builder = bmesh.new()
            builder.from_mesh(mesh, face_normals=False, vertex_normals=False)
            if layer := builder.verts.layers.deform.active:
                self.hash.update(marshal.dumps([vertex[layer].items() for vertex in builder.verts], 2))
            builder.free()


def _path(struct: Any, *name: str) -> str:
    try:
        return struct.path_from_id(*name)
    except ValueError:  # a data-block itself has none
        return ""


def _custom(struct: Any) -> list[tuple[str, Any]]:
    try:
        return [(name, value) for name, value in struct.items() if name not in DERIVED]
    except TypeError:  # it can have none
        return []


def digest_of(objects: Iterable[Any]) -> Work[bytes | None]:
    """None if what the objects do cannot be told from the file."""
    digest = _Digest()
    try:
        for obj in sorted(objects, key=lambda obj: obj.session_uid):
            digest.refer(obj)
            while digest.waiting:
                yield Progress(0, "Looking for changes")
                digest.take(digest.waiting.pop())
    except (_Unknowable, RecursionError):
        return None
    return digest.hash.digest()
