"""A shot's holds: the stretches in which its camera neither moves nor turns."""

from ....core.errors import CamOnError
from ....shots.report import frames_label
from ...data.keys.keyframes import Span
from ...data.units import frame_rate
from ...data.versions import stamp
from ...properties.access import scene_of
from ...properties.shot import CamOnShot
from ...properties.shot_queries import frame_range

NEW_HOLD_SECONDS = 2


def add_hold(shot: CamOnShot, frame: int) -> None:
    first, last = frame_range(shot)
    if not first <= frame < last:
        raise CamOnError(
            f"A hold cannot start on frame {frame}. Go to a frame of {shot.name} before its last: "
            f"it has {frames_label(first, last)}."
        )
    hold = stamp(stamp(shot).holds.add())
    hold.frame_start, hold.frame_end = frame, min(frame + round(NEW_HOLD_SECONDS * frame_rate(scene_of(shot))), last)
    shot.holds.move(len(shot.holds) - 1, sum(other.frame_start < frame for other in shot.holds))


def holds_in(shot: CamOnShot, span: Span) -> tuple[tuple[int, int], ...]:
    """Return the first and last index of each still stretch in the span. Holds that overlap or touch become one."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted((hold.frame_start, hold.frame_end) for hold in shot.holds):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    clipped = ((max(start, span.first) - span.first, min(end, span.last) - span.first) for start, end in merged)
    return tuple((first, last) for first, last in clipped if first < last)
