"""A digest of all that Blender stores about some objects and about what they refer to.

It finds settings by reflection, so it misses none. What it leaves out follows from the rest, or only serves the
interface. Neither the playhead nor the selection changes it.
"""

import hashlib
import marshal
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import bmesh
import bpy
import numpy as np
from bpy.types import ID, AnimData, Collection, Mesh, Object, Property, bpy_prop_collection, bpy_struct

from ....core.progress import Progress, Work
from ...data.keys.animation import moving_paths, played_channelbags
from ...data.property_values import default_of

DERIVED = {
    *("matrix_world", "matrix_local", "matrix_basis", "dimensions", "bound_box", "original", "preview", "users", "tag"),
    *("execution_time", "error_location", "error_rotation", "is_valid", "pixels", "bindcode", "motion_path"),
    *("rna_type", "camon", "cycles", "active_material", "material_slots", "materials", "paths_from_id", "asset_data"),
    *("loop_triangles", "loop_triangle_polygons", "vertex_normals", "polygon_normals", "corner_normals"),
    *("uv_layers", "uv_layer_clone", "uv_layer_stencil"),
    *("vertex_colors", "color_attributes", "edges", "loops", "all_objects", "channels", "groups", "storage_type"),
}
DERIVED_IN_POSE_BONES = {"bone", "matrix", "matrix_channel", "head", "tail", "length"}
INTERFACE = ("select", "active", "is_active", "show_expanded", "is_selected")
# What these do depends on more than the file: on caches, on earlier frames, or on the goals themselves.
UNPREDICTABLE = {"PointCache", "CacheFile", "MeshCacheModifier", "NodesModifierBake", "RigidBodyObject", "Scene"}
# The items of long lists, with the settings of theirs that are read as arrays.
IN_BULK = {
    "Keyframe": ("co", "handle_left", "handle_right", "interpolation", "easing", "back", "amplitude", "period"),
    "FCurveSample": ("co",),
    "MeshPolygon": ("loop_start",),
    "MeshVertex": ("co",),
    "ShapeKeyPoint": ("co",),
}
FIRST_DEFAULTS = {"use_deform": False}  # as Blender 4.5 states them, where 5.2 states another
PLAIN = int | float | str | bytes | None


class _BlockWalk(NamedTuple):
    """The state of the walk through one data-block."""

    animation: AnimData | None
    moving_paths: set[str]
    moving_names: set[str]  # the last part of each path, which is far cheaper to compare
    numbers: dict[tuple[int, str], int]  # of the structs met so far, by address and type

    @classmethod
    def of(cls, block: ID | None) -> "_BlockWalk":
        animation = getattr(block, "animation_data", None)
        paths = moving_paths(block) if block and animation else set()
        return cls(animation, paths, {path.rpartition(".")[2] for path in paths}, {})


