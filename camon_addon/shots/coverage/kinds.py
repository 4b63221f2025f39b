"""The table of the kinds of set-up. Lengths are in body heights, and angles in degrees."""

from dataclasses import dataclass, replace
from typing import Literal

ALL_ROUND = tuple(range(-172, 180, 15))


def _both_sides(*degrees: float) -> tuple[float, ...]:
    return tuple(side * each for side in (-1, 1) for each in degrees)


@dataclass(frozen=True, kw_only=True)
class SetUpKind:
    """How a kind of set-up frames its subjects, and where its camera may be."""

    label: str
    motion: Literal["STATIC", "PAN", "FREE"] = "STATIC"
    part: Literal["WHOLE", "UPPER", "HEAD"] = "WHOLE"
    intimacy: float  # from 0 for a wide shot to 1 for a close-up
    lens: float  # that suits it, in millimetres on a 36 mm sensor
    frame_height: float  # at the subjects, unless their heads or their spread need more
    eye_line: float  # where the heads are, from the bottom of the frame
    looking_room: float = 0.07  # of the frame's width
    length: float  # of its shots, in paces
    distances: tuple[float, ...]
    angles: tuple[float, ...] = ALL_ROUND  # from where the first subject looks, or from the line to their partner
    rises: tuple[float, ...] = (-2, 7)
    largest_head: float = 0.3  # of the frame's height
    is_single: bool = False  # it features one character, who may have a partner
    is_over_shoulder: bool = False  # its distances count from the partner


MASTER = SetUpKind(
    label="Master",
    intimacy=0,
    lens=32,
    frame_height=1.75,
    eye_line=0.7,
    length=1.5,
    distances=(1.8, 2.4, 3.2, 4.2, 5.4),
)
TWO_SHOT = SetUpKind(
    label="Two-Shot",
    part="UPPER",
    intimacy=0.35,
    lens=45,
    frame_height=0.85,
    eye_line=0.72,
    looking_room=0.04,
    length=1.4,
    distances=(1.3, 1.7, 2.2, 2.9, 3.8),
)
OVER_THE_SHOULDER = SetUpKind(
    label="Over the Shoulder",
    part="HEAD",
    intimacy=0.65,
    lens=65,
    frame_height=0.52,
    eye_line=0.66,
    looking_room=0.14,
    length=1.0,
    distances=(0.6, 0.8, 1.05, 1.4, 1.9),
    angles=_both_sides(8, 10, 12, 14, 16, 18, 21, 24),
    rises=(-4, 0, 4),
    is_single=True,
    is_over_shoulder=True,
)
MEDIUM = SetUpKind(
    label="Medium",
    part="UPPER",
    intimacy=0.65,
    lens=50,
    frame_height=0.62,
    eye_line=0.74,
    looking_room=0.1,
    length=0.9,
    distances=(0.9, 1.2, 1.5, 1.9),
    angles=_both_sides(22, 28, 34, 40, 47, 54, 62),
    is_single=True,
)
CLOSE_UP = replace(
    MEDIUM,
    label="Close-Up",
    part="HEAD",
    intimacy=1,
    lens=70,
    frame_height=0,
    eye_line=0.6,
    length=0.65,
    distances=(0.6, 0.8, 1.05, 1.4),
    rises=(-1, 5),
    largest_head=0.5,
)
PAN = SetUpKind(
    label="Pan",
    motion="PAN",
    intimacy=0.05,
    lens=40,
    frame_height=1.7,
    eye_line=0.7,
    length=1.5,
    distances=(1.7, 2.3, 3, 4, 5.2),
    rises=(0,),
)
TRACKING = replace(
    PAN,
    label="Tracking",
    motion="FREE",
    intimacy=0.15,
    lens=35,
    frame_height=1.45,
    eye_line=0.78,
    distances=(1.3, 1.8, 2.5, 3.3),
    rises=(-3,),
)
WALK_AND_TALK = replace(
    TRACKING,
    label="Walk and Talk",
    part="UPPER",
    intimacy=0.45,
    lens=40,
    frame_height=0.8,
    eye_line=0.72,
    distances=(0.9, 1.2, 1.6, 2.2),
    rises=(-1,),
)

FOR_WALKS = (PAN, TRACKING, WALK_AND_TALK)
FOR_SINGLES = (MEDIUM, CLOSE_UP)
