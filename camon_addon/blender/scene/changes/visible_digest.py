"""The digest, narrowed to what a camera can see during some frames. Its value survives saving and reopening.

It is taken of the whole scene whenever editing pauses, so it reads only some settings of the commonest types.
"""

import zlib
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
from bpy import types
from bpy.types import ID, Collection, Material, Mesh, Object, Property, PropertyGroup, Scene, bpy_struct

from ...data.keys.animation import channelbag
from ...properties.access import object_settings
from ..materials.reader import MaterialReader
from ..materials.textures import ImageNames
from .digest import Digest, checksum_in_bulk, hash_of

TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "rotation_mode", "scale")
# The first type that fits decides. A type that is not listed, such as a modifier, counts with all its settings.
VISIBLE_SETTINGS: dict[type, tuple[str, ...]] = {
    Object: (
        *(*TRANSFORM, "delta_location", "delta_rotation_euler", "delta_scale", "parent", "parent_bone"),
        *("hide_render", "visible_camera", "instance_type", "instance_collection", "empty_display_size"),
        *("data", "modifiers", "constraints", "pose", "vertex_groups"),
    ),
    Collection: ("children", "instance_offset", "hide_render"),
    Mesh: ("vertices", "shape_keys"),
    types.VertexGroup: ("name",),
    types.Key: ("key_blocks",),
    types.ShapeKey: ("value", "mute"),
    types.Armature: ("bones", "pose_position"),
    types.Bone: ("name", "parent", "head_local", "tail_local", "use_deform"),
    types.Pose: ("bones",),
    types.PoseBone: (*TRANSFORM, "constraints"),
    types.TextCurve: ("body", "size", "extrude"),
    types.Curve: ("splines", "bevel_depth", "extrude", "shape_keys"),
    types.Spline: ("bezier_points", "points", "use_cyclic_u"),
    types.BezierSplinePoint: ("co", "handle_left", "handle_right"),
    types.SplinePoint: ("co",),
    types.NodeTree: ("nodes", "links"),
    types.NodeSocket: ("default_value",),
    types.NodeLink: ("from_socket", "to_socket", "is_muted"),
    types.NlaStrip: ("frame_start", "frame_end", "scale", "mute"),
    types.FCurve: ("data_path", "array_index", "mute", "driver", "keyframe_points"),
    ID: ("name",),
}
# Of other types, only these nested structs and lists count. The rest hold caches and the state of panels.
NESTED = {"variables", "targets", "properties", "inputs", "outputs"}
LAYOUT = ("name", "show_viewport", "show_in_editmode", "show_on_cage", "show_group_selector", "use_pin_to_last")
NODE_LAYOUT = set(types.Node.bl_rna.properties.keys()) - {"mute", *NESTED}
CURVE_SAMPLES = 24
WEIGHED_VERTICES = 2000  # weights can only be read one by one, so those of a larger mesh are sampled


