"""Building shader and geometry node trees from expressions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

import bpy
from bpy.types import ID, Material, Mesh, NodesModifier, NodeSocket, NodeTree, Object, World

from ...geometry.arrays import Floats
from .narrowing import instance_of, present

VECTOR_TYPES = ("VECTOR", "RGBA")
AttributeType = Literal["FLOAT", "FLOAT_VECTOR", "FLOAT_COLOR", "FLOAT4X4"]
GroupInputs = Mapping[str, tuple[str, object, str]]  # by label: the socket's type, default and description


class Value:
    """An output socket. Arithmetic on it adds Math or Vector Math nodes to its graph."""

    def __init__(self, graph: "Graph", socket: NodeSocket) -> None:
        self.graph, self.socket = graph, socket

    @property
    def is_vector(self) -> bool:
        return self.socket.type in VECTOR_TYPES

    def __add__(self, other: "Input") -> "Value":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: "Input") -> "Value":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: "Input") -> "Value":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: "Input") -> "Value":
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: "Input") -> "Value":
        """Dividing by zero gives zero."""
        return self.graph.math("DIVIDE", self, other)

    def __lt__(self, other: "Input") -> "Value":
        return self.graph.math("LESS_THAN", self, other)

    def __gt__(self, other: "Input") -> "Value":
        return self.graph.math("GREATER_THAN", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def dot(self, other: "Input") -> "Value":
        return self.graph.math("DOT_PRODUCT", self, other)

    def unit(self) -> "Value":
        return self.graph.math("NORMALIZE", self)

    def clamped(self, low: "Input" = 0.0, high: "Input" = 1.0) -> "Value":
        return self.graph.math("MINIMUM", self.graph.math("MAXIMUM", self, low), high)

    def parts(self) -> list["Value"]:
        return self.graph.node("ShaderNodeSeparateXYZ", self).outputs


class Node:
    """A node in a graph. Indexing gives its outputs, by name or by position."""

    def __init__(self, graph: "Graph", node: bpy.types.Node) -> None:
        self._graph, self.node = graph, node

    @property
    def outputs(self) -> list[Value]:
        return [Value(self._graph, socket) for socket in self.node.outputs if socket.enabled]

    def __getitem__(self, key: str | int) -> Value:
        return self.outputs[key] if isinstance(key, int) else Value(self._graph, _socket(self.node.outputs, key))


# What can feed an input socket: an output, a node's first output, a constant, or None to leave the socket as it is.
Input = Value | Node | float | str | Sequence[float] | ID | None


class Graph:
    """A node tree that nodes are added to."""

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree

    def node(self, kind: str, /, *inputs: Input, **named: Input) -> Node:
        """Add a node. Lower-case keywords set its options; the others name inputs, with underscores for spaces."""
        node, count = self.tree.nodes.new(kind), len(self.tree.nodes)
        node.location = 220 * (count // 12), -200 * (count % 12)
        set_options(node, **{key: value for key, value in named.items() if key.islower()})
        sockets = [socket for socket in node.inputs if socket.enabled]
        pairs = [(_socket(node.inputs, key.replace("_", " ")), named[key]) for key in named if not key.islower()]
        for socket, value in (*zip(sockets, inputs, strict=False), *pairs):
            self.feed(socket, value)
        return Node(self, node)

    def feed(self, socket: NodeSocket, value: Input) -> None:
        """Link an output to an input socket, or give the socket a constant."""
        if isinstance(value, Node | Value):
            self.tree.links.new((value[0] if isinstance(value, Node) else value).socket, socket)
        elif value is not None and socket.type in VECTOR_TYPES:
            parts = tuple(value)[:3] if isinstance(value, Sequence) else (value,) * 3
            set_options(socket, default_value=(*parts, 1) if socket.type == "RGBA" else parts)
        elif value is not None:
            set_options(socket, default_value=value)

    def math(self, operation: str, *values: Input) -> Value:
        is_vector = any(isinstance(v, Sequence) or (isinstance(v, Value) and v.is_vector) for v in values)
        return self.node("ShaderNodeVectorMath" if is_vector else "ShaderNodeMath", *values, operation=operation)[0]

    def vector(self, *parts: Input) -> Value:
        return self.node("ShaderNodeCombineXYZ", *parts)[0]

    def total(self, values: Sequence[Value]) -> Value:
        return sum(values[1:], values[0])

    def mix(self, share: Input, first: Input, second: Input) -> Value:
        return self.math("MULTIPLY_ADD", self.math("SUBTRACT", second, first), share, first)

    def given(self, socket: NodeSocket) -> Value | float | tuple[float, ...]:
        """Return what feeds an input socket: the linked output, or else the socket's own value."""
        if source := linked_output(socket):
            return Value(self, source)
        value = socket.path_resolve("default_value")
        return tuple(value)[:3] if hasattr(value, "__len__") else value

    def attribute(self, name: str, data_type: AttributeType = "FLOAT") -> Value:
        return self.node("GeometryNodeInputNamedAttribute", name, data_type=data_type)[0]

    def shader_attribute(self, name: str) -> Node:
        return self.node("ShaderNodeAttribute", attribute_name=name)

    def store(self, geometry: Value | Node, data_type: AttributeType, **values: Input) -> Value:
        """Store each value as a named attribute of the geometry."""
        for name, value in values.items():
            geometry = self.node(
                "GeometryNodeStoreNamedAttribute", geometry, Name=name, Value=value, data_type=data_type
            )
        return geometry[0] if isinstance(geometry, Node) else geometry

    def switch(self, data_type: str, condition: Input, otherwise: Input, then: Input) -> Value:
        return self.node("GeometryNodeSwitch", condition, otherwise, then, input_type=data_type)[0]

    def pick(self, index: Input, values: Sequence[Input], data_type: str = "FLOAT") -> Value:
        """Choose among the values with an Index Switch."""
        switch = self.node("GeometryNodeIndexSwitch", index, data_type=data_type)
        items = instance_of(bpy.types.GeometryNodeIndexSwitch, switch.node).index_switch_items
        while len(items) < len(values):
            items.new()
        for socket, value in zip(switch.node.inputs[1:], values, strict=False):
            self.feed(socket, value)
        return switch[0]

    def join(self, *geometries: Input) -> Value:
        joined = self.node("GeometryNodeJoinGeometry")
        for geometry in geometries:
            self.feed(joined.node.inputs[0], geometry)
        return joined[0]


