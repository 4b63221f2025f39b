"""Tinted copies of materials, so that a crowd's real meshes have the colours of its cards."""

import math

from bpy.types import Material, Object

from ....impostors.sprites import SKIN_HUES, SKIN_SATURATIONS
from ...data.narrowing import present
from ...data.nodes import Graph, Value
from ...properties.impostor import CamOnImpostor

COLOURED = {"BSDF_PRINCIPLED": "Base Color", "BSDF_DIFFUSE": "Color"}
MARK = "_camon_tinted"


class Tinter:
    """Gives objects tinted copies of their materials, making each copy once."""

    def __init__(self, settings: CamOnImpostor) -> None:
        self._settings = settings
        self._copies: dict[Material, Material] = {}

    def tint(self, obj: Object) -> None:
        """Link the tinted materials to the object itself, since its mesh is shared with the source."""
        for slot in obj.material_slots:
            material = slot.material
            is_masked = self._settings.tint != "MATERIAL" or material == self._settings.tint_material
            if material and material.node_tree and is_masked:
                if material not in self._copies:
                    self._copies[material] = self._tinted(material)
                slot.link, slot.material = "OBJECT", self._copies[material]

    def _tinted(self, material: Material) -> Material:
        copy = material.copy()
        copy.name, graph = f"{material.name} Tinted", Graph(present(copy.node_tree))
        copy[MARK] = True
        tint = graph.node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name="tint")["Vector"]
        for socket in [node.inputs[COLOURED[node.type]] for node in graph.tree.nodes if node.type in COLOURED]:
            colour = graph.math("ADD", graph.given(socket), (0, 0, 0))
            graph.feed(socket, graph.mix(self._mask(graph, colour), colour, colour * tint))
        return copy

    def _mask(self, graph: Graph, colour: Value) -> Value | float:
        if self._settings.tint == "MATERIAL":
            return 1.0
        if self._settings.tint == "ATTRIBUTE":
            return graph.shader_attribute(self._settings.tint_attribute)["Fac"]
        encoded = graph.node("ShaderNodeGamma", colour, 1 / 2.2)
        red, green, blue = graph.node("ShaderNodeSeparateColor", encoded).outputs
        hue = graph.math("ARCTAN2", (green - blue) * 3**0.5, 2 * red - green - blue) * math.degrees(1)
        saturation = graph.node("ShaderNodeSeparateColor", encoded, mode="HSV")[1]
        return 1 - _within(hue, SKIN_HUES) * _within(saturation, SKIN_SATURATIONS)


def _within(value: Value, edges: tuple[float, float, float, float]) -> Value:
    start, full, last, end = edges
    return ((value - start) / (full - start)).clamped() * ((end - value) / (end - last)).clamped()
