"""Adapt a move to changed goals, by a search among a few variations of it. Its holds and its sides stay."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.progress import Progress, Work
from ...geometry.arrays import TINY, Bools, Floats, Ints, length, runs
from ...geometry.rotations import angles_of, direction_of, wrap
from ..model import Route
from ..scene import ShotScene
from . import costs
from .knots import KNOT_SECONDS
from .switching import Switching

# Each row: the share of the way to the view angle, degrees aside, the share of the way to the wanted distance,
# how far that applies frame by frame and not to the move as a whole, and a factor on the result.
VARIATIONS = np.array(
    [
        (0, 0, 0, 0, 1),
        (1, 0, 1, 0, 1),
        (1, 0, 1, 1, 1),
        (0.5, 0, 0.5, 0, 1),
        (0.75, 0, 1, 0.5, 0.85),
        (1, 0, 1, 1, 0.7),
        (1, 0, 1, 1, 0.5),
        (0, 0, 1, 1, 1),
        *((1, side * degrees, 1, 0.5, factor) for side in (-1, 1) for degrees, factor in ((7, 1), (16, 0.9))),
    ]
)
PROMPT_VARIATION = 2  # the row that swings round as soon as the subjects turn
SWING_KNOTS = 2.0  # over which the others do
IN_A_HOLD = 4  # frames on which it is judged
KNOTS_A_SLICE = 32
STRAYING = 0.1  # multiplies the square of the distance from the present move
BEND_SECONDS = 1.1  # over which the move bends towards a pin
STANDING = 1e-7  # camera distances a frame


def variations_of(scene: ShotScene, frames: Ints, eyes: Floats) -> Floats:
    """Return places (t, variations, 3) near the eyes (t, 3) that may meet the goals better. The first is unchanged."""
    guide, (swing, aside, reach, exactness, factor) = scene.guide, VARIATIONS.T
    centres = guide.centre[frames] + guide.aside[frames]
    (azimuth, elevation), distance = angles_of(eyes - centres), length(eyes - centres) + TINY
    wanted_azimuth, wanted_elevation = angles_of(guide.view[frames])
    is_asked = ~guide.view_is_free[frames]
    turn = np.unwrap(wrap(wanted_azimuth - azimuth) * is_asked)
    turn -= np.median(turn) - wrap(np.median(turn))
    turns = np.outer(gaussian_filter1d(turn, SWING_KNOTS, mode="nearest"), swing)
    turns[:, PROMPT_VARIATION] = turn
    growth = np.log(guide.distance[frames] / distance)[:, None]
    growth = np.median(growth) + exactness * (growth - np.median(growth))
    directions = direction_of(
        azimuth[:, None] + turns + np.radians(aside),
        elevation[:, None] + swing * ((wanted_elevation - elevation) * is_asked)[:, None],
    )
    return centres[:, None] + (distance[:, None] * np.exp(reach * growth) * factor)[..., None] * directions


def place_costs(scene: ShotScene, frames: Ints, eyes: Floats) -> Floats:
    """Return the cost (t, n) of places, with a little more for each that lies farther from the first in its row."""
    straying = STRAYING * (length(eyes - eyes[:, :1]) / scene.guide.stride[frames, None]) ** 2
    return costs.place_cost(scene, frames, eyes) + straying


def adapted_route(scene: ShotScene, present: Floats) -> Work[Route | None]:
    """Return the best route near the present eyes, or None if those are no good to start from."""
    guide, stillness = scene.guide, scene.guide.stillness
    stands = (length(np.diff(present, axis=0)) < STANDING * guide.scale) & ~stillness.cues
    if (stillness.held & ~stands).any():
        return None
    frames = _knots(scene, stands)
    # Time that passes only while the camera moves, so that a hold is one stop.
    clock = np.append(0, np.cumsum(~stands))
    times, firsts, stop_of = np.unique(clock[frames], return_index=True, return_inverse=True)
    places = (
        np.add.reduceat(variations_of(scene, frames, present[frames]), firsts) / np.bincount(stop_of)[:, None, None]
    )
    if (places := _through_pins(scene, places, times, clock)) is None:
        return None
    places = scene.confines.project(frames[firsts], places)
    found = []
    for start in range(0, len(frames), KNOTS_A_SLICE):
        yield Progress(start / len(frames), "Adapting the move")
        rows = slice(start, start + KNOTS_A_SLICE)
        found.append(place_costs(scene, frames[rows], places[stop_of[rows]]))
    seconds = np.gradient(frames) * guide.pace / scene.shot.fps
    stays = np.add.reduceat(np.concatenate(found) * seconds[:, None], firsts)
    eyes = yield from Switching(scene, present, places, frames[firsts], clock).cheapest_way(stays)
    if eyes is None:
        return None
    for first, last in runs(stands):
        eyes[first : last + 2] = eyes[first]
    return Route(eyes, stands=stands)


def _knots(scene: ShotScene, stands: Bools) -> Ints:
    step = max(1, round(KNOT_SECONDS * scene.shot.fps / scene.guide.pace))
    regular = np.arange(0, len(stands), step)
    in_holds = [np.linspace(first, last + 1, IN_A_HOLD).astype(int) for first, last in runs(stands)]
    return np.unique(np.concatenate([regular[~stands[regular]], [len(stands)], scene.shot.pinned_frames, *in_holds]))


def _through_pins(scene: ShotScene, places: Floats, times: Ints, clock: Ints) -> Floats | None:
    """Bend each variation smoothly, so that it meets the pins. Two pins that differ cannot share a hold."""
    by_stop = {int(np.searchsorted(times, clock[pin.frame])): pin.eye for pin in scene.shot.pins}
    for early, late in pairwise(scene.shot.pins):
        if clock[early.frame] == clock[late.frame] and not early.has_pose_of(late):
            return None
    if not by_stop:
        return places
    stops = list(by_stop)
    apart = np.abs(times[:, None] - times[stops]) * scene.guide.pace / (BEND_SECONDS * scene.shot.fps)
    bends = (1 + 2 * apart) * np.exp(-2 * apart)
    misses = np.array(list(by_stop.values()))[:, None] - places[stops]
    return places + np.einsum("tp,pvd->tvd", bends @ np.linalg.inv(bends[stops]), misses)