def _socket(sockets: Iterable[NodeSocket], name: str) -> NodeSocket:
    return next(socket for socket in sockets if socket.enabled and name in (socket.name, socket.identifier))


def set_options(owner: bpy.types.bpy_struct, **values: object) -> None:
    """Set properties that only some kinds of node or socket have."""
    for name, value in values.items():
        setattr(owner, name, value)


def linked_output(socket: NodeSocket) -> NodeSocket | None:
    return next((link.from_socket for link in socket.links or () if not link.is_muted), None)


def all_nodes(tree: NodeTree | None) -> Iterator[bpy.types.Node]:
    """Yield the nodes of a tree and of the groups within it."""
    for node in tree.nodes if tree else ():
        yield node
        yield from all_nodes(getattr(node, "node_tree", None))


def emptied(block: Material | World) -> Graph:
    """Remove all nodes of a material or a world, and return its graph."""
    if block.node_tree is None:  # Blender 4.5 starts without nodes
        block.use_nodes = True
    graph = Graph(present(block.node_tree))
    graph.tree.nodes.clear()
    return graph


def geometry_group(name: str, inputs: GroupInputs) -> NodeTree:
    """Make an empty geometry node group, with geometry in and out and these further inputs."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    add_socket = present(tree.interface).new_socket
    for side in ("INPUT", "OUTPUT"):
        add_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    for label, (kind, default, description) in inputs.items():
        socket = add_socket(label, in_out="INPUT", socket_type=f"NodeSocket{kind}", description=description)
        set_options(socket, default_value=default)
        if hasattr(socket, "min_value"):
            set_options(socket, min_value=0)
    return tree


def shader_group(name: str, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> NodeTree:
    """Make an empty shader node group. Each socket's label maps to its type."""
    tree = bpy.data.node_groups.new(name, "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        for label, kind in (inputs if side == "INPUT" else outputs).items():
            present(tree.interface).new_socket(label, in_out=side, socket_type=f"NodeSocket{kind}")
    return tree


def add_nodes_modifier(obj: Object, name: str, tree: NodeTree) -> None:
    instance_of(NodesModifier, obj.modifiers.new(name, "NODES")).node_group = tree


def modifier_input(modifier: NodesModifier, label: str) -> object:
    """Return the value that a modifier gives an input of its group, or None if there is no such input."""
    for socket in present(present(modifier.node_group).interface).items_tree:
        if isinstance(socket, bpy.types.NodeTreeInterfaceSocket) and socket.name == label:
            if hasattr(modifier, "properties"):  # since Blender 5.2
                return modifier.path_resolve(f"properties.inputs.{socket.identifier}.value")
            return modifier[socket.identifier]
    return None


def add_point_attribute(mesh: Mesh, name: str, kind: AttributeType, values: Floats) -> None:
    """Store a value on each vertex, for nodes to read."""
    field = {"FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color"}.get(kind, "value")
    mesh.attributes.new(name, kind, "POINT").path_resolve("data", False).foreach_set(field, values.ravel())


def is_volume_only(output: bpy.types.Node) -> bool:
    """Whether a material's output node has a volume and no surface, as that of fog does."""
    return output.inputs["Volume"].is_linked and not output.inputs["Surface"].is_linked
