"""Look ahead to the next pin and the next rest, so that the beam keeps the viewpoints that lead to a good one."""

import math

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import UP, Floats, length, runs, unit
from ..scene import ShotScene
from . import costs
from .beam import crowded, sectors_of
from .moves import MOVING_IN_REST, ORBIT, TRAVEL, next_pin
from .viewpoints import ViewpointSearch

LONG_REST = 2.5  # seconds
HORIZON = 8.0  # seconds before a rest from which the camera makes for it
LATE = 0.3  # seconds by which it may arrive after the subjects
TRIED, NUDGED, KEPT = 90, 14, 40  # set-ups for a rest
NUDGES = np.array([-0.07, -0.035, 0.035, 0.07])  # radians round the subjects
SPREADING = 10  # how much more they are spread over all sides than the beam is, since the best may be out of reach
OFFERED = 1.0  # seconds round the start of a rest in which the search may go to its set-ups
# A place is judged every so many seconds of a rest, and at most so many times.
ROUGHLY = 4.0, 4
CLOSELY = 1.0, 16  # for the few that are kept, since a passer-by can spoil one within a second
JUDGED_AT_ONCE = 250  # cameras


class Outlook:
    """Estimates the cost that is still to come for a camera at a place."""

    def __init__(self, scene: ShotScene, search: ViewpointSearch) -> None:
        self._scene, self._search, self._second = scene, search, scene.shot.fps / scene.guide.pace
        rests = runs(scene.guide.stillness.is_calm)
        self._rests = [(first, last) for first, last in rests if last - first >= LONG_REST * self._second]
        self._set_ups: dict[tuple[int, int], tuple[Floats, Floats]] = {}

    def prepare(self, frame: int) -> Work[None]:
        """Find the set-ups of the rests that are in sight from this frame. Call it before asking about the frame."""
        for rest in self._rests:
            if rest not in self._set_ups and rest[0] - frame <= HORIZON * self._second:
                self._set_ups[rest] = yield from self._find_set_ups(*rest)

    def cost_from(self, frame: int, eyes: Floats) -> Floats:
        return self._way_to_pin(frame, eyes) + self._way_to_rest(frame, eyes)

    def set_ups_near(self, frame: int) -> Floats:
        """Return the best places for a rest that begins at about this frame."""
        near = (rest for rest in self._rests if abs(rest[0] - frame) <= OFFERED * self._second)
        return np.concatenate([np.empty((0, 3)), *(self._set_ups[rest][0] for rest in near)])

    def _way_to_pin(self, frame: int, eyes: Floats) -> Floats:
        scene = self._scene
        if (pin := next_pin(scene, frame)) is None:
            return np.zeros(len(eyes))
        seconds, gaps = (pin.frame - frame) / scene.shot.fps, length(eyes - pin.eye)
        late = np.maximum(gaps / (0.7 * scene.guide.top_speed * seconds) - 1, 0)
        return (TRAVEL + ORBIT) * (gaps / scene.guide.stride[frame]) ** 2 / seconds + 1000 * late

    def _way_to_rest(self, frame: int, eyes: Floats) -> Floats:
        """Return the least cost of going to a set-up and staying there for the whole rest."""
        # It counts in the first half of a rest too: a place that is fine now may be spoilt by what comes.
        guide, rest = self._scene.guide, next((rest for rest in self._rests if sum(rest) / 2 >= frame), None)
        if rest is None or rest[0] - frame > HORIZON * self._second or self._is_interrupted(frame, rest):
            return np.zeros(len(eyes))
        set_ups, stays = self._set_ups[rest]
        # The camera keeps up with the subjects, and goes round them.
        here, there = eyes - guide.centre[min(frame, rest[0])], set_ups - guide.centre[rest[0]]
        near, far = length(here)[:, None], length(there)
        ways = np.sqrt((near - far) ** 2 + near * far * np.arccos((unit(here) @ unit(there).T).clip(-1, 1)) ** 2)
        left, needed = max(0, rest[0] - frame) / self._second + LATE, ways * guide.pace / guide.brisk_speed
        travel = (TRAVEL + ORBIT) * (ways / guide.stride[frame]) ** 2 / np.maximum(left, needed)
        return (travel + MOVING_IN_REST * (needed - left).clip(min=0) + stays).min(axis=1)

    def _is_interrupted(self, frame: int, rest: tuple[int, int]) -> bool:
        """Tell whether a pin or a cut, and not this choice, decides where the camera will rest."""
        return any(
            frame < event <= rest[1] for event in (*self._scene.guide.teleports, *self._scene.shot.pinned_frames)
        )

    def _find_set_ups(self, first: int, last: int) -> Work[tuple[Floats, Floats]]:
        """Return the best places for a rest, and how much more than the very best each costs."""
        scene, seconds = self._scene, (last - first) / self._second

        def cost_of(places: Floats, every: float, most: int) -> Work[Floats]:
            count = min(most, 1 + round(seconds / every))
            frames = (first + (np.arange(count) + 0.5) / count * (last - first)).astype(int)
            gaps, total = costs.room(scene, frames[:1], places[None]), np.zeros(len(places))
            for some in np.array_split(frames, math.ceil(count * len(places) / JUDGED_AT_ONCE)):
                yield Progress(0, "Searching for viewpoints")
                eyes = np.broadcast_to(places, (len(some), *places.shape))
                total += costs.place_cost(scene, some, eyes, gaps).sum(axis=0)
            return seconds * total / count

        places = self._search.survey(first).best(TRIED)
        stays = yield from cost_of(places, *ROUGHLY)
        # A step aside, much finer than the lattice, often takes a trunk off a head.
        best = places[np.argsort(stays, kind="stable")[:NUDGED], None]
        aside = np.cross(best - scene.guide.centre[first], UP) * NUDGES[:, None]
        nudged = scene.confines.project(np.array([first]), (best + aside).reshape(1, -1, 3))[0]
        places = np.concatenate([places, nudged])
        stays = np.concatenate([stays, (yield from cost_of(nudged, *ROUGHLY))])
        kept = np.argsort(crowded(stays / SPREADING, sectors_of(scene.guide, first, places)), kind="stable")[:KEPT]
        stays = yield from cost_of(places[kept], *CLOSELY)
        return places[kept], stays - stays.min()
