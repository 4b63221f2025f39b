"""The settings and verdicts of Audit Level and Place Cameras, in metres and radians."""

import math
from enum import IntEnum
from typing import Literal, NamedTuple


class Walker(NamedTuple):
    """The player's size, and how it can move."""

    height: float
    radius: float
    middle: float  # above the feet: the point that zones test and cameras aim at
    step: float
    slope: float
    jump_height: float
    jump_reach: float


class FloorGoals(NamedTuple):
    """How well the player must be seen, and the framing that placed cameras aim for."""

    least_visibility: float = 0.8
    least_size: float = 0.12
    greatest_turn: float = math.radians(135)
    least_area: float = 0.25
    kind: Literal["auto", "panning", "fixed"] = "auto"
    size: float = 0.3
    size_weight: float = 1.0
    pitch: float = math.radians(25)  # downwards
    pitch_weight: float = 1.0
    seed: int = 0


class Verdict(IntEnum):
    """The audit's result for one spot. Where several apply, the highest counts."""

    GOOD = 0
    TOO_SMALL = 1
    OUT_OF_FRAME = 2
    HIDDEN = 3
    CAMERA_IN_WALL = 4
    NO_ZONE = 5
    NOT_REACHED = 6

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()


# In sRGB. They differ in lightness too, for colour-blind users.
COLOURS = {
    Verdict.GOOD: (0.1, 0.7, 0.4),
    Verdict.TOO_SMALL: (0.4, 0.75, 1.0),
    Verdict.OUT_OF_FRAME: (1.0, 0.6, 0.1),
    Verdict.HIDDEN: (0.85, 0.1, 0.1),
    Verdict.CAMERA_IN_WALL: (0.95, 0.45, 0.85),
    Verdict.NO_ZONE: (0.25, 0.2, 0.8),
    Verdict.NOT_REACHED: (0.45, 0.45, 0.45),
}
BARELY_GOOD = (0.95, 0.95, 0.3)
