"""The blends that a player can set off by walking from one zone into another, or through a field."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..geometry.arrays import UP, Floats, Ints, length, unit
from ..geometry.meshes import edges_of
from ..geometry.world import World
from ..progress import Progress, Work
from .blends import BlendList
from .framing import Framing, Mixer
from .model import Level, Painting, Region, Zone
from .query import Hit, Query
from .rigs import Rig
from .situation import Index, Sighting, Situation, Stage
from .submissions import field_weights, submitted
from .vectors import Vec, sub, wrap

SPACING = 0.5  # metres between the places tried along a border
MOST_PLACES = 200
GAPS = (0.05, 0.5, 1.5)  # how far outside a zone the next one is looked for
PLACES_FOR_A_PAIR = 3
PATH_POINTS = 25
NOW = np.zeros(1, int)


class Crossing(NamedTuple):
    regions: tuple[str, str]
    turn: float
    eyes: list[Vec]  # the camera's path, with the player standing at the border


class _Survey:
    """Zones that start switched off count too, since the game may switch them on."""

    def __init__(self, level: Level) -> None:
        self.items, self.query = Index(level), Query(level)
        self._switches = {region.id: True for region in level.regions}
        self.player = self.items.targets[level.player]

    def stage(self, point: Vec) -> Stage:
        situation = Situation({self.player.id: Sighting(sub(point, self.player.offset))}, switches=self._switches)
        return Stage(self.items, situation, 0.0, self.items.level.aspect)

    def hits(self, point: Floats) -> list[Hit]:
        return self.query.hits(self.stage(tuple(point.tolist())))

    def crossing(self, regions: tuple[str, str], point: Floats, *ends: dict[str, float]) -> Crossing:
        stage = self.stage(tuple(point.tolist()))
        framings = {key: Rig(self.items.cameras[key], stage).framing() for end in ends for key in end}
        under, over = (Mixer().weighted(end, framings) for end in ends)
        return Crossing(regions, wrap(over.angles[0] - under.angles[0]), blend_path(under, over))


def blend_path(under: Framing, over: Framing) -> list[Vec]:
    mixer = Mixer()
    return [mixer.mixed("", under, over, index / (PATH_POINTS - 1)).eye for index in range(PATH_POINTS)]


def crossings(level: Level, world: World | None) -> Work[list[Crossing]]:
    survey, found = _Survey(level), []
    for done, region in enumerate(survey.query.regions):
        yield Progress(done / len(survey.query.regions), "Checking blends")
        points, normals = _border(region, survey.player.offset.z or 1.0, world)
        places: dict[tuple[str, str], list[Any]] = defaultdict(list)
        for point, before, after in _steps_across(survey, region, points, normals, world):
            blends = BlendList(survey.items.cameras)
            blends.show(before)
            if blends.show(after) and len(blends.entries) > 1:
                places[before[0].source, after[0].source].append((point, *(e.weights for e in blends.entries[::-1])))
        for pair, tried in places.items():
            picked = np.unique(((np.arange(PLACES_FOR_A_PAIR) + 0.5) / PLACES_FOR_A_PAIR * len(tried)).astype(int))
            found += [survey.crossing(pair, *tried[index]) for index in picked]
        found += _within(survey, region, points)
    return found


def _steps_across(
    survey: _Survey, region: Region, points: Floats, normals: Floats, world: World | None
) -> Iterator[tuple[Floats, list[Hit], list[Hit]]]:
    """The submission lists before and after each step over the border, in both directions."""
    steps = []
    for point, normal in zip(points, normals, strict=True):
        inner, outer = (survey.hits(point + way * GAPS[0] * normal) for way in (-1, 1))
        if any(hit.source == region.id for hit in outer):
            inner, outer, normal = outer, inner, -normal
        gap = GAPS[0]
        for wider in GAPS[1:]:
            gap, outer = (gap, outer) if outer else (wider, survey.hits(point + wider * normal))
        if inner and outer:
            steps.append((point, inner, outer, point - 0.3 * normal, point + max(gap, 0.3) * normal))
    starts, ends = (np.reshape([step[column] for step in steps], (1, -1, 3)) for column in (3, 4))
    walled = world.collides(NOW, starts, ends)[0] if world else np.zeros(len(steps), dtype=bool)
    for (point, inner, outer, *_), is_walled in zip(steps, walled, strict=True):
        for first, second in () if is_walled else ((inner, outer), (outer, inner)):
            before = submitted([], first)
            yield point, before, submitted(before, second)


def _within(survey: _Survey, region: Region, border: Floats) -> list[Crossing]:
    """For each pair of a field's cameras, their blend where they weigh most alike."""
    if not len(border) or isinstance(region, Zone):
        return []
    best: dict[tuple[str, str], tuple[float, Floats]] = {}
    middle = border.mean(axis=0)
    for point in (middle, *(middle + share * (point - middle) for share in (0.4, 0.8) for point in border[::4])):
        own = [hit for hit in survey.hits(point) if hit.source == region.id]
        for (first, one), (second, other) in combinations(field_weights(own, region.priority).items(), 2):
            if one * other > best.get((first, second), (0.01,))[0]:
                best[first, second] = one * other, point
    return [survey.crossing((region.id, region.id), at, {a: 1.0}, {b: 1.0}) for (a, b), (_, at) in best.items()]


def _border(region: Region, height: float, world: World | None) -> tuple[Floats, Floats]:
    """Points round the region at the player's height, and the level direction across the border at each."""
    vertices, triangles = np.array(region.vertices), np.reshape(region.triangles, (-1, 3))
    low, high = vertices[:, 2].min(), vertices[:, 2].max()
    lines = _rim(vertices, triangles) if isinstance(region, Painting) else _slice(vertices[triangles], (low + high) / 2)
    spans = lines[:, 1] - lines[:, 0]
    lengths = length(spans)
    if not lengths.sum():
        return np.empty((0, 3)), np.empty((0, 3))
    ends, count = np.cumsum(lengths), min(math.ceil(lengths.sum() / SPACING), MOST_PLACES)
    along = (np.arange(count) + 0.5) / count * ends[-1]
    line = np.searchsorted(ends, along)
    points = lines[line, 1] - ((ends[line] - along) / lengths[line])[:, None] * spans[line]
    if isinstance(region, Painting):
        return points + min(height, region.height / 2) * UP, unit(np.cross(spans[line], UP))
    floors = np.full(count, low)
    if world:
        tops, drop = points + 0.01 * UP, (high - low) / 2 + 0.01
        floors = tops[:, 2] - drop * world.first_hits(NOW, tops[None], tops[None] - drop * UP).fractions[0]
    points[:, 2] = np.minimum(floors + height, high - 0.05 * (high - low))
    return points, unit(np.cross(spans[line], UP))


def _slice(corners: Floats, height: float) -> Floats:
    """The lines (n, 2, 3) in which a level plane cuts the triangles."""
    starts, ends = corners, np.roll(corners, 1, axis=1)
    cut = (starts[..., 2] > height) != (ends[..., 2] > height)
    starts, ends = starts[cut], ends[cut]
    return (starts + ((height - starts[:, 2]) / (ends - starts)[:, 2])[:, None] * (ends - starts)).reshape(-1, 2, 3)


def _rim(vertices: Floats, triangles: Ints) -> Floats:
    edges, uses = np.unique(edges_of(triangles), axis=0, return_counts=True)
    return vertices[edges[uses == 1]]
