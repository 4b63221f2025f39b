"""Following a shader socket back to its source, through reroutes, muted nodes and node groups."""

from typing import NamedTuple

import bpy

from ...data.keys.animation import moving_paths


class Unreadable(Exception):
    """A value that CamOn cannot work out. The message names what is in the way, such as "a Noise Texture node"."""


class Socket(NamedTuple):
    """A socket in one use of its node tree."""

    rna: bpy.types.NodeSocket
    groups: tuple[bpy.types.ShaderNodeGroup, ...] = ()  # the group nodes that it lies within, outermost first

    @property
    def node(self) -> bpy.types.Node:
        assert self.rna.node
        return self.rna.node

    def input(self, key: int | str) -> "Socket":
        """An input of the same node, by position or identifier."""
        inputs = self.node.inputs
        found = inputs[key] if isinstance(key, int) else next(each for each in inputs if each.identifier == key)
        return self._replace(rna=found)


class Links:
    """An index of node trees' links. Blender would search all of a tree's links for each socket."""

    def __init__(self) -> None:
        self._feeds: dict[bpy.types.ID, dict[bpy.types.NodeSocket | None, bpy.types.NodeSocket | None]] = {}
        self._animated: dict[bpy.types.ID | None, set[str]] = {}

    def source_of(self, socket: Socket) -> Socket:
        """The output that computes an input's value, or else the unlinked input that holds it."""
        while output := self._feed(socket.rna):
            if (earlier := _passed_on_by(Socket(output, socket.groups))) is None:
                return Socket(output, socket.groups)
            socket = earlier
        return socket

    def is_animated(self, socket: Socket) -> bool:
        if (tree := socket.rna.id_data) not in self._animated:
            self._animated[tree] = moving_paths(tree) if tree else set()
        return bool(self._animated[tree]) and socket.rna.path_from_id("default_value") in self._animated[tree]

    def _feed(self, socket: bpy.types.NodeSocket) -> bpy.types.NodeSocket | None:
        tree = socket.id_data
        if not socket.is_linked or not isinstance(tree, bpy.types.NodeTree):
            return None
        if tree not in self._feeds:
            working = (link for link in tree.links if link.is_valid and not link.is_muted)
            self._feeds[tree] = {link.to_socket: link.from_socket for link in working}
        return self._feeds[tree].get(socket)


def _passed_on_by(output: Socket) -> Socket | None:
    """The input whose value an output only hands on."""
    node = output.node
    if node.mute:
        bypasses = (link.from_socket for link in node.internal_links or () if link.to_socket == output.rna)
        if source := next(bypasses, None):
            return output._replace(rna=source)
        raise Unreadable("a muted node")
    if isinstance(node, bpy.types.NodeReroute):
        return output.input(0)
    if isinstance(node, bpy.types.NodeGroupInput) and output.groups:
        return Socket(_matching(output.groups[-1], output), output.groups[:-1])
    if isinstance(node, bpy.types.ShaderNodeGroup):
        inner = node.node_tree.nodes if node.node_tree else ()
        for end in inner:
            if isinstance(end, bpy.types.NodeGroupOutput) and end.is_active_output:
                return Socket(_matching(end, output), (*output.groups, node))
        raise Unreadable("a missing node group")
    return None


def _matching(node: bpy.types.Node, socket: Socket) -> bpy.types.NodeSocket:
    """The input on the other side of a group's boundary."""
    for each in node.inputs:
        if each.identifier == socket.rna.identifier:
            return each
    raise Unreadable("a missing node group")
