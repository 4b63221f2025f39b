"""Building shader and geometry node trees from expressions."""

from collections.abc import Iterator
from typing import Any

import bpy

VECTOR_TYPES = ("VECTOR", "RGBA")


class Value:
    """An output socket, with arithmetic."""

    def __init__(self, graph: "Graph", socket: Any) -> None:
        self.graph, self.socket = graph, socket

    def __add__(self, other: Any) -> "Value":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Any) -> "Value":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: Any) -> "Value":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: Any) -> "Value":
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Any) -> "Value":
        """Dividing by zero gives zero."""
        return self.graph.math("DIVIDE", self, other)

    def __lt__(self, other: Any) -> "Value":
        return self.graph.math("LESS_THAN", self, other)

    def __gt__(self, other: Any) -> "Value":
        return self.graph.math("GREATER_THAN", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def dot(self, other: Any) -> "Value":
        return self.graph.math("DOT_PRODUCT", self, other)

    def unit(self) -> "Value":
        return self.graph.math("NORMALIZE", self)

    def clamped(self, low: Any = 0.0, high: Any = 1.0) -> "Value":
        return self.graph.math("MINIMUM", self.graph.math("MAXIMUM", self, low), high)

    def parts(self) -> list["Value"]:
        return self.graph.node("ShaderNodeSeparateXYZ", self).outputs


class Node:
    def __init__(self, graph: "Graph", node: Any) -> None:
        self._graph, self.node = graph, node

    @property
    def outputs(self) -> list[Value]:
        return [Value(self._graph, socket) for socket in self.node.outputs if socket.enabled]

    def __getitem__(self, key: str | int) -> Value:
        return self.outputs[key] if isinstance(key, int) else Value(self._graph, _socket(self.node.outputs, key))


class Graph:
    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def node(self, kind: str, /, *inputs: Any, **named: Any) -> Node:
        """Keywords in lower case set the node's options. The others are inputs, with underscores for spaces."""
        node, count = self.tree.nodes.new(kind), len(self.tree.nodes)
        node.location = 220 * (count // 12), -200 * (count % 12)
        for option in filter(str.islower, named):
            setattr(node, option, named[option])
        sockets = [socket for socket in node.inputs if socket.enabled]
        pairs = [(_socket(node.inputs, key.replace("_", " ")), named[key]) for key in named if not key.islower()]
        for socket, value in (*zip(sockets, inputs, strict=False), *pairs):
            self.feed(socket, value)
        return Node(self, node)

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, Node | Value):
            self.tree.links.new((value[0] if isinstance(value, Node) else value).socket, socket)
        elif value is not None and socket.type in VECTOR_TYPES:
            parts = tuple(value)[:3] if hasattr(value, "__len__") else (value,) * 3
            socket.default_value = (*parts, 1) if socket.type == "RGBA" else parts
        elif value is not None:
            socket.default_value = value

    def math(self, operation: str, *values: Any) -> Value:
        is_vector = any(
            v.socket.type in VECTOR_TYPES if isinstance(v, Value) else hasattr(v, "__len__") for v in values
        )
        return self.node("ShaderNodeVectorMath" if is_vector else "ShaderNodeMath", *values, operation=operation)[0]

    def vector(self, *parts: Any) -> Value:
        return self.node("ShaderNodeCombineXYZ", *parts)[0]

    def mix(self, share: Any, first: Any, second: Any) -> Value:
        return self.math("MULTIPLY_ADD", self.math("SUBTRACT", second, first), share, first)

    def given(self, socket: Any) -> Any:
        """What feeds an input socket: its link, or else its own value."""
        links = [link for link in socket.links if not link.is_muted]
        if links:
            return Value(self, links[0].from_socket)
        value = socket.default_value
        return tuple(value)[:3] if hasattr(value, "__len__") else value

    def attribute(self, name: str, data_type: str = "FLOAT") -> Value:
        return self.node("GeometryNodeInputNamedAttribute", name, data_type=data_type)[0]

    def store(self, geometry: Any, data_type: str, **values: Any) -> Any:
        for name, value in values.items():
            geometry = self.node(
                "GeometryNodeStoreNamedAttribute", geometry, Name=name, Value=value, data_type=data_type
            )[0]
        return geometry

    def switch(self, data_type: str, condition: Any, otherwise: Any, then: Any) -> Value:
        return self.node("GeometryNodeSwitch", condition, otherwise, then, input_type=data_type)[0]

    def join(self, *geometries: Any) -> Value:
        joined = self.node("GeometryNodeJoinGeometry")
        for geometry in geometries:
            self.feed(joined.node.inputs[0], geometry)
        return joined[0]


def _socket(sockets: Any, name: str) -> Any:
    return next(socket for socket in sockets if socket.enabled and name in (socket.name, socket.identifier))


def all_nodes(tree: bpy.types.NodeTree | None) -> Iterator[bpy.types.Node]:
    """The nodes of a tree and of the groups within it."""
    for node in tree.nodes if tree else ():
        yield node
        yield from all_nodes(getattr(node, "node_tree", None))


def emptied(block: Any) -> Graph:
    """Of a material or a world."""
    if block.node_tree is None:  # Blender 4.5 starts without nodes
        block.use_nodes = True
    graph = Graph(block.node_tree)
    graph.tree.nodes.clear()
    return graph


def geometry_group(name: str, inputs: dict[str, tuple[str, Any, str]]) -> Any:
    """Geometry in and out, and further inputs, each as its type, default and description."""
    tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    for label, (kind, default, description) in inputs.items():
        socket = tree.interface.new_socket(
            label, in_out="INPUT", socket_type=f"NodeSocket{kind}", description=description
        )
        socket.default_value = default
        if hasattr(socket, "min_value"):
            socket.min_value = 0
    return tree
