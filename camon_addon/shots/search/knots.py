"""The frames at which the search chooses viewpoints, and what the camera should do between them."""

from typing import NamedTuple

import numpy as np

from ...geometry.arrays import Ints
from ..scene import ShotScene

KNOT_SECONDS = 0.45
AMONG_PINS = 0.3  # the same in a shot with several pins, which leave the camera little room to get round an obstacle
LOOK_AHEAD = 6.0  # the most seconds of a rest that a viewpoint's present cost is taken to last


class Knot(NamedTuple):
    """A frame of the search. Times are in units of the pace."""

    frame: int
    duration: float  # the time that it stands for
    stay_ahead: float  # how long the camera will probably stay where it is
    # These three are about the way from the knot before.
    rests: bool
    is_held: bool
    is_cued: bool


def knots_of(scene: ShotScene) -> list[Knot]:
    stillness, frames, second = scene.guide.stillness, _frames(scene), scene.shot.fps / scene.guide.pace
    durations = np.gradient(frames / second) if len(frames) > 1 else np.ones(1)
    durations[[0, -1]] /= 2
    stirs = np.append(np.flatnonzero(~stillness.is_calm), scene.shot.frame_count - 1)
    ahead = ((stirs[np.searchsorted(stirs, frames)] - frames) / second).clip(max=LOOK_AHEAD)
    ways = [np.append(False, steps)[frames].tolist() for steps in stillness]
    return [Knot(*row) for row in zip(frames.tolist(), durations.tolist(), ahead.tolist(), *ways, strict=True)]


def _frames(scene: ShotScene) -> Ints:
    """Space the knots from the shot's start, so that a change of its length leaves them where they are."""
    count, teleports, stillness = scene.shot.frame_count, np.array(scene.guide.teleports, int), scene.guide.stillness
    seconds = AMONG_PINS if len(scene.shot.pins) > 1 else KNOT_SECONDS
    step = max(1, round(seconds * scene.shot.fps / scene.guide.pace))
    changes = np.flatnonzero(np.diff(np.array(stillness), axis=1).any(axis=0)) + 1
    events = np.unique(np.concatenate([[0, count - 1], changes, teleports, teleports - 1, scene.shot.pinned_frames]))
    regular = np.arange(0, count - 1, step)
    is_needed = (np.arange(len(regular)) % 2 == 0) | ~stillness.rests[regular]  # half as many will do in a rest
    after = np.searchsorted(events, regular, side="right")
    is_apart = np.minimum(regular - events[after - 1], events[after] - regular) > 0.4 * step
    return np.union1d(events, regular[is_needed & is_apart])
