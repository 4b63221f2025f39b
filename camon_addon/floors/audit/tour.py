"""A simulated walk over all of the floor, which enters each zone from each of its neighbours."""

import copy
import itertools
import math
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import Ints
from ...levels.director.blends import blend_between
from ...levels.director.framing import Framing, Mixer
from ...levels.director.rig import Rig
from ...levels.director.situation import LevelIndex
from ...levels.director.zone_query import Hit, Query, field_weights, submitted
from ...levels.model import Level
from ...levels.vectors import ZERO, Vec
from ..floor import Floor, graph_of

PACE = 1.0  # player heights a second
MOST_ARRIVALS = 8  # at one spot
SAME_PLACE = 0.25  # player heights
MOST_PATHS = 24  # for one pair of zones


class Change(NamedTuple):
    """A change of camera on stepping onto a spot."""

    spot: int
    before: Framing
    after: Framing
    is_cut: bool


def sample_changes(changes: Sequence[Change]) -> list[Change]:
    """Return a few of the changes, from all along the border."""
    return sorted(changes, key=lambda change: change.spot)[:: len(changes) // MOST_PATHS + 1]


class Arrival(NamedTuple):
    """The director's state on reaching a spot by one route."""

    spot: int
    submissions: list[Hit]
    came_from: str  # the zone before
    rigs: dict[str, Rig]
    time: float
    framing: Framing


class Tour:
    """Records the camera at every spot, as it settles after any blend and without shake. No zone is switched."""

    def __init__(self, level: Level, floor: Floor) -> None:
        self._floor, self._items, self._query = floor, LevelIndex(level), Query(level)
        self._places: list[Vec] = floor.middles.tolist()
        self.hits: list[list[Hit]] = []
        self._unzoned: set[int] = set()
        self.spots: list[int] = []  # one for each arrival, like the next two
        self.tops: list[Hit] = []
        self.framings: list[Framing] = []
        self.changes: dict[tuple[Hit, Hit], dict[int, Change]] = defaultdict(dict)  # by the tops, without weights
        self.winners: set[str] = set()

    def find_unzoned(self) -> Work[Ints]:
        """Look up each spot's zones, and return the spots in none. A narrow gap between two zones does not count."""
        for spot in range(len(self._places)):
            if not spot % 500:
                yield Progress(spot / len(self._places), "Finding each place's zones")
            self.hits.append(self._query.hits(self._items.with_player_at(self._places[spot])))
        covered = np.array([bool(hits) for hits in self.hits])
        patches = self._floor.patches(unzoned := np.flatnonzero(~covered))
        unzoned = unzoned[np.isin(patches, patches[~self._floor.grown(covered)[unzoned]])]
        self._unzoned = set(unzoned.tolist())
        return unzoned

    def walk(self) -> Work[None]:
        """Walk breadth first. A route is followed until its camera is where that of an earlier route was."""
        floor, count = self._floor, len(self._places)
        graph = floor.graph + graph_of(floor.leaps, count)
        firsts, ends, near = graph.indptr.tolist(), graph.indices.tolist(), SAME_PLACE * floor.walker.height
        eyes: list[dict[tuple[str, ...], Vec]] = [{} for _ in range(count)]
        waiting, met = deque(filter(None, map(self._first, floor.starts.tolist()))), 0
        for arrival in waiting:
            self._record(arrival)
        for done in itertools.count():
            if not waiting:
                return
            if not done % 200:
                yield Progress(met / count, "Playing the cameras")
            here = waiting.popleft()
            for spot in ends[firsts[here.spot] : firsts[here.spot + 1]]:
                if spot in self._unzoned:  # faulty from wherever one comes, and only a way to other zones
                    if not eyes[spot]:
                        eyes[spot][()], met = ZERO, met + 1
                        waiting.append(here._replace(spot=spot))
                    continue
                submissions, came_from = self._cross(here, spot)
                way, earlier = (came_from, *[hit.camera for hit in submissions]), eyes[spot]
                if way in earlier or len(earlier) >= MOST_ARRIVALS:
                    continue
                self._record(there := self._arrive(spot, submissions, came_from, here))
                eye, met = there.framing.eye, met + (not earlier)
                if not any(other[1:] == way[1:] and math.dist(place, eye) < near for other, place in earlier.items()):
                    waiting.append(there)
                earlier[way] = eye

    def _cross(self, here: Arrival, spot: int) -> tuple[list[Hit], str]:
        """Step to a neighbouring spot and note any change of camera. Return the submissions, and the zone before."""
        hits = self.hits[spot]
        if not hits or hits == self.hits[here.spot]:
            return here.submissions, here.came_from
        submissions = submitted(here.submissions, hits)
        old, new = here.submissions[0], submissions[0]
        if old.role == new.role:
            return submissions, here.came_from
        if spot not in (changes := self.changes[_unweighted(old), _unweighted(new)]):
            before, after = (self._arrive(spot, listed, "", here).framing for listed in (here.submissions, submissions))
            blend = blend_between(old.camera, self._items.cameras[new.camera])
            changes[spot] = Change(spot, before, after, is_cut=not blend.time)
        return submissions, old.source

    def _first(self, spot: int) -> Arrival | None:
        hits = self.hits[spot] or self._query.nearest(self._items.with_player_at(self._places[spot]))
        return self._arrive(spot, submitted([], hits), "", None) if hits else None

    def _arrive(self, spot: int, submissions: list[Hit], came_from: str, last: Arrival | None) -> Arrival:
        top, walker = submissions[0], self._floor.walker
        seconds = self._floor.spots.spacing / (PACE * walker.height)
        instant = self._items.with_player_at(
            self._places[spot], last.time + seconds if last else 0.0, self._floor.scenery.rays
        )
        weights = {top.camera: 1.0} if top.weight is None else field_weights(submissions, top.priority)
        rigs = {}
        for key in weights:
            if last and key in last.rigs:
                rigs[key] = copy.copy(last.rigs[key])
                rigs[key].advance(instant, seconds)
            else:
                rigs[key] = Rig(self._items.cameras[key], instant, last and next(iter(last.rigs.values())))
        framing = Mixer().weighted(weights, {key: rig.framing() for key, rig in rigs.items()})
        return Arrival(spot, submissions, came_from, rigs, instant.time, framing)

    def _record(self, arrival: Arrival) -> None:
        top = arrival.submissions[0]
        self.spots.append(arrival.spot)
        self.tops.append(top)
        self.framings.append(arrival.framing)
        self.winners.update(
            hit.source for hit in self.hits[arrival.spot] if hit.priority == top.priority and hit.role == top.role
        )


def _unweighted(hit: Hit) -> Hit:
    return hit._replace(weight=None)
