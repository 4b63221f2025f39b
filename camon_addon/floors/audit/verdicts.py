"""Audit Level: a verdict on every spot of the floor."""

from typing import NamedTuple

import numpy as np

from ...core.progress import Progress, Work, portion
from ...geometry.arrays import Floats, Ints
from ...levels.director.framing import Framing
from ...levels.model import Level
from ...levels.vectors import basis
from ..floor import Floor
from ..model import FloorGoals, Verdict
from ..player_visibility import CameraViews, PlayerInView, PlayerSight
from .tour import Tour

VIEWS_AT_ONCE = 1000
THICKEST_WALL = 50  # player heights


class Audit(NamedTuple):
    """The verdict on each spot: the worst of all the routes that arrive there."""

    floor: Floor
    tour: Tour
    verdicts: Ints
    visibility: Floats
    sources: np.ndarray  # the id of the zone or field that gave the verdict
    cameras: np.ndarray
    blockers: np.ndarray

    @property
    def good_share(self) -> float:
        return float(np.mean(self.verdicts == Verdict.GOOD))


def audit_floor(level: Level, floor: Floor, goals: FloorGoals) -> Work[Audit]:
    tour, count, sight = Tour(level, floor), len(floor.spots), PlayerSight(floor)
    unzoned = yield from portion(tour.find_unzoned(), 0, 0.15)
    yield from portion(tour.walk(), 0.15, 0.8)
    audit = Audit(floor, tour, np.zeros(count, int), np.ones(count), *np.full((3, count), "", dtype=object))
    for first in range(0, len(tour.spots), VIEWS_AT_ONCE):
        yield Progress(0.8 + 0.2 * first / len(tour.spots), "Looking for the player")
        rows = slice(first, first + VIEWS_AT_ONCE)
        spots, views = np.array(tour.spots[rows]), views_of(tour.framings[rows])
        seen = sight.through(views, floor.spots.feet[spots], level.aspect)
        verdicts = _verdicts(floor, views, seen, goals)
        np.minimum.at(audit.visibility, spots, seen.visible)
        for row in np.flatnonzero(verdicts).tolist():
            if verdicts[row] > audit.verdicts[spot := spots[row]]:
                top = tour.tops[first + row]
                audit.verdicts[spot], audit.blockers[spot] = verdicts[row], seen.blockers[row]
                audit.sources[spot], audit.cameras[spot] = top.source, top.camera
    audit.verdicts[unzoned] = Verdict.NO_ZONE
    return audit


def views_of(framings: list[Framing]) -> CameraViews:
    flat = np.array([framing.orthographic > 0.5 for framing in framings])
    heights, depths, near, far = np.array([(f.half_height, f.depth, f.near, f.far) for f in framings]).T
    eyes, axes = np.array([f.eye for f in framings]), np.array([basis(*f.angles) for f in framings])
    return CameraViews(eyes, axes, np.where(flat, heights, heights / depths), flat, np.column_stack([near, far]))


def _verdicts(floor: Floor, views: CameraViews, seen: PlayerInView, goals: FloorGoals) -> Ints:
    eyes, same = np.unique(views.eyes.round(3), axis=0, return_inverse=True)
    in_wall = floor.scenery.is_inside_solid(eyes, THICKEST_WALL * floor.walker.height, floor.middles)
    in_wall |= ~floor.scenery.is_clear(eyes, 0.01 * floor.walker.height)
    least = goals.least_visibility - 1e-6
    found = {
        Verdict.CAMERA_IN_WALL: in_wall[same.ravel()] & ~views.orthographic,
        Verdict.OUT_OF_FRAME: seen.framed < least,
        Verdict.HIDDEN: seen.visible < least,
        Verdict.TOO_SMALL: seen.size < goals.least_size,
    }
    return np.select(list(found.values()), list(found), Verdict.GOOD)
