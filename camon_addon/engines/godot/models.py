"""A model as glTF: our own nodes, skins and clips over the meshes that Blender's exporter has written."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...geometry.arrays import Floats, Ints, length
from ...geometry.glb import Accessors, pack_glb, unpack_glb, y_up
from ...geometry.rotations import nearest_rotation, to_channels

GREY = {
    "name": "Grey",
    "doubleSided": True,
    "pbrMetallicRoughness": {"baseColorFactor": [0.4, 0.4, 0.4, 1], "metallicFactor": 0},
}
VERTEX_NUMBER = "_CAMON_VERTEX"  # an attribute, since the exporter splits and reorders vertices
STILL = 1e-5


class Skin(NamedTuple):
    """How joints deform a mesh. A skeleton that only carries rigid parts has one too, without vertices."""

    joints: range  # among the model's nodes
    bind_matrices: Floats  # from the mesh's space to each joint's
    slots: Ints = np.zeros((0, 4), int)  # four of those joints for each vertex
    weights: Floats = np.zeros((0, 4))


class ModelNode(NamedTuple):
    """One node of a model. `parent` is an index among the model's nodes."""

    name: str
    matrix: Floats  # in the model's space, with Blender's axes
    parent: int | None = None
    mesh: str = ""  # the name of the exported node that has it
    marks: tuple[str, ...] = ()  # for walking/solid.gd
    skin: Skin | None = None


class Clip(NamedTuple):
    """An animation: for some nodes, the matrix in the model's space on each frame. The others go with their parents."""

    name: str
    fps: float
    tracks: Mapping[int, Floats]


def model_file(name: str, nodes: Sequence[ModelNode], meshes: bytes, clips: Sequence[Clip] = ()) -> bytes:
    """Return a .glb file with these nodes. `meshes` is a .glb file whose nodes they replace, or empty."""
    arrays = Accessors(*unpack_glb(meshes or pack_glb({"asset": {"version": "2.0"}}, b"")))
    document = arrays.document
    bare = [part for mesh in document.get("meshes", ()) for part in mesh["primitives"] if "material" not in part]
    if bare:  # Godot's default material is a glaring white, and hides back faces
        document["materials"] = [*document.get("materials", ()), GREY]
    for part in bare:
        part["material"] = len(document["materials"]) - 1
    numbers = {node["name"]: node["mesh"] for node in document.get("nodes", ()) if "mesh" in node}
    written: list[dict[str, object]] = [{} for _ in nodes]
    children: dict[int | None, list[int]] = defaultdict(list)
    animated = {index for clip in clips for index in clip.tracks}
    for index, (node, own) in enumerate(zip(nodes, written, strict=True)):
        local = _local(node.matrix[None], None if node.parent is None else nodes[node.parent].matrix)
        own["name"] = node.name
        if index in animated:  # glTF forbids such a node a matrix
            own |= {path: values[0].tolist() for path, values in _channels(local).items()}
        else:
            own["matrix"] = local[0].T.ravel().tolist()
        if node.mesh in numbers:
            own["mesh"] = numbers[node.mesh]
        if node.skin:
            own |= _add_skin(arrays, node.skin, numbers.get(node.mesh))
        if node.marks:
            own["extras"] = dict.fromkeys(node.marks, True)
        children[node.parent].append(index)
        if node.parent is not None:
            written[node.parent]["children"] = children[node.parent]
    if not written:  # Godot refuses a file without nodes
        written.append({"name": "Nothing"})
        children[None].append(0)
    if animated:
        document["animations"] = [_animation(arrays, nodes, clip) for clip in clips if clip.tracks]
    document |= {"scene": 0, "scenes": [{"name": name, "nodes": children[None]}], "nodes": written}
    return arrays.packed()


def _local(matrices: Floats, parents: Floats | None) -> Floats:
    return y_up(matrices if parents is None else np.linalg.pinv(parents) @ matrices)


def _channels(matrices: Floats) -> dict[str, Floats]:
    axes = matrices[:, :3, :3]
    scales = length(axes.swapaxes(1, 2)).clip(min=STILL) * np.where(np.linalg.det(axes) < 0, -1, 1)[:, None]
    turns = to_channels(nearest_rotation(axes / scales[:, None]), "QUATERNION")
    return {"translation": matrices[:, :3, 3], "rotation": np.roll(turns, -1, axis=1), "scale": scales}


def _add_skin(arrays: Accessors, skin: Skin, mesh: int | None) -> dict[str, int]:
    """Return what the mesh's node needs to have it."""
    skins, binding = arrays.document.setdefault("skins", []), arrays.add(y_up(skin.bind_matrices).swapaxes(1, 2))
    skins.append({"joints": list(skin.joints), "inverseBindMatrices": binding})
    if mesh is None:
        return {}
    for attributes in (part["attributes"] for part in arrays.document["meshes"][mesh]["primitives"]):
        if VERTEX_NUMBER in attributes:  # unless another instance has been here
            vertices = arrays.scalars(attributes.pop(VERTEX_NUMBER)).round().astype(int)
            attributes |= {
                "JOINTS_0": arrays.add(skin.slots[vertices]),
                "WEIGHTS_0": arrays.add(skin.weights[vertices]),
            }
    return {"skin": len(skins) - 1}


def _animation(arrays: Accessors, nodes: Sequence[ModelNode], clip: Clip) -> dict[str, object]:
    def track_of(index: int) -> Floats:
        node = nodes[index]
        if index in clip.tracks or node.parent is None:
            return clip.tracks.get(index, node.matrix)
        return track_of(node.parent) @ np.linalg.pinv(nodes[node.parent].matrix) @ node.matrix

    times = np.arange(len(next(iter(clip.tracks.values())))) / clip.fps
    all_times, ends, samplers, channels = arrays.add(times), arrays.add(times[[0, -1]]), [], []
    for index, track in clip.tracks.items():
        parent = nodes[index].parent
        for path, values in _channels(_local(track, None if parent is None else track_of(parent))).items():
            is_still = np.ptp(values, axis=0).max() < STILL
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": path}})
            samplers.append(
                {"input": ends if is_still else all_times, "output": arrays.add(values[:2] if is_still else values)}
            )
    return {"name": clip.name, "samplers": samplers, "channels": channels}
