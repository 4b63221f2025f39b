"""The last audit, kept as a mesh without an object: it is saved and undone, but never rendered or exported."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import FloatAttribute, FloatColorAttribute, Mesh

from ...geometry.arrays import Floats
from ..data.narrowing import instance_of
from ..data.nodes import add_point_attribute
from ..properties.floor import CamOnFloor

COLOUR, SIDE = "colour", "side"
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2


class HeatMap(NamedTuple):
    """Coloured squares on the floor: their middles, colours and widths."""

    places: Floats
    colours: Floats  # RGBA
    sides: Floats


def store(settings: CamOnFloor, heat: HeatMap, areas: dict[str, float], notes: Sequence[str]) -> None:
    mesh = bpy.data.meshes.new(".CamOn Heat Map")
    mesh.vertices.add(len(heat.places))
    mesh.vertices.foreach_set("co", heat.places.astype(np.float32).ravel())
    add_point_attribute(mesh, COLOUR, "FLOAT_COLOR", heat.colours.astype(np.float32))
    add_point_attribute(mesh, SIDE, "FLOAT", heat.sides.astype(np.float32))
    mesh["areas"], mesh["notes"] = areas, list(notes)
    settings.heat_map = mesh


def triangles_of(mesh: Mesh) -> tuple[Floats, Floats]:
    """Return the corners and colours of the triangles that draw a stored heat map."""
    places, colours, sides = (np.empty((len(mesh.vertices), width), dtype=np.float32) for width in (3, 4, 1))
    mesh.vertices.foreach_get("co", places.ravel())
    instance_of(FloatColorAttribute, mesh.attributes[COLOUR]).data.foreach_get("color", colours.ravel())
    instance_of(FloatAttribute, mesh.attributes[SIDE]).data.foreach_get("value", sides.ravel())
    corners = places[:, None] + sides[:, None] * SQUARE.astype(np.float32)
    return corners.reshape(-1, 3), np.repeat(colours, len(SQUARE), axis=0)
