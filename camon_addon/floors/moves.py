"""The steps, jumps and drops between spots, as pairs (from, to)."""

import math

import numpy as np

from ..core.progress import Progress, Work
from ..geometry.arrays import UP, Bools, Floats, Ints
from .model import Walker
from .scenery import Scenery
from .spots import Spots, ball_heights

DIRECTIONS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
LEAP_PATCH = 4  # cells; one leap is kept from each such square to each place that it can reach
LEAP_TRIES = 6
LEAPS_AT_ONCE = 1000
ALONG_A_LEAP = np.linspace(0, 1, 10)[:, None]


def find_steps(scenery: Scenery, spots: Spots, walker: Walker) -> Work[tuple[Ints, Bools]]:
    """Return each step once, and a mask (spots, directions) of where there is a step."""
    steps, is_open, heights = [], np.zeros((len(spots), 8), dtype=bool), spots.feet[:, 2]
    for index, direction in enumerate(DIRECTIONS[:4]):
        yield Progress(index / 4, "Walking the floor")
        pairs = np.column_stack(spots.beside(np.arange(len(spots)), direction))
        rise = walker.step + spots.spacing * math.hypot(*direction) * spots.slopes[pairs].max(axis=1)
        pairs = pairs[np.ptp(heights[pairs], axis=1) <= rise * 1.001]
        knee, head = heights[pairs].max(axis=1) + 1.01 * walker.step, heights[pairs].min(axis=1) + 0.9 * walker.height
        pairs = pairs[_is_open(scenery, spots.feet[pairs], np.column_stack([knee, (knee + head) / 2, head]))]
        is_open[pairs[:, 0], index] = is_open[pairs[:, 1], index + 4] = True
        steps.append(pairs)
    return np.concatenate(steps), is_open


def _is_open(scenery: Scenery, ends: Floats, heights: Floats) -> Bools:
    """Whether level lines at the heights (n, k) join the ends (n, 2, 3)."""
    lines = ends[:, :, None] * [1, 1, 0] + heights[:, None, :, None] * UP
    return ~scenery.blocks(lines[:, 0], lines[:, 1]).any(axis=1)


def find_leaps(scenery: Scenery, spots: Spots, walker: Walker, is_open: Bools, islands: Ints) -> Work[Ints]:
    """Return the jumps and drops from the edges of the floor. `islands` labels the parts that steps join."""
    found = []
    for index, direction in enumerate(DIRECTIONS):
        yield Progress(0.4 * index / 8, "Trying jumps and drops")
        found.append(_flights(scenery, spots, walker, np.flatnonzero(~is_open[:, index]), direction, islands))
    pairs, apexes = map(np.concatenate, zip(*found, strict=True))
    spans = spots.feet[pairs[:, 1]] - spots.feet[pairs[:, 0]]
    order = np.argsort(np.hypot(spans[:, 0], spans[:, 1]), kind="stable")
    pairs, apexes, storeys = pairs[order], apexes[order], np.round(spans[order, 2] / walker.height).astype(int)
    alike = np.column_stack([spots.cells[pairs[:, 0]] // LEAP_PATCH, islands[pairs], storeys])
    groups = np.unique(alike, axis=0, return_inverse=True)[1].ravel()
    waiting, leaps = np.arange(len(pairs)), [np.empty(0, int)]
    for attempt in range(LEAP_TRIES):
        tried = waiting[np.unique(groups[waiting], return_index=True)[1]]
        for batch in np.array_split(tried, len(tried) // LEAPS_AT_ONCE + 1):
            yield Progress(0.4 + 0.6 * attempt / LEAP_TRIES, "Trying jumps and drops")
            leaps.append(batch[_body_fits(scenery, spots.feet[pairs[batch]], apexes[batch], walker)])
        waiting = np.setdiff1d(waiting[~np.isin(groups[waiting], groups[np.concatenate(leaps)])], tried)
    return pairs[np.concatenate(leaps)]


def _flights(
    scenery: Scenery, spots: Spots, walker: Walker, edges: Ints, direction: Ints, islands: Ints
) -> tuple[Ints, Floats]:
    """Return the pairs within a leap, and the feet's height in the air: level with the higher end, or a full jump."""
    reach = max(walker.jump_reach, walker.radius + spots.spacing) + spots.spacing
    count = max(1, int(reach / spots.spacing / math.hypot(*direction) + 1e-6))
    pairs = np.concatenate([np.column_stack(spots.beside(edges, far * direction)) for far in range(1, count + 1)])
    start, end = spots.feet[pairs, 2].T
    leads_elsewhere = (islands[pairs[:, 0]] != islands[pairs[:, 1]]) | (start - end > walker.height)
    pairs = pairs[leads_elsewhere & (end - start <= walker.jump_height * 1.001)]
    low = spots.feet[pairs, 2].max(axis=1)
    headroom = spots.ceilings[pairs].min(axis=1) - walker.height
    high = np.minimum(spots.feet[pairs[:, 0], 2] + walker.jump_height, headroom)
    may_be_low, may_be_high = low <= headroom, high > low + 0.05 * walker.height
    pairs = np.concatenate([pairs[may_be_low], pairs[may_be_high]])
    apexes = np.append(low[may_be_low], high[may_be_high])
    is_open = _is_open(scenery, spots.feet[pairs], apexes[:, None] + walker.height * np.array([0.03, 0.5, 0.9]))
    return pairs[is_open], apexes[is_open]


def _body_fits(scenery: Scenery, ends: Floats, apexes: Floats, walker: Walker) -> Bools:
    """Whether the body has room along the flight and down the fall. Rays alone would pass through slits."""
    above = ends * [1, 1, 0] + apexes[:, None, None] * UP
    flight = above[:, :1] + ALONG_A_LEAP * (above[:, 1:] - above[:, :1])
    balls = (flight[:, :, None] + ball_heights(walker, 0.0)[:, None] * UP).reshape(len(ends), 3 * len(ALONG_A_LEAP), 3)
    landed = ends[:, 1:] + ball_heights(walker, walker.step)[0] * UP
    fall = landed + ALONG_A_LEAP * (above[:, 1:] + walker.radius * UP - landed).clip(min=0)
    return scenery.is_clear(np.concatenate([balls, fall], axis=1), 0.9 * walker.radius).all(axis=1)
