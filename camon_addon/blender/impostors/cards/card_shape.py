"""The shape of a card, as geometry nodes: an upright part that faces an eye, and an apron that lies over the ground."""

import math
from typing import NamedTuple

import numpy as np

from ....impostors.metadata import Impostor
from ...data.nodes import Graph, Input, Value
from ..model_space import TO_BLENDER

LIFT = 0.008  # of the model's radius: where a card lies on the ground, it is this far above it
SHADOW_LIFT = 0.03  # the same for shadows, which EEVEE's bias would swallow if they lay lower
FAR = 1e5  # radii, for parallel rays
OFF_THE_POLE = (1e-6, 0, 0)
SPARE = 1.03
# The apron rises towards the camera, to stay above a slope: by this share of the view's own slope, and at most so much.
APRON_SHARE, STEEPEST_APRON = 0.75, math.tan(math.radians(27))


class ModelBox(NamedTuple):
    """The box round a model in its own space, with Blender's axes and units."""

    centre: tuple[float, ...]
    half: tuple[float, ...]
    radius: float
    cell_size: float
    ground: float

    @staticmethod
    def of(impostor: Impostor, metres: float) -> "ModelBox":
        centre, half = TO_BLENDER @ impostor.centre / metres, np.abs(TO_BLENDER @ impostor.extent) / 2 / metres
        radius = float(np.linalg.norm(half))
        ground = min(float(centre[2] - half[2]), 0) if impostor.layout != "octa" else -FAR * radius
        return ModelBox(tuple(centre.tolist()), tuple(half.tolist()), radius, impostor.world_size / metres, ground)

    def reach_along(self, direction: Value) -> Value:
        return direction.graph.math("ABSOLUTE", direction).dot(self.half)


class CardShape:
    """A card that faces `eye`, `shift` nearer to it than the model's centre. Unless it `is_seen`, it casts a shadow."""

    def __init__(self, graph: Graph, box: ModelBox, eye: Value, shift: Input, is_seen: Value) -> None:
        self._graph, self._box, self._eye = graph, box, eye
        self.facing = facing = (eye - box.centre).unit()
        self._right = (graph.math("CROSS_PRODUCT", (0, 0, 1), facing) + OFF_THE_POLE).unit()
        self._up = graph.math("CROSS_PRODUCT", facing, self._right)
        nearest = 1 - box.reach_along(facing) / graph.math("DISTANCE", eye, box.centre)  # near parts loom
        self._wide, self._high = (
            graph.math("MINIMUM", box.reach_along(axis), box.cell_size / 2)
            * SPARE
            / graph.math("MAXIMUM", nearest, 0.7)
            for axis in (self._right, self._up)
        )
        self._middle, rise, level = facing * shift + box.centre, facing.parts()[2], self._up.parts()[2]
        above = self._middle.parts()[2] - (graph.mix(is_seen, SHADOW_LIFT, LIFT) * box.radius + box.ground)
        crease = (above / graph.math("MAXIMUM", level, 1e-3) * -1).clamped(self._high * -1, self._high)
        self._crease = self._middle + self._up * graph.mix(rise > 0.02, self._high * -1, crease)
        slope = graph.math("MINIMUM", rise / graph.math("MAXIMUM", level, 1e-3) * is_seen * APRON_SHARE, STEEPEST_APRON)
        self._apron_normal = ((facing * (1, 1, 0)).unit() * slope * -1 + (0, 0, 1)).unit()

    def vertex(self, across: Value, row: Value) -> Value:
        """Return a vertex. `across` is -1 or 1, and `row` is -1 for the bottom, 0 for the crease and 1 for the top."""
        graph, aside = self._graph, self._right * (across * self._wide)
        point = (
            graph.mix(graph.math("ABSOLUTE", row), self._crease, self._middle + self._up * (row * self._high)) + aside
        )
        ray = (self._eye - point).unit()  # sliding along it leaves a vertex in the same place on screen
        way = (self._crease - point).dot(self._apron_normal) / graph.math("MAXIMUM", ray.dot(self._apron_normal), 1e-3)
        return point + ray * (way.clamped(0, 3 * self._box.radius) * (row < -0.5))

    def planes(self) -> dict[str, Value]:
        """Return the planes of the upright part and the apron, each as a normal and its distance from the origin."""
        graph = self._graph
        down = self.vertex(graph.math("ADD", 1, 0), graph.math("ADD", -1, 0)) - self._crease
        apron = graph.math("CROSS_PRODUCT", self._right, down - self._up * (1e-4 * self._box.radius)).unit()
        normals = {"seen_plane": self.facing, "apron_plane": apron}
        return {
            name: graph.node("FunctionNodeCombineColor", *n.parts(), n.dot(self._crease))[0]
            for name, n in normals.items()
        }
