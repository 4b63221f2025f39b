"""The geometry nodes that turn points into cards.

A point brings `transform`, `phase` and `tint`. It gets a card that faces the camera and casts no shadow, and one that
faces the sun and does nothing else. Each vertex carries where it lies in the four nearest views' sprites.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from ....impostors.metadata import Impostor
from ...data.nodes import Graph, Value
from ..model_space import Y_UP_TO_BLENDER

CARD_ROWS = 5
LIFT = 0.004  # of the model's diagonal: where a card lies on the ground, it is this far above it
OFF_THE_POLE = (1e-6, 0, 0)
FAR = 1e5  # diagonals, for parallel rays
INPUTS = {
    "Switch Distance": ("Float", 0.0, "Nearer to the camera than this, the real mesh is shown"),
    "Clip": ("Int", 0, "Which of the baked clips plays"),
    "Sun": ("Object", None, "The light whose direction the shadows follow"),
}


def pick(graph: Graph, index: Any, values: list[Any], data_type: str = "FLOAT") -> Value:
    switch = graph.node("GeometryNodeIndexSwitch", index, data_type=data_type).node
    while len(switch.index_switch_items) < len(values):
        switch.index_switch_items.new()
    for socket, value in zip(switch.inputs[1:], values, strict=False):
        graph.feed(socket, value)
    return Value(graph, switch.outputs[0])


def _transformed(graph: Graph, matrix: Any, vector: Any, kind: str = "Point") -> Value:
    return graph.node(f"FunctionNodeTransform{kind}", vector, matrix)[0]


class CardNodes:
    """Works in each point's own space, which has Blender's axes and units."""

    def __init__(self, tree: Any, impostor: Impostor, metres: float) -> None:
        self._graph, self._impostor = Graph(tree), impostor
        self._centre = (Y_UP_TO_BLENDER[:3, :3] @ impostor.centre / metres).tolist()
        self._half = (np.abs(Y_UP_TO_BLENDER[:3, :3] @ impostor.extent) / 2 / metres).tolist()
        self._radius, self._metres = float(np.linalg.norm(self._half)), metres
        self._inputs = self._graph.node("NodeGroupInput")
        self._clip = self._inputs["Clip"].clamped(0, len(impostor.clips) - 1)

    def build(self, table: Any, material: Any, meshes: list[list[Any]]) -> None:
        """`meshes` has, for each clip, a collection for each phase."""
        graph, transform = self._graph, self._graph.attribute("transform", "FLOAT4X4")
        inverse = graph.node("FunctionNodeInvertMatrix", transform)[0]
        phases = pick(graph, self._clip, [max(len(clip), 1) for clip in meshes])
        variant = graph.math("FLOOR", graph.math("FRACT", graph.attribute("phase")) * phases)
        cycles = graph.node("GeometryNodeInputSceneTime")["Seconds"] * self._of_clip(lambda c: c.rate / c.frames)
        cycles += variant / phases * self._of_clip(lambda clip: clip.loops)

        camera = graph.node("GeometryNodeInputActiveCamera")[0]
        placed, lens = (
            graph.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE"),
            graph.node("GeometryNodeCameraInfo", camera),
        )
        eye, back = _transformed(graph, inverse, placed["Location"]), self._backwards(placed, inverse)
        has_camera = lens["Focal Length"] > 0
        is_near = (graph.math("LENGTH", eye - self._centre) < self._inputs["Switch Distance"]) * has_camera
        eye = graph.switch("VECTOR", lens["Is Orthographic"], eye, back * (FAR * self._radius))
        eye = graph.switch("VECTOR", has_camera, (0, -FAR * self._radius, 0), eye)
        sun = self._backwards(
            graph.node("GeometryNodeObjectInfo", self._inputs["Sun"], transform_space="RELATIVE"), inverse
        )

        near, far = graph.node("GeometryNodeSeparateGeometry", self._inputs[0], is_near).outputs
        far = graph.store(far, "FLOAT", frame=self._frame(cycles))
        seen = graph.store(graph.store(far, "FLOAT_VECTOR", eye=eye), "FLOAT", is_shadow=0.0)
        shadows = graph.store(graph.store(far, "FLOAT_VECTOR", eye=sun * (FAR * self._radius)), "FLOAT", is_shadow=1.0)
        cards = graph.node("GeometryNodeSetMaterial", self._cards(graph.join(seen, shadows), table), Material=material)
        graph.node("NodeGroupOutput", graph.join(cards, self._meshes(near, meshes, variant, cycles)))

    def _backwards(self, placed: Any, inverse: Any) -> Value:
        own_z = self._graph.node("FunctionNodeRotateVector", (0, 0, 1), placed["Rotation"])
        return _transformed(self._graph, inverse, own_z, "Direction").unit()

    def _of_clip(self, value: Any) -> Value:
        return pick(self._graph, self._clip, [float(value(clip)) for clip in self._impostor.clips])

    def _frame(self, cycles: Value) -> Value:
        graph, count = self._graph, self._of_clip(lambda clip: clip.frames)
        nearest = graph.math("ROUND", cycles * count)
        looped, held = graph.math("FLOORED_MODULO", nearest, count), nearest.clamped(0, count - 1)
        return self._of_clip(lambda clip: clip.first) + graph.mix(self._of_clip(lambda clip: clip.loops), held, looped)

    def _meshes(self, points: Value, meshes: list[list[Any]], variant: Value, cycles: Value) -> Value:
        graph, choices = self._graph, []
        for collections in meshes:
            instances = graph.node("GeometryNodeGeometryToInstance")
            for collection in reversed(collections):  # the newest link of a multi-input comes first
                graph.feed(instances.node.inputs[0], graph.node("GeometryNodeCollectionInfo", collection))
            choices.append(instances)
        travels = [
            (Y_UP_TO_BLENDER[:3, :3] @ clip.root_motion / self._metres).tolist() for clip in self._impostor.clips
        ]
        share = graph.mix(self._of_clip(lambda clip: clip.loops), cycles.clamped(), graph.math("FRACT", cycles))
        back = graph.node("FunctionNodeCombineTransform", pick(graph, self._clip, travels, "VECTOR") * share * -1)
        points = graph.store(
            points,
            "FLOAT4X4",
            transform=graph.node("FunctionNodeMatrixMultiply", graph.attribute("transform", "FLOAT4X4"), back),
        )
        source = pick(graph, self._clip, choices, "GEOMETRY")
        placed = graph.node(
            "GeometryNodeInstanceOnPoints", points, Instance=source, Pick_Instance=True, Instance_Index=variant
        )
        return graph.node(
            "GeometryNodeSetInstanceTransform", placed, Transform=graph.attribute("transform", "FLOAT4X4")
        )[0]

    def _cards(self, points: Value, table: Any) -> Value:
        graph, eye = self._graph, self._graph.attribute("eye", "FLOAT_VECTOR")
        points = self._with_views(graph.store(points, "FLOAT_VECTOR", facing=(eye - self._centre).unit()))
        strip = graph.node("GeometryNodeMeshGrid", 2, 2, 2, CARD_ROWS)
        points = graph.node("GeometryNodeSetPosition", points, Position=graph.vector(0, 0, 0))[0]
        cards = graph.node(
            "GeometryNodeRealizeInstances", graph.node("GeometryNodeInstanceOnPoints", points, Instance=strip)
        )

        facing, (across, upwards, _) = (
            graph.attribute("facing", "FLOAT_VECTOR"),
            graph.node("GeometryNodeInputPosition")[0].parts(),
        )
        right = (graph.math("CROSS_PRODUCT", (0, 0, 1), facing) + OFF_THE_POLE).unit()
        up = graph.math("CROSS_PRODUCT", facing, right)
        reach = [
            graph.math(
                "MINIMUM", graph.math("ABSOLUTE", axis).dot(self._half), self._impostor.world_size / self._metres / 2
            )
            * 1.03
            for axis in (right, up)
        ]
        point = right * (across * reach[0]) + up * (upwards * reach[1]) + self._centre
        sprites = graph.node("GeometryNodeObjectInfo", table)["Geometry"]
        for corner in range(4):
            number = graph.attribute(f"sprite{corner}")

            def look_up(name: str, data_type: str = "FLOAT_VECTOR", number: Value = number) -> Value:
                return graph.node(
                    "GeometryNodeSampleIndex", sprites, graph.attribute(name, data_type), number, data_type=data_type
                )[0]

            # The third part is the view's weight, negative where the sprite is mirrored.
            place = graph.vector(point.dot(look_up("u")), point.dot(look_up("v")), 0) + look_up("pivot")
            cards = graph.store(
                cards,
                "FLOAT_VECTOR",
                **{f"place{corner}": place * graph.vector(1, 1, graph.attribute(f"weight{corner}"))},
            )
            cards = graph.store(cards, "FLOAT_COLOR", **{f"window{corner}": look_up("window", "FLOAT_COLOR")})
        transform = graph.attribute("transform", "FLOAT4X4")
        axes = {
            f"axis_{name}": _transformed(graph, transform, axis, "Direction").unit()
            for name, axis in zip("xyz", np.eye(3).tolist(), strict=True)
        }
        cards = graph.store(cards, "FLOAT_VECTOR", **axes)
        return graph.node(
            "GeometryNodeSetPosition", cards, Position=_transformed(graph, transform, self._off_the_ground(point, eye))
        )[0]

    def _off_the_ground(self, point: Value, eye: Value) -> Value:
        """Sliding along its ray leaves a vertex where it appears. A card slides up out of the ground, so that feet show
        from above. A shadow card slides away behind the model, as far as the ground lets it, so as not to shade it."""
        graph, ray = self._graph, (eye - point).unit()
        ground, rise = (
            min(self._centre[2] - self._half[2], 0) if self._is_standing() else -FAR * self._radius,
            ray.parts()[2],
        )
        to_ground = (ground + 2 * LIFT * self._radius - point.parts()[2]) / graph.math("MAXIMUM", rise, 1e-3)
        least = graph.attribute("is_shadow") * -1.1 * self._radius
        return point + ray * to_ground.clamped(least, 1.2 * self._radius * (rise > 0.02))

    def _is_standing(self) -> bool:
        return self._impostor.layout != "octa"

    def _with_views(self, points: Value) -> Value:
        graph, impostor = self._graph, self._impostor
        across, upwards = self._grid_place(graph.attribute("facing", "FLOAT_VECTOR"))
        column, row = graph.math("FLOOR", across), graph.math("FLOOR", upwards)
        for corner in range(4):
            step_up, step_across = divmod(corner, 2)
            if impostor.layout == "ring":
                own_column = graph.math("FLOORED_MODULO", column + step_across, impostor.columns)
            else:
                own_column = (column + step_across).clamped(0, impostor.columns - 1)
            view = (row + step_up).clamped(0, impostor.rows - 1) * impostor.columns + own_column
            weight = (across - column if step_across else column + 1 - across) * (
                upwards - row if step_up else row + 1 - upwards
            )
            number = graph.attribute("frame") * (impostor.columns * impostor.rows) + view + 0.1
            points = graph.store(points, "FLOAT", **{f"sprite{corner}": number, f"weight{corner}": weight})
        return points

    def _grid_place(self, facing: Value) -> tuple[Value, Value]:
        """The column and the row of a direction, with their fractions."""
        graph, impostor = self._graph, self._impostor
        x, back, y = facing.parts()
        z = back * -1
        if impostor.layout == "ring":
            elevation, row = graph.math("ARCSINE", y.clamped(-1, 1)) * (180 / math.pi), y * 0
            for low, high in pairwise(impostor.elevations):
                row += ((elevation - low) / (high - low)).clamped()
            return graph.math("ARCTAN2", x, z) * (impostor.columns / math.tau), row
        y = graph.math("MAXIMUM", y, 0) if impostor.layout == "hemi" else y
        total = graph.math("ABSOLUTE", graph.vector(x, y, z)).dot((1, 1, 1))
        x, z = x / total, z / total
        if impostor.layout == "hemi":
            u, v = (x + z + 1) / 2, (z - x + 1) / 2
        else:
            folded = [(1 - 2 * (own < 0)) * (1 - graph.math("ABSOLUTE", other)) for own, other in ((x, z), (z, x))]
            u, v = ((graph.mix(y < 0, own, under) + 1) / 2 for own, under in zip((x, z), folded, strict=True))
        return u.clamped() * (impostor.columns - 1), v.clamped() * (impostor.rows - 1)
