"""The table of the kinds of set-up. Lengths are in body heights, and angles in degrees."""

from dataclasses import dataclass
from typing import Literal

ALL_ROUND = tuple(range(-172, 180, 15))


def _both_sides(*degrees: float) -> tuple[float, ...]:
    return tuple(side * each for side in (-1, 1) for each in degrees)


@dataclass(frozen=True)
class SetUpKind:
    """How a kind of set-up frames its subjects, and where its camera may be."""

    label: str
    motion: Literal["STATIC", "PAN", "FREE"]
    part: Literal["WHOLE", "UPPER", "HEAD"]
    intimacy: float  # from 0 for a wide shot to 1 for a close-up
    frame_height: float  # at the subjects, unless their heads or their spread need more
    eye_line: float  # where the heads are, from the bottom of the frame
    looking_room: float  # of the frame's width
    length: float  # of its shots, in paces
    distances: tuple[float, ...]
    angles: tuple[float, ...] = ALL_ROUND  # from where the first subject looks, or from the line to their partner
    rises: tuple[float, ...] = (-2, 7)
    largest_head: float = 0.3  # of the frame's height
    is_single: bool = False  # it features one character, who may have a partner
    is_over_shoulder: bool = False  # its distances count from the partner


SINGLE_ANGLES = _both_sides(22, 28, 34, 40, 47, 54, 62)
MASTER = SetUpKind("Master", "STATIC", "WHOLE", 0, 1.75, 0.7, 0.06, 1.5, (1.8, 2.4, 3.2, 4.2, 5.4), rises=(-2, 9))
TWO_SHOT = SetUpKind("Two-Shot", "STATIC", "UPPER", 0.35, 0.85, 0.72, 0.04, 1.4, (1.3, 1.7, 2.2, 2.9, 3.8))
OVER_THE_SHOULDER = SetUpKind(
    *("Over the Shoulder", "STATIC", "HEAD", 0.6, 0.52, 0.66, 0.14, 1.0, (0.6, 0.8, 1.05, 1.4, 1.9)),
    angles=_both_sides(8, 10, 12, 14, 16, 18, 21, 24),
    rises=(0, 4),
    is_single=True,
    is_over_shoulder=True,
)
MEDIUM = SetUpKind(
    "Medium", "STATIC", "UPPER", 0.7, 0.68, 0.74, 0.1, 0.9, (0.9, 1.2, 1.6, 2.1), SINGLE_ANGLES, is_single=True
)
CLOSE_UP = SetUpKind(
    *("Close-Up", "STATIC", "HEAD", 1, 0, 0.6, 0.1, 0.65, (0.6, 0.8, 1.05, 1.4), SINGLE_ANGLES),
    rises=(-1, 5),
    largest_head=0.5,
    is_single=True,
)
PAN = SetUpKind("Pan", "PAN", "WHOLE", 0.05, 1.7, 0.7, 0.07, 1.5, (1.7, 2.3, 3, 4, 5.2), rises=(0,))
TRACKING = SetUpKind("Tracking", "FREE", "WHOLE", 0.15, 1.45, 0.78, 0.07, 1.5, (1.3, 1.8, 2.5, 3.3), rises=(-3,))
WALK_AND_TALK = SetUpKind(
    "Walk and Talk", "FREE", "UPPER", 0.45, 0.8, 0.72, 0.07, 1.4, (0.9, 1.2, 1.6, 2.2), rises=(-1,)
)

FOR_WALKS = (PAN, TRACKING, WALK_AND_TALK)
FOR_SINGLES = (MEDIUM, CLOSE_UP)
