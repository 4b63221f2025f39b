"""The shader node groups that read one sprite: where a ray meets it, and whether it shades a point.

Points and rays are in the model's own space, with Blender's axes and units.
"""

from bpy.types import Image, NodeTree

from ....impostors.metadata import Impostor
from ...data.nodes import Graph, Input, Node, Value, shader_group
from .card_images import TABLE_WIDTH, page_corners

STEPS = 3
AGREEMENT = 2.0  # texels between a ray and a surface, at which the sprite's colour counts half
SHADOW_BIAS = 2.0  # texels
LEAST_COSINE, FULL_COSINE = 0.2, 0.5  # a sprite that was seen from quite another side than the ray's stays flat


class SpriteLookup:
    """Builds the two groups, each with inputs for a sprite's number and a point."""

    def __init__(self, impostor: Impostor, metres: float, images: dict[str, Image], table: Image) -> None:
        self._name, self._images, self._table = impostor.name, images, table
        self._texel, self._range = impostor.texel / metres, impostor.depth_range / metres
        self._margin = (*(1 / page_corners(impostor)[1]).tolist(), 0.0)

    def hit_group(self, lines_up: bool) -> NodeTree:
        """To line up, move a point along its ray to the sprite's surface, look again from there, and so on."""
        inputs = {"Number": "Float", "Point": "Vector", "Ray": "Vector", "Start": "Float"}
        outputs = {"Place": "Vector", "Way": "Float", "Inside": "Float", "Trust": "Float", "Side": "Float"}
        graph = Graph(shader_group(f"{self._name} {'Hit' if lines_up else 'Flat'}", inputs, outputs))
        given = graph.node("NodeGroupInput")
        rows, window = self._read(graph, given["Number"])
        place, way, trust = _mapped(graph, rows, given["Point"]), 0.0, 1.0
        if lines_up:
            slope = graph.vector(*(row["Color"].dot(given["Ray"]) for row in rows))
            cosine, own_depth = slope.parts()[2] * -self._range, place.parts()[2]
            share = ((cosine - LEAST_COSINE) / (FULL_COSINE - LEAST_COSINE)).clamped()
            way_a_depth, ways = share * -self._range / graph.math("MAXIMUM", cosine, LEAST_COSINE), [given["Start"]]
            for _ in range(STEPS + 1):
                stored = self._depth_at(graph, graph.math("MULTIPLY_ADD", slope, ways[-1], place), window)
                ways.append((stored - own_depth) * way_a_depth)
            way, miss = ways[-2], (ways[-1] - ways[-2]) / (AGREEMENT * self._texel)
            place, trust = place + slope * way, graph.math("DIVIDE", 1.0, miss * miss + 1)
        graph.node("NodeGroupOutput", place, way, window.contains(place), trust, window.side)
        return graph.tree

    def shade_group(self) -> NodeTree:
        """Use the sprite as a shadow map: give its alpha where its surface lies in front of the point."""
        graph = Graph(shader_group(f"{self._name} Shade", {"Number": "Float", "Point": "Vector"}, {"Shade": "Float"}))
        given = graph.node("NodeGroupInput")
        rows, window = self._read(graph, given["Number"])
        place = _mapped(graph, rows, given["Point"])
        stored = graph.node("ShaderNodeTexImage", place, image=self._images["depth"], extension="EXTEND")
        behind = (place.parts()[2] - stored["Color"].parts()[0]) * (self._range / self._texel)
        graph.node("NodeGroupOutput", (behind / SHADOW_BIAS - 0.5).clamped() * stored["Alpha"] * window.contains(place))
        return graph.tree

    def _read(self, graph: Graph, number: Value) -> tuple[list[Node], "SpriteWindow"]:
        number, height = graph.math("ROUND", number), self._table.size[1]
        across = (graph.math("MODULO", number, TABLE_WIDTH) + 0.5) / TABLE_WIDTH
        first = graph.vector(across, graph.math("FLOOR", (number + 0.5) / TABLE_WIDTH) * (4 / height), 0)
        *rows, window = (
            graph.node(
                "ShaderNodeTexImage",
                graph.math("ADD", first, (0, (row + 0.5) / height, 0)),
                image=self._table,
                interpolation="Closest",
            )
            for row in range(4)
        )
        return rows, SpriteWindow(graph, window)

    def _depth_at(self, graph: Graph, place: Value, window: "SpriteWindow") -> Value:
        """Beside the model, the map has the depth of its nearest part."""
        within = place.clamped(window.low + self._margin, window.high - self._margin)
        return graph.node("ShaderNodeTexImage", within, image=self._images["depth"], extension="EXTEND")[0].parts()[0]


class SpriteWindow:
    """A sprite's rectangle in the joined image."""

    def __init__(self, graph: Graph, texel: Node) -> None:
        left, bottom, signed_right = texel["Color"].parts()
        self._graph, self.side = graph, graph.math("SIGN", signed_right)
        self.low, self.high = graph.vector(left, bottom, 0), graph.vector(signed_right * self.side, texel["Alpha"], 0)

    def contains(self, place: Value) -> Value:
        flat = place * (1, 1, 0)
        return self._graph.math("DISTANCE", flat, flat.clamped(self.low, self.high)) < 1e-9


def _mapped(graph: Graph, rows: list[Node], point: Input) -> Value:
    return graph.vector(*(row["Color"].dot(point) + row["Alpha"] for row in rows))
