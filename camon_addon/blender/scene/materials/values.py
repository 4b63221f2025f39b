"""Turning the nodes that feed a shader's input into a formula."""

from collections.abc import Callable
from typing import NamedTuple

import bpy
import numpy as np

from ....geometry.formulas import Columns, RayCosine, Value, apply, constant
from . import node_math
from .sockets import Links, Socket, Unreadable
from .textures import Textures

RAMP_STEPS = 256


class MeshAttribute(NamedTuple):
    """What a material reads from the mesh."""

    name: str  # "" for the one that renders by default
    is_uv: bool  # or else the alpha of a colour attribute

    @property
    def width(self) -> int:
        return 2 if self.is_uv else 1


class ValueReader:
    """Reads the values of one material, and lists the mesh attributes that they need."""

    def __init__(self, links: Links, textures: Textures) -> None:
        self.links, self.textures = links, textures
        self.attributes: dict[MeshAttribute, Columns] = {}
        self._outputs: dict[Socket, Value] = {}

    def value(self, socket: Socket) -> Value:
        """Return what arrives at an input. Raises `Unreadable`."""
        source = self.links.source_of(socket)
        if not source.rna.is_output:
            value = self.stored(source)
        elif source in self._outputs:
            value = self._outputs[source]
        elif read := NODES.get(source.node.type):
            value = self._outputs[source] = read(self, source)
        else:
            raise _unknown(source)
        if socket.rna.type == "VALUE" and source.rna.type != "VALUE":
            return apply(node_math.luminance if source.rna.type == "RGBA" else node_math.mean, value)
        return value

    def inputs(self, output: Socket, *keys: int | str) -> list[Value]:
        return [self.value(output.input(key)) for key in keys]

    def stored(self, socket: Socket) -> Value:
        if not hasattr(socket.rna, "default_value"):
            raise _unknown(socket)
        if self.links.is_animated(socket):
            raise Unreadable("an animated value")
        return np.array(socket.rna.path_resolve("default_value"), dtype=np.float32).ravel()[:3]

    def attribute(self, name: str, is_uv: bool) -> Value:
        attribute, used = MeshAttribute(name, is_uv), sum(each.width for each in self.attributes)
        columns = self.attributes.setdefault(attribute, Columns(used, used + attribute.width))
        return apply(node_math.as_vector, columns) if is_uv else columns


def _unknown(source: Socket) -> Unreadable:
    return Unreadable(f"the {source.rna.name} of a {source.node.bl_label} node")


def _setting(output: Socket, name: str) -> str:
    return str(getattr(output.node, name))


def _clamped(value: Value, output: Socket, switch: str) -> Value:
    return apply(node_math.saturate, value) if getattr(output.node, switch) else value


def _image(reader: ValueReader, output: Socket) -> Value:
    node = output.node
    assert isinstance(node, bpy.types.ShaderNodeTexImage)
    pixels = reader.textures.pixels_of(node.image, is_alpha=output.rna.identifier == "Alpha")
    if node.extension != "CLIP" and not np.ptp(pixels, axis=(1, 2)).any():
        return pixels[:, 0, 0] / np.float32(255)
    if node.projection != "FLAT":
        raise Unreadable(f"an image with {node.projection.title()} projection")
    is_linked = reader.links.source_of(output.input("Vector")).rna.is_output
    vector = reader.value(output.input("Vector")) if is_linked else reader.attribute("", is_uv=True)
    return apply(node_math.sample_image, vector, pixels, node.extension, node.interpolation)


def _coordinates(reader: ValueReader, output: Socket) -> Value:
    if output.rna.identifier != "UV":
        raise _unknown(output)
    return reader.attribute(getattr(output.node, "uv_map", ""), is_uv=True)


def _attribute(reader: ValueReader, output: Socket) -> Value:
    if _setting(output, "attribute_type") != "GEOMETRY" or output.rna.identifier not in ("Vector", "Alpha"):
        raise _unknown(output)
    return reader.attribute(_setting(output, "attribute_name"), is_uv=output.rna.identifier == "Vector")


def _colour_attribute(reader: ValueReader, output: Socket) -> Value:
    if output.rna.identifier != "Alpha":
        raise _unknown(output)
    return reader.attribute(_setting(output, "layer_name"), is_uv=False)


def _mapping(reader: ValueReader, output: Socket) -> Value:
    vector, location, rotation, scale = reader.inputs(output, "Vector", "Location", "Rotation", "Scale")
    if not isinstance(rotation, np.ndarray) or _setting(output, "vector_type") == "NORMAL":
        raise _unknown(output)
    return apply(node_math.mapping, vector, location, rotation, scale, _setting(output, "vector_type"))


