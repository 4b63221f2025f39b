"""What each moment should show, by who speaks and who moves, and what a set-up costs for showing something else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...geometry.arrays import Bools, Floats, hold_nearest, length, pieces, runs
from ..goals.base import ramp
from .blocking import WALKING, Blocking
from .pictures import IN_VIEW
from .search import SetUp

# In seconds.
BREATH = 1.2  # a pause that does not end a speech, or a conversation
INTERJECTION = 0.9
LONG_SPEECH, REACTION = 5.0, 1.3
ESTABLISHING = 1.6

WHOLE_FIGURE = 0.92  # frame heights

# Each is a cost a second.
SPOILT = 5.0
NOT_FEATURED = 0.5  # the speaker is only one of several in the picture
ELSEWHERE = 1.5  # it is not about those who matter now
UNSEEN_WALK = 1.5
NOT_ESTABLISHED = 5.0
NO_REACTION = 4.0
WRONG_SIZE = 1.6  # multiplies the square of the difference in intimacy
RESTLESS = 3.0


class Line(NamedTuple):
    """One character speaks. Frames count from the start of the scene."""

    speaker: int
    first: int
    last: int


class Story:
    """The demands on each moment. Arrays are (moments, cast) or (moments,)."""

    def __init__(self, blocking: Blocking, lines: Sequence[Line]) -> None:
        self._blocking = blocking
        self.speakers = np.zeros(blocking.walks.shape, dtype=bool)
        for line in lines:
            self.speakers[:, line.speaker] |= (blocking.frames >= line.first) & (blocking.frames <= line.last)
        self.interjects, self._reacts = np.zeros_like(self.speakers), np.zeros(len(self.speakers), dtype=bool)
        for who in range(self.speakers.shape[1]):
            self._sort_speeches(who)
        self._walkers = self._walks_that_matter()
        self._company = self._those_who_matter()
        self._intimacy, self._establishes = self._build_up()

    def _sort_speeches(self, who: int) -> None:
        blocking, speaks = self._blocking, self.speakers[:, who].copy()
        for first, last in runs(~speaks):
            is_breath = last - first < blocking.moments(BREATH) and not self.speakers[first : last + 1].any()
            speaks[first : last + 1] = is_breath and first > 0 and last < len(speaks) - 1
        for first, last in runs(speaks):
            seconds = (last + 1 - first) / blocking.rate
            self.interjects[first : last + 1, who] = seconds < INTERJECTION
            count = int(seconds >= LONG_SPEECH) + int(seconds / (3 * LONG_SPEECH))
            for start in (first + (np.arange(count) + 0.55) / max(count, 1) * (last - first)).astype(int):
                self._reacts[start : start + blocking.moments(REACTION)] = True

    def _walks_that_matter(self) -> Bools:
        """A walk matters if the main character makes it, or if it leads to or from someone."""
        blocking, matters = self._blocking, self._blocking.walks & self._blocking.present
        has_company = (blocking.groups[..., None] == blocking.groups[:, None]).sum(axis=2) > 1
        for who in range(1, matters.shape[1]):
            for first, last in runs(matters[:, who]):
                matters[first : last + 1, who] &= (has_company | self.speakers)[first : last + 1, who].any()
        return matters

    def _those_who_matter(self) -> Bools:
        """Return the group of whoever speaks or walks, or last did."""
        groups = self._blocking.groups
        interest = 4 * self.speakers + 2 * self._walkers + 0.5 * self._blocking.present
        is_lively = (self.speakers | self._walkers).any(axis=1)
        main = interest.argmax(axis=1)[hold_nearest(is_lively)] if is_lively.any() else interest.argmax(axis=1)
        return groups == np.take_along_axis(groups, main[:, None], axis=1)

    def _build_up(self) -> tuple[Floats, Bools]:
        """The scene is established whenever people settle or join, and from there the camera moves closer."""
        blocking, company = self._blocking, self._company
        is_walk = (self._walkers & company).any(axis=1)
        intimacy, establishes = np.zeros(len(is_walk)), np.zeros(len(is_walk), dtype=bool)
        changes = np.flatnonzero(np.diff(np.column_stack([is_walk, company]), axis=0).any(axis=1)) + 1
        for moments in pieces(len(is_walk), changes):
            if is_walk[moments[0]]:
                intimacy[moments] = 0.4 * self.speakers[moments].any(axis=1).mean()
            else:
                intimacy[moments] = np.linspace(0.3, min(1.1, 0.4 + len(moments) / blocking.rate / 16), len(moments))
            if moments[0] == 0 or not is_walk[moments[0]]:
                establishes[moments[: blocking.moments(ESTABLISHING)]] = True
        return intimacy * ~establishes, establishes

    def costs_of(self, set_up: SetUp) -> tuple[Floats, Floats]:
        """Return a set-up's cost a second on each moment, and apart from that where it misses a speaker's face."""
        during, seen, kind = slice(set_up.first, set_up.last + 1), set_up.pictures, set_up.kind
        speakers, company, walkers = self.speakers[during], self._company[during], self._walkers[during]
        is_featured = np.isin(np.arange(speakers.shape[1]), set_up.framing.featured)
        in_view, looked_at = seen.shown > IN_VIEW, seen.draws_the_eye(speakers)
        faces = (seen.shown > 0.85) & (seen.facing > -0.02) & (seen.sizes > 0.33)
        flaws = seen.flaws + np.where(looked_at.any(axis=1), (seen.flaws_round * looked_at).max(axis=1), 2)
        has_speech, has_company = speakers.any(axis=1), company.sum(axis=1) > 1
        reacts = self._reacts[during] & has_company
        speeches = speakers & ~self.interjects[during] & ~reacts[:, None]
        costs = set_up.costs + SPOILT * flaws + ELSEWHERE * ~(company & is_featured).any(axis=1)
        costs += NOT_FEATURED * (speeches * np.where(is_featured, 0.4 * (not kind.is_single), 1)).max(axis=1)
        unseen = (walkers & ~(in_view & is_featured)).sum(axis=1) / walkers.sum(axis=1).clip(min=1)
        costs += UNSEEN_WALK * unseen * (1 - 0.6 * has_speech)
        too_close = (company & ~in_view).any(axis=1) + ramp(np.array(kind.intimacy), 0.2, 0.6)
        costs += NOT_ESTABLISHED * self._establishes[during] * too_close
        costs += NO_REACTION * reacts * ~(kind.is_single & (faces & is_featured & company & ~speakers).any(axis=1))
        costs += WRONG_SIZE * (kind.intimacy - self._intimacy[during]) ** 2
        stirs = length(self._blocking.velocities[during]) > 0.4 * WALKING
        costs += RESTLESS * (set_up.moves & ~(stirs & (seen.shown > 0)).any(axis=1))
        missed = (speakers & ~faces) * np.where(self.interjects[during], 0.5, 1) * ~reacts[:, None]
        return costs, missed.max(axis=1)

    def is_wide(self, set_up: SetUp) -> Bools:
        """Tell on which of a set-up's moments the frame has room for the whole of whoever is looked at."""
        looked_at = set_up.pictures.draws_the_eye(self.speakers[set_up.first : set_up.last + 1])
        return (looked_at & (set_up.pictures.sizes < WHOLE_FIGURE)).any(axis=1)

    def misses_speaker(self, set_up: SetUp, first: int, last: int) -> int:
        """Count the moments, from `first` to before `last`, at which a set-up misses a speaker's face altogether."""
        missed = self.costs_of(set_up)[1][first - set_up.first : last - set_up.first]
        return int(((missed > 0) | (self._reacts & self.speakers.any(axis=1))[first:last]).sum())
