"""Tell which lens would do, where a room leaves the camera no space to back away from its subjects."""

from collections.abc import Sequence

import numpy as np

from ...geometry.arrays import Bools, Floats, Ints, length, unit
from ..goals.size import SizeInFrame
from ..goals.visibility import FRAME_MARGIN, FULLY_VISIBLE
from ..model import Shot
from ..report import Stretch
from .take import Take

USUAL_LENSES = (10, 12, 14, 16, 18, 20, 24, 28, 35, 40, 50, 70, 85, 100, 135, 200, 300, 400)  # millimetres
FRAMING_FAULTS = ("size", "group", "visibility")
LONG_SECONDS = 1.5  # or a third of the shot
MOST_FRAMES = 120  # that are looked at
CURED = 90  # per cent of the frames at fault: a moment's brush with the camera should not decide the lens
AT_EASE = 2.0  # clearances from a wall
CROPPED_ON_PURPOSE = 0.95  # a size


def advised_lens(take: Take, stretches: Sequence[Stretch]) -> int | None:
    """Return the longest usual focal length that frames the subjects as asked from where the camera had to be."""
    shot, guide = take.scene.shot, take.scene.guide
    is_weak = np.zeros(shot.frame_count, dtype=bool)
    for stretch in (stretch for stretch in stretches if stretch.kind in FRAMING_FAULTS):
        is_weak[stretch.first - shot.first_frame : stretch.last - shot.first_frame + 1] = True
    if shot.focal_length is None or not shot.motion.avoid_obstacles or not is_weak.any():
        return None
    frames = np.flatnonzero(is_weak)[:: (stride := 1 + int(is_weak.sum()) // MOST_FRAMES)]
    excess, is_at_fault = _excess(take, frames)
    outwards = take.eyes[frames] - guide.centre[frames]
    way_back = outwards * (excess[:, None] - 1) + guide.clearance * unit(outwards)
    # Also on the level, since the way straight back may lead over the walls.
    eyes, ways = take.eyes[frames, None], way_back[:, None] * [[1, 1, 1], [1, 1, 0]]
    is_walled_in = is_at_fault & take.scene.world.collides(frames, eyes, eyes + ways).any(axis=1)
    # A mount is placed once, so a wall that stops it on one frame keeps it close on all.
    is_cramped = is_walled_in if shot.motion.kind.is_free else is_at_fault & is_walled_in.any()
    if is_cramped.sum() * stride < min(LONG_SECONDS * shot.fps, shot.frame_count / 3):
        return None
    zooms = shot.lens.zoom[frames, 1] / shot.lens.zoom[0, 1] * length(take.rotations[frames, :, 1])
    # The camera has squeezed up to the walls, and would rather not.
    squeeze = 1 + (AT_EASE * guide.clearance - take.gaps[frames]).clip(min=0) / length(outwards)
    longest, usually = np.percentile((shot.focal_length * zooms / excess / squeeze)[is_cramped], [100 - CURED, 50])
    # A camera that cannot fit the subjects anyway lets them come closer than it would with the widest lens.
    longest = max(longest, min(USUAL_LENSES[0], usually))
    widest_now = shot.focal_length * np.exp(shot.motion.zoom_range[0]) if shot.motion.zoom_range else np.inf
    return max((lens for lens in USUAL_LENSES if lens <= longest and lens < widest_now - 0.5), default=None)


def lens_note(shot: Shot, lens: int | None) -> list[str]:
    if lens is None:
        return []
    cure = f"Let it zoom out to {lens} mm." if shot.motion.zoom_range else f"A lens of {lens} mm would do."
    return [f"The lens is too long for the room, so the camera cannot back away far enough. {cure}"]


def _excess(take: Take, frames: Ints) -> tuple[Floats, Bools]:
    """Return by what factor the picture is magnified too much, and whether that is enough to spoil it."""
    shot = take.scene.shot
    cameras = take.cameras(frames)
    too_large, too_wide = np.ones((2, len(frames)))
    sized = [(cameras.group_bounds, shot.goals["group"].wanted, shot.goals["group"].weight)]
    for subject, (low, high) in zip(shot.subjects, cameras.bounds, strict=True):
        sized.append(((low, high), subject.goals["size"].wanted, subject.importance("size")))
        must_fit = (subject.importance("visibility") > 0) & (subject.wanted_in_sight > FULLY_VISIBLE)
        must_fit &= subject.wanted_size < CROPPED_ON_PURPOSE
        # A camera that may turn can centre what fits.
        spans = 2 * np.maximum(high - 0.5, 0.5 - low) if shot.motion.kind.holds_aim else high - low
        too_wide = np.maximum(too_wide, spans[:, 0].max(axis=-1) * must_fit[frames])
    for (low, high), wanted, weight in sized:
        too_large = np.maximum(too_large, (high - low)[:, 0].max(axis=-1) / wanted[frames] * (weight[frames] > 0))
    is_cropped = too_wide > 1
    excess = np.maximum(too_large, np.where(is_cropped, too_wide / (1 - 2 * FRAME_MARGIN), 1))
    return excess, is_cropped | (too_large > 2 - SizeInFrame.weak_below)