def _math(reader: ValueReader, output: Socket) -> Value:
    if (operation := _setting(output, "operation")) not in node_math.MATH:
        raise _unknown(output)
    return _clamped(apply(node_math.calculate, operation, *reader.inputs(output, 0, 1, 2)), output, "use_clamp")


def _mix(reader: ValueReader, output: Socket) -> Value:
    """Both the Mix node and its forerunner, MixRGB."""
    used = [index for index, socket in enumerate(output.node.inputs) if socket.enabled]
    is_colour = output.rna.type == "RGBA"
    if (mode := _setting(output, "blend_type") if is_colour else "MIX") not in node_math.BLENDS:
        raise _unknown(output)
    factor, first, second = reader.inputs(output, *used)
    mixed = apply(node_math.mix, factor, first, apply(node_math.blend, mode, first, second))
    return _clamped(mixed, output, "clamp_result" if output.node.type == "MIX" else "use_clamp") if is_colour else mixed


def _invert(reader: ValueReader, output: Socket) -> Value:
    factor, colour = reader.inputs(output, 0, 1)
    return apply(node_math.mix, factor, colour, apply(node_math.complement, colour))


def _ramp(reader: ValueReader, output: Socket) -> Value:
    node = output.node
    assert isinstance(node, bpy.types.ShaderNodeValToRGB) and node.color_ramp
    table = np.array([node.color_ramp.evaluate(at) for at in np.linspace(0, 1, RAMP_STEPS + 1).tolist()])
    columns = table[:, 3:] if output.rna.identifier == "Alpha" else table[:, :3]
    return apply(node_math.look_up, *reader.inputs(output, 0), columns)


def _map_range(reader: ValueReader, output: Socket) -> Value:
    if _setting(output, "interpolation_type") != "LINEAR" or output.rna.type != "VALUE":
        raise _unknown(output)
    assert isinstance(output.node, bpy.types.ShaderNodeMapRange)
    inputs = reader.inputs(output, 0, 1, 2, 3, 4)
    mapped = apply(node_math.map_range, *inputs)
    return apply(node_math.clamp_between, mapped, *inputs[3:]) if output.node.clamp else mapped


def _separate(reader: ValueReader, output: Socket) -> Value:
    if getattr(output.node, "mode", "RGB") != "RGB":
        raise _unknown(output)
    return apply(node_math.channel, *reader.inputs(output, 0), constant(list(output.node.outputs).index(output.rna)))


def _light_path(_reader: ValueReader, output: Socket) -> Value:
    """A line of sight is a camera ray."""
    if not output.rna.identifier.startswith("Is "):
        raise _unknown(output)
    return constant(output.rna.identifier == "Is Camera Ray")


def _geometry(_reader: ValueReader, output: Socket) -> Value:
    if output.rna.identifier != "Backfacing":
        raise _unknown(output)
    return apply(node_math.is_from_behind, RayCosine())


# By `Node.type`. Each gives the value of one of the node's outputs.
NODES: dict[str, Callable[[ValueReader, Socket], Value]] = {
    "VALUE": ValueReader.stored,
    "RGB": ValueReader.stored,
    "TEX_IMAGE": _image,
    "TEX_COORD": _coordinates,
    "UVMAP": _coordinates,
    "ATTRIBUTE": _attribute,
    "VERTEX_COLOR": _colour_attribute,
    "MAPPING": _mapping,
    "MATH": _math,
    "MIX": _mix,
    "MIX_RGB": _mix,
    "INVERT": _invert,
    "VALTORGB": _ramp,
    "MAP_RANGE": _map_range,
    "CLAMP": lambda reader, output: apply(node_math.clamp_between, *reader.inputs(output, 0, 1, 2)),
    "RGBTOBW": lambda reader, output: apply(node_math.luminance, *reader.inputs(output, 0)),
    "SEPARATE_COLOR": _separate,
    "SEPXYZ": _separate,
    "LIGHT_PATH": _light_path,
    "NEW_GEOMETRY": _geometry,
    "FRESNEL": lambda reader, output: apply(node_math.fresnel, RayCosine(), *reader.inputs(output, 0)),
    "LAYER_WEIGHT": lambda reader, output: apply(
        node_math.layer_weight, RayCosine(), *reader.inputs(output, 0), output.rna.identifier
    ),
}
