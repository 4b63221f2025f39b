"""A placed camera, and the spots on which it frames the player well."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...geometry.arrays import UP, Bools, Floats, Ints, length, unit
from ...geometry.rotations import level_rotation, wrap
from ...levels.director.dolly import TOO_NEAR
from ..floor import Floor
from ..model import Goals
from ..player_visibility import Sight

FOVS = np.radians(np.linspace(30.5, 69.5, 9))  # vertical; inside 30° to 70° even once rounded
STEEPEST = math.radians(60)
WIDEST_PAN = math.radians(80)  # either way: a camera that spins round is giddying
SAFE_WIDTH, SAFE_HEIGHT = 0.15, 0.1
ANGLE_WEIGHT = 8.0  # so high that a dolly always starts behind the player, and its place can be foreseen
CLEARANCE = 0.15  # player heights between a camera and any surface
# Margins, for the places between spots and for a camera that lags.
PITCHES = (math.radians(-30), STEEPEST - math.radians(8))
FILL, SIZE_MARGIN, VISIBILITY_MARGIN = 0.88, 1.15, 0.1
DOLLY_LAG = 3  # points of a rail


class PlacedRail(NamedTuple):
    controls: Floats
    points: Floats  # closely spaced
    distance: float  # that the dolly keeps behind the player
    least_distance: float


class Post(NamedTuple):
    eye: Floats
    fov: float
    is_fixed: bool = False
    aim: Floats = np.zeros(2)  # yaw and pitch, or the middle of its pan
    track: PlacedRail | None = None


class Framed(NamedTuple):
    """Broadcast over cameras, fields of view and spots."""

    fits: Bools
    size: Floats
    pitch: Floats  # down to the player


class Cover(NamedTuple):
    """What one camera makes of some spots."""

    spots: Ints
    is_good: Bools
    visible: Floats
    errors: Floats  # (n, 2): of size and of pitch, from 0 to 1
    yaws: Floats
    is_steep: Bools


def aims_along(lines: Floats) -> Floats:
    x, y, z = np.moveaxis(lines, -1, 0)
    return np.stack([np.arctan2(-x, y), np.arctan2(z, np.hypot(x, y))], axis=-1)


class Judge:
    def __init__(self, floor: Floor, goals: Goals, aspect: float) -> None:
        self.floor, self.goals, self.aspect, self.sight = floor, goals, aspect, Sight(floor)
        self.greatest_turn = 0.93 * goals.greatest_turn
        self.tree: Any = KDTree(floor.middles)
        self.least_size = max(SIZE_MARGIN * goals.least_size, 0.02)
        self.least_visibility = max(goals.least_visibility, min(goals.least_visibility + VISIBILITY_MARGIN, 0.95))

    def reach(self, fov: float = FOVS[0]) -> float:
        return self.floor.walker.height / (2 * self.least_size * math.tan(fov / 2))

    def spots_near(self, point: Floats, reach: float) -> Ints:
        return np.array(self.tree.query_ball_point(point, reach, return_sorted=True), dtype=int)

    def is_free(self, eyes: Floats) -> Bools:
        return self.floor.scenery.is_clear(eyes, CLEARANCE * self.floor.walker.height)

    def panning(self, eyes: Floats, fovs: Floats, feet: Floats) -> Framed:
        (height, radius, middle, *_), offsets = self.floor.walker, eyes - feet
        flat, above, slopes = np.hypot(offsets[..., 0], offsets[..., 1]), offsets[..., 2], np.tan(fovs / 2)
        pitch, near = np.arctan2(above - middle, flat), np.maximum(flat - radius, 1e-6)
        size = np.tan((np.arctan2(above, flat) - np.arctan2(above - height, flat)) / 2) / slopes
        head = np.arctan2(above - height, np.where(above > height, flat + radius, near))
        spread = np.maximum(np.arctan2(above, flat) - pitch, pitch - head)
        fits = (size >= self.least_size) & (spread <= np.arctan(FILL * slopes))
        return Framed(fits & (pitch >= PITCHES[0]) & (pitch <= PITCHES[1]), size, pitch)

    def fixed(self, eyes: Floats, aims: Floats, fovs: Floats, feet: Floats) -> Framed:
        (height, radius, middle, *_), rotations, slopes = self.floor.walker, level_rotation(aims), np.tan(fovs / 2)
        ends = [np.einsum("...d,...da->...a", feet + rise * UP - eyes, rotations) for rise in (0, height)]
        (low_x, low_y), (high_x, high_y) = (
            ((abs(end[..., 0]) + radius) / (depth := np.maximum(-end[..., 2], 1e-6)), end[..., 1] / depth)
            for end in ends
        )
        widest = np.maximum(np.maximum(low_x, high_x) / self.aspect, np.maximum(abs(low_y), abs(high_y)))
        size = (high_y - low_y) / (2 * slopes)
        fits = (widest <= 0.95 * slopes) & (size >= self.least_size)
        return Framed(fits, size, aims_along(eyes - feet - middle * UP)[..., 1])

    def errors(self, framed: Framed) -> Floats:
        size = np.abs(np.log(framed.size.clip(min=1e-6) / self.goals.size)) / math.log(3)
        return np.stack(np.broadcast_arrays(size, np.abs(framed.pitch - self.goals.pitch) / STEEPEST), axis=-1).clip(
            0, 1
        )

    def flaw(self, errors: Floats) -> Floats:
        """From 0 to 1, by the user's weights."""
        weights = np.array([self.goals.size_weight, self.goals.pitch_weight])
        return errors @ weights / max(weights.sum(), 2)

    def cover(self, post: Post, spots: Ints | None = None) -> Cover:
        """By default of all spots within its reach."""
        if spots is None:
            eyes = post.track.controls if post.track else [post.eye]
            reach = 2 * post.track.distance if post.track else self.reach(post.fov) * (1.5 if post.is_fixed else 1.05)
            spots = np.unique(np.concatenate([self.spots_near(eye, reach) for eye in eyes]))
        feet, middles, fov = self.floor.spots.feet[spots], self.floor.middles[spots], np.array(post.fov)
        places = _dolly_places(post.track, middles) if post.track else [np.broadcast_to(post.eye, feet.shape)]
        framed = self.fixed(post.eye, post.aim, fov, feet) if post.is_fixed else self.panning(places[0], fov, feet)
        yaws = np.full(len(spots), post.aim[0]) if post.is_fixed else aims_along(middles - places[0])[:, 0]
        visible = framed.fits.astype(float)
        for eyes in places:
            rows = np.flatnonzero(visible > 0)
            visible[rows] = np.minimum(visible[rows], self.sight.unhidden(eyes[rows], feet[rows]))
        is_ahead = (abs(wrap(yaws - post.aim[0])) <= WIDEST_PAN) | bool(post.track)
        is_good, is_steep = is_ahead & (visible >= self.least_visibility - 1e-6), framed.pitch > PITCHES[1]
        return Cover(spots, is_good, visible, self.errors(framed), yaws, is_steep & (not post.is_fixed))

    def aim_at(self, eyes: Floats, spots: Ints) -> Floats:
        """For each eye, the middle of the angles in which the spots lie."""
        lines = self.floor.middles[spots] - eyes[:, None]
        mean = aims_along(unit(lines).mean(axis=1))
        turns = wrap(aims_along(lines) - mean[:, None])
        aims = mean + np.percentile(turns, [2, 98], axis=1).mean(axis=0)
        return np.column_stack([aims[:, 0], aims[:, 1].clip(-STEEPEST + 0.01, -PITCHES[0])])


def _dolly_places(track: PlacedRail, middles: Floats) -> list[Floats]:
    """Where the dolly's cost is least, and where it is while it trails either way."""
    headings, best = unit(np.gradient(track.points, axis=0)), [np.empty(0, int)]
    for first in range(0, len(middles), 500):
        lines = middles[first : first + 500, None] - track.points
        away = length(lines)
        angles = np.arccos((np.einsum("npd,pd->np", lines, headings) / np.maximum(away, 1e-9)).clip(-1, 1))
        crowding = TOO_NEAR * (track.least_distance - away).clip(min=0) ** 2
        best.append(((away - track.distance) ** 2 + ANGLE_WEIGHT * angles**2 + crowding).argmin(axis=1))
    return [track.points[(np.concatenate(best) + lag).clip(0, len(headings) - 1)] for lag in (0, -DOLLY_LAG, DOLLY_LAG)]
