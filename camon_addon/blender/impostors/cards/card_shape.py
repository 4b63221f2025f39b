"""The shape of a card, as geometry nodes: a part that faces an eye, and below it an apron that keeps out of the ground.

A shadow's apron lies over the ground. That of a card which is seen stands on it, to take the light that it reflects.
A slice needs none.
"""

import math
from typing import NamedTuple

import numpy as np

from ....impostors.metadata import Impostor
from ...data.nodes import Graph, Input, Value
from ..model_space import TO_BLENDER

LIFT = 0.008  # of the model's radius: where a card lies on the ground, it is this far above it
SHADOW_LIFT = 0.03  # the same for shadows, which EEVEE's bias would swallow if they lay lower
MOST_SUNK = 0.3  # of half the model's height
FAR = 1e5  # radii, for parallel rays
OFF_THE_POLE = (1e-6, 0, 0)
SPARE = 1.03
# The ground may rise towards the camera by this share of the view's own slope, and at most so much.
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

    @property
    def floor(self) -> float:
        """Where its shadow falls: at the origin's height, even if a foot or a plinth reaches a little lower."""
        return 0.0 if self.ground > -MOST_SUNK * self.half[2] else self.ground

    def reach_along(self, direction: Value) -> Value:
        return direction.graph.math("ABSOLUTE", direction).dot(self.half)


class CardShape:
    """A card that faces `eye`, `shift` nearer to it than the model's centre. Unless it `is_seen`, it casts a shadow."""

    def __init__(self, graph: Graph, box: ModelBox, eye: Value, shift: Input, is_seen: Value, has_apron: Value) -> None:
        self._graph, self._box, self._eye, self._is_seen = graph, box, eye, is_seen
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
        above = self._middle.parts()[2] - graph.mix(
            is_seen, box.floor + SHADOW_LIFT * box.radius, box.ground + LIFT * box.radius
        )
        crease = (above / graph.math("MAXIMUM", level, 1e-3) * -1).clamped(self._high * -1, self._high)
        self._crease = self._middle + self._up * graph.mix(has_apron * (rise > 0.02), self._high * -1, crease)
        slope = graph.math("MINIMUM", rise / graph.math("MAXIMUM", level, 1e-3) * is_seen * APRON_SHARE, STEEPEST_APRON)
        ground_normal = ((facing * (1, 1, 0)).unit() * slope * -1 + (0, 0, 1)).unit()
        self._bottom = self._slid(self._middle - self._up * self._high, self._crease, ground_normal)

    def vertex(self, across: Value, row: Value) -> Value:
        """Return a vertex. `across` is -1 or 1. The rows are the apron's two, from 0, and then the upper part's."""
        graph, aside = self._graph, self._right * (across * self._wide)
        on_crease = self._crease + aside
        on_apron = graph.mix(self._is_seen, on_crease, self._slid(on_crease, self._bottom, self.facing))
        lowest = self._slid(self._middle - self._up * self._high + aside, self._bottom, self.facing)
        return graph.pick(row, [lowest, on_apron, on_crease, self._middle + self._up * self._high + aside], "VECTOR")

    def planes(self) -> Value:
        """Return how far in front of the origin the upper part and the apron lie, as X and Y."""
        return self._graph.vector(self._crease.dot(self.facing), self._bottom.dot(self.facing), 0)

    def _slid(self, point: Value, on_plane: Value, normal: Value) -> Value:
        """Slide a point towards the eye until it meets a plane, which leaves it in the same place on screen."""
        ray = (self._eye - point).unit()
        way = (on_plane - point).dot(normal) / self._graph.math("MAXIMUM", ray.dot(normal), 1e-3)
        return point + ray * way.clamped(0, 3 * self._box.radius)
