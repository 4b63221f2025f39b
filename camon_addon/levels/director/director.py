"""The director, after Wilkins: targets and a time step in, a camera out. docs/director.md states every rule."""

import math
from itertools import pairwise

from ...core.errors import CamOnError
from ..model import Level
from .blends import BlendList
from .framing import Framing
from .game_layer import GameLayer, offset_eye
from .rig import Rig
from .situation import Instant, LevelIndex, Situation
from .view import View, view_of, with_clear_near_plane
from .zone_query import LOWEST_PRIORITY, Hit, Query, submitted

SUBSTEPS_A_SECOND = 120
MOST_SUBSTEPS = 240
BISECTIONS = 10
LONGEST_FRAME = 1 / 24  # is added to the least shot, so that it holds for the frames that show it too


class Director:
    """Plays a level's cameras. Call `step` once a frame."""

    def __init__(self, level: Level, aspect: float | None = None) -> None:
        if not level.cameras:
            raise CamOnError("The level has no game camera. Add a zone with a camera.")
        self.aspect = aspect or level.aspect
        self.items, self.query = LevelIndex(level), Query(level)
        self._overrides = [camera for camera in level.cameras if camera.override.event]
        self._keeps_clock = level.avoids_walls
        self.reset()

    def reset(self) -> None:
        """Forget everything, as after a respawn. The next step is a cut."""
        self.submissions: list[Hit] = []
        self.blends = BlendList(self.items.cameras)
        self.rigs: dict[str, Rig] = {}
        self._instant: Instant | None = None
        self._earlier: Instant | None = None  # where the last step that took time began
        self._sources: set[tuple[str, str]] = set()
        self._zone_hits: list[Hit] = []
        self._override_ends: dict[str, float] = {}
        self._held_hits: list[Hit] = []
        self._held_until, self._layer = 0.0, GameLayer()
        self._is_cut, self._was_orthographic = True, False

    def step(self, situation: Situation, seconds: float) -> View:
        _check(situation, seconds, self.aspect)
        before = self._instant
        if before and seconds > 0:
            self._travel(before, situation, seconds)
        instant = self._instant = Instant(self.items, situation, before.time + seconds if before else 0.0, self.aspect)
        self._start_overrides(situation.events - (before.situation.events if before else frozenset()), instant)
        self._submit(instant, self._hits(instant))
        has_cut = any([rig.has_cut() for rig in self.rigs.values()])  # noqa: C419 (each must be asked)
        self._is_cut = (self._is_cut or has_cut) and (self._layer.share < 1 or not before)
        self._is_cut |= self._layer.advance(instant, seconds if before else 0.0)
        return self._view(instant)

    def _travel(self, before: Instant, situation: Situation, seconds: float) -> None:
        """Advance in short substeps, split where a border is crossed, so that any frame rate gives the same."""
        earlier, self._earlier, bends = self._earlier, before, {}
        if earlier and self._keeps_clock and before.time > earlier.time:  # a feeler notices a millimetre
            pace = seconds / (before.time - earlier.time)
            bends = before.situation.bends_between(earlier.situation, situation, pace)

        def at(share: float) -> Instant:
            between = before.situation.towards(situation, share, bends)
            return Instant(self.items, between, before.time + share * seconds, self.aspect)

        for done, end in pairwise(self._substeps(before.time, seconds)):
            instant = at(end)
            hits = self._hits(instant)
            if _sources(hits) != self._sources:
                low, high = done, end
                for _ in range(BISECTIONS):
                    middle = (low + high) / 2
                    low, high = (middle, high) if _sources(self._hits(at(middle))) == self._sources else (low, middle)
                border = at(high)
                self._advance(border, (high - done) * seconds)
                for side in (at(low), border):  # so that a field's weights freeze as they are at its very edge
                    self._submit(border, self._hits(side))
                done = high
            if done < end:
                self._advance(instant, (end - done) * seconds)
                self._submit(instant, hits)

    def _substeps(self, time: float, seconds: float) -> list[float]:
        """Return their bounds, as shares of the step. For feelers they must fall on the ticks of the level's clock."""
        start, length = time * SUBSTEPS_A_SECOND, seconds * SUBSTEPS_A_SECOND
        if self._keeps_clock and length <= MOST_SUBSTEPS:
            ticks = range(math.floor(start + 1e-6) + 1, math.ceil(start + length - 1e-6))
            return [0.0, *((tick - start) / length for tick in ticks), 1.0]
        count = max(1, min(math.ceil(length - 1e-6), MOST_SUBSTEPS))
        return [index / count for index in range(count + 1)]

    def _start_overrides(self, new_events: frozenset[str], instant: Instant) -> None:
        for camera in self._overrides:
            event, _, duration = camera.override
            if event in new_events:
                self._override_ends[camera.id] = instant.time + (duration or math.inf)
            elif not duration and event not in instant.situation.events:
                self._override_ends.pop(camera.id, None)

    def _hits(self, instant: Instant) -> list[Hit]:
        """Return the running overrides, and then the hits of the zones and fields."""
        running = (camera for camera in self._overrides if instant.time < self._override_ends.get(camera.id, 0.0))
        found = self.query.hits(instant)
        if (
            found
            and instant.time < self._held_until
            and submitted(self.submissions, found)[0].role != self.submissions[0].role
        ):
            found = self._held_hits
        return [Hit(camera.id, camera.override.priority) for camera in running] + found

    def _advance(self, instant: Instant, seconds: float) -> None:
        self.blends.tick(seconds)
        for rig in self.rigs.values():
            rig.advance(instant, seconds)

    def _submit(self, instant: Instant, hits: list[Hit]) -> None:
        # The last zones stand in for an empty query, so that an override has somewhere to return to.
        self._held_hits, earlier = [hit for hit in hits if hit.source], self._live_rig()
        self._zone_hits = self._held_hits or self._zone_hits or self._first_hits(instant)
        self.submissions = submitted(self.submissions, [hit for hit in hits if not hit.source] + self._zone_hits)
        sources, shown = _sources(hits), self.blends.cameras()
        is_new = self.blends.show(self.submissions, may_leap=sources != self._sources)
        self._sources, needed = sources, self.blends.cameras()
        self.rigs = {
            key: self.rigs[key] if key in shown else Rig(self.items.cameras[key], instant, earlier)
            for key in sorted(needed)
        }
        if is_new:
            least = self.items.level.least_shot if self.submissions[0].source else 0.0
            self._held_until = instant.time + least + LONGEST_FRAME if least else 0.0
            self._is_cut |= self.blends.entries[0].is_finished and (needed != shown or len(shown) > 1)
            self._framing()  # settles which way round the new blend goes

    def _live_rig(self) -> Rig | None:
        return self.rigs[self.blends.entries[0].main_camera] if self.blends.entries else None

    def _first_hits(self, instant: Instant) -> list[Hit]:
        cameras = self.items.level.cameras
        fallback = next((camera for camera in cameras if not camera.override.event), cameras[0])
        return self.query.nearest(instant) or [Hit(fallback.id, LOWEST_PRIORITY, None, fallback.id)]

    def _framing(self) -> Framing:
        return self.blends.mixed({key: rig.framing() for key, rig in self.rigs.items()})

    def _view(self, instant: Instant) -> View:
        framing, left = self._layer.over(self._framing()), 1 - self._layer.share
        shares = (pair for shares in self.blends.shares() for pair in shares.items())
        effects = ((self.items.cameras[key].effects, left * share) for key, share in shares)
        view = view_of(framing, offset_eye(framing, instant), self._layer.shake(instant), effects, instant)
        if any(rig.camera.avoids_walls for rig in self.rigs.values()) and not view.orthographic:
            view = with_clear_near_plane(view, instant)
        is_cut = self._is_cut or view.orthographic != self._was_orthographic
        view = view._replace(camera=self.blends.entries[0].main_camera, is_cut=is_cut)
        self._is_cut, self._was_orthographic = False, view.orthographic
        return view


def _sources(hits: list[Hit]) -> set[tuple[str, str]]:
    return {(hit.source, hit.camera) for hit in hits}


def _check(situation: Situation, seconds: float, aspect: float) -> None:
    if not (0 <= seconds < math.inf and 0 < aspect < math.inf):
        raise CamOnError(f"The director got {seconds} seconds at an aspect of {aspect}. Give it positive numbers.")
    for key, placed in (*situation.targets.items(), *situation.platforms.items()):
        if not math.isfinite(sum(placed.position)):
            raise CamOnError(f"The position of {key!r} is not a number. Check what moves it.")
