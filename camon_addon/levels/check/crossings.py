"""The blends that a player can set off by walking from one zone into another, or through a field."""

import math
from collections import defaultdict
from functools import cache
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from ...core.progress import Progress, Work, portion
from ...geometry.arrays import UP, Floats, Ints, length, unit
from ...geometry.meshes import edges_of
from ...geometry.rays.world import World
from ..director.blends import BlendList
from ..director.framing import Framing, Mixer
from ..director.rig import Rig
from ..director.situation import LevelIndex
from ..director.zone_query import Hit, Query, field_weights, submitted
from ..model import Level, Painting, Region, Zone
from ..vectors import Vec, add

SPACING = 0.5  # metres between the places tried along a border
MOST_PLACES = 200
GAPS = (0.05, 0.5, 1.5)  # how far outside a zone the next one is looked for
PLACES_FOR_A_PAIR = 3
STEP = 0.3  # to either side of a border, which no wall may block
NOW = np.zeros(1, int)
CHECKING_BLENDS = "Checking blends"

Hits = tuple[Hit, ...]
Weights = dict[str, float]


class Crossing(NamedTuple):
    """A blend, with the player standing where it begins."""

    regions: tuple[str, str]
    before: Framing
    after: Framing


class _Trial(NamedTuple):
    regions: tuple[str, str]
    point: Vec
    ends: tuple[Weights, Weights]


class _LevelProbe:
    """Asks which cameras apply at any point. Zones that start switched off count too: the game may switch them on."""

    def __init__(self, level: Level) -> None:
        self.items, self.query = LevelIndex(level), Query(level)
        self._switches = {region.id: True for region in level.regions}

    def hits(self, point: Vec) -> Hits:
        return tuple(self.query.hits_at({"": point}, self._switches))

    def blend(self, first: Hits, second: Hits) -> tuple[tuple[str, str], tuple[Weights, Weights]] | None:
        """Return the regions and camera weights at both ends of the blend that a step sets off, if any."""
        blends, before = BlendList(self.items.cameras), submitted([], first)
        blends.show(before)
        if not (blends.show(after := submitted(before, second)) and len(blends.entries) > 1):
            return None
        return (before[0].source, after[0].source), (blends.entries[1].weights, blends.entries[0].weights)


def crossings(level: Level, world: World | None) -> Work[list[Crossing]]:
    probe, trials = _LevelProbe(level), []
    for done, region in enumerate(probe.query.regions):
        yield Progress(0.5 * done / len(probe.query.regions), CHECKING_BLENDS)
        points, normals = _border(region, probe.items.targets[level.player].offset.z or 1.0, world)
        trials += _across(probe, region, points, normals, world) + _within(probe, region, points)
    orbits = {camera.id for camera in level.cameras if camera.kind == "orbit"}  # they may face any way
    trials = [trial for trial in trials if orbits.isdisjoint(trial.ends[0] | trial.ends[1])]
    return (yield from portion(_framed(probe, trials), 0.5, 1))


def _framed(probe: _LevelProbe, trials: list[_Trial]) -> Work[list[Crossing]]:
    """Compute the trials' framings camera by camera, so that each rail's track is built only once."""
    places: dict[str, set[Vec]] = defaultdict(set)
    for _, point, (before, after) in trials:
        for camera in before | after:
            places[camera].add(point)
    framings: dict[Vec, dict[str, Framing]] = defaultdict(dict)
    for done, (camera, points) in enumerate(places.items()):
        yield Progress(done / len(places), CHECKING_BLENDS)
        for point in points:
            framings[point][camera] = Rig(probe.items.cameras[camera], probe.items.with_player_at(point)).framing()
    return [
        Crossing(regions, *(Mixer().weighted(end, framings[point]) for end in ends)) for regions, point, ends in trials
    ]


def _across(probe: _LevelProbe, region: Region, points: Floats, normals: Floats, world: World | None) -> list[_Trial]:
    """Return a few trials for each pair of regions that blend at this border, in both directions."""
    blend_of, found = cache(probe.blend), defaultdict(list)
    for point, inner, outer in _open_steps(probe, region, points, normals, world):
        for regions, ends in filter(None, (blend_of(inner, outer), blend_of(outer, inner))):
            found[regions].append(_Trial(regions, point, ends))
    shares = [(index + 0.5) / PLACES_FOR_A_PAIR for index in range(PLACES_FOR_A_PAIR)]
    return [tried[index] for tried in found.values() for index in sorted({int(s * len(tried)) for s in shares})]


def _open_steps(
    probe: _LevelProbe, region: Region, points: Floats, normals: Floats, world: World | None
) -> list[tuple[Vec, Hits, Hits]]:
    """Return the points at which the player can step into another region, with the hits inside and outside."""
    steps, lines = [], []
    for point, normal in zip(map(tuple, points.tolist()), normals.tolist(), strict=True):
        inner, outer, way = probe.hits(add(point, normal, -GAPS[0])), probe.hits(add(point, normal, GAPS[0])), 1
        if any(hit.source == region.id for hit in outer):
            inner, outer, way = outer, inner, -1
        gap = GAPS[0]
        for wider in GAPS[1:]:
            gap, outer = (gap, outer) if outer else (wider, probe.hits(add(point, normal, way * wider)))
        if inner and outer:
            steps.append((point, inner, outer))
            lines.append((add(point, normal, -way * STEP), add(point, normal, way * max(gap, STEP))))
    if not (world and steps):
        return steps
    starts, ends = np.swapaxes(lines, 0, 1)
    return list(compress(steps, ~world.collides(NOW, starts[None], ends[None])[0]))


def _within(probe: _LevelProbe, region: Region, border: Floats) -> list[_Trial]:
    """Return a trial for each pair of a field's cameras, at the point where their weights are most alike."""
    if not len(border) or isinstance(region, Zone):
        return []
    best: dict[tuple[str, str], tuple[float, Vec]] = {}
    middle = border.mean(axis=0)
    points = np.vstack([middle, *(middle + share * (border[::4] - middle) for share in (0.4, 0.8))])
    for point in map(tuple, points.tolist()):
        own = [hit for hit in probe.hits(point) if hit.source == region.id]
        for (first, one), (second, other) in combinations(field_weights(own, region.priority).items(), 2):
            if one * other > best.get((first, second), (0.01,))[0]:
                best[first, second] = one * other, point
    return [_Trial((region.id, region.id), at, ({a: 1.0}, {b: 1.0})) for (a, b), (_, at) in best.items()]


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
