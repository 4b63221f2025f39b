"""Giving an object a role in the level. Zones, fields and rails are then kept out of renders and exported models."""

import colorsys
import uuid
import zlib
from typing import Any, Literal

import bpy
from bpy.types import Collection, NodeTree, Object, PropertyGroup, Scene

from ...core.errors import CamOnError
from ..data.narrowing import instance_of
from ..data.nodes import geometry_group
from ..data.units import metres_per_unit
from ..data.versions import check_group, stamp
from .access import level_settings, part_settings
from .camera_clips import animate_if_keyed

PartRole = Literal["NONE", "ZONE", "CAMERA", "RAIL", "GRADIENT", "PAINTING", "TARGET", "GROUP", "PLATFORM", "PLAYED"]

OBJECT_TYPES = {"ZONE": "MESH", "GRADIENT": "MESH", "PAINTING": "MESH", "CAMERA": "CAMERA", "RAIL": "CURVE"}
POWERS = {"LENGTH": 1, "VELOCITY": 1, "AREA": 2}  # the power of length in each of Blender's units
REGIONS = ("ZONE", "GRADIENT", "PAINTING")
WIRE_ROLES = (*REGIONS, "RAIL")  # the roles with geometry, which is drawn as a wire
WIRE, FOLLOW = "CamOn Wire", "CamOn Follow"  # a modifier and a constraint
NOT_EXPORTED = "glTF_not_exported"  # Blender's glTF exporter passes over the members of a collection of this name
NO_PLAYER = "The level has no player. Pick one under Game Cameras in the CamOn tab, or give --player NAME."
NEW_LEAST_SHOT = 0.75  # seconds
HUE_STEP = 0.618034  # the golden ratio keeps the colours of successive cameras far apart


def role_of(obj: Object | None) -> PartRole:
    return part_settings(obj).role if obj else "NONE"


def check_can_change(obj: Object) -> None:
    check_group(part_settings(obj))
    if not obj.is_editable:
        raise CamOnError(f"{obj.name!r} is linked from a library. Make it local, or set it up in its own file.")


def adopt(obj: Object, role: PartRole, scene: Scene) -> None:
    """Make an object part of the level, in the given role."""
    check_can_change(obj)
    _begin_level(scene)
    stamp(part_settings(obj)).role = role
    if (metres := metres_per_unit(scene)) != 1:
        _scale_defaults(part_settings(obj), metres)
        scale_level_defaults(scene)
    if role == "CAMERA":
        animate_if_keyed(obj, scene)
        note_references(obj, forget_lost=True)
    if role == "CAMERA" and tuple(obj.color) == (1, 1, 1, 1):
        number = len(bpy.data.cameras) + zlib.crc32(obj.name.encode()) % 97 / 1000
        obj.color = (*colorsys.hsv_to_rgb(number * HUE_STEP % 1, 0.75, 1), 1)
    if role in WIRE_ROLES:
        obj.hide_render = True
        obj.display_type = "TEXTURED" if role == "PAINTING" else "WIRE"
        if wire_of(obj) is None:
            wire = instance_of(bpy.types.NodesModifier, obj.modifiers.new(WIRE, "NODES"))
            wire.node_group, wire.show_in_editmode, wire.use_pin_to_last = _wire_nodes(), False, True
        if obj.name not in (unexported := _not_exported(scene)).objects:
            unexported.objects.link(obj)


def _begin_level(scene: Scene) -> None:
    """Give a level its id with its first part, and a least shot unless an earlier CamOn began it."""
    settings = level_settings(scene)
    if settings.uid or not scene.is_editable or settings.is_too_new:
        return
    stamp(settings).uid, parts = uuid.uuid4().hex, (obj for obj in bpy.data.objects if role_of(obj) != "NONE")
    is_new = not any(scene in obj.users_scene or not obj.users_scene for obj in parts)
    if is_new and not settings.is_property_set("least_shot"):
        settings.least_shot = NEW_LEAST_SHOT


