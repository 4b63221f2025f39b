"""The geometry nodes that scatter a crowd's points on a surface or along curves."""

import math
from collections.abc import Callable

from ...data.nodes import Graph, GroupInputs, Node, Value

CROWD_INPUTS: GroupInputs = {
    "On": ("Object", None, "The mesh to stand on, or the curves to walk along"),
    "Count": ("Int", 100, "How many there are"),
    "Seed": ("Int", 0, "Another seed gives another crowd"),
    "Heading Spread": ("Float", 1.0, "On a surface: at 0 all face the same way, and at 1 any way"),
    "Width": ("Float", 1.0, "On curves: how wide the stream of walkers is"),
    "Pace": ("Float", 1.0, "On curves: 1 is the clip's own speed"),
    "Tint": ("Float", 0.6, "How much colours vary, where the tint mask allows"),
}
SPARE = 1.3  # more are scattered than needed, since scattering gives only about as many as asked


def crowd_points(graph: Graph, given: Node, speeds: list[float]) -> Value:
    def random(stream: int) -> Value:
        index = graph.node("GeometryNodeInputIndex")
        return graph.node("FunctionNodeRandomValue", ID=index, Seed=given["Seed"] * 16 + stream, data_type="FLOAT")[0]

    ground = graph.node("GeometryNodeObjectInfo", given["On"], transform_space="RELATIVE")["Geometry"]
    parts = graph.node("GeometryNodeSeparateComponents", graph.node("GeometryNodeRealizeInstances", ground))
    path_length = graph.node("GeometryNodeCurveLength", parts["Curve"])[0]
    speed = graph.pick(given["Clip"].clamped(0, len(speeds) - 1), speeds) * given["Pace"]
    standing = _standing(graph, given, parts["Mesh"], random)
    walking = _walking(graph, given, parts["Curve"], path_length, speed, random)
    points = graph.switch("GEOMETRY", path_length > 0, standing, walking)
    turn = graph.vector(0, 0, graph.attribute("heading"))
    transform = graph.node("FunctionNodeCombineTransform", graph.node("GeometryNodeInputPosition"), turn)
    points = graph.store(points, "FLOAT4X4", transform=transform)
    hue, saturation, value = random(1), given["Tint"].clamped(), 1 - given["Tint"].clamped() * 0.4 * random(2)
    tint = graph.node("FunctionNodeCombineColor", hue, saturation, value, mode="HSV")
    return graph.store(graph.store(points, "FLOAT_VECTOR", tint=tint), "FLOAT", phase=random(3))


def _standing(graph: Graph, given: Node, mesh: Value, random: Callable[[int], Value]) -> Value:
    """Scatter points on the faces that look up."""
    is_floor = graph.math("ABSOLUTE", graph.node("GeometryNodeInputNormal")[0].parts()[2]) > 0.5
    is_top = graph.node("GeometryNodeInputNormal")[0].parts()[2] > 0.5

    def area(selection: Value) -> Value:
        areas = graph.node("GeometryNodeInputMeshFaceArea")
        return graph.node("GeometryNodeAttributeStatistic", mesh, selection, areas, domain="FACE")["Sum"]

    faces = graph.switch("FLOAT", area(is_top) > 0, is_floor, is_top)  # a lone plane may be upside down
    density = (given["Count"] * SPARE + 50) / area(faces)
    points = graph.node("GeometryNodeDistributePointsOnFaces", mesh, faces, Density=density, Seed=given["Seed"])
    shuffled = graph.node("GeometryNodeSortElements", points, Sort_Weight=random(4))
    is_kept = graph.node("GeometryNodeInputIndex")[0] < given["Count"]
    kept = graph.node("GeometryNodeSeparateGeometry", shuffled, is_kept)
    return graph.store(kept, "FLOAT", heading=(random(5) - 0.5) * math.tau * given["Heading Spread"])


def _walking(
    graph: Graph, given: Node, curves: Value, total: Value, speed: Value, random: Callable[[int], Value]
) -> Value:
    """Move points along the curves. Each keeps to its own curve, and starts it again at the end."""
    start = (graph.node("GeometryNodeInputIndex")[0] + random(6)) / given["Count"] * total
    index = graph.node("GeometryNodeInputIndex")
    curve_index = graph.node("GeometryNodeFieldOnDomain", index, domain="CURVE", data_type="INT")
    first = graph.node("GeometryNodeSampleCurve", curves, curve_index, Length=start, mode="LENGTH", use_all_curves=True)
    own, lengths = graph.math("ROUND", first["Value"]), graph.node("GeometryNodeSplineLength")
    length = graph.node("GeometryNodeSampleIndex", curves, lengths, own, domain="CURVE")[0]
    gone = graph.math("FLOORED_MODULO", start + speed * graph.node("GeometryNodeInputSceneTime")["Seconds"], length)
    there = graph.node("GeometryNodeSampleCurve", curves, Length=gone, Curve_Index=own, mode="LENGTH")
    aside = graph.math("CROSS_PRODUCT", there["Tangent"], (0, 0, 1)).unit() * ((random(7) - 0.5) * given["Width"])
    x, y, _ = there["Tangent"].parts()
    points = graph.node("GeometryNodePoints", given["Count"], there["Position"] + aside)
    return graph.store(points, "FLOAT", heading=graph.math("ARCTAN2", x, y * -1))
