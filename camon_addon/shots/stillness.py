"""When the camera has a reason to move, and when it has none."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_opening, maximum_filter1d, minimum_filter1d

from ..geometry.arrays import Bools, Floats, length, runs
from .model import Shot

REST_SECONDS = 1.0  # a shorter pause is part of the action
# In frame heights.
SWAYS = (0.06, 0.02, 0.006, 0.002)  # how far a resting subject moves in that time; the finer ones are for slow walkers
MOST_DRIFT = 0.15  # how far it moves in a whole rest
RESIZING = 0.7  # frame heights that a subject is taken to move by when it grows by a factor of e
MOST_TURN = 0.15  # of the view that the View Angle goal asks for, in radians


class Stillness(NamedTuple):
    """Each array tells, for the step from each frame to the next, what the camera should do."""

    rests: Bools  # nothing asks for a move: the subjects stay where they are and no goal changes
    held: Bools  # the artist asks for a still frame
    cues: Bools  # a keyed goal changes, which asks for a move

    @property
    def is_calm(self) -> Bools:
        return self.rests | self.held

    @staticmethod
    def on_frames(steps: Bools) -> Bools:
        """Tell which frames begin or end one of these steps."""
        return np.append(steps, False) | np.append(False, steps)


def stillness_of(shot: Shot, masses: Floats, frame_height: Floats) -> Stillness:
    """`masses` are the guide's, and `frame_height` is what the frame covers at the subjects."""
    held, cues = np.zeros(shot.frame_count - 1, dtype=bool), _cues(shot)
    for first, last in shot.holds:
        held[first:last] = True
    rests = ~cues & _stays(RESIZING * np.log(frame_height)[:, None], shot.fps)
    for subject, mass in zip(shot.subjects, masses, strict=True):
        asked_view = subject.wanted_view * (subject.importance("view") > 0)[:, None] * MOST_DRIFT / MOST_TURN
        is_still = _stays(subject.centre / np.median(frame_height), shot.fps) & _stays(asked_view, shot.fps)
        rests &= is_still | (mass[1:] < 0.01)
    for early, late in pairwise(shot.pins):
        # Where the subjects give no moment for the move from one pin to the next, it takes all that time.
        between = slice(early.frame, late.frame)
        if rests[between].all() and not early.has_pose_of(late):
            rests[between], cues[between] = False, True
    return Stillness(rests, held, cues & ~held)


def _cues(shot: Shot) -> Bools:
    goals = [*shot.goals.values(), *(goal for subject in shot.subjects for goal in subject.goals.values())]
    keyed = [shot.lens.zoom, shot.lens.centre, *(subject.weight for subject in shot.subjects)]
    keyed += [values for goal in goals if goal.weight.any() for values in (goal.wanted, goal.weight)]
    return (np.abs(np.diff(np.column_stack(keyed), axis=0)) > 1e-7).any(axis=1)


def _stays(path: Floats, fps: float) -> Bools:
    """Tell on which steps a path only sways about one place."""
    if not np.ptp(path, axis=0).any():
        return np.ones(len(path) - 1, dtype=bool)
    window = min(round(REST_SECONDS * fps) | 1, len(path) // 2 * 2 + 1)
    sway = length(maximum_filter1d(path, window, axis=0) - minimum_filter1d(path, window, axis=0))
    stays = np.zeros(len(path) - 1, dtype=bool)
    for tolerance in SWAYS:
        is_near = maximum_filter1d(sway < tolerance, window).astype(bool)
        # A walk that starts or ends within the window is no part of the rest.
        steps = is_near[1:] & is_near[:-1] & (length(np.diff(path, axis=0)) < 4 * tolerance / window)
        for first, last in runs(
            steps & binary_opening(steps, np.ones(max(1, window // 2)), border_value=1).astype(bool)
        ):
            stays[first : last + 1] |= length(np.ptp(path[first : last + 2], axis=0)) < MOST_DRIFT
    return stays
