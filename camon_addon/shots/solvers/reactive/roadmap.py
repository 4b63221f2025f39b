"""The probabilistic roadmap of Burelli and Yannakakis: a path round obstacles between two places on one frame."""

import networkx as nx
import numpy as np

from ....geometry.arrays import Floats, length
from ....geometry.rotations import tube_round
from ...scene import ShotScene

NODES = 40


def is_clear(scene: ShotScene, frame: int, starts: Floats, ends: Floats) -> np.ndarray:
    """Whether each line (n, 3) has room for the camera's body."""
    tube = 0.4 * scene.guide.clearance * tube_round(ends - starts)
    met = scene.world.collides(np.array([frame]), (starts[:, None] + tube)[None], (ends[:, None] + tube)[None])
    return ~met[0].any(axis=1)


def find_path(
    scene: ShotScene, frame: int, start: Floats, goal: Floats, known: Floats, rng: np.random.Generator
) -> Floats | None:
    """Return waypoints after `start`, ending at `goal`. The `known` ones of the last frame keep the route steady."""
    if is_clear(scene, frame, start[None], goal[None])[0]:
        return goal[None]
    spread = max(float(length(goal - start)) / 2, 2 * scene.guide.clearance)
    for widening in (1, 3):  # two cameras close together may have a long wall between them
        if (path := _shortest(scene, frame, start, goal, known, widening * spread, rng)) is not None:
            return path
    return None


def _shortest(
    scene: ShotScene, frame: int, start: Floats, goal: Floats, known: Floats, spread: float, rng: np.random.Generator
) -> Floats | None:
    scattered = (start + goal) / 2 + rng.normal(size=(NODES, 3)) * spread
    gaps = scene.world.nearest(np.array([frame]), scattered[None], scene.guide.clearance)[0][0]
    nodes = np.concatenate([[start, goal], known, scattered[np.isinf(gaps)]])
    first, second = np.triu_indices(len(nodes), 1)
    clear = is_clear(scene, frame, nodes[first], nodes[second])
    first, second = first[clear], second[clear]
    graph = nx.Graph()
    graph.add_nodes_from([0, 1])
    graph.add_weighted_edges_from(
        zip(first.tolist(), second.tolist(), length(nodes[first] - nodes[second]), strict=True)
    )
    try:
        return nodes[nx.dijkstra_path(graph, 0, 1)[1:]]
    except nx.NetworkXNoPath:
        return None
