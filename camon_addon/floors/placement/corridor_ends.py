"""Where corridors end: traced pieces are joined, hooks are straightened, and a passage is parted at a fork."""

from itertools import combinations, product

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ...geometry.arrays import Floats, length, unit
from .flow import Flow

# In points of a line, which lie a stride apart.
LOOSE_END = 12  # by which a trace may stray into a nook
SHORTEST_BRANCH = 36
ALIGNED = 0.85  # the cosine between two lines that are one passage
TAPERED = 0.45  # of the usual width
TOUCHING, CROSSING = 0.35, 1.0  # player heights between two lines


def joined(lines: list[Floats], height: float) -> list[Floats]:
    """Return the lines, with those that overlap end to end made one. A trace can miss an arch in a bend."""
    for first, second in combinations(range(len(lines)), 2):
        for way, other_way in product((1, -1), repeat=2):
            if (line := _spliced(lines[first][::way], lines[second][::other_way], height)) is not None:
                others = [each for index, each in enumerate(lines) if index not in (first, second)]
                return joined([line, *others], height)
    return lines


def _spliced(line: Floats, onwards: Floats, height: float) -> Floats | None:
    tail, head = line[-LOOSE_END:, :3], onwards[:LOOSE_END, :3]
    gaps = np.where(_headings(tail) @ _headings(head).T > ALIGNED, cdist(tail, head), np.inf)
    last, first = np.unravel_index(gaps.argmin(), gaps.shape)
    if gaps[last, first] > TOUCHING * height:
        return None
    return np.concatenate([line[: len(line) - LOOSE_END + last], onwards[first:]])


def without_hooks(line: Floats) -> Floats:
    """Return the line with straight ends. Before a dead end's wall, a trace swerves into one of the corners."""
    width, stride = np.median(line[:, 3]), np.median(length(np.diff(line[:, :2], axis=0)))
    hook = min(round(width / stride), len(line) // 4)
    for _ in range(2):
        if line[-1, 3] < TAPERED * width and hook:
            onwards = (line[-hook - 1] - line[-hook - 4]) / 3 * [1, 1, 1, 0]
            line = np.concatenate([line[:-hook], line[-hook - 1] + np.arange(1, hook + 1)[:, None] * onwards])
        line = line[::-1]
    return line


def parted_at_forks(lines: list[Floats], flow: Flow, height: float) -> list[Floats]:
    """Return the lines, cut where the player comes in from another and goes on both ways. Each branch can then lead."""
    parts = []
    for line in lines:
        headings = _headings(line)
        # The sum falls while the flow is against the line, and rises once it goes with it.
        fork = int(np.cumsum(flow.along(line[:, :3], headings)).argmin())
        others = [other[:, :3] for other in lines if other is not line]
        is_fork = SHORTEST_BRANCH <= fork <= len(line) - SHORTEST_BRANCH
        is_fork = is_fork and any(_crosses(other, line[fork, :3], headings[fork], height) for other in others)
        parts += [line[:fork], line[fork:]] if is_fork else [line]
    return parts


def _crosses(line: Floats, point: Floats, heading: Floats, height: float) -> bool:
    gap, nearest = KDTree(line).query(point)
    return bool(gap < CROSSING * height and abs(_headings(line)[nearest] @ heading) < ALIGNED)


def _headings(line: Floats) -> Floats:
    return unit(np.gradient(line[:, :2], axis=0))
