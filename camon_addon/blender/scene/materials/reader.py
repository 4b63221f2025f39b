"""The transparency of a scene's meshes, as its render engine would draw them."""

import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import bpy
import numpy as np

from ....geometry.arrays import Floats, Ints
from ....geometry.formulas import Columns, apply, constant, is_always
from ....geometry.transparency import OPAQUE, Material, Transparency
from ...data.nodes import is_volume_only
from ..surfaces import mesh_data
from . import node_math
from .shaders import ShaderReader
from .sockets import Links, Socket
from .textures import Textures
from .values import MeshAttribute, ValueReader

MOST_LAYERS = 64  # where the engine sets no limit
NAMED_IN_A_NOTE = 3
# By an attribute's type: the name of its values, and how many each has.
ATTRIBUTE_FIELDS = {
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}


@dataclass(frozen=True, eq=False)
class _Slot:
    """One of Blender's materials, as it was read."""

    material: Material
    name: str = ""
    attributes: dict[MeshAttribute, Columns] = field(default_factory=dict)
    unread: str = ""  # what had to be taken as opaque
    is_glass: bool = False
    is_traced: bool = False  # with EEVEE's Raytraced Transmission

    @cached_property
    def is_plain(self) -> bool:
        return self.material.is_opaque and not self.unread


# A cache for instances of one mesh. It is valid for one frame, since its keys hold the meshes' addresses.
KnownMeshes = dict[tuple[int | _Slot, ...], Transparency | None]


class MaterialReader:
    """Reads each material once, and collects notes for the artist. Make a new one for each job."""

    def __init__(
        self, view_layer: bpy.types.ViewLayer, for_game: bool = False, textures: Textures | None = None
    ) -> None:
        """A game draws materials much as EEVEE does, whatever the scene's engine."""
        scene = view_layer.id_data
        assert isinstance(scene, bpy.types.Scene) and scene.eevee and scene.display and scene.display.shading
        engine = "GAME" if for_game else scene.render.engine
        self._is_cycles, self._is_workbench = engine == "CYCLES", engine == "BLENDER_WORKBENCH"
        self._is_eevee = "EEVEE" in engine
        self._culls = for_game or self._is_eevee
        self._traces, self._workbench_shading = scene.eevee.use_raytracing, scene.display.shading
        self._override = None if for_game else view_layer.material_override
        self._most_layers = scene.path_resolve("cycles.transparent_max_bounces") if self._is_cycles else MOST_LAYERS
        self._links, self._textures = Links(), textures or Textures()
        self._slots: dict[bpy.types.Material | None, _Slot] = {}
        self._in_use: set[_Slot] = set()  # on faces that may be in the way

    def is_invisible(self, evaluated: bpy.types.Object) -> bool:
        """Whether nothing of it is drawn, as with a collision box whose alpha is 0. Glass is drawn."""
        return all(is_always(slot.material.opacity, 0) and not slot.is_glass for slot in self._slots_of(evaluated))

    def transparency_of(self, evaluated: bpy.types.Object, known: KnownMeshes) -> Transparency | None:
        """Return the transparency of the triangles that `MeshReader` gives, or None if all are opaque."""
        slots = self._slots_of(evaluated)
        if not isinstance(evaluated.data, bpy.types.Mesh) or all(slot.is_plain for slot in slots):
            return None
        if (key := (evaluated.data.as_pointer(), *slots)) not in known:
            with mesh_data(evaluated) as mesh:
                known[key] = self._transparency(mesh, slots)
        return known[key]

    def checksum(self, material: bpy.types.Material | None) -> int:
        """Return a checksum of what the material hides, or 0 if it is opaque."""
        slot = self._slot(material)
        if slot.material.is_opaque:
            return 0
        return zlib.crc32(repr((slot.material.checksum, list(slot.attributes), self._most_layers)).encode())

    def _transparency(self, mesh: bpy.types.Mesh, slots: list[_Slot]) -> Transparency | None:
        numbers = _integers(mesh.loop_triangles, "material_index", 1)[:, 0].clip(0, len(slots) - 1)
        used = {number: slots[number] for number in np.unique(numbers).tolist()}
        self._in_use.update(used.values())
        if all(slot.material.is_opaque for slot in used.values()):
            return None
        width = max(sum(each.width for each in slot.attributes) for slot in used.values())
        corners = np.zeros((len(numbers), 3, width), dtype=np.float32)
        for attribute in {each for slot in used.values() for each in slot.attributes}:
            values = _at_corners(mesh, attribute)
            for number, slot in used.items():
                if columns := slot.attributes.get(attribute):
                    corners[numbers == number, :, columns.start : columns.stop] = values[numbers == number]
        return Transparency(tuple(slot.material for slot in slots), numbers, corners, self._most_layers)

    def notes(self) -> list[str]:
        unread: dict[str, set[str]] = defaultdict(set)
        for slot in (slot for slot in self._in_use if slot.unread):
            unread[slot.unread].add(slot.name)
        notes = [
            f"The transparency of {_listed(names)} depends on {cause}, which CamOn cannot read, so it counts as "
            "opaque. Use a constant or an image there."
            for cause, names in sorted(unread.items())
        ]
        if self._is_eevee and (
            untraced := {slot.name for slot in self._in_use if slot.is_glass and not slot.is_traced}
        ):
            notes.append(
                f"Sight passes through the glass of {_listed(untraced)}, but EEVEE only shows what is "
                "behind it with Raytracing and the material's Raytraced Transmission. Turn both on."
            )
        return notes

    def _slots_of(self, evaluated: bpy.types.Object) -> list[_Slot]:
        materials = [slot.material and slot.material.original for slot in evaluated.material_slots] or [None]
        return [self._slot(material) for material in materials]

    def _slot(self, material: bpy.types.Material | None) -> _Slot:
        if material not in self._slots:
            self._slots[material] = self._read(material)
        return self._slots[material]

    def _read(self, material: bpy.types.Material | None) -> _Slot:
        if self._is_workbench:
            return _Slot(self._in_workbench(material))
        if (material := self._override or material) is None:
            return _Slot(OPAQUE)
        is_culled = self._culls and material.use_backface_culling
        uses_nodes = bpy.app.version >= (5, 0) or material.use_nodes
        tree = material.node_tree if uses_nodes else None
        output = tree and tree.get_output_node("CYCLES" if self._is_cycles else "EEVEE")
        if not output:
            return _Slot(Material(constant(1), is_culled))
        if is_volume_only(output):
            return _Slot(Material(constant(0)))
        values = ValueReader(self._links, self._textures)
        shaders = ShaderReader(values)
        opacity = apply(node_math.complement, shaders.transmittance(Socket(output.inputs["Surface"])))
        return _Slot(
            Material(apply(node_math.saturate, opacity), is_culled),
            material.name,
            values.attributes,
            unread=next(iter(shaders.unread), ""),
            is_glass=shaders.refracts,
            is_traced=material.use_raytrace_refraction and self._traces,
        )

    def _in_workbench(self, material: bpy.types.Material | None) -> Material:
        """Workbench ignores nodes, and culls all faces or none."""
        shading = self._workbench_shading
        alpha = material.diffuse_color[3] if material and shading.color_type == "MATERIAL" else 1
        return Material(constant(alpha), shading.show_backface_culling)


