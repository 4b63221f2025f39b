"""Finding the zones and fields that the player is in, and ranking the cameras that they ask for."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..model import Gradient, Level, Painting, Region, Zone
from ..vectors import Vec, add, clamp, dot, sub
from .situation import Instant
from .spatial_index import Box, Grid, TriangleSurface, box_of

# Keeps the point off shared edges, and lifts it off a floor that is also a zone's underside.
NUDGE: Vec = (0.0000314159, 0.0000271828, 0.001)
LOWEST_PRIORITY = -(10**8)


class Hit(NamedTuple):
    """A request for a camera. `source` is the id of the zone, field or default camera, and empty for an override."""

    camera: str
    priority: int = 0
    weight: float | None = None  # only fields give one
    source: str = ""

    @property
    def role(self) -> str | int:
        """What an entry of the blend list stands for: a camera, or the fields of one priority."""
        return self.camera if self.weight is None else self.priority


class Query:
    """A level's zones and fields, indexed for finding those round a point."""

    def __init__(self, level: Level) -> None:
        boxed = [(_box(region), region) for region in level.regions if region.triangles]
        # Small before large: of zones that are entered together, the inner one wins.
        boxed.sort(key=lambda pair: (round(math.prod(sub(pair[0][1], pair[0][0])), 3), pair[1].id))
        self._boxes, self.regions = [box for box, _ in boxed], [region for _, region in boxed]
        self._surfaces = [TriangleSurface(region.vertices, region.triangles) for region in self.regions]
        self._grid = Grid(self._boxes)
        self._default = [Hit(level.default_camera, LOWEST_PRIORITY, None, level.default_camera)] * bool(
            level.default_camera
        )
        self._ridden = {region.platform for region in self.regions}

    def hits(self, instant: Instant) -> list[Hit]:
        player, moved = instant.sphere().centre, instant.situation.platforms
        points = {platform: instant.on(platform).from_world(player) for platform in moved if platform in self._ridden}
        return self.hits_at(points | {"": player}, instant.situation.switches)

    def hits_at(self, points: Mapping[str, Vec], switches: Mapping[str, bool]) -> list[Hit]:
        """Return the hits for the player's middle, given in each moved platform's space and under "" in the world."""
        found = []
        for platform, player in points.items():
            point = add(player, NUDGE)
            for index in self._grid.in_line_with(point):
                region, (low, high) = self.regions[index], self._boxes[index]
                rides = region.platform if region.platform in points else ""
                if rides == platform and low[2] <= point[2] <= high[2] and switches.get(region.id, region.enabled):
                    found.append((index, point))
        return [hit for index, point in sorted(found) for hit in self._hits_of(index, point)] or self._default

    def nearest(self, instant: Instant) -> list[Hit]:
        """Return the first camera of the nearest zone or field, for a player who starts outside all of them."""
        player, best = instant.sphere().centre, []
        for index, (region, (low, high)) in enumerate(zip(self.regions, self._boxes, strict=True)):
            if instant.situation.switches.get(region.id, region.enabled) and cameras_of(region):
                point = instant.on(region.platform).from_world(player)
                best.append((math.dist(point, list(map(clamp, point, low, high))), index))
        if not best:
            return []
        region = self.regions[min(best)[1]]
        return [Hit(cameras_of(region)[0], region.priority, None, region.id)]

    def _hits_of(self, index: int, point: Vec) -> list[Hit]:
        region, surface = self.regions[index], self._surfaces[index]
        if isinstance(region, Painting):
            corners = surface.floor_under(point, region.height)
            weights = [(on.camera, sum(on.weights[at] * part for at, part in corners.items())) for on in region.layers]
        elif not surface.encloses(point):
            return []
        elif isinstance(region, Zone):
            return [Hit(region.camera, region.priority, None, region.id)] if region.camera else []
        else:
            share = gradient_share(region, point)
            weights = [(region.start_camera, 1 - share), (region.end_camera, share)]
        hits = [Hit(camera, region.priority, weight, region.id) for camera, weight in weights if camera]
        return hits if any(hit.weight for hit in hits) else []


def cameras_of(region: Region) -> list[str]:
    if isinstance(region, Painting):
        return [layer.camera for layer in region.layers if layer.camera]
    named = [region.camera] if isinstance(region, Zone) else [region.start_camera, region.end_camera]
    return [camera for camera in named if camera]


def has_gradient(field: Gradient) -> bool:
    """Whether the line between the two planes' points crosses both planes."""
    direction = sub(field.end.point, field.start.point)
    return all(abs(dot(plane.normal, direction)) > 1e-9 for plane in (field.start, field.end))


def gradient_share(field: Gradient, point: Vec) -> float:
    """Return how far a point is from the start plane (0) to the end plane (1)."""
    if not has_gradient(field):
        return 0.0
    direction = sub(field.end.point, field.start.point)
    gone = dot(field.start.normal, sub(point, field.start.point)) / dot(field.start.normal, direction)
    left = dot(field.end.normal, sub(field.end.point, point)) / dot(field.end.normal, direction)
    return 0.0 if gone <= 0 else 1.0 if left <= 0 else gone / (gone + left)


def _box(region: Region) -> Box:
    low, high = box_of(region.vertices)
    return low, (high[0], high[1], high[2] + region.height) if isinstance(region, Painting) else high


def submitted(old: Sequence[Hit], hits: Sequence[Hit]) -> list[Hit]:
    """Return the new submission list: by priority, and then newest first. Without hits, the old one stays."""
    merged: dict[tuple[str, int, bool], Hit] = {}
    for hit in hits:
        if (same := merged.get(_key(hit))) is None:
            merged[_key(hit)] = hit
        elif same.weight is not None and hit.weight is not None:
            merged[_key(hit)] = same._replace(weight=same.weight + hit.weight)
    places = {_key(hit): place for place, hit in enumerate(old)}
    return sorted(merged.values() or old, key=lambda hit: (-hit.priority, places.get(_key(hit), -1)))


def field_weights(submissions: Sequence[Hit], priority: int) -> dict[str, float]:
    """Return the weights of the field cameras of one priority, scaled to add up to 1."""
    weights = {hit.camera: hit.weight for hit in submissions if hit.weight is not None and hit.priority == priority}
    total = sum(weights.values())
    return {camera: weight / total for camera, weight in weights.items()}


def _key(hit: Hit) -> tuple[str, int, bool]:
    return hit.camera, hit.priority, hit.weight is None
