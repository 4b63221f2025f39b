"""Solved shots for a game: `NAME.cuts.json`, and their cameras as glTF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np

from ..core.records import Rule
from ..geometry.arrays import Floats
from ..geometry.glb import TO_Y_UP, pack_glb, unpack_glb
from ..geometry.rotations import to_channels
from .model import Amount, FieldOfView

FORMAT, VERSION = "camon-cuts", 1
GENERATOR = "CamOn"
FLOAT = 5126  # glTF's code for 32-bit floats


class Cut(NamedTuple):
    """One shot, with its start and end in seconds."""

    shot: str
    camera: str
    start: Amount
    end: Amount
    vertical_fov: tuple[FieldOfView, ...]  # one value, or one for each frame


class CutList(NamedTuple):
    """Everything in a `NAME.cuts.json` file."""

    format: Literal["camon-cuts"]
    version: Annotated[int, Rule(1, VERSION)]
    cameras_file: str
    rate: Amount
    cuts: tuple[Cut, ...]


class FilmedCamera(NamedTuple):
    """A solved camera, sampled on every frame."""

    name: str
    times: Floats
    eyes: Floats
    rotations: Floats
    vertical_fov: float  # radians
    near: float
    far: float


def is_cameras_file(path: Path) -> bool:
    """Whether `cameras_as_glb` wrote this file."""
    return unpack_glb(path.read_bytes())[0]["asset"]["generator"] == GENERATOR


def cameras_as_glb(cameras: Sequence[FilmedCamera]) -> bytes:
    """Return animated cameras as a .glb file. Blender's exporter would need the selection and their parents too."""
    buffer = bytearray()
    views, accessors, samplers, channels, nodes, lenses = [], [], [], [], [], []

    def accessor(values: Floats, kind: str) -> int:
        rows = values.astype("<f4").reshape(len(values), -1)
        views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": rows.nbytes})
        buffer.extend(rows.tobytes())
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        accessors.append(
            {"bufferView": len(views) - 1, "componentType": FLOAT, "count": len(rows), "type": kind, **limits}
        )
        return len(accessors) - 1

    for index, camera in enumerate(cameras):
        places = camera.eyes @ TO_Y_UP[:3, :3].T
        turns = np.roll(to_channels(TO_Y_UP[:3, :3] @ camera.rotations, "QUATERNION"), -1, axis=1)
        lens = {"yfov": camera.vertical_fov, "znear": camera.near, "zfar": camera.far}
        lenses.append({"name": camera.name, "type": "perspective", "perspective": lens})
        nodes.append(
            {"name": camera.name, "camera": index, "translation": places[0].tolist(), "rotation": turns[0].tolist()}
        )
        times = accessor(camera.times, "SCALAR")
        for path, values, kind in (("translation", places, "VEC3"), ("rotation", turns, "VEC4")):
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": path}})
            samplers.append({"input": times, "output": accessor(values, kind)})
    document = {
        "asset": {"version": "2.0", "generator": GENERATOR},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "cameras": lenses,
        "animations": [{"name": "Shots", "samplers": samplers, "channels": channels}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(buffer)}],
    }
    return pack_glb(document, bytes(buffer))
