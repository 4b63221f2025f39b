"""An audit's verdicts as problems that name a place, the cause and the cure."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from ...core.progress import Progress, Work
from ...geometry.arrays import Ints, length
from ...levels.check.blend_paths import paths_of, turns_of
from ...levels.director.zone_query import Hit
from ...levels.model import Level
from ...levels.problem import Problem
from ...levels.vectors import Vec
from ..model import FloorGoals, Verdict
from .tour import Change, sample_changes
from .verdicts import Audit

FLICKER, RUNNING = 0.5, 2.5  # seconds; player heights a second
MESSAGES = {
    Verdict.NO_ZONE: "{area} of floor lie in no zone. Draw a zone there, or use Place Cameras.",
    Verdict.CAMERA_IN_WALL: "{camera!r} is inside a wall for {area} of {zone!r}. Move it, or limit how it moves.",
    Verdict.HIDDEN: "{blocker!r} hides the player on {area} of {zone!r}. Move {camera!r}, or split the zone.",
    Verdict.OUT_OF_FRAME: "The player is out of frame on {area} of {zone!r}. Let {camera!r} pan, or widen its lens.",
    Verdict.TOO_SMALL: "The player is too small on {area} of {zone!r}. Move {camera!r} nearer, or lengthen its lens.",
}
BY_DEFAULT = "{camera!r} shows the player badly on {area}. Draw a zone with another camera there."


class _Findings:
    def __init__(self, level: Level, audit: Audit, goals: FloorGoals) -> None:
        self._level, self._audit, self._goals, self._floor = level, audit, goals, audit.floor
        self._names = {"": ""} | {item.id: item.name or item.id for item in (*level.regions, *level.cameras)}

    def _place(self, spots: Ints) -> Vec:
        feet = self._floor.spots.feet[spots]
        return tuple(feet[length(feet - feet.mean(axis=0)).argmin()].round(3).tolist())

    def on_floor(self, verdict: Verdict) -> Iterator[Problem]:
        """Yield the problems with this verdict: one for each zone, or for each patch of floor that has no zone."""
        audit, floor = self._audit, self._floor
        spots = np.flatnonzero(audit.verdicts == verdict)
        patches = floor.patches(spots)
        sizes = np.bincount(patches)[patches]
        counts = sizes * floor.spot_area >= self._goals.least_area - 1e-6
        spots, patches, sizes = spots[counts], patches[counts], sizes[counts]
        groups = patches if verdict == Verdict.NO_ZONE else audit.sources[spots].astype(str)
        for group in np.unique(groups):
            own = np.flatnonzero(groups == group)
            largest = spots[own[patches[own] == patches[own[sizes[own].argmax()]]]]
            ids = () if verdict == Verdict.NO_ZONE else (audit.sources[largest[0]], audit.cameras[largest[0]])
            zone, camera = (self._names[key] for key in ids or ("", ""))
            area, blocker = round(len(own) * floor.spot_area, 2), Counter(audit.blockers[largest]).most_common(1)[0][0]
            text = BY_DEFAULT if ids and ids[0] == self._level.default_camera else MESSAGES[verdict]
            message = text.format(area=f"{area:g} m²", zone=zone, camera=camera, blocker=blocker)
            yield Problem(verdict.name.lower(), "warning", message, ids, self._place(largest), area)

    def at_border(self, source: Hit, goal: Hit, changes: list[Change]) -> Iterator[Problem]:
        ids = tuple(dict.fromkeys((source.source, goal.source)))
        way = f"from {self._names[source.source]!r} to {self._names[goal.source]!r}"
        turns = turns_of(changes)
        if (reverses := turns > self._goals.greatest_turn).any():
            message = f"The view turns by {np.degrees(turns.max()):.0f}° {way}, which reverses the controls."
            place = self._place(np.array([change.spot for change in changes])[reverses])
            yield Problem("reversed_controls", "warning", f"{message} Turn a camera, or move the border.", ids, place)
        if blends := sample_changes([change for change in changes if not change.is_cut]):
            paths = paths_of(blends)
            met = self._floor.scenery.first_hits(paths[:, :-1], paths[:, 1:]).names
            for row, point in np.argwhere(met != "")[:1]:
                message = f"The blend {way} passes through {met[row, point]!r}. Make it a cut, or move a camera."
                yield Problem("blend_through_wall", "warning", message, ids, self._place(np.array([blends[row].spot])))

    def flickering(self) -> Iterator[Problem]:
        """Yield the zones through which a running player passes from cut to cut too soon, unless Least Shot holds."""
        entries, exits = defaultdict(list), defaultdict(list)
        for (source, goal), changes in self._audit.tour.changes.items() if self._level.least_shot < FLICKER else ():
            if spots := [spot for spot, change in changes.items() if change.is_cut]:
                entries[goal.source].append((source.source, np.array(spots)))
                exits[source.source].append((goal.source, np.array(spots)))
        feet, stride = self._floor.spots.feet, RUNNING * self._floor.walker.height
        for zone, ways_in in entries.items():
            ways = ((ins, outs) for (a, ins), (b, outs) in product(ways_in, exits[zone]) if a != b)
            gaps = ((KDTree(feet[outs]).query(feet[ins])[0], ins) for ins, outs in ways)
            gap, ins = min(gaps, key=lambda pair: np.min(pair[0]), default=(np.inf, None))
            if ins is not None and (seconds := np.min(gap) / stride) < FLICKER:
                message = f"A running player can pass through {self._names[zone]!r} in {seconds:.2f} s, which flickers."
                cure = "Raise Least Shot under Level Settings, or widen the zone."
                yield Problem("flicker", "warning", f"{message} {cure}", (zone,), self._place(ins[[np.argmin(gap)]]))

    def never_winning(self) -> Iterator[Problem]:
        tour = self._audit.tour
        inside = {hit.source: spot for spot, hits in enumerate(tour.hits) for hit in hits}
        for region in self._level.regions:
            if region.id in tour.winners or not region.enabled:
                continue
            name, ids, place = self._names[region.id], (region.id,), None
            message = f"{name!r} can never win: it holds no floor that the player reaches. Move it, or add a start."
            if region.id in inside:
                others = [hit for hit in tour.hits[inside[region.id]] if hit.source != region.id]
                rival = max(others, key=lambda hit: hit.priority)
                ids, place = (region.id, rival.source), self._place(np.array([inside[region.id]]))
                message = f"{name!r} can never win: {self._names[rival.source]!r} outranks it. Raise its priority."
            yield Problem("never_wins", "warning", message, ids, place)


def find_problems(level: Level, audit: Audit, goals: FloorGoals) -> Work[list[Problem]]:
    """Return the problems, starting with the largest on the floor. A border is named once for both directions."""
    findings, changes = _Findings(level, audit, goals), audit.tour.changes
    on_floor = [problem for verdict in MESSAGES for problem in findings.on_floor(verdict)]
    on_floor.sort(key=lambda problem: -problem.area)
    at_borders: dict[tuple[str, frozenset[str]], Problem] = {}
    for done, (pair, found) in enumerate(changes.items()):
        yield Progress(done / len(changes), "Trying the changes of camera")
        for problem in findings.at_border(*pair, list(found.values())):
            at_borders.setdefault((problem.kind, frozenset(problem.ids)), problem)
    return [
        *on_floor,
        *findings.never_winning(),
        *findings.flickering(),
        *sorted(at_borders.values(), key=lambda problem: problem.kind),
    ]
