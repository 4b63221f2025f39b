"""Making an object part of the level, so that it stays out of renders and out of exported models."""

import colorsys
import zlib
from typing import Any

import bpy

from ...core.errors import CamOnError
from ..data.nodes import geometry_group
from ..data.units import metres_per_unit
from ..data.versions import check_group, stamp
from .camera_clips import animate_if_keyed

OBJECT_TYPES = {"ZONE": "MESH", "GRADIENT": "MESH", "PAINTING": "MESH", "CAMERA": "CAMERA", "RAIL": "CURVE"}
POWERS = {"LENGTH": 1, "VELOCITY": 1, "AREA": 2}
REGIONS = ("ZONE", "GRADIENT", "PAINTING")
SHAPED = (*REGIONS, "RAIL")
WIRE, FOLLOW = "CamOn Wire", "CamOn Follow"  # a modifier and a constraint
NOT_EXPORTED = "glTF_not_exported"  # Blender's glTF exporter passes over the members of a collection of this name
GOLDEN = 0.618034


def role_of(obj: Any) -> str:
    return obj.camon.part.role if obj else "NONE"


def check_can_change(obj: Any) -> None:
    check_group(obj.camon.part)
    if not obj.is_editable:
        raise CamOnError(f"{obj.name!r} is linked from a library. Make it local, or set it up in its own file.")


def adopt(obj: Any, role: str, scene: Any) -> None:
    check_can_change(obj)
    stamp(obj.camon.part).role = role
    if (metres := metres_per_unit(scene)) != 1:
        _scale_defaults(obj.camon.part, metres)
        scale_level_defaults(scene)
    if role == "CAMERA":
        animate_if_keyed(obj, scene)
        note_references(obj, forget_lost=True)
    if role == "CAMERA" and tuple(obj.color) == (1, 1, 1, 1):
        number = len(bpy.data.cameras) + zlib.crc32(obj.name.encode()) % 97 / 1000
        obj.color = (*colorsys.hsv_to_rgb(number * GOLDEN % 1, 0.75, 1), 1)
    if role in SHAPED:
        obj.hide_render = True
        obj.display_type = "TEXTURED" if role == "PAINTING" else "WIRE"
        if wire_of(obj) is None:
            wire = obj.modifiers.new(WIRE, "NODES")
            wire.node_group, wire.show_in_editmode, wire.use_pin_to_last = _wire_nodes(), False, True
        if obj.name not in (unexported := _not_exported(scene)).objects:
            unexported.objects.link(obj)


def note_references(camera: bpy.types.Object, forget_lost: bool = False) -> None:
    """Store what a game camera uses, so that Check can tell when that has been deleted."""
    if not camera.is_editable or camera.override_library:
        return
    part = camera.path_resolve("camon.part")
    pointers = [(part.camera, "target"), (part.camera.dynamics, "rail")]
    if (rail := part.camera.dynamics.rail) and rail.is_editable:
        pointers += [(rail.camon.part.rail, "boss"), (rail.camon.part.rail, "extras")]
    for owner, name in pointers:
        if forget_lost and (picked := getattr(owner, name)) and not picked.users_collection:
            setattr(owner, name, None)
        if getattr(owner, name) or forget_lost:
            setattr(owner, f"had_{name}", getattr(owner, name) is not None)
    if camera.parent:
        part.parent_name = camera.parent.name
    elif forget_lost or (part.parent_name and part.parent_name in bpy.data.objects):
        part.parent_name = ""
        camera.matrix_parent_inverse.identity()  # without a parent it has no effect


def scale_level_defaults(scene: Any) -> None:
    if (metres := metres_per_unit(scene)) != 1:
        _scale_defaults(scene.camon.level, metres, ("respawn_jump", "floor"))


def in_metres(group: Any, name: str) -> float:
    """A length or an area. One that was never set is in metres already."""
    unit = metres_per_unit(group.id_data) if group.is_property_set(name) else 1
    return getattr(group, name) * unit ** POWERS[group.bl_rna.properties[name].unit]


def _scale_defaults(group: Any, metres: float, names: tuple[str, ...] = ()) -> None:
    """Lengths are declared in metres. Those that were never set get that length in the scene's units."""
    properties = group.bl_rna.properties
    for name in names or set(properties.keys()) - {"rna_type"}:
        rna = properties[name]
        if rna.unit in POWERS and rna.default and not group.is_property_set(name):
            setattr(group, name, rna.default / metres ** POWERS[rna.unit])
        elif rna.type == "POINTER" and isinstance(inner := getattr(group, name), bpy.types.PropertyGroup):
            _scale_defaults(inner, metres)


def release(obj: Any) -> None:
    """Back to an ordinary object. Its settings stay, in case it is adopted again."""
    if role_of(obj) in SHAPED:
        obj.hide_render, obj.display_type = False, "TEXTURED"
        if wire := wire_of(obj):
            obj.modifiers.remove(wire)
        for collection in obj.users_collection:
            if collection.name == NOT_EXPORTED:
                collection.objects.unlink(obj)
    obj.camon.part.role = "NONE"


def wire_of(obj: Any) -> Any:
    return next((modifier for modifier in obj.modifiers if modifier.name == WIRE), None)


def _wire_nodes() -> Any:
    """Turns a shape into an instance of lines: they show and can be clicked, but exporters find no mesh."""
    if tree := bpy.data.node_groups.get((WIRE, None)):
        return tree
    tree = geometry_group(WIRE, {})
    kinds = ("SeparateComponents", "MeshToCurve", "JoinGeometry", "GeometryToInstance")
    nodes = [
        tree.nodes.new(kind) for kind in ("NodeGroupInput", *(f"GeometryNode{k}" for k in kinds), "NodeGroupOutput")
    ]
    for column, node in enumerate(nodes):
        node.location.x = 200 * column
        if column:
            tree.links.new(nodes[column - 1].outputs[0], node.inputs[0])
    tree.links.new(nodes[1].outputs["Curve"], nodes[3].inputs[0])
    return tree


def _not_exported(scene: Any) -> Any:
    """Inside the scene, so that duplicates join it too; hidden, so that it never decides what shows."""
    collection = bpy.data.collections.get((NOT_EXPORTED, None)) or bpy.data.collections.new(NOT_EXPORTED)
    if scene.is_editable and NOT_EXPORTED not in scene.collection.children:
        collection.hide_viewport = collection.hide_render = True
        scene.collection.children.link(collection)
    return collection


def keep_out_of_gltf(tree: Any) -> None:
    """For appended, linked and instanced parts, which the collection does not cover."""
    for node in tree.nodes.values():
        if isinstance(node.blender_object, bpy.types.Object) and role_of(node.blender_object.original) in SHAPED:
            node.keep_tag = False


def activate_layer(field: Any) -> None:
    """Make the brush paint the weights of the field's active camera."""
    region = field.camon.part.region
    for layer in region.layers[region.active_layer : region.active_layer + 1]:
        group = field.vertex_groups.get(layer.vertex_group) or field.vertex_groups.new(
            name=layer.vertex_group or "Camera"
        )
        field.vertex_groups.active_index, layer.vertex_group = group.index, group.name


def show_faces_while_painting(obj: Any) -> None:
    wire = wire_of(obj) if role_of(obj) == "PAINTING" and obj.is_editable else None
    if wire and wire.show_viewport != (obj.mode != "WEIGHT_PAINT"):
        obj.show_in_front, wire.show_viewport = wire.show_viewport, not wire.show_viewport
