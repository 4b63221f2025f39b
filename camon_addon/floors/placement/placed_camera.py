"""A placed camera, and the spots on which it frames the player well."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...geometry.arrays import UP, Bools, Floats, Ints, length, unit
from ...geometry.rotations import level_rotation, wrap
from ..floor import Floor
from ..model import FloorGoals
from ..player_visibility import PlayerSight
from .flow import Flow
from .placed_rail import PlacedRail, eyes_on

FOVS = np.radians(np.linspace(30.5, 69.5, 9))  # vertical; inside 30° to 70° even once rounded
STEEPEST = math.radians(60)
WIDEST_PAN = math.radians(80)  # either way: a camera that spins round is giddying
SAFE_WIDTH, SAFE_HEIGHT = 0.15, 0.1
CLEARANCE = 0.15  # player heights between a camera and any surface
# Margins, for the places between spots and for a camera that lags.
PITCHES = (math.radians(-30), STEEPEST - math.radians(8))
FILL, SIZE_MARGIN, VISIBILITY_MARGIN, TURN_MARGIN = 0.88, 1.15, 0.1, 0.85
FAR_BEHIND = 1e6  # metres
LOOKING_BACK = 0.35  # of its worth, which a view loses if it looks against the flow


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
    pivots: Floats  # (n, 2), as `pivots_of` gives them
    is_steep: Bools
    closing: Floats  # how far a rail camera must close in


def aims_along(lines: Floats) -> Floats:
    x, y, z = np.moveaxis(lines, -1, 0)
    return np.stack([np.arctan2(-x, y), np.arctan2(z, np.hypot(x, y))], axis=-1)


def pivots_of(eyes: Floats, aims: Floats, is_fixed: bool) -> Floats:
    """Return the points in the plan about which views pan. For a fixed camera that lies far behind it."""
    return (eyes + FAR_BEHIND * is_fixed * level_rotation(aims)[..., 2])[..., :2]


class CameraJudge:
    """Measures cameras against the goals, with safety margins."""

    def __init__(self, floor: Floor, goals: FloorGoals, aspect: float) -> None:
        self.floor, self.goals, self.aspect, self.sight = floor, goals, aspect, PlayerSight(floor)
        allows_any_turn = goals.greatest_turn > math.pi - 1e-6
        self.greatest_turn = math.pi if allows_any_turn else TURN_MARGIN * goals.greatest_turn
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

    def reverses(self, spots: Ints, pivots: Floats, other_pivots: Floats) -> Bools:
        """Tell whether a change between two views of a player on these spots (..., spots) reverses the controls."""
        one, other = (unit(self.floor.middles[spots, :2] - each) for each in (pivots, other_pivots))
        return np.einsum("...d,...d->...", one, other) < math.cos(self.greatest_turn) - 1e-9

    def cover(self, setup: CameraSetup, spots: Ints | None = None) -> Coverage:
        """Measure a camera on these spots, or else on all within its reach."""
        if spots is None:
            eyes = setup.rail.controls if setup.rail else [setup.eye]
            reach = 2 * setup.rail.distance if setup.rail else self.reach(setup.fov) * (1.5 if setup.is_fixed else 1.05)
            spots = np.unique(np.concatenate([self.spots_near(eye, reach) for eye in eyes]))
        feet, middles, fov = self.floor.spots.feet[spots], self.floor.middles[spots], np.array(setup.fov)
        mounts = np.broadcast_to(setup.eye, feet.shape)
        mounts, places = eyes_on(setup.rail, self.floor, spots) if setup.rail else (mounts, [mounts])
        framed = self.fixed(setup.eye, setup.aim, fov, feet) if setup.is_fixed else self.panning(places[0], fov, feet)
        yaws = np.full(len(spots), setup.aim[0]) if setup.is_fixed else aims_along(middles - mounts)[:, 0]
        # Pressed against its rail's end, a camera looks steeply down and widens its lens. That is poor, but no fault.
        is_steep = (framed.pitch > PITCHES[1]) & (not setup.is_fixed)
        visible = (is_steep | (framed.size >= self.least_size) if setup.rail else framed.fits).astype(float)
        for eyes in places:
            rows = np.flatnonzero(visible > 0)
            visible[rows] = np.minimum(visible[rows], self.sight.visible_share(eyes[rows], feet[rows]))
        is_ahead = (abs(wrap(yaws - setup.aim[0])) <= WIDEST_PAN) | bool(setup.rail)
        is_good = is_ahead & framed.fits & (visible >= self.least_visibility - 1e-6)
        pivots, closing = pivots_of(mounts, setup.aim, setup.is_fixed), length(places[0] - mounts)
        return Coverage(spots, is_good, visible, self.errors(framed), yaws, pivots, is_steep, closing)

    def aim_at(self, eyes: Floats, spots: Ints) -> Floats:
        """Return for each eye the yaw and pitch that centre the spots."""
        lines = self.floor.middles[spots] - eyes[:, None]
        mean = aims_along(unit(lines).mean(axis=1))
        turns = wrap(aims_along(lines) - mean[:, None])
        aims = mean + np.percentile(turns, [2, 98], axis=1).mean(axis=0)
        return np.column_stack([aims[:, 0], aims[:, 1].clip(-STEEPEST + 0.01, -PITCHES[0])])
