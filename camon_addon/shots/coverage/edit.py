"""Cut set-ups together by semi-Markov dynamic programming, after Galvane, Ronfard, Lino and Christie."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Floats, Ints
from .blocking import Blocking
from .cuts import BROKEN, cut_costs
from .kinds import CLOSE_UP
from .pictures import Pictures
from .search import SetUp
from .story import Story
from .taste import Cut, Taste, misfit_of

SHORTEST_SECONDS = 1.0
LONGEST = 3.5  # paces
OVERSTAYING = 1.5  # a second, for which a shot is longer than that
WANTED_LENGTHS = (0.3, 3.2)  # paces, however far the trials go
SPREAD = 0.75  # of the logarithm of shot lengths, as in feature films
CUT = 0.6
ON_INTERJECTION = 2.5  # a cut to the one who only interjects
STRANGER = 0.8  # a second, for a set-up where the edit already has one of that kind on those characters
TRIALS = 14


class Gap(NamedTuple):
    """Moments to fill, with the pictures of any locked shots on both sides."""

    first: int
    last: int
    before: Pictures | None = None
    after: Pictures | None = None


class Editor:
    """Knows what each set-up and each cut costs at each moment."""

    def __init__(self, blocking: Blocking, set_ups: Sequence[SetUp], story: Story) -> None:
        self._blocking, self._set_ups, self._story = blocking, set_ups, story
        self._firsts, self._lasts = np.array([(each.first, each.last) for each in set_ups]).T
        self._starts = np.cumsum(np.append(0, self._lasts + 1 - self._firsts))[:-1] - self._firsts
        # All set-ups' moments, one after the other.
        self._pictures = Pictures(*map(np.concatenate, zip(*(each.pictures for each in set_ups), strict=True)))
        self._costs, self._missed = map(np.concatenate, zip(*map(story.costs_of, set_ups), strict=True))
        self._is_wide = np.concatenate([story.is_wide(each) for each in set_ups])
        self._lengths = np.array([each.kind.length for each in set_ups])
        self._single_of = np.array([each.framing.featured[0] if each.kind.is_single else -1 for each in set_ups])
        self._cuts: dict[int, Floats] = {}

    def edit(self, gaps: Sequence[Gap], pace: float) -> Work[list[Cut]]:
        """`pace` is the wanted median length, in seconds."""
        for moment in (moment for gap in gaps for moment in range(gap.first + 1, gap.last)):
            if moment % 50 == 0:
                yield Progress(0.3 * moment / len(self._blocking.frames), "Cutting")
            self._cuts[moment] = self._cut_costs(moment)
        taste, strangers, tried = Taste(), np.zeros(len(self._set_ups), dtype=bool), []
        for trial in range(TRIALS):
            yield Progress(0.3 + 0.7 * trial / TRIALS, "Cutting")
            rates = self._rates(taste) + STRANGER * np.repeat(strangers, self._lasts + 1 - self._firsts)
            cuts = [cut for gap in gaps for cut in self._fill(gap, rates, pace, taste)]
            misfit = misfit_of(cuts, self._story, self._blocking, pace)
            tried.append((misfit.total + 0.002 * abs(trial - 1), cuts))
            if misfit.total == 0 and trial > 0:
                break
            taste, strangers = taste.mended(misfit, trial), self._strangers_to(cuts)
        return min(tried, key=lambda each: each[0])[1]

    def _rates(self, taste: Taste) -> Floats:
        """Return what each set-up costs a second, on each of its moments."""
        is_close = np.repeat([each.kind is CLOSE_UP for each in self._set_ups], self._lasts + 1 - self._firsts)
        return (
            self._costs + taste.missed_speaker * self._missed - taste.closeness * is_close + taste.width * self._is_wide
        )

    def _strangers_to(self, cuts: list[Cut]) -> Bools:
        """Tell which set-ups have a rival: one of their kind, at their time, which the edit shows for longer."""
        shown, strangers = Counter[SetUp](), np.zeros(len(self._set_ups), dtype=bool)
        for cut in cuts:
            shown[cut.set_up] += cut.last - cut.first
        roles = np.array([hash((each.kind.intimacy, each.framing.featured)) for each in self._set_ups])
        middles = (self._firsts + self._lasts) // 2
        for set_up, _ in shown.most_common():
            if not strangers[row := self._set_ups.index(set_up)] and set_up.kind.motion == "STATIC":
                strangers |= (roles == roles[row]) & (middles >= set_up.first) & (middles <= set_up.last)
                strangers[row] = False
        return strangers

    def choices(self, gap: Gap) -> list[SetUp]:
        """Return the set-ups that can fill a gap alone, best first."""
        rows = np.flatnonzero((self._firsts <= gap.first) & (self._lasts >= gap.last))
        if not len(rows):
            return []
        during = self._starts[rows, None] + np.arange(gap.first, gap.last + 1)
        costs = self._rates(Taste())[during].sum(axis=1) / self._blocking.rate
        costs += np.minimum(self._into(gap, rows) + self._out_of(gap, rows), 2.0)
        return [self._set_ups[row] for row in rows[np.argsort(costs, kind="stable")]]

    def _showing(self, moment: int) -> Ints:
        """Return the set-ups that can be shown from this moment to the next."""
        return np.flatnonzero((self._firsts <= moment) & (self._lasts > moment))

    def _at(self, moment: int, rows: Ints) -> Pictures:
        return self._pictures.at(self._starts[rows] + moment)

    def _between(self, moment: int, before: Pictures, after: Pictures) -> Floats:
        speakers = self._story.speakers[max(0, moment - 1) : moment + 1].any(axis=0)
        return cut_costs(self._blocking, moment, before, after, speakers)

    def _cut_costs(self, moment: int) -> Floats:
        before, after = self._showing(moment - 1), self._showing(moment)
        costs = CUT + self._between(moment, self._at(moment, before), self._at(moment, after))
        interjects = np.append(self._story.interjects[moment : moment + self._blocking.moments(0.5)].any(axis=0), False)
        return costs + ON_INTERJECTION * interjects[self._single_of[after]] + 10 * BROKEN * (before[:, None] == after)

    def _into(self, gap: Gap, rows: Ints) -> Floats:
        return self._between(gap.first, gap.before, self._at(gap.first, rows))[0] if gap.before else np.zeros(len(rows))

    def _out_of(self, gap: Gap, rows: Ints) -> Floats:
        return self._between(gap.last, self._at(gap.last, rows), gap.after)[:, 0] if gap.after else np.zeros(len(rows))

    def _fill(self, gap: Gap, rates: Floats, pace: float, taste: Taste) -> list[Cut]:
        """The state is the set-up that is running, and for how many moments it has been."""
        blocking, ages = self._blocking, self._blocking.moments(LONGEST * pace)
        seconds = blocking.frames / blocking.scene.shot.fps
        wanted = pace * np.clip(taste.stretch * self._lengths[:, None] ** taste.contrast, *WANTED_LENGTHS)
        totals, starts = np.full((len(self._set_ups), ages), np.inf), np.zeros((len(self._set_ups), ages), dtype=int)
        entries, exits = {}, {}  # by moment: the set-up before each that begins, and the start of each that ends
        rows, ended = np.zeros(0, int), np.zeros(0)
        for moment in range(gap.first, gap.last):
            before, rows = rows, self._showing(moment)
            if moment == gap.first:
                entering = self._into(gap, rows)
            else:
                ways = ended[:, None] + self._cuts[moment]
                entering, entries[moment] = ways.min(axis=0), (rows, before[ways.argmin(axis=0)])
            own, since = totals[rows], starts[rows]
            keeps_oldest = own[:, -1] < own[:, -2]
            own[keeps_oldest, -2], since[keeps_oldest, -2] = own[keeps_oldest, -1], since[keeps_oldest, -1]
            own, since = np.roll(own, 1, axis=1), np.roll(since, 1, axis=1)
            own[:, 0], since[:, 0] = entering, moment
            here = self._starts[rows] + moment
            own += ((rates[here] + rates[here + 1]) / 2 * (seconds[moment + 1] - seconds[moment]))[:, None]
            own[:, -1] += OVERSTAYING / blocking.rate
            totals[rows], starts[rows] = own, since
            lengths = seconds[moment + 1] - seconds[since]
            misses = np.log(lengths.clip(1e-3, LONGEST * pace) / wanted[rows]) / SPREAD
            whole = own + taste.rhythm * misses**2 / 2 + 5 * BROKEN * (lengths < SHORTEST_SECONDS - 1e-6)
            ended, exits[moment + 1] = whole.min(axis=1), (rows, since[np.arange(len(rows)), whole.argmin(axis=1)])
        ended = ended + self._out_of(gap, rows)
        row, last, cuts = rows[ended.argmin()], gap.last, []
        while last > gap.first:
            first = _lookup(exits[last], row)
            cuts.append(Cut(self._set_ups[row], first, last))
            row, last = _lookup(entries[first], row) if first > gap.first else row, first
        return cuts[::-1]


def _lookup(table: tuple[Ints, Ints], row: int) -> int:
    return int(table[1][np.searchsorted(table[0], row)])
