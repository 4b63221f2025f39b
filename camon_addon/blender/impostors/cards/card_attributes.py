"""What a card's materials know: the attributes that `card_nodes` stores, and the ray, all in the model's space."""

from ...data.nodes import Graph, Node, Value


def stored_vector(graph: Graph, name: str) -> Value:
    return graph.shader_attribute(name)["Vector"]


def stored_number(graph: Graph, name: str) -> Value:
    return graph.shader_attribute(name)["Fac"]


def stored_four(graph: Graph, name: str) -> list[Value]:
    attribute = graph.shader_attribute(name)
    return [*attribute["Vector"].parts(), attribute["Alpha"]]


def inverse_rows(graph: Graph) -> list[Value]:
    """The matrix from the object's space to the model's. Its transpose takes normals back."""
    return [stored_vector(graph, f"inverse_{axis}") for axis in "xyz"]


def nearest_sprite_number(graph: Graph) -> Value:
    """Return the sprite with the greatest share."""
    (number, *numbers), (most, *shares) = stored_four(graph, "sprites"), stored_four(graph, "shares")
    for other, share in zip(numbers, shares, strict=True):
        number, most = graph.mix(share > most, number, other), graph.math("MAXIMUM", share, most)
    return number


def way_back(graph: Graph) -> Value:
    """Return one unit of the world's length, back along the ray that is being shaded."""
    to_object = {"vector_type": "VECTOR", "convert_from": "WORLD", "convert_to": "OBJECT"}
    back = graph.node("ShaderNodeVectorTransform", graph.node("ShaderNodeNewGeometry")["Incoming"], **to_object)[0]
    return graph.vector(*(row.dot(back) for row in inverse_rows(graph)))


def ray_origin(graph: Graph, path: Node) -> Value:
    return stored_vector(graph, "point") + way_back(graph) * path["Ray Length"]
