"""Solved shots for a game: `NAME.cuts.json`, and their cameras as glTF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np

from ..core.records import Rule
from ..geometry.arrays import Floats
from ..geometry.glb import TO_Y_UP, Accessors, unpack_glb
from ..geometry.rotations import to_channels
from .model import Amount, FieldOfView, Indices, Pose

FORMAT, VERSION = "camon-cuts", 1
GENERATOR = "CamOn"


class Cut(NamedTuple):
    """One shot, with its start and end in seconds."""

    shot: str
    camera: str
    start: Amount
    end: Amount
    vertical_fov: tuple[FieldOfView, ...]  # one value, or one for each frame
    poses: tuple[Pose, ...] = ()  # likewise, along Blender's axes
    jumps: Indices = ()  # the frames within it that do not continue the one before
    orthographic: bool = False


class CutList(NamedTuple):
    """Everything in a `NAME.cuts.json` file."""

    format: Literal["camon-cuts"]
    version: Annotated[int, Rule(1, VERSION)]
    cameras_file: str
    rate: Amount
    cuts: tuple[Cut, ...]
    timeline_start: float = 0.0  # seconds from the scene's first frame to the first cut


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
    arrays = Accessors({"asset": {"version": "2.0", "generator": GENERATOR}})
    samplers, channels, nodes, lenses = [], [], [], []
    for index, camera in enumerate(cameras):
        places = camera.eyes @ TO_Y_UP[:3, :3].T
        turns = np.roll(to_channels(TO_Y_UP[:3, :3] @ camera.rotations, "QUATERNION"), -1, axis=1)
        lens = {"yfov": camera.vertical_fov, "znear": camera.near, "zfar": camera.far}
        lenses.append({"name": camera.name, "type": "perspective", "perspective": lens})
        nodes.append(
            {"name": camera.name, "camera": index, "translation": places[0].tolist(), "rotation": turns[0].tolist()}
        )
        times = arrays.add(camera.times)
        for path, values in (("translation", places), ("rotation", turns)):
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": path}})
            samplers.append({"input": times, "output": arrays.add(values)})
    arrays.document |= {
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "cameras": lenses,
        "animations": [{"name": "Shots", "samplers": samplers, "channels": channels}],
    }
    return arrays.packed()
