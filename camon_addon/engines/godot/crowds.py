"""Placed impostors as nodes of a Godot scene, and how Godot is to import their pages."""

import re
from collections.abc import Sequence
from configparser import ConfigParser
from typing import NamedTuple

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.glb import pack_glb, unpack_glb
from ...impostors.sprites import to_srgb
from .scene_text import GodotCode, SceneText, call, section, transform

FOLDER, MODELS = "impostors", "models"  # within a level's folder
MODEL_NAME = "CamOn Model"
PAGE_IMPORTS = "impostors/page_imports.cfg"  # in the add-on


class Crowd(NamedTuple):
    """What a CamOnCrowd shows. Lengths are metres, with Blender's axes."""

    name: str
    file: str  # within the level's folder, as is the model
    matrices: Floats
    tints: Floats
    phases: Floats
    clip: str
    model: str  # for its near members, or empty
    switch_distance: float


def add_crowds(scene: SceneText, folder: str, script: GodotCode, crowds: Sequence[Crowd]) -> None:
    scene.node("Impostors", "Node3D")
    names: set[str] = set()
    for number, crowd in enumerate(crowds):
        name = re.sub(r'[.:@/"%]', "_", crowd.name)  # Godot forbids these
        names.add(name := f"{name} {number}" if name in names else name)
        values: dict[str, object] = {"script": script, "file": f"{folder}/{crowd.file}"}
        values["transforms"] = GodotCode(f"Array[Transform3D]([{', '.join(map(transform, crowd.matrices))}])")
        values["clips"] = call("PackedStringArray", crowd.clip)
        values["phases"] = call("PackedFloat64Array", *crowd.phases.tolist())
        if (crowd.tints != 1).any():
            colours = np.pad(to_srgb(crowd.tints), [(0, 0), (0, 1)], constant_values=1)
            values["tints"] = call("PackedColorArray", *colours.round(3).ravel().tolist())
        if crowd.model:
            values["mesh"] = scene.external("PackedScene", f"{folder}/{crowd.model}")
            values["switch_distance"] = crowd.switch_distance
        scene.node(f"Impostors/{name}", "GeometryInstance3D", None, **values)


def named_model(glb: bytes, clip: str) -> bytes:
    """Mark a near mesh's file as CamOn's, and give its animation the clip's name."""
    document, buffer = unpack_glb(glb)
    document["scenes"][0]["name"] = MODEL_NAME
    for animation in document.get("animations", ())[:1]:
        animation["name"] = clip
    return pack_glb(document, buffer)


def page_import(map_name: str, settings: bytes) -> str:
    """Return the .import file of a map's page. `settings` is the add-on's `PAGE_IMPORTS`."""
    parser = ConfigParser(default_section="all")
    parser.read_string(settings.decode())
    options = {key: GodotCode(value) for key, value in parser[map_name if map_name in parser else "all"].items()}
    return section("remap", {"importer": "texture"}) + section("params", options)
