"""The last audit, kept as a mesh without an object: it is saved and undone, but never rendered or exported."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...geometry.arrays import Floats

COLOUR, SIDE = "colour", "side"
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 2


class HeatMap(NamedTuple):
    places: Floats
    colours: Floats  # RGBA
    sides: Floats


def store(settings: Any, heat: HeatMap, areas: dict[str, float]) -> None:
    mesh: Any = bpy.data.meshes.new(".CamOn Heat Map")
    mesh.vertices.add(len(heat.places))
    mesh.attributes["position"].data.foreach_set("vector", heat.places.astype(np.float32).ravel())
    mesh.attributes.new(COLOUR, "FLOAT_COLOR", "POINT").data.foreach_set(
        "color", heat.colours.astype(np.float32).ravel()
    )
    mesh.attributes.new(SIDE, "FLOAT", "POINT").data.foreach_set("value", heat.sides.astype(np.float32))
    mesh["areas"] = areas
    settings.heat_map = mesh


def triangles_of(mesh: Any) -> tuple[Floats, Floats]:
    """Corners and their colours."""
    places, colours, sides = (np.empty((len(mesh.vertices), width), dtype=np.float32) for width in (3, 4, 1))
    mesh.attributes["position"].data.foreach_get("vector", places.ravel())
    mesh.attributes[COLOUR].data.foreach_get("color", colours.ravel())
    mesh.attributes[SIDE].data.foreach_get("value", sides.ravel())
    corners = places[:, None] + sides[:, None] * SQUARE.astype(np.float32)
    return corners.reshape(-1, 3), np.repeat(colours, len(SQUARE), axis=0)
