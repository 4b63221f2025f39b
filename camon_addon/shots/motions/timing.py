"""When a mounted camera moves: it pauses where it should be still, and eases into and out of each pause."""

from itertools import pairwise

import numpy as np

from ...geometry.arrays import TINY, Bools, Floats, interpolate, length, runs
from ..scene import ShotScene

EASE_SECONDS = 1.0


def steps_with_a_reason(scene: ShotScene) -> Bools:
    """Tell on which steps between frames a camera that follows the action may move."""
    stillness = scene.guide.stillness
    has_reason = ~stillness.rests
    for early, late in pairwise(sorted(scene.shot.pins, key=lambda pin: pin.frame)):
        has_reason[early.frame : late.frame] |= length(late.eye - early.eye) > 1e-4 * scene.guide.scale
    # Where nothing ever happens, the choice of a moving mount is the reason.
    return (has_reason | stillness.rests.all()) & ~stillness.held


class Timing:
    """Divides a shot into moves, with a stop before, between and after them. The outer stops may last one frame.

    An ease takes at most `ease_share` of its move. Only with `eases_ends` does the shot start and end at rest.
    """

    def __init__(self, scene: ShotScene, is_moving: Bools, ease_share: float = 0.5, eases_ends: bool = False) -> None:
        self.moves = np.array(runs(is_moving), dtype=int).reshape(-1, 2) + np.array([0, 1])  # first and last frames
        self.speeds = np.zeros(len(is_moving))  # from 0 to 1, on each step
        for first, last in self.moves:
            ease = min(EASE_SECONDS * scene.shot.fps / scene.guide.pace, ease_share * (last - first))
            rise = ((np.arange(last - first) + 0.5) / ease).clip(max=1)
            rise = rise**2 * (3 - 2 * rise)
            eases_in, eases_out = eases_ends or first > 0, eases_ends or last < len(is_moving)
            self.speeds[first:last] = np.where(eases_in, rise, 1) * np.where(eases_out, rise[::-1], 1)
        covered = np.concatenate([[0], np.cumsum(self.speeds)])
        self.share = covered / max(covered[-1], TINY)  # of the whole way, at one speed for all moves
        at_stops = np.concatenate([[0], self.share[self.moves[:, 1]]])
        self.progress = np.interp(self.share, at_stops, np.arange(len(at_stops)))  # in moves; whole at each stop

    def stops_of(self, path: Floats) -> Floats:
        """Return the mean of a path (frames, n) over each stop."""
        edges = np.concatenate([[0], self.moves.ravel(), [len(path) - 1]]).reshape(-1, 2)
        return np.array([path[first : last + 1].mean(axis=0) for first, last in edges])

    def with_pauses(self, path: Floats, stops: Floats) -> Floats:
        """Retime and bend a smooth path (frames, n), so that it comes to rest at each of the stops."""
        paused = stops[self.progress.astype(int)]
        for index, (first, last) in enumerate(self.moves):
            share, part = self.progress[first + 1 : last] - index, path[first : last + 1]
            misses = stops[index : index + 2] - part[[0, -1]]
            bent = part + np.linspace(misses[0], misses[1], len(part))
            paused[first + 1 : last] = interpolate(share, np.linspace(0, 1, len(part)), bent)
        return paused
