"""The geometry nodes that turn points into cards.

A point brings `transform`, `phase` and `tint`. It gets a card that faces the camera and casts no shadow, and one that
faces the sun and does nothing else. Each vertex carries where it lies in the four nearest views' sprites.
"""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from bpy.types import Collection, Material, NodeTree, Object

from ....impostors.metadata import Clip, Impostor
from ...data.nodes import AttributeType, Graph, GroupInputs, Input, Node, Value
from ..model_space import TO_BLENDER

CARD_ROWS = 5
LIFT = 0.004  # of the model's diagonal: where a card lies on the ground, it is this far above it
OFF_THE_POLE = (1e-6, 0, 0)
FAR = 1e5  # diagonals, for parallel rays
INPUTS: GroupInputs = {
    "Switch Distance": ("Float", 0.0, "Nearer to the camera than this, the real mesh is shown"),
    "Clip": ("Int", 0, "Which of the baked clips plays"),
    "Sun": ("Object", None, "The light whose direction the shadows follow"),
}


def _transformed(graph: Graph, matrix: Value, vector: Input, kind: str = "Point") -> Value:
    return graph.node(f"FunctionNodeTransform{kind}", vector, matrix)[0]


class CardNodes:
    """Builds the node group. It works in each point's own space, which has Blender's axes and units."""

    def __init__(self, tree: NodeTree, impostor: Impostor, metres: float) -> None:
        self._graph, self._impostor = Graph(tree), impostor
        self._centre = (TO_BLENDER @ impostor.centre / metres).tolist()
        self._half = (np.abs(TO_BLENDER @ impostor.extent) / 2 / metres).tolist()
        self._radius, self._metres = float(np.linalg.norm(self._half)), metres
        self._inputs = self._graph.node("NodeGroupInput")
        self._clip = self._inputs["Clip"].clamped(0, len(impostor.clips) - 1)

    def build(self, table: Object, material: Material, meshes: list[list[Collection]]) -> None:
        """Add all the nodes. `meshes` has, for each clip, a collection of near meshes for each phase."""
        graph, transform = self._graph, self._graph.attribute("transform", "FLOAT4X4")
        inverse = graph.node("FunctionNodeInvertMatrix", transform)[0]
        phases = graph.pick(self._clip, [max(len(clip), 1) for clip in meshes])
        variant = graph.math("FLOOR", graph.math("FRACT", graph.attribute("phase")) * phases)
        cycles = graph.node("GeometryNodeInputSceneTime")["Seconds"] * self._of_clip(lambda c: c.rate / c.frames)
        cycles += variant / phases * self._of_clip(lambda clip: clip.loops)

        camera = graph.node("GeometryNodeInputActiveCamera")[0]
        placed = graph.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE")
        lens = graph.node("GeometryNodeCameraInfo", camera)
        eye, back = _transformed(graph, inverse, placed["Location"]), self._backwards(placed, inverse)
        has_camera = lens["Focal Length"] > 0
        is_near = (graph.math("LENGTH", eye - self._centre) < self._inputs["Switch Distance"]) * has_camera
        eye = graph.switch("VECTOR", lens["Is Orthographic"], eye, back * (FAR * self._radius))
        eye = graph.switch("VECTOR", has_camera, (0, -FAR * self._radius, 0), eye)
        light = graph.node("GeometryNodeObjectInfo", self._inputs["Sun"], transform_space="RELATIVE")
        sun = self._backwards(light, inverse)

        near, far = graph.node("GeometryNodeSeparateGeometry", self._inputs[0], is_near).outputs
        far = graph.store(far, "FLOAT", frame=self._frame(cycles))
        seen = graph.store(graph.store(far, "FLOAT_VECTOR", eye=eye), "FLOAT", is_shadow=0.0)
        shadows = graph.store(graph.store(far, "FLOAT_VECTOR", eye=sun * (FAR * self._radius)), "FLOAT", is_shadow=1.0)
        cards = graph.node("GeometryNodeSetMaterial", self._cards(graph.join(seen, shadows), table), Material=material)
        graph.node("NodeGroupOutput", graph.join(cards, self._meshes(near, meshes, variant, cycles)))

    def _backwards(self, placed: Node, inverse: Value) -> Value:
        own_z = self._graph.node("FunctionNodeRotateVector", (0, 0, 1), placed["Rotation"])
        return _transformed(self._graph, inverse, own_z, "Direction").unit()

    def _of_clip(self, value: Callable[[Clip], float]) -> Value:
        return self._graph.pick(self._clip, [float(value(clip)) for clip in self._impostor.clips])

    def _frame(self, cycles: Value) -> Value:
        graph, count = self._graph, self._of_clip(lambda clip: clip.frames)
        nearest = graph.math("ROUND", cycles * count)
        looped, held = graph.math("FLOORED_MODULO", nearest, count), nearest.clamped(0, count - 1)
        return self._of_clip(lambda clip: clip.first) + graph.mix(self._of_clip(lambda clip: clip.loops), held, looped)

    def _meshes(self, points: Value, meshes: list[list[Collection]], variant: Value, cycles: Value) -> Value:
        graph, choices = self._graph, []
        for collections in meshes:
            instances = graph.node("GeometryNodeGeometryToInstance")
            for collection in reversed(collections):  # the newest link of a multi-input comes first
                graph.feed(instances.node.inputs[0], graph.node("GeometryNodeCollectionInfo", collection))
            choices.append(instances)
        travels = [(TO_BLENDER @ clip.root_motion / self._metres).tolist() for clip in self._impostor.clips]
        share = graph.mix(self._of_clip(lambda clip: clip.loops), cycles.clamped(), graph.math("FRACT", cycles))
        back = graph.node("FunctionNodeCombineTransform", graph.pick(self._clip, travels, "VECTOR") * share * -1)
        moved = graph.node("FunctionNodeMatrixMultiply", graph.attribute("transform", "FLOAT4X4"), back)
        points = graph.store(points, "FLOAT4X4", transform=moved)
        picking = {"Instance": graph.pick(self._clip, choices, "GEOMETRY"), "Instance_Index": variant}
        placed = graph.node("GeometryNodeInstanceOnPoints", points, Pick_Instance=True, **picking)
        transform = graph.attribute("transform", "FLOAT4X4")
        return graph.node("GeometryNodeSetInstanceTransform", placed, Transform=transform)[0]

    def _cards(self, points: Value, table: Object) -> Value:
        """Put a card on each point, facing its `eye`."""
        graph, eye = self._graph, self._graph.attribute("eye", "FLOAT_VECTOR")
        points = self._with_views(graph.store(points, "FLOAT_VECTOR", facing=(eye - self._centre).unit()))
        strip = graph.node("GeometryNodeMeshGrid", 2, 2, 2, CARD_ROWS)
        points = graph.node("GeometryNodeSetPosition", points, Position=graph.vector(0, 0, 0))[0]
        instances = graph.node("GeometryNodeInstanceOnPoints", points, Instance=strip)
        cards = graph.node("GeometryNodeRealizeInstances", instances)[0]

        facing = graph.attribute("facing", "FLOAT_VECTOR")
        across, upwards, _ = graph.node("GeometryNodeInputPosition")[0].parts()
        right = (graph.math("CROSS_PRODUCT", (0, 0, 1), facing) + OFF_THE_POLE).unit()
        up, most = graph.math("CROSS_PRODUCT", facing, right), self._impostor.world_size / self._metres / 2
        reach = [graph.math("MINIMUM", graph.math("ABSOLUTE", a).dot(self._half), most) * 1.03 for a in (right, up)]
        point = right * (across * reach[0]) + up * (upwards * reach[1]) + self._centre
        sprites = graph.node("GeometryNodeObjectInfo", table)["Geometry"]
        for corner in range(4):
            cards = self._with_sprite(cards, corner, point, sprites)
        transform = graph.attribute("transform", "FLOAT4X4")
        axes = [_transformed(graph, transform, axis, "Direction").unit() for axis in np.eye(3).tolist()]
        cards = graph.store(cards, "FLOAT_VECTOR", axis_x=axes[0], axis_y=axes[1], axis_z=axes[2])
        position = _transformed(graph, transform, self._off_the_ground(point, eye))
        return graph.node("GeometryNodeSetPosition", cards, Position=position)[0]

    def _with_sprite(self, cards: Value, corner: int, point: Value, sprites: Value) -> Value:
        """Store where each vertex lies in the sprite of one of the four nearest views."""
        graph, number = self._graph, self._graph.attribute(f"sprite{corner}")

        def look_up(name: str, kind: AttributeType = "FLOAT_VECTOR") -> Value:
            column = graph.attribute(name, kind)
            return graph.node("GeometryNodeSampleIndex", sprites, column, number, data_type=kind)[0]

        place = graph.vector(point.dot(look_up("u")), point.dot(look_up("v")), 0) + look_up("pivot")
        place *= graph.vector(1, 1, graph.attribute(f"weight{corner}"))  # Z is the weight, negative if mirrored
        cards = graph.store(cards, "FLOAT_VECTOR", **{f"place{corner}": place})
        return graph.store(cards, "FLOAT_COLOR", **{f"window{corner}": look_up("window", "FLOAT_COLOR")})

    def _off_the_ground(self, point: Value, eye: Value) -> Value:
        """Slide a vertex along its line of sight, which leaves it in the same place on screen.

        A card slides up out of the ground, so that feet show from above. A shadow card slides behind the model.
        """
        graph, ray = self._graph, (eye - point).unit()
        is_standing, rise = self._impostor.layout != "octa", ray.parts()[2]
        ground = min(self._centre[2] - self._half[2], 0) if is_standing else -FAR * self._radius
        to_ground = (ground + 2 * LIFT * self._radius - point.parts()[2]) / graph.math("MAXIMUM", rise, 1e-3)
        least = graph.attribute("is_shadow") * -1.1 * self._radius
        return point + ray * to_ground.clamped(least, 1.2 * self._radius * (rise > 0.02))

    def _with_views(self, points: Value) -> Value:
        """Store on each point the sprite numbers and weights of its four nearest views."""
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
            weight = across - column if step_across else column + 1 - across
            weight *= upwards - row if step_up else row + 1 - upwards
            number = graph.attribute("frame") * (impostor.columns * impostor.rows) + view + 0.1
            points = graph.store(points, "FLOAT", **{f"sprite{corner}": number, f"weight{corner}": weight})
        return points

    def _grid_place(self, facing: Value) -> tuple[Value, Value]:
        """Return the column and the row of a direction in the grid of views, with their fractions."""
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
