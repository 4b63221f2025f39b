"""A model as glTF: our own tree of nodes over the meshes that Blender's exporter has written."""

import json
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..geometry.arrays import Floats

TO_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
HEADER, CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
GREY = {
    "name": "Grey",
    "doubleSided": True,
    "pbrMetallicRoughness": {"baseColorFactor": [0.4, 0.4, 0.4, 1], "metallicFactor": 0},
}


class ModelNode(NamedTuple):
    name: str
    matrix: Floats  # in the model's space, with Blender's axes
    parent: int | None = None
    mesh: str = ""  # the name of the exported node that has it
    marks: tuple[str, ...] = ()  # for walking/solid.gd


def y_up(matrix: Floats) -> Floats:
    return TO_Y_UP @ matrix @ TO_Y_UP.T


def model_file(name: str, nodes: Sequence[ModelNode], meshes: bytes) -> bytes:
    """`meshes` is a .glb file whose nodes are replaced, or empty."""
    document, buffer = _split(meshes)
    _paint_bare_meshes(document)
    numbers = {node["name"]: node["mesh"] for node in document.get("nodes", ()) if "mesh" in node}
    written: list[dict[str, Any]] = [{"name": node.name} for node in nodes]
    roots = []
    for index, (node, own) in enumerate(zip(nodes, written, strict=True)):
        local = node.matrix if node.parent is None else np.linalg.solve(nodes[node.parent].matrix, node.matrix)
        own["matrix"] = y_up(local).T.ravel().tolist()
        own |= {"mesh": numbers[node.mesh]} if node.mesh in numbers else {}
        own |= {"extras": dict.fromkeys(node.marks, True)} if node.marks else {}
        (roots if node.parent is None else written[node.parent].setdefault("children", [])).append(index)
    if not written:  # Godot refuses a file without nodes
        written, roots = [{"name": "Nothing"}], [0]
    text = json.dumps(document | {"scene": 0, "scenes": [{"name": name, "nodes": roots}], "nodes": written}).encode()
    text += b" " * (-len(text) % 4)
    body = CHUNK.pack(len(text), b"JSON") + text + buffer
    return HEADER.pack(b"glTF", 2, HEADER.size + len(body)) + body


def _paint_bare_meshes(document: dict[str, Any]) -> None:
    """Godot's own default is a glaring white, and hides back faces."""
    bare = [part for mesh in document.get("meshes", ()) for part in mesh["primitives"] if "material" not in part]
    if bare:
        document["materials"] = [*document.get("materials", ()), GREY]
    for part in bare:
        part["material"] = len(document["materials"]) - 1


def _split(glb: bytes) -> tuple[dict[str, Any], bytes]:
    """The document, and the chunks after it."""
    if not glb:
        return {"asset": {"version": "2.0"}}, b""
    start = HEADER.size + CHUNK.size
    end = start + CHUNK.unpack_from(glb, HEADER.size)[0]
    return json.loads(glb[start:end]), glb[end:]
