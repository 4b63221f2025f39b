"""Dolly motion: the camera moves along a straight track."""

from itertools import combinations

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import TINY, Floats, Ints, length, unit
from ...geometry.rotations import angles_of, wrap
from ..model import Route
from ..scene import ShotScene
from ..search.path_cost import framing_cost, surroundings
from .supports import POLAR_STEPS, Support
from .timing import Timing, steps_with_a_reason

LEAST_TRAVEL = 0.2  # of its distance from the subjects, if it never pauses: a dolly shot should be seen to move
BRIEF_SECONDS = 0.5  # a shorter shot need not travel as far
STEADY = (1 / 3, 2 / 3)  # the timing genes of a constant speed
BEST_ENDS = 8  # viewpoints at each end and half-way that are tried in all pairs
SECTOR = np.radians(30)  # each gives only one of them


def plan(scene: ShotScene) -> Work[Route]:
    return DollyTrack(scene).best_route()


class DollyTrack(Support):
    """Genes: the mean of the two ends' polar places, half their difference, and the timing of a move.

    Each end is measured from where the subjects are then. The timing is the inner values of a Bézier curve.
    """

    steps = (*POLAR_STEPS, *POLAR_STEPS, 0.1, 0.1)

    def __init__(self, scene: ShotScene) -> None:
        super().__init__(scene)
        self._timing = Timing(scene, is_moving := steps_with_a_reason(scene))
        self._least_travel = LEAST_TRAVEL * is_moving.sum() / max(len(is_moving), BRIEF_SECONDS * scene.shot.fps)
        self._stops = _stops_along_track(scene, self._timing)
        stop_frames = np.append(self._timing.moves[:, 0], scene.shot.frame_count - 1)
        self._end_frames = [int(stop_frames[stop]) for stop in (self._stops.argmin(), self._stops.argmax())]
        self._origins = scene.guide.centre[self._end_frames]

    def seeds(self) -> Floats:
        guide, travel = self.scene.guide, self._origins[1] - self._origins[0]
        first, last = (self.rings(frame, guide.centre[frame], guide.distance[frame]) for frame in self._end_frames)
        best = [
            self._best_viewpoints(frame)
            for frame in np.linspace(self._end_frames[0], self._end_frames[1], 3).astype(int)
        ]
        best_first, best_last, far = best[0], best[-1], self.overviews()
        pairs = [
            (first, last),
            *((first[:, 0], np.roll(last[:, 0], turn, axis=1)) for turn in (-1, 1)),
            *(np.broadcast_arrays(early[:, None], late) for early, late in combinations(best, 2)),
            *((ends, ends + share * travel) for ends, share in ((best_first, 0.3), (best_first, 1))),
            *((ends - share * travel, ends) for ends, share in ((best_last, 0.3), (best_last, 1))),
            (far - travel / 4, far + travel / 4),
        ]
        starts, ends = (
            self.polar(np.concatenate([places.reshape(-1, 3) for places in side]), origin)
            for side, origin in zip(zip(*pairs, strict=True), self._origins, strict=True)
        )
        halves = (ends - starts) / 2
        halves[:, 0] = wrap(2 * halves[:, 0]) / 2
        return np.hstack([starts + halves, halves, np.tile(STEADY, (len(starts), 1))])

    def _best_viewpoints(self, frame: int) -> Floats:
        scene, frames, eyes = self.scene, np.array([frame]), np.unique(self.viewpoints(frame).round(9), axis=0)[None]
        costs = framing_cost(scene, frames, eyes, scene.aim(frames, eyes)) + surroundings(scene, frames, eyes).cost
        ranked = eyes[0, np.argsort(costs[0], kind="stable")]
        sectors = angles_of(ranked - scene.guide.centre[frame])[0] // SECTOR
        return ranked[np.sort(np.unique(sectors, return_index=True)[1])[:BEST_ENDS]]

    def eyes(self, genes: Floats, frames: Ints) -> Floats:
        start = self.place(genes[:, :3] - genes[:, 3:6], self._end_frames[0])
        end = self.place(genes[:, :3] + genes[:, 3:6], self._end_frames[1])
        distance = (length(start - self._origins[0]) + length(end - self._origins[1])) / 2
        # The nudge gives a direction to a track of no length.
        track = end - start + 1e-4 * ((start - self._origins[0]) @ np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 0]]))
        track = unit(track) * np.maximum(length(track), self._least_travel * distance)[:, None]
        middle = (start + end) / 2
        if pins := self.scene.shot.strict_pins:  # lay the track through them, as nearly as can be
            at = self._along(genes, np.array([pin.frame for pin in pins]))
            misses, spread = np.array([pin.eye for pin in pins])[:, None] - middle - at * track, at - at.mean(axis=0)
            turn = (spread * misses).sum(axis=0) / ((spread**2).sum(axis=0) + 1e-9)
            middle, track = middle + misses.mean(axis=0) - at.mean(axis=0) * turn, track + turn
        return middle + self._along(genes, frames) * track

    def _along(self, genes: Floats, frames: Ints) -> Floats:
        """Return the shares (t, n, 1) of the track, from its middle."""
        move, time = np.divmod(self._timing.progress[frames, None], 1)
        early, late = genes[:, 6:].clip(0, 1).T
        done = 3 * time * (1 - time) * ((1 - time) * early + time * late) + time**3
        return np.interp(move + done, np.arange(len(self._stops)), self._stops)[..., None] - 0.5


def _stops_along_track(scene: ShotScene, timing: Timing) -> Floats:
    """Return where on the track, from 0 to 1, the camera stops. It goes back if the subjects or the goals do."""
    guide, by_time = scene.guide, timing.stops_of(timing.share[:, None])[:, 0]
    distance = guide.distance[:, None]
    wishes = timing.stops_of(np.hstack([guide.centre, distance, distance * unit(guide.view)]))
    gaps = length(wishes[:, None] - wishes)
    if len(scene.shot.pins) > 1 or gaps.max() < 0.02 * guide.scale:
        return by_time
    first, last = sorted(np.unravel_index(gaps.argmax(), gaps.shape))
    return (wishes - wishes[first]) @ (wishes[last] - wishes[first]) / (gaps.max() ** 2 + TINY)
