"""The director, after Wilkins: targets and a time step in, a camera out. docs/director.md states every rule."""

import math

from ...core.errors import CamOnError
from ..model import Level
from .blends import BlendList
from .framing import Framing
from .rig import Rig
from .situation import Instant, LevelIndex, Situation
from .view import View, view_of
from .zone_query import Hit, Query, submitted

SUBSTEPS_A_SECOND = 120
MOST_SUBSTEPS = 240
BISECTIONS = 10


class Director:
    """Plays a level's cameras. Call `step` once a frame."""

    def __init__(self, level: Level, aspect: float | None = None) -> None:
        if not level.cameras:
            raise CamOnError("The level has no game camera. Add a zone with a camera.")
        self.aspect = aspect or level.aspect
        self.items, self.query = LevelIndex(level), Query(level)
        self._overrides = [camera for camera in level.cameras if camera.override.event]
        self.reset()

    def reset(self) -> None:
        """Forget everything, as after a respawn. The next step is a cut."""
        self.submissions: list[Hit] = []
        self.blends = BlendList(self.items.cameras)
        self.rigs: dict[str, Rig] = {}
        self._instant: Instant | None = None
        self._sources: set[tuple[str, str]] = set()
        self._zone_hits: list[Hit] = []
        self._override_ends: dict[str, float] = {}
        self._is_cut, self._was_orthographic = True, False

    def step(self, situation: Situation, seconds: float) -> View:
        _check(situation, seconds, self.aspect)
        before = self._instant
        if before and seconds > 0:
            self._travel(before, situation, seconds)
        instant = self._instant = Instant(self.items, situation, before.time + seconds if before else 0.0, self.aspect)
        self._start_overrides(situation.events - (before.situation.events if before else frozenset()), instant)
        self._submit(instant, self._hits(instant))
        return self._view(instant)

    def _travel(self, before: Instant, situation: Situation, seconds: float) -> None:
        """Advance in short substeps, split where a border is crossed, so that any frame rate gives the same."""

        def at(share: float) -> Instant:
            between = before.situation.towards(situation, share)
            return Instant(self.items, between, before.time + share * seconds, self.aspect)

        count = max(1, min(math.ceil(seconds * SUBSTEPS_A_SECOND - 1e-6), MOST_SUBSTEPS))
        for index in range(count):
            done, end = index / count, (index + 1) / count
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
        return [Hit(camera.id, camera.override.priority) for camera in running] + self.query.hits(instant)

    def _advance(self, instant: Instant, seconds: float) -> None:
        self.blends.tick(seconds)
        for rig in self.rigs.values():
            rig.advance(instant, seconds)

    def _submit(self, instant: Instant, hits: list[Hit]) -> None:
        # The last zones stand in for an empty query, so that an override has somewhere to return to.
        self._zone_hits = [hit for hit in hits if hit.source] or self._zone_hits or self._first_hits(instant)
        self.submissions = submitted(self.submissions, [hit for hit in hits if not hit.source] + self._zone_hits)
        sources, shown = _sources(hits), self.blends.cameras()
        is_new = self.blends.show(self.submissions, may_leap=sources != self._sources)
        self._sources, needed = sources, self.blends.cameras()
        self.rigs = {
            key: self.rigs[key] if key in shown else Rig(self.items.cameras[key], instant) for key in sorted(needed)
        }
        if is_new:
            self._is_cut |= self.blends.entries[0].is_finished and (needed != shown or len(shown) > 1)
            self._framing()  # settles which way round the new blend goes

    def _first_hits(self, instant: Instant) -> list[Hit]:
        cameras = self.items.level.cameras
        fallback = next((camera for camera in cameras if not camera.override.event), cameras[0])
        return self.query.nearest(instant) or [Hit(fallback.id, -(10**8), None, fallback.id)]

    def _framing(self) -> Framing:
        return self.blends.mixed({key: rig.framing() for key, rig in self.rigs.items()})

    def _view(self, instant: Instant) -> View:
        effects = (
            (self.items.cameras[key].effects, share) for shares in self.blends.shares() for key, share in shares.items()
        )
        view = view_of(self._framing(), effects, instant.time, self.blends.entries[0].main_camera, self._is_cut)
        view = view._replace(is_cut=view.is_cut or view.orthographic != self._was_orthographic)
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
