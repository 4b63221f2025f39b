"""Judge an edit as a whole, and change the weights for the next trial by what it lacks."""

from typing import NamedTuple

import numpy as np

from .blocking import Blocking
from .kinds import CLOSE_UP
from .search import SetUp
from .story import Story

PACE_TOLERANCE = np.log(1.13)
SPREADS = (0.52, 0.9)  # of the logarithm of shot lengths
FACES = 0.92  # of the time in which someone speaks
CLOSE_UPS = 0.2  # of the time in which two or more stand together
WIDE_SHOTS = (0.26, 0.56)  # of the whole time
FEWEST_SHOTS = 6  # that can have a rhythm


class Cut(NamedTuple):
    """A set-up that is shown from one moment until another."""

    set_up: SetUp
    first: int
    last: int


class Misfit(NamedTuple):
    """How far an edit is from what is wanted. Each is 0 if it is near enough."""

    too_slow: float
    too_even: float
    too_few_faces: float
    too_few_close_ups: float
    too_wide: float

    @property
    def total(self) -> float:
        return float(np.abs(self) @ (2.5, 1, 3, 1, 2))


class Taste(NamedTuple):
    """The weights of one trial."""

    stretch: float = 1.0  # of all lengths
    contrast: float = 1.5  # between the lengths of wide and of close shots
    missed_speaker: float = 3.0
    closeness: float = 0.0  # what a close-up gains a second
    width: float = 0.0  # what a wide shot costs a second
    rhythm: float = 1.2  # what a length costs that is far from its kind's

    def mended(self, misfit: Misfit, trial: int) -> "Taste":
        pace_step = np.sign(misfit.too_slow) * 0.4 / (1 + trial / 4)
        return Taste(
            self.stretch * np.exp(-pace_step),
            float(np.clip(self.contrast + 0.6 * np.sign(misfit.too_even), 0, 6)),
            min(self.missed_speaker + 1.5 * (misfit.too_few_faces > 0), 9),
            min(self.closeness + 0.25 * (misfit.too_few_close_ups > 0), 1.5),
            float(np.clip(self.width + 0.2 * np.sign(misfit.too_wide), -1, 1.2)),
            # Where the lines alone decide the cuts, more contrast changes nothing.
            self.rhythm * (1.35 if misfit.too_even > 0 and trial >= 2 else 1),
        )


def misfit_of(cuts: list[Cut], story: Story, blocking: Blocking, pace: float) -> Misfit:
    moments = np.array([cut.last - cut.first for cut in cuts])
    slowness, spread = np.log(np.median(moments) / blocking.rate / pace), np.log(moments).std()
    speaking = sum(story.speakers[cut.first : cut.last].any(axis=1).sum() for cut in cuts)
    faces = 1 - sum(story.misses_speaker(*cut) for cut in cuts) / max(speaking, 1)
    standing = [cut.set_up.kind.motion == "STATIC" and len(cut.set_up.framing.mark.who) > 1 for cut in cuts]
    close_ups = moments @ [cut.set_up.kind is CLOSE_UP for cut in cuts] / max(moments @ standing, 1)
    wide = np.concatenate(
        [story.is_wide(each)[first - each.first : last - each.first] for each, first, last in cuts]
    ).mean()
    return Misfit(
        slowness - np.clip(slowness, -PACE_TOLERANCE, PACE_TOLERANCE),
        (np.clip(spread, *SPREADS) - spread) * (len(cuts) >= FEWEST_SHOTS),
        max(0, FACES - faces),
        max(0.0, CLOSE_UPS - float(close_ups)) * (2 * sum(standing) >= FEWEST_SHOTS),
        (wide - np.clip(wide, *WIDE_SHOTS)) * (len(cuts) >= FEWEST_SHOTS),
    )
