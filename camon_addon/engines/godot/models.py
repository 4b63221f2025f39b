"""A model as glTF: our own tree of nodes over the meshes that Blender's exporter has written."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.glb import pack_glb, unpack_glb, y_up

GREY = {
    "name": "Grey",
    "doubleSided": True,
    "pbrMetallicRoughness": {"baseColorFactor": [0.4, 0.4, 0.4, 1], "metallicFactor": 0},
}


class ModelNode(NamedTuple):
    """One node of a model. `parent` is an index among the model's nodes."""

    name: str
    matrix: Floats  # in the model's space, with Blender's axes
    parent: int | None = None
    mesh: str = ""  # the name of the exported node that has it
    marks: tuple[str, ...] = ()  # for walking/solid.gd


def model_file(name: str, nodes: Sequence[ModelNode], meshes: bytes) -> bytes:
    """Return a .glb file with these nodes. `meshes` is a .glb file whose nodes they replace, or empty."""
    document, buffer = unpack_glb(meshes or pack_glb({"asset": {"version": "2.0"}}, b""))
    bare = [part for mesh in document.get("meshes", ()) for part in mesh["primitives"] if "material" not in part]
    if bare:  # Godot's default material is a glaring white, and hides back faces
        document["materials"] = [*document.get("materials", ()), GREY]
    for part in bare:
        part["material"] = len(document["materials"]) - 1
    numbers = {node["name"]: node["mesh"] for node in document.get("nodes", ()) if "mesh" in node}
    written: list[dict[str, object]] = [{} for _ in nodes]
    children: dict[int | None, list[int]] = defaultdict(list)
    for index, (node, own) in enumerate(zip(nodes, written, strict=True)):
        local = node.matrix if node.parent is None else np.linalg.solve(nodes[node.parent].matrix, node.matrix)
        own["name"], own["matrix"] = node.name, y_up(local).T.ravel().tolist()
        if node.mesh in numbers:
            own["mesh"] = numbers[node.mesh]
        if node.marks:
            own["extras"] = dict.fromkeys(node.marks, True)
        children[node.parent].append(index)
        if node.parent is not None:
            written[node.parent]["children"] = children[node.parent]
    if not written:  # Godot refuses a file without nodes
        written.append({"name": "Nothing"})
        children[None].append(0)
    scenes = [{"name": name, "nodes": children[None]}]
    return pack_glb(document | {"scene": 0, "scenes": scenes, "nodes": written}, buffer)
