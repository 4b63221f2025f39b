"""The stored settings of Cover Scene: the cast, who speaks when, and the pace."""

from ..data.fields import FIXED, active_field, amount_field, int_field, list_field, object_field, text_field
from ..data.versions import Versioned

SHORTEST_PACE, LONGEST_PACE = 1.5, 30


class CamOnCastMember(Versioned):
    """A character that Cover Scene films."""

    object = object_field("Character", "The character, with its children")


class CamOnLine(Versioned):
    """One line of dialogue."""

    speaker = object_field("Speaker", "Who speaks. They must be in the cast")
    text = text_field(name="Words", description="What is said. It only helps you to find the line")
    frame_start = int_field(name="Start", description="The frame on which they begin to speak", options=FIXED)
    frame_end = int_field(name="End", description="The last frame of the line", options=FIXED)


class CamOnCoverage(Versioned):
    """What Cover Scene needs to know."""

    cast = list_field(CamOnCastMember, "Cast", "The characters to film. The first is the main one")
    active_member = active_field("Character")
    lines = list_field(CamOnLine, "Lines", "Who speaks when")
    active_line = active_field("Line")
    pace = amount_field(
        "Pace",
        "The median length of a shot",
        4,
        subtype="TIME_ABSOLUTE",
        min=SHORTEST_PACE,
        max=LONGEST_PACE,
        soft_max=10,
    )


CLASSES = (CamOnCastMember, CamOnLine, CamOnCoverage)