class VisibleDigest(Digest):
    """Leaves out cameras, lights, colours, display settings, and keyframes that have no effect on the frames."""

    def __init__(self, scene: Scene, start: float, end: float, incidental: set[str]) -> None:
        """The times are in animation time. `incidental` names the settings of property groups that do not count."""
        super().__init__()
        self._scene, self._incidental = scene, incidental
        self._times = np.linspace(start, end, CURVE_SAMPLES).tolist()
        layers = {layer.material_override: layer for layer in scene.view_layers}.values()
        self._materials = [MaterialReader(layer, textures=ImageNames()) for layer in layers]
        # Many objects may share a mesh.
        self._material_indices, self._sampled_weights = cache(_material_indices), cache(_sampled_weights)

    def of_scene(self) -> list[object]:
        """Describe the scene's objects, and all that the caller's descriptions have referred to."""
        hidden = [each.name for each in self._scene.collection.children_recursive if each.hide_render]
        return [hidden, sorted(self.steps(filter(_is_scenery, self._scene.objects)))]

    def settings_of(self, struct: bpy_struct) -> list[Property]:
        properties = struct.bl_rna.properties
        for kind, names in VISIBLE_SETTINGS.items():
            if isinstance(struct, kind):
                return [properties[name] for name in names if name in properties]
        if isinstance(struct, PropertyGroup):
            return [each for each in super().settings_of(struct) if each.identifier not in self._incidental]
        layout = NODE_LAYOUT if isinstance(struct, types.Node) else LAYOUT
        found = (each for each in super().settings_of(struct) if each.identifier not in layout)
        return [each for each in found if each.identifier in NESTED or _is_editable_setting(each)]

    def custom_properties(self, struct: bpy_struct) -> Mapping[str, object]:
        """Drivers and geometry nodes read these. Groups of them are where add-ons keep their own state."""
        if not isinstance(struct, Object | types.Armature | types.PoseBone | types.NodesModifier):
            return {}
        return {
            name: value for name, value in super().custom_properties(struct).items() if not hasattr(value, "to_dict")
        }

    def refer_to(self, block: Object | Collection) -> str:
        return block.name_full if isinstance(block, Object) and not _is_scenery(block) else super().refer_to(block)

    def block_contents(self, block: ID) -> list[object]:
        if isinstance(block, Material):
            return [self._transparency(block)]
        found = [self.contents(block), *self.animation(block)]
        if isinstance(block, Object):
            found += self._surface_contents(block)
        elif isinstance(block, Mesh):
            found.append(len(block.polygons))
        elif isinstance(block, Collection):
            found.append(sorted(map(self.refer_to, filter(_is_scenery, block.objects))))
        return found

    def animation(self, block: ID, prefix: str = "") -> Iterator[object]:
        """Describe the animation of the paths that start with `prefix`. Drivers and NLA strips count whole."""
        animation: types.AnimData | None = getattr(block, "animation_data", None)
        if animation is None:
            return
        bag, times = channelbag(animation), self._times
        for curve in (curve for curve in (bag.fcurves if bag else ()) if curve.data_path.startswith(prefix)):
            keys = np.empty((len(curve.keyframe_points), 2), dtype=np.float32)
            curve.keyframe_points.foreach_get("co", keys.ravel())
            during = keys[(keys[:, 0] >= times[0]) & (keys[:, 0] <= times[-1])]
            samples = np.round([curve.evaluate(time) for time in times], 4) + 0.0  # without negative zeros
            yield curve.data_path.removeprefix(prefix), curve.mute, zlib.crc32(during.tobytes() + samples.tobytes())
        yield from (self.describe(curve) for curve in animation.drivers if curve.data_path.startswith(prefix))
        for strip in (strip for track in animation.nla_tracks if not track.mute for strip in track.strips):
            curves = bag.fcurves if (bag := channelbag(strip)) else ()
            yield self.describe(strip), [checksum_in_bulk(curve.keyframe_points, "co") for curve in curves]

    def _surface_contents(self, obj: Object) -> Iterator[object]:
        """Describe what only an object can tell of its mesh: its materials, and whether it has weights."""
        slots = [self._transparency(slot.material) for slot in obj.material_slots]
        if any(slots):
            yield slots
        if isinstance(mesh := obj.data, Mesh):
            if len(set(slots)) > 1:
                yield self._material_indices(mesh)
            if obj.vertex_groups:
                yield self._sampled_weights(mesh)

    def _transparency(self, material: Material | None) -> int:
        return sum(reader.checksum(material) for reader in self._materials)


def _material_indices(mesh: Mesh) -> int:
    return checksum_in_bulk(mesh.polygons, "material_index")


def _sampled_weights(mesh: Mesh) -> str:
    vertices = mesh.vertices
    sampled = (vertices[index] for index in range(0, len(vertices), 1 + len(vertices) // WEIGHED_VERTICES))
    return hash_of([[(item.group, item.weight) for item in vertex.groups] for vertex in sampled])


def _is_scenery(obj: Object) -> bool:
    return obj.type not in ("CAMERA", "LIGHT") and not object_settings(obj).is_layer


def _is_editable_setting(setting: Property) -> bool:
    return not setting.is_readonly and not setting.identifier.startswith("open_")  # the state of a panel
