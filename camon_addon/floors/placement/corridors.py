"""Long corridors, and rails along their middles."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from ...core.progress import Progress, Work
from ...geometry.arrays import UP, Floats, distances_along, interpolate, length, runs, unit
from ..floor import Floor
from .corridor_ends import joined, parted_at_forks, without_hooks
from .flow import Flow
from .placed_camera import FOVS, CameraJudge, CameraSetup
from .placed_rail import PlacedRail

# In player heights.
WIDEST, SHORTEST, STRIDE, CONTROL_SPACING, POINT_SPACING = 3.5, 6.0, 0.25, 1.5, 0.12
RAIL_HEIGHTS = (2.0, 1.7, 1.45, 1.25, 1.1)
LEAST_DISTANCE = 0.5  # any more would push the dolly over a player in a dead end, to look back from then on
SLENDERNESS = 4.0  # a corridor is at least that many times as long as it is wide
EVENNESS = 1.6  # the greatest ratio of its wide parts to its narrow ones: a way between trees is no corridor
SWERVE = 0.3  # the greatest sideways move, in strides
FLATTEN = np.array([1, 1, 0.15])  # so that a line finds the stairs above and below it
RAIL_FOV = FOVS[6]


class _CorridorTracer:
    def __init__(self, floor: Floor) -> None:
        self._feet, self._height, self._spacing = floor.spots.feet, floor.walker.height, floor.spots.spacing
        self._tree = KDTree(self._feet * FLATTEN)
        self._half = math.ceil(WIDEST * self._height / self._spacing)
        self._offsets = self._spacing * np.arange(-self._half, self._half + 1)

    def section(self, point: Floats, heading: Floats) -> tuple[float, float, float] | None:
        """Return the offsets of the floor's right and left edges from a point, and the floor's height there."""
        line = point + self._offsets[:, None] * np.cross(UP, heading)
        gaps, spots = self._tree.query(line * FLATTEN, distance_upper_bound=0.9 * self._spacing)
        for first, last in runs(np.isfinite(gaps)):
            if first - 1 <= self._half <= last + 1:
                middle = np.asarray(spots)[min(max(self._half, first), last)]
                return self._offsets[first], self._offsets[last], self._feet[middle, 2]
        return None

    def through(self, seed: Floats) -> Floats:
        """Return rows of x, y, z and width along the middle of the passage at a spot."""
        headings = [np.array([math.cos(turn), math.sin(turn), 0]) for turn in np.arange(12) * np.pi / 12]
        right, left, heading = min(
            ((*edges[:2], heading) for heading in headings if (edges := self.section(seed, heading))),
            key=lambda found: found[1] - found[0],
        )
        if left - right > WIDEST * self._height:
            return np.empty((0, 4))
        middle = seed + (left + right) / 2 * np.cross(UP, heading)
        ahead, behind = (list(self._onwards(middle, way * heading)) for way in (1, -1))
        line = np.array([*behind[::-1], (*middle, left - right), *ahead])
        return self._centred(self._centred(line)) if len(line) * STRIDE >= SHORTEST else line[:0]

    def _centred(self, line: Floats) -> Floats:
        """Move each point of a traced line to the middle of the passage, and bridge crossings with straight lines."""
        rows, headings = np.arange(len(line)), unit(np.gradient(_smoothed(line, 4)[:, :3], axis=0) * [1, 1, 0])
        edges = np.array([self.section(*pair) or (0, np.inf, 0) for pair in zip(line[:, :3], headings, strict=True)])
        widths = np.minimum(edges[:, 1] - edges[:, 0], WIDEST * self._height)
        usual = (widths <= 1.25 * np.median(widths) + self._spacing) & np.isfinite(edges[:, 1])
        if usual.sum() < 2:
            return line
        middles = line[usual, :3] + edges[usual, :2].mean(axis=1)[:, None] * np.cross(UP, headings[usual])
        rows = rows[rows[usual][0] : rows[usual][-1] + 1]
        centred = np.column_stack([interpolate(rows, np.flatnonzero(usual), middles)[:, :2], line[rows, 2]])
        return np.column_stack([_smoothed(centred, 3), widths[rows]])

    def _onwards(self, point: Floats, heading: Floats) -> Iterator[tuple[float, ...]]:
        """Trace the passage in one direction: straight over crossings, until a wall or a room."""
        stride, widest, start, open_rows = STRIDE * self._height, WIDEST * self._height, point, []
        for count in range(len(self._feet)):
            point = point + stride * heading
            if not (edges := self.section(point, heading)) or (count > 10 and length(point - start) < stride):
                return
            right, left, point[2] = edges
            if left - right > widest:
                open_rows.append((*point, widest))
                if len(open_rows) * stride > widest:
                    return
                continue
            aside = np.clip((left + right) / 4, -SWERVE * stride, SWERVE * stride) * np.cross(UP, heading)
            point, heading = point + aside, unit(heading + 0.3 * aside / stride)
            yield from (*open_rows, (*point, left - right))
            open_rows = []


def _smoothed(line: Floats, points: int) -> Floats:
    """Smooth a line, keeping its ends in place."""
    padded = np.pad(line, ((4 * points, 4 * points), (0, 0)), mode="reflect", reflect_type="odd")
    return gaussian_filter1d(padded, points, axis=0)[4 * points : -4 * points]


def find_corridors(floor: Floor, flow: Flow) -> Work[list[Floats]]:
    """Return the corridors' middle lines, longest first, with the width as a fourth column."""
    tracer, height, feet = _CorridorTracer(floor), floor.walker.height, floor.spots.feet
    seeds = np.unique((feet // height).astype(int), axis=0, return_index=True)[1]
    corridors, tried = [], np.zeros(len(seeds), dtype=bool)
    for index, seed in enumerate(seeds):
        if tried[index]:
            continue
        yield Progress(index / len(seeds), "Looking for corridors")
        if len(line := tracer.through(feet[seed])) * STRIDE < SHORTEST:
            continue
        narrow, width, wide = np.percentile(line[:, 3], [15, 40, 60]) + 2 * floor.walker.radius
        if len(line) * STRIDE * height >= SLENDERNESS * width and wide <= EVENNESS * narrow:
            corridors.append(line)
            tried |= KDTree(line[:, :3]).query(feet[seeds])[0] <= width / 2
    corridors = [without_hooks(line) for line in joined(sorted(corridors, key=len, reverse=True), height)]
    return sorted(parted_at_forks(corridors, flow, height), key=len, reverse=True)


def rails_along(judge: CameraJudge, line: Floats) -> Iterator[CameraSetup]:
    """Yield rail cameras for a corridor: in both directions and at two distances, as high as the ceiling allows."""
    height = judge.floor.walker.height
    wanted = max(height / (2 * judge.goals.size * math.tan(RAIL_FOV / 2)), 2 * height)
    wanted = min(wanted, 0.6 * judge.reach(RAIL_FOV))
    for middle in (line[:, :3], line[::-1, :3]):
        backwards = unit((middle[0] - middle[6]) * [1, 1, 0])
        run_up = middle[0] + np.arange(wanted, 0, -STRIDE * height)[:, None] * backwards
        tracks = [_clear_stretch(judge, np.concatenate([run_up, middle]) + rise * height * UP) for rise in RAIL_HEIGHTS]
        longest = max(len(points) for _, points in tracks)
        controls, points = next(track for track in tracks if len(track[1]) >= 0.9 * longest)
        if len(points) * POINT_SPACING >= SHORTEST / 2:
            for distance in (wanted, max(0.65 * wanted, 1.7 * height)):
                rail = PlacedRail(controls, points, distance, LEAST_DISTANCE * height)
                yield CameraSetup(points[0], RAIL_FOV, rail=rail)


def _clear_stretch(judge: CameraJudge, line: Floats) -> tuple[Floats, Floats]:
    """Return the control points and dense points of the line's longest part that is clear of the scenery."""
    for _ in range(4):
        if len(line) < 2:
            break
        controls = _resampled(line, CONTROL_SPACING * judge.floor.walker.height)
        spline = CubicSpline(np.arange(len(controls)), controls, bc_type="natural")
        count = math.ceil((len(controls) - 1) * CONTROL_SPACING / POINT_SPACING)
        points = spline(np.linspace(0, len(controls) - 1, count))
        if (is_free := judge.is_free(points)).all():
            return controls, points
        first, last = max(runs(is_free), key=lambda run: run[1] - run[0], default=(0, 0))
        line = points[first + 1 : last]
    return line[:0], line[:0]


def _resampled(line: Floats, spacing: float) -> Floats:
    along = distances_along(line)
    return interpolate(np.linspace(0, along[-1], math.ceil(along[-1] / spacing) + 1), along, line)
