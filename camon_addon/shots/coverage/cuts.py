"""What a cut from one picture to another costs, by the rules of continuity."""

import numpy as np

from ...geometry.arrays import Bools, Floats, length, unit
from ...geometry.rotations import across
from .blocking import Blocking
from .pictures import IN_VIEW, Pictures

BROKEN = 200.0  # a jump cut, a crossed line or reversed travel. It is finite, since a scene may leave no other way.
JARRING = 1.5  # the same for someone who is not the one looked at
REPEATED = 2.5  # from a character alone to the same, and twice that at the same size
# A little more than the rules ask, since the picture is known only at moments.
LEAST_ANGLE, LEAST_SIZE_CHANGE = np.radians(33), np.log(1.45)
ON_THE_LINE = 0.06  # the sine of a camera's angle to it
LINE_REACH = 2.6  # body heights: characters farther apart have no line between them
ACROSS_FRAME = 0.25  # of a heading: less is towards the camera or away


def cut_costs(blocking: Blocking, moment: int, before: Pictures, after: Pictures, speakers: Bools) -> Floats:
    """Return the cost (before, after) of cutting at a moment. The pictures have a row for each camera."""
    places, sides = blocking.places[moment], (before, after)
    seen = [each.shown > IN_VIEW for each in sides]
    # Someone may begin or stop speaking right at the cut.
    leads = [each.draws_the_eye(speakers) | each.draws_the_eye(~speakers & speakers) for each in sides]

    towards = [unit(each.eyes[:, None] - places) for each in sides]
    is_as_large = np.abs(np.log(before.sizes[:, None] / after.sizes)) < LEAST_SIZE_CHANGE
    is_alike = is_as_large & (np.einsum("acd,bcd->abc", *towards) > np.cos(LEAST_ANGLE))
    broken = (is_alike & leads[0][:, None] & leads[1]).any(axis=2)
    jarring = (is_alike & seen[0][:, None] & seen[1]).any(axis=2)
    alone = [each & (each.sum(axis=1, keepdims=True) == 1) for each in seen]
    repeats = ((1 + is_as_large) * (alone[0][:, None] & alone[1])).max(axis=2)

    lines = (places[:, None] - places) * [1, 1, 0]
    normals = across(lines)[0] * ((length(lines) > 0) & (length(lines) < LINE_REACH * blocking.height))[..., None]
    middles = (places[:, None] + places) / 2
    old, new = (
        np.einsum("nabd,abd->nab", unit((each.eyes[:, None, None] - middles) * [1, 1, 0]), normals) for each in sides
    )

    def crosses(pairs_before: Bools, pairs_after: Bools) -> Bools:
        return _opposed(old * pairs_before, new * pairs_after, ON_THE_LINE)

    broken |= crosses(*(each[:, None] & each[..., None] for each in seen))
    broken |= crosses(leads[0][..., None], leads[1][:, None])
    jarring |= crosses(seen[0][..., None], seen[1][:, None])
    broken |= _opposed(before.heading * seen[0], after.heading * seen[1], ACROSS_FRAME)
    return (BROKEN * broken + JARRING * jarring + REPEATED * repeats).astype(np.float32)


def _opposed(first: Floats, second: Floats, least: float) -> Bools:
    """Tell for each pair of rows whether they clearly have opposite signs in some column."""
    first, second = first.reshape(len(first), -1), second.reshape(len(second), -1)
    return 1.0 * np.hstack([first > least, first < -least]) @ np.hstack([second < -least, second > least]).T > 0