def note_references(camera: Object, forget_lost: bool = False) -> None:
    """Store what a game camera uses, so that Check can tell when that has been deleted."""
    if not camera.is_editable or camera.override_library:
        return
    part = part_settings(camera)
    pointers: list[tuple[PropertyGroup, str]] = [(part.camera, "target"), (part.camera.dynamics, "rail")]
    if (rail := part.camera.dynamics.rail) and rail.is_editable:
        pointers += [(part_settings(rail).rail, "boss"), (part_settings(rail).rail, "extras")]
    for owner, name in pointers:
        if forget_lost and (picked := getattr(owner, name)) and not picked.users_collection:
            setattr(owner, name, None)
        if getattr(owner, name) or forget_lost:
            note_picks(owner, name)
    if camera.parent:
        part.parent_name = camera.parent.name
    elif forget_lost or (part.parent_name and part.parent_name in bpy.data.objects):
        part.parent_name = ""
        camera.matrix_parent_inverse.identity()  # without a parent it has no effect


def note_picks(owner: PropertyGroup, name: str) -> None:
    """Store whether a pointer is set. Deleting its object clears it without a call to this, which Check notices."""
    setattr(owner, f"had_{name}", getattr(owner, name) is not None)


def scale_level_defaults(scene: Scene) -> None:
    if (metres := metres_per_unit(scene)) != 1:
        _scale_defaults(level_settings(scene), metres, ("respawn_jump", "floor"))


def in_metres(group: PropertyGroup, name: str) -> float:
    """Return a length or an area of the scene's settings in metres. One that was never set is in metres already."""
    unit = metres_per_unit(instance_of(Scene, group.id_data)) if group.is_property_set(name) else 1
    return getattr(group, name) * unit ** POWERS[group.bl_rna.properties[name].unit]


def _scale_defaults(group: PropertyGroup, metres: float, names: tuple[str, ...] = ()) -> None:
    """Convert the lengths that were never set from metres, in which defaults are declared, to the scene's units."""
    properties = group.bl_rna.properties
    for name in names or set(properties.keys()) - {"rna_type"}:
        rna = properties[name]
        if isinstance(rna, bpy.types.FloatProperty) and rna.unit in POWERS:
            if rna.default and not group.is_property_set(name):
                setattr(group, name, rna.default / metres ** POWERS[rna.unit])
        elif rna.type == "POINTER" and isinstance(inner := getattr(group, name), PropertyGroup):
            _scale_defaults(inner, metres)


def release(obj: Object) -> None:
    """Make a part an ordinary object again. Its settings stay, in case it is adopted again."""
    if role_of(obj) in WIRE_ROLES:
        obj.hide_render, obj.display_type = False, "TEXTURED"
        if wire := wire_of(obj):
            obj.modifiers.remove(wire)
        for collection in obj.users_collection:
            if collection.name == NOT_EXPORTED:
                collection.objects.unlink(obj)
    part_settings(obj).role = "NONE"


def wire_of(obj: Object) -> bpy.types.Modifier | None:
    return next((modifier for modifier in obj.modifiers if modifier.name == WIRE), None)


def _wire_nodes() -> NodeTree:
    """Return the node group that turns a shape into lines: they show and can be clicked, but exporters find no mesh."""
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


def _not_exported(scene: Scene) -> Collection:
    """Return the collection that glTF export skips. It is hidden, and in the scene so that duplicates join it too."""
    collection = bpy.data.collections.get((NOT_EXPORTED, None)) or bpy.data.collections.new(NOT_EXPORTED)
    if scene.is_editable and NOT_EXPORTED not in scene.collection.children:
        collection.hide_viewport = collection.hide_render = True
        scene.collection.children.link(collection)
    return collection


def keep_out_of_gltf(tree: Any) -> None:
    """Drop parts from the glTF exporter's node tree: the collection misses appended, linked and instanced ones."""
    for node in tree.nodes.values():
        if isinstance(node.blender_object, Object) and role_of(node.blender_object.original) in WIRE_ROLES:
            node.keep_tag = False


def activate_layer(field: Object) -> None:
    """Make the brush paint the weights of the field's active camera."""
    region = part_settings(field).region
    for layer in region.layers[region.active_layer : region.active_layer + 1]:
        group = field.vertex_groups.get(layer.vertex_group) or field.vertex_groups.new(
            name=layer.vertex_group or "Camera"
        )
        field.vertex_groups.active_index, layer.vertex_group = group.index, group.name


def show_faces_while_painting(obj: Object) -> None:
    wire = wire_of(obj) if role_of(obj) == "PAINTING" and obj.is_editable else None
    if wire and wire.show_viewport != (obj.mode != "WEIGHT_PAINT"):
        obj.show_in_front, wire.show_viewport = wire.show_viewport, not wire.show_viewport
