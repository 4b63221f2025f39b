"""The geometry nodes that turn points into cards.

A point brings `transform`, `phase` and `tint`. It gets a card that faces the camera and casts no shadow, and two that
face the sun and do nothing else: one behind the model, and one in front of it, where no slope can bury it.
A material cannot move its own pixels in depth, so a large card is a stack of slices, each with the pixels of its slab.
"""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from bpy.types import Collection, Material, NodeTree

from ....impostors.metadata import Clip, Impostor
from ...data.nodes import Graph, GroupInputs, Input, Node, Value
from ..model_space import TO_BLENDER
from .card_shape import FAR, CardShape, ModelBox

BEHIND, IN_FRONT = -1.1, 1.01  # of the model's radius, and of its reach towards the sun
SLICE_DENSITY = 160  # slices for a model as wide as the frame, and fewer in proportion
MOST_SLICES = 8  # even, so that one passes through the model's centre
LOWEST_TOP_RING = 45  # degrees. From there up, lined-up views of opposite sides agree, and blend over the top.
INPUTS: GroupInputs = {
    "Switch Distance": ("Float", 0.0, "Nearer to the camera than this, the real mesh is shown"),
    "Clip": ("Int", 0, "Which of the baked clips plays"),
    "Sun": ("Object", None, "The light whose direction the shadows follow"),
}


def _transformed(graph: Graph, matrix: Value, vector: Input, kind: str = "Point") -> Value:
    return graph.node(f"FunctionNodeTransform{kind}", vector, matrix)[0]


