"""An audit as plain data: its summary, its JSON, and its colours."""

import math
from typing import NamedTuple

import numpy as np

from ...geometry.arrays import Floats
from ...levels.problem import Problem
from ..model import BARELY_GOOD, COLOURS, Verdict

FORMAT, VERSION = "camon-audit", 1


def percent(share: float) -> str:
    """Return a share of the floor as text. It is rounded down, so that 100% means all of it."""
    return f"{math.floor(1000 * share + 1e-9) / 10}%"


class AuditReport(NamedTuple):
    """The result of Audit Level. Areas are in square metres."""

    problems: list[Problem]
    reached_area: float
    unreached_area: float
    good_share: float  # of the floor that was reached
    areas: dict[str, float]  # by verdict
    grid: float
    notes: tuple[str, ...] = ()

    def summary(self) -> str:
        reached = f"{percent(self.good_share)} of {self.reached_area:.0f} m² is well seen."
        rest = f"Not reached: {self.unreached_area:.0f} m². Problems: {len(self.problems)}."
        return " ".join([reached, rest, *self.notes])

    def as_json(self) -> dict[str, object]:
        problems = [
            problem._asdict() | {"place": problem.place and dict(zip("xyz", problem.place, strict=True))}
            for problem in self.problems
        ]
        return {"format": FORMAT, "version": VERSION, **self._asdict(), "problems": problems}


def colours_of(verdicts: Floats, visibility: Floats, least_visibility: float) -> Floats:
    """Return each spot's colour. Good floor turns yellow as visibility falls to the least allowed."""
    colours = np.array([COLOURS[verdict] for verdict in Verdict])[verdicts]
    strain = ((1 - visibility) / max(1 - least_visibility, 1e-6)).clip(0, 1) * (verdicts == Verdict.GOOD)
    return colours + strain[:, None] * (BARELY_GOOD - colours)