def _listed(names: set[str]) -> str:
    others = len(names) - NAMED_IN_A_NOTE
    return ", ".join(map(repr, sorted(names)[:NAMED_IN_A_NOTE])) + (f" and {others} more" if others > 0 else "")


def _integers(items: bpy.types.bpy_prop_collection, name: str, width: int) -> Ints:
    values = np.empty((len(items), width), dtype=np.int32)
    items.foreach_get(name, values.ravel())
    return values


def _at_corners(mesh: bpy.types.Mesh, wanted: MeshAttribute) -> Floats:
    """Return values (triangles, 3, width). Without the attribute, UVs are 0 and alpha is 1."""
    if wanted.is_uv:
        default = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
    else:
        default = mesh.color_attributes.default_color_name
    attribute = mesh.attributes.get(wanted.name or default)
    name, size = ATTRIBUTE_FIELDS.get(attribute.data_type if attribute else "", ("", 0))
    if attribute is None or attribute.domain not in ("POINT", "CORNER") or size < (2 if wanted.is_uv else 4):
        return np.full((len(mesh.loop_triangles), 3, wanted.width), 0 if wanted.is_uv else 1, dtype=np.float32)
    items = attribute.path_resolve("data")
    values = np.empty((len(items), size), dtype=np.float32)
    items.foreach_get(name, values.ravel())
    rows = _integers(mesh.loop_triangles, "loops" if attribute.domain == "CORNER" else "vertices", 3)
    return values[rows, :2] if wanted.is_uv else values[rows, 3:]
