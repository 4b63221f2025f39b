"""A placed camera, and the spots on which it frames the player well."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...geometry.arrays import UP, Bools, Floats, Ints, length, unit
from ...geometry.rotations import level_rotation, wrap
from ...levels.director.dolly import TOO_NEAR
from ..floor import Floor
from ..model import FloorGoals
from ..player_visibility import PlayerSight
from .flow import Flow

FOVS = np.radians(np.linspace(30.5, 69.5, 9))  # vertical; inside 30° to 70° even once rounded
STEEPEST = math.radians(60)
WIDEST_PAN = math.radians(80)  # either way: a camera that spins round is giddying
SAFE_WIDTH, SAFE_HEIGHT = 0.15, 0.1
# High enough that a dolly starts behind the player, where it is foreseen. Any higher, and it hangs back from nooks.
ANGLE_WEIGHT = 3.0
CLEARANCE = 0.15  # player heights between a camera and any surface
# Margins, for the places between spots and for a camera that lags.
PITCHES = (math.radians(-30), STEEPEST - math.radians(8))
FILL, SIZE_MARGIN, VISIBILITY_MARGIN = 0.88, 1.15, 0.1
LOOKING_BACK = 0.35  # of its worth, which a view loses if it looks against the flow
DOLLY_LAG = 3  # points of a rail


class PlacedRail(NamedTuple):
    """The rail of a placed camera."""

    controls: Floats
    points: Floats  # closely spaced
    distance: float  # that the dolly keeps behind the player
    least_distance: float


class CameraSetup(NamedTuple):
    """A camera that might be placed: fixed, panning, or on a rail."""

    eye: Floats
    fov: float
    is_fixed: bool = False
    aim: Floats = np.zeros(2)  # yaw and pitch, or the middle of its pan
    rail: PlacedRail | None = None


class FrameFit(NamedTuple):
    """How the player fits the frame, occluders aside. The arrays broadcast over cameras, lenses and spots."""

    fits: Bools
    size: Floats
    pitch: Floats  # down to the player


class Coverage(NamedTuple):
    """How well one camera shows the player on each of some spots."""

    spots: Ints
    is_good: Bools
    visible: Floats
    errors: Floats  # (n, 2): of size and of pitch, from 0 to 1
    yaws: Floats
    is_steep: Bools


def aims_along(lines: Floats) -> Floats:
    x, y, z = np.moveaxis(lines, -1, 0)
    return np.stack([np.arctan2(-x, y), np.arctan2(z, np.hypot(x, y))], axis=-1)


class CameraJudge:
    """Measures cameras against the goals, with safety margins."""

    def __init__(self, floor: Floor, goals: FloorGoals, aspect: float) -> None:
        self.floor, self.goals, self.aspect, self.sight = floor, goals, aspect, PlayerSight(floor)
        self.greatest_turn = 0.93 * goals.greatest_turn
        self.tree, self.flow = KDTree(floor.middles), Flow(floor)
        self.least_size = max(SIZE_MARGIN * goals.least_size, 0.02)
        self.least_visibility = max(goals.least_visibility, min(goals.least_visibility + VISIBILITY_MARGIN, 0.95))

    def reach(self, fov: float = FOVS[0]) -> float:
        """Return the greatest distance at which the player is large enough."""
        return self.floor.walker.height / (2 * self.least_size * math.tan(fov / 2))

    def spots_near(self, point: Floats, reach: float) -> Ints:
        return np.array(self.tree.query_ball_point(point, reach, return_sorted=True), dtype=int)

    def is_free(self, eyes: Floats) -> Bools:
        return self.floor.scenery.is_clear(eyes, CLEARANCE * self.floor.walker.height)

    def panning(self, eyes: Floats, fovs: Floats, feet: Floats) -> FrameFit:
        (height, radius, middle, *_), offsets = self.floor.walker, eyes - feet
        flat, above, slopes = np.hypot(offsets[..., 0], offsets[..., 1]), offsets[..., 2], np.tan(fovs / 2)
        pitch, near = np.arctan2(above - middle, flat), np.maximum(flat - radius, 1e-6)
        size = np.tan((np.arctan2(above, flat) - np.arctan2(above - height, flat)) / 2) / slopes
        head = np.arctan2(above - height, np.where(above > height, flat + radius, near))
        spread = np.maximum(np.arctan2(above, flat) - pitch, pitch - head)
        fits = (size >= self.least_size) & (spread <= np.arctan(FILL * slopes))
        return FrameFit(fits & (pitch >= PITCHES[0]) & (pitch <= PITCHES[1]), size, pitch)

    def fixed(self, eyes: Floats, aims: Floats, fovs: Floats, feet: Floats) -> FrameFit:
        (height, radius, middle, *_), rotations, slopes = self.floor.walker, level_rotation(aims), np.tan(fovs / 2)
        ends = [np.einsum("...d,...da->...a", feet + rise * UP - eyes, rotations) for rise in (0, height)]
        (low_x, low_y), (high_x, high_y) = (
            ((abs(end[..., 0]) + radius) / (depth := np.maximum(-end[..., 2], 1e-6)), end[..., 1] / depth)
            for end in ends
        )
        widest = np.maximum(np.maximum(low_x, high_x) / self.aspect, np.maximum(abs(low_y), abs(high_y)))
        size = (high_y - low_y) / (2 * slopes)
        fits = (widest <= 0.95 * slopes) & (size >= self.least_size)
        return FrameFit(fits, size, aims_along(eyes - feet - middle * UP)[..., 1])

    def errors(self, framed: FrameFit) -> Floats:
        size = np.abs(np.log(framed.size.clip(min=1e-6) / self.goals.size)) / math.log(3)
        pitch = np.abs(framed.pitch - self.goals.pitch) / STEEPEST
        return np.stack(np.broadcast_arrays(size, pitch), axis=-1).clip(0, 1)

    def flaw(self, errors: Floats) -> Floats:
        """Combine the errors of size and pitch into one from 0 to 1, by the user's weights."""
        weights = np.array([self.goals.size_weight, self.goals.pitch_weight])
        return errors @ weights / max(weights.sum(), 2)

    def worth(self, spots: Ints, yaws: Floats) -> Floats:
        """Return what it is worth to show these spots from those directions: less where the view looks back."""
        return 1 - LOOKING_BACK * self.flow.opposition(spots, yaws)

    def cover(self, setup: CameraSetup, spots: Ints | None = None) -> Coverage:
        """Measure a camera on these spots, or else on all within its reach."""
        if spots is None:
            eyes = setup.rail.controls if setup.rail else [setup.eye]
            reach = 2 * setup.rail.distance if setup.rail else self.reach(setup.fov) * (1.5 if setup.is_fixed else 1.05)
            spots = np.unique(np.concatenate([self.spots_near(eye, reach) for eye in eyes]))
        feet, middles, fov = self.floor.spots.feet[spots], self.floor.middles[spots], np.array(setup.fov)
        places = _dolly_places(setup.rail, middles) if setup.rail else [np.broadcast_to(setup.eye, feet.shape)]
        framed = self.fixed(setup.eye, setup.aim, fov, feet) if setup.is_fixed else self.panning(places[0], fov, feet)
        yaws = np.full(len(spots), setup.aim[0]) if setup.is_fixed else aims_along(middles - places[0])[:, 0]
        visible = framed.fits.astype(float)
        for eyes in places:
            rows = np.flatnonzero(visible > 0)
            visible[rows] = np.minimum(visible[rows], self.sight.visible_share(eyes[rows], feet[rows]))
        is_ahead = (abs(wrap(yaws - setup.aim[0])) <= WIDEST_PAN) | bool(setup.rail)
        is_good, is_steep = is_ahead & (visible >= self.least_visibility - 1e-6), framed.pitch > PITCHES[1]
        return Coverage(spots, is_good, visible, self.errors(framed), yaws, is_steep & (not setup.is_fixed))

    def aim_at(self, eyes: Floats, spots: Ints) -> Floats:
        """Return for each eye the yaw and pitch that centre the spots."""
        lines = self.floor.middles[spots] - eyes[:, None]
        mean = aims_along(unit(lines).mean(axis=1))
        turns = wrap(aims_along(lines) - mean[:, None])
        aims = mean + np.percentile(turns, [2, 98], axis=1).mean(axis=0)
        return np.column_stack([aims[:, 0], aims[:, 1].clip(-STEEPEST + 0.01, -PITCHES[0])])


def _dolly_places(rail: PlacedRail, middles: Floats) -> list[Floats]:
    """Return the dolly's positions for each spot: where its cost is least, and trailing that to either side."""
    headings, best = unit(np.gradient(rail.points, axis=0)), [np.empty(0, int)]
    for first in range(0, len(middles), 500):
        lines = middles[first : first + 500, None] - rail.points
        away = length(lines)
        angles = np.arccos((np.einsum("npd,pd->np", lines, headings) / np.maximum(away, 1e-9)).clip(-1, 1))
        crowding = TOO_NEAR * (rail.least_distance - away).clip(min=0) ** 2
        best.append(((away - rail.distance) ** 2 + ANGLE_WEIGHT * angles**2 + crowding).argmin(axis=1))
    return [rail.points[(np.concatenate(best) + lag).clip(0, len(headings) - 1)] for lag in (0, -DOLLY_LAG, DOLLY_LAG)]