class CardNodes:
    """Builds the node group. It works in each point's own space, which has Blender's axes and units."""

    def __init__(self, tree: NodeTree, impostor: Impostor, metres: float, is_alone: bool) -> None:
        self._graph, self._impostor, self._is_alone = Graph(tree), impostor, is_alone
        self._box, self._metres, self._has_depth = ModelBox.of(impostor, metres), metres, "depth" in impostor.maps
        self._inputs = self._graph.node("NodeGroupInput")
        self._clip = self._inputs["Clip"].clamped(0, len(impostor.clips) - 1)

    def build(self, seen: Material, casting: Material, meshes: list[list[Collection]]) -> None:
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
        has_camera, far_away = lens["Focal Length"] > 0, FAR * self._box.radius
        is_near = (graph.math("LENGTH", eye - self._box.centre) < self._inputs["Switch Distance"]) * has_camera
        eye = graph.switch("VECTOR", lens["Is Orthographic"], eye, back * far_away)
        eye = graph.switch("VECTOR", has_camera, (0, -far_away, 0), eye)
        light = graph.node("GeometryNodeObjectInfo", self._inputs["Sun"], transform_space="RELATIVE")
        sun, has_sun = self._backwards(light, inverse), graph.math("LENGTH", light["Scale"]) > 0

        near, far = graph.node("GeometryNodeSeparateGeometry", self._inputs[0], is_near).outputs
        turned = graph.node("FunctionNodeTransposeMatrix", inverse)[0]
        rows = {
            f"inverse_{'xyz'[row]}": _transformed(graph, turned, np.eye(3)[row].tolist(), "Direction")
            for row in range(3)
        }
        far = graph.store(far, "FLOAT_VECTOR", sun=sun * has_sun, **rows)
        far = graph.store(far, "FLOAT", frame=self._frame(cycles), slices=self._slice_count(lens, eye, inverse))
        cards = self._cards(far, eye, sun * far_away, has_sun)
        cards = graph.node("GeometryNodeSetMaterial", cards, Material=casting)
        cards = graph.node("GeometryNodeSetMaterial", cards, graph.attribute("is_seen"), Material=seen)
        graph.node("NodeGroupOutput", graph.join(cards, self._meshes(near, meshes, variant, cycles)))

    def _backwards(self, placed: Node, inverse: Value) -> Value:
        own_z = self._graph.node("FunctionNodeRotateVector", (0, 0, 1), placed["Rotation"])
        return _transformed(self._graph, inverse, own_z, "Direction").unit()

    def _slice_count(self, lens: Node, eye: Value, inverse: Value) -> Input:
        """Return 1 for a card that is small in the frame, and otherwise an even number."""
        if self._is_alone or not self._has_depth:
            return 1.0
        graph = self._graph
        in_perspective = (
            graph.math("DISTANCE", eye, self._box.centre) * lens["Sensor"].parts()[0] / lens["Focal Length"]
        )
        in_parallel = graph.math("LENGTH", _transformed(graph, inverse, (1, 0, 0), "Direction"))
        width = graph.switch("FLOAT", lens["Is Orthographic"], in_perspective, in_parallel * lens["Orthographic Scale"])
        pairs = graph.math("FLOOR", graph.math("DIVIDE", SLICE_DENSITY * self._box.radius, width))
        return (pairs * 2).clamped(1, MOST_SLICES)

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

    def _cards(self, points: Value, camera: Value, sun: Value, has_sun: Value) -> Value:
        """Put three cards on each point. The nodes that shape them are the same, and read each one's attributes."""
        graph, box, eye = self._graph, self._box, self._graph.attribute("eye", "FLOAT_VECTOR")
        is_seen, is_in_front = graph.attribute("is_seen"), graph.attribute("is_in_front")
        slices, reach = graph.attribute("slices"), box.reach_along((eye - box.centre).unit())
        is_sliced, thickness = is_seen * (slices > 1), reach * 2 / slices
        shift = graph.mix(is_in_front, BEHIND * box.radius, IN_FRONT * reach) * (1 - is_seen)
        shift += (reach - thickness * graph.attribute("slice")) * is_sliced
        shape = CardShape(graph, box, eye, shift, is_seen, has_apron=1 - is_sliced)
        sprites, shares = self._views(shape.facing)

        points = graph.store(
            graph.store(points, "FLOAT_VECTOR", eye=sun), "FLOAT_COLOR", sun_sprites=sprites, sun_shares=shares
        )
        seen = graph.store(graph.store(points, "FLOAT_VECTOR", eye=camera), "FLOAT", is_seen=1.0, is_in_front=0.0)
        seen = graph.store(graph.store(seen, "FLOAT", slice=0.0), "FLOAT", thickness=thickness)
        seen = graph.store(seen, "FLOAT_VECTOR", seen_facing=shape.facing, seen_planes=shape.planes())
        behind = graph.store(graph.store(seen, "FLOAT_VECTOR", eye=sun), "FLOAT", is_seen=0.0)
        in_front = graph.store(graph.node("GeometryNodeSeparateGeometry", behind, has_sun), "FLOAT", is_in_front=1.0)
        points = graph.store(graph.join(seen, behind, in_front), "FLOAT_COLOR", sprites=sprites, shares=shares)
        points, number = graph.node(
            "GeometryNodeDuplicateElements", points, Amount=graph.mix(is_seen, 1.0, slices)
        ).outputs
        points = graph.store(points, "FLOAT", slice=number)

        points = graph.node("GeometryNodeSetPosition", points, Position=graph.vector(0, 0, 0))[0]
        across, row, _ = graph.node("GeometryNodeInputPosition")[0].parts()  # the rows lie from -1.5 to 1.5
        strip, is_between = graph.node("GeometryNodeMeshGrid", 2, 3, 2, 4), graph.math("ABSOLUTE", row) < 0.5
        two_quads = graph.node("GeometryNodeDeleteGeometry", strip, is_between, domain="FACE")
        instances = graph.node("GeometryNodeInstanceOnPoints", points, Instance=two_quads)
        cards = graph.node("GeometryNodeRealizeInstances", instances)
        cards = graph.node("GeometryNodeDeleteGeometry", cards, is_sliced * (row < 0))
        cards = graph.store(cards, "FLOAT_VECTOR", point=shape.vertex(across, row + 1.6))
        position = _transformed(
            graph, graph.attribute("transform", "FLOAT4X4"), graph.attribute("point", "FLOAT_VECTOR")
        )
        # Cycles takes no light from behind a face's normal, so that leans to the sun, which may light the rim.
        between = shape.facing + graph.attribute("sun", "FLOAT_VECTOR") * (is_seen * 0.9)
        normal = _transformed(graph, graph.attribute("transform", "FLOAT4X4"), between, "Direction").unit()
        cards = graph.node(
            "GeometryNodeSetShadeSmooth", graph.node("GeometryNodeSetPosition", cards, Position=position)
        )
        return graph.node("GeometryNodeSetMeshNormal", cards, normal, mode="FREE")[0]

    def _views(self, direction: Value) -> tuple[Node, Node]:
        """Return the four sprites that were seen from round a direction, and their shares, each as a colour."""
        graph, impostor, numbers, shares = self._graph, self._impostor, [], []
        across, upwards = self._grid_place(direction)
        column, row = graph.math("FLOOR", across), graph.math("FLOOR", upwards)
        for corner in range(4):
            step_up, step_across = divmod(corner, 2)
            if impostor.layout == "ring":  # the row after the top ring is that ring's far side
                opposite = (row + step_up > impostor.rows - 0.5) * (impostor.columns // 2)
                own_column = graph.math("FLOORED_MODULO", column + step_across + opposite, impostor.columns)
            else:
                own_column = (column + step_across).clamped(0, impostor.columns - 1)
            view = (row + step_up).clamped(0, impostor.rows - 1) * impostor.columns + own_column
            share = across - column if step_across else column + 1 - across
            shares.append(share * (upwards - row if step_up else row + 1 - upwards))
            numbers.append(graph.attribute("frame") * (impostor.columns * impostor.rows) + view)
        return graph.node("FunctionNodeCombineColor", *numbers), graph.node("FunctionNodeCombineColor", *shares)

    def _grid_place(self, facing: Value) -> tuple[Value, Value]:
        """Return the column and the row of a direction in the grid of views, with their fractions."""
        graph, impostor = self._graph, self._impostor
        x, back, y = facing.parts()
        z = back * -1
        if impostor.layout == "ring":
            elevation, row = graph.math("ARCSINE", y.clamped(-1, 1)) * (180 / math.pi), y * 0
            is_blended_over_the_top = self._has_depth and impostor.elevations[-1] >= LOWEST_TOP_RING
            beyond = [180 - min(impostor.elevations[-1], 89)] * is_blended_over_the_top
            for low, high in pairwise([*impostor.elevations, *beyond]):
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
