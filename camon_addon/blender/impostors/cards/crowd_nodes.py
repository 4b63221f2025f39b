"""The geometry nodes that scatter a crowd's points on a surface or along curves, apart from each other."""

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
    "Spacing": ("Float", 0.0, "The least distance between two. It shrinks if they would not all fit"),
}
FULLEST = 0.35  # members in a square of the spacing; random scattering cannot reach twice that
# More are scattered than needed: scattering gives only about as many as asked, and in a crush many are too close.
SPARE, SPARE_IN_A_CRUSH, LEAST_SPARE = 1.2, 1.5, 100
PROBES, LEAST_FREE = 2000, 0.02  # for the share of the ground that is free of obstacles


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
    """Scatter points on the faces that look up, clear of the footprints."""
    is_floor = graph.math("ABSOLUTE", graph.node("GeometryNodeInputNormal")[0].parts()[2]) > 0.5
    is_top = graph.node("GeometryNodeInputNormal")[0].parts()[2] > 0.5

    def area(selection: Value) -> Value:
        areas = graph.node("GeometryNodeInputMeshFaceArea")
        return graph.node("GeometryNodeAttributeStatistic", mesh, selection, areas, domain="FACE")["Sum"]

    faces = graph.switch("FLOAT", area(is_top) > 0, is_floor, is_top)  # a lone plane may be upside down
    whole, is_free = area(faces), _is_clear_of_footprints(graph, given)
    probes = graph.node("GeometryNodeDistributePointsOnFaces", mesh, faces, Density=graph.math("DIVIDE", PROBES, whole))
    free_share = graph.node("GeometryNodeAttributeStatistic", probes, Attribute=is_free)["Mean"]
    room = whole * graph.math("MAXIMUM", free_share, LEAST_FREE)
    widest = graph.math("SQRT", room * FULLEST / given["Count"])
    spacing = graph.math("MINIMUM", given["Spacing"], widest)
    crush = graph.math("POWER", spacing / widest, 2)
    density = (given["Count"] * (crush * SPARE_IN_A_CRUSH + SPARE) + LEAST_SPARE) / room
    apart = {"distribute_method": "POISSON", "Distance_Min": spacing, "Density_Max": density}
    # With a mere selection, points on a slab's underside would crowd out those on top.
    floor = graph.node("GeometryNodeSeparateGeometry", mesh, faces, domain="FACE")
    points = graph.node("GeometryNodeDistributePointsOnFaces", floor, Seed=given["Seed"], **apart)
    points = graph.node("GeometryNodeSeparateGeometry", points, is_free)
    shuffled = graph.node("GeometryNodeSortElements", points, Sort_Weight=random(4))
    is_kept = graph.node("GeometryNodeInputIndex")[0] < given["Count"]
    kept = graph.node("GeometryNodeSeparateGeometry", shuffled, is_kept)
    return graph.store(kept, "FLOAT", heading=(random(5) - 0.5) * math.tau * given["Heading Spread"])


def _is_clear_of_footprints(graph: Graph, given: Node) -> Value:
    """The object's own mesh has the obstacles' footprints, flat on the world's floor."""
    to_world = graph.node("GeometryNodeObjectInfo", graph.node("GeometryNodeSelfObject"))["Transform"]
    place = graph.node("FunctionNodeTransformPoint", graph.node("GeometryNodeInputPosition"), to_world)[0]
    nearest = graph.node("GeometryNodeProximity", given[0], Sample_Position=place * (1, 1, 0))
    return 1 - nearest["Is Valid"] * (nearest["Distance"] < given["Spacing"] / 2 + 1e-6)


def _lanes(graph: Graph, given: Node, total: Value, random: Callable[[int], Value]) -> tuple[Value, Value]:
    """Return how far along the curves each walker starts, and how far aside. Those too close take different lanes."""
    index, gap, width = graph.node("GeometryNodeInputIndex")[0], total / given["Count"], given["Width"]
    spacing = given["Spacing"]
    lanes = graph.math("CEIL", spacing / gap).clamped(1, graph.math("FLOOR", width / spacing + 1.001))
    along = (index + random(6) * graph.math("MAXIMUM", lanes - spacing / gap, 0)) * gap
    pitch = (width + spacing) / lanes
    aside = graph.math("FLOORED_MODULO", index, lanes) * pitch + random(7) * (pitch - spacing) - width / 2
    return graph.math("FLOORED_MODULO", along, total), aside


def _walking(
    graph: Graph, given: Node, curves: Value, total: Value, speed: Value, random: Callable[[int], Value]
) -> Value:
    """Move points along the curves. Each keeps to its own curve, and starts it again at the end."""
    start, sideways = _lanes(graph, given, total, random)
    index = graph.node("GeometryNodeInputIndex")
    curve_index = graph.node("GeometryNodeFieldOnDomain", index, domain="CURVE", data_type="INT")
    first = graph.node("GeometryNodeSampleCurve", curves, curve_index, Length=start, mode="LENGTH", use_all_curves=True)
    own, lengths = graph.math("ROUND", first["Value"]), graph.node("GeometryNodeSplineLength")
    length = graph.node("GeometryNodeSampleIndex", curves, lengths, own, domain="CURVE")[0]
    gone = graph.math("FLOORED_MODULO", start + speed * graph.node("GeometryNodeInputSceneTime")["Seconds"], length)
    there = graph.node("GeometryNodeSampleCurve", curves, Length=gone, Curve_Index=own, mode="LENGTH")
    aside = graph.math("CROSS_PRODUCT", there["Tangent"], (0, 0, 1)).unit() * sideways
    x, y, _ = there["Tangent"].parts()
    points = graph.node("GeometryNodePoints", given["Count"], there["Position"] + aside)
    return graph.store(points, "FLOAT", heading=graph.math("ARCTAN2", x, y * -1))