class Digest:
    """Turns Blender's data into plain values, and hashes them. A subclass may choose which settings count."""

    def __init__(self) -> None:
        self.is_complete = True  # False once something is met that depends on more than the file
        self._waiting: list[ID] = []
        self._hashes: dict[ID, str] = {}
        self._settings: dict[type, list[tuple[str, object]]] = {}
        self._walk = _BlockWalk.of(None)

    def steps(self, objects: Iterable[Object]) -> Iterator[str]:
        """Yield a hash for each object, and for each object or collection that anything so far has referred to."""
        self._waiting += objects
        while self._waiting:
            if (block := self._waiting.pop()) not in self._hashes:
                yield self._hash_of(block)

    def describe(self, value: object) -> object:
        """Return any value of Blender's as plain data, which compares and prints the same in every run."""
        if isinstance(value, PLAIN):
            return value
        if isinstance(value, bpy_struct):
            return self._describe_struct(value)
        if isinstance(value, bpy_prop_collection):
            return self._describe_items(value)
        if isinstance(value, set):
            return sorted(value)
        parts = _parts(value)
        return parts if parts and isinstance(parts[0], float) else tuple(map(self.describe, parts))

    def describe_part(self, struct: bpy_struct, names: Iterable[str] | None = None) -> list[object]:
        """Describe some settings of a struct, or all that count, without the rest of its data-block."""
        self._walk = _BlockWalk.of(struct.id_data)
        if names is None:
            return self.contents(struct)
        return [self._setting(struct, name) for name in names]

    def settings_of(self, struct: bpy_struct) -> list[Property]:
        """Return the properties that count in structs of this type."""
        left_out = DERIVED | DERIVED_IN_POSE_BONES if isinstance(struct, bpy.types.PoseBone) else DERIVED
        properties = struct.bl_rna.properties.items()
        return [each for name, each in properties if name not in left_out and not name.startswith(INTERFACE)]

    def custom_properties(self, struct: bpy_struct) -> Mapping[str, object]:
        try:
            return {name: value for name, value in struct.items() if name not in DERIVED}
        except TypeError:  # this type can have none
            return {}

    def contents(self, struct: bpy_struct) -> list[object]:
        """Describe the settings that differ from their defaults, so that one added by an update changes nothing."""
        if (kind := type(struct)) not in self._settings:
            defaults = ((each.identifier, default_of(each)) for each in self.settings_of(struct))
            self._settings[kind] = [(name, FIRST_DEFAULTS.get(name, default)) for name, default in defaults]
        found: list[object] = [
            (name, value)
            for name, default in self._settings[kind]
            if (value := self._setting(struct, name)) != default and value != []
        ]
        for name, value in self.custom_properties(struct).items():
            if not self._walk.moving_paths or _custom_path(struct, name) not in self._walk.moving_paths:
                # Blender 4.5 reopens some switches of geometry nodes as numbers.
                found.append((name, int(value) if isinstance(value, bool) else self.describe(value)))
        return found

    def block_contents(self, block: ID) -> list[object]:
        drivers = (curve.driver for curve in self._walk.animation.drivers) if self._walk.animation else ()
        runs_python = any(each and each.type == "SCRIPTED" and not each.is_simple_expression for each in drivers)
        if runs_python or getattr(block, "is_editmode", False) or getattr(block, "is_dirty", False):
            self.is_complete = False
        return [self.contents(block), _vertex_weights(block) if isinstance(block, Mesh) else None]

    def refer_to(self, block: Object | Collection) -> str:
        """Objects and collections refer to each other in long chains, so they go by name and wait their turn."""
        self._waiting.append(block)
        return block.name_full

    def _hash_of(self, block: ID) -> str:
        if block not in self._hashes:
            self._hashes[block] = ""  # in case something in it refers back to it
            outer, self._walk = self._walk, _BlockWalk.of(block)
            self._hashes[block] = hash_of(self.block_contents(block))
            self._walk = outer
        return self._hashes[block]

    def _describe_struct(self, struct: bpy_struct) -> object:
        if (kind := type(struct).__name__) in UNPREDICTABLE:
            self.is_complete = False
            return kind
        if isinstance(struct, ID):
            return self.refer_to(struct) if isinstance(struct, Object | Collection) else self._hash_of(struct)
        if isinstance(struct, bpy.types.PropertyGroup):
            return self.contents(struct)
        numbers, key = self._walk.numbers, (struct.as_pointer(), kind)
        if key in numbers:
            return numbers[key]
        numbers[key] = len(numbers)
        return kind, self.contents(struct)

    def _describe_items(self, items: bpy_prop_collection) -> list[object]:
        if not items:
            return []
        rna = items[0].bl_rna
        if rna.identifier in IN_BULK or rna.identifier.endswith("AttributeValue"):
            names = IN_BULK.get(rna.identifier) or rna.properties.keys()[1:2]
            return [len(items), *(checksum_in_bulk(items, name) for name in names)]
        return list(map(self.describe, items))

    def _setting(self, struct: bpy_struct, name: str) -> object:
        """An animated value only tells the current frame, so it is left out. A vector may be animated in part."""
        value, walk = getattr(struct, name), self._walk
        if not (name in walk.moving_names and walk.animation and (path := _path(struct, name)) in walk.moving_paths):
            return self.describe(value)
        sources = [walk.animation.drivers, *(bag.fcurves for bag in played_channelbags(walk.animation))]
        return [
            self.describe(part)
            for index, part in enumerate([value] if isinstance(value, PLAIN) else value)
            if not any((curve := curves.find(path, index=index)) and not curve.mute for curves in sources)
        ]


def hash_of(description: object) -> str:
    return hashlib.blake2b(repr(description).encode(), digest_size=16).hexdigest()


def checksum_in_bulk(items: bpy_prop_collection, name: str) -> int:
    """Return a checksum of one numeric property of all the items."""
    if not items or (setting := items[0].bl_rna.properties[name]).type == "STRING":
        return 0
    kind = {"FLOAT": np.float32, "BOOLEAN": bool}.get(setting.type, np.int32)
    values = np.empty(len(items) * max(getattr(setting, "array_length", 1), 1), dtype=kind)
    items.foreach_get(name, values)
    return zlib.crc32(values.data)


def _vertex_weights(mesh: Mesh) -> int:
    builder = bmesh.new()
    builder.from_mesh(mesh, face_normals=False, vertex_normals=False)
    layer = builder.verts.layers.deform.active
    weights = [vertex[layer].items() for vertex in builder.verts] if layer else []
    builder.free()
    return zlib.crc32(marshal.dumps(weights, 2))


def _parts(value: Any) -> tuple[object, ...]:
    """Of a vector, a matrix, an array or a group of custom properties. These types of Blender's share no base."""
    return tuple(value.items() if hasattr(value, "items") else value[:])


def _path(struct: bpy_struct, *name: str) -> str:
    try:
        return struct.path_from_id(*name)
    except ValueError:  # a data-block itself has none
        return ""


def _custom_path(struct: bpy_struct, name: str) -> str:
    return f'{_path(struct)}["{bpy.utils.escape_identifier(name)}"]'


def digest_of(objects: Iterable[Object]) -> Work[str | None]:
    """Return None if what the objects do cannot be told from the file."""
    digest, hashes = Digest(), []
    try:
        for block_hash in digest.steps(sorted(objects, key=lambda obj: obj.session_uid)):
            if not digest.is_complete:
                return None
            hashes.append(block_hash)
            yield Progress(0, "Looking for changes")
    except RecursionError:  # a very long chain of bones
        return None
    return hash_of(hashes)
