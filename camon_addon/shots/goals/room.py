"""The goal of leaving a character head room and looking room. `head_room.py` says how much."""

from collections.abc import Iterator

import numpy as np

from ...geometry.arrays import Floats, Ints, unit
from ..head_room import LARGEST_WHOLE_HEAD
from ..review.take import Take
from ..scene import CameraBatch
from .base import Goal, Residual, ramp, soften

ROOM = 150.0  # multiplies the square of each error, in frame units
WORST = 0.12  # the error that scores zero
NOTICED = (0.02, 0.05)  # the head's share of the frame's height: nobody minds where a tiny figure looks
FAULTS = ("the top of the head is cut off", "too much head room", "too little looking room")


class HeadAndLookingRoom(Goal):
    """Measures how far a head is cut at the top, sunk in the frame, and on the side that it looks to."""

    weak_below = 0.5
    weak_seconds = 1.0

    def measure(self, cameras: CameraBatch) -> Floats:
        return np.max([np.zeros((*cameras.eyes.shape[:2], 3)), *self._errors(cameras)], axis=0)

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return ramp(measured.max(axis=-1), WORST, 0)

    def cost_without_rays(self, cameras: CameraBatch) -> Iterator[Residual]:
        for errors in self._errors(cameras):
            yield ROOM * self.weight[cameras.frames], soften(errors, 0.05)

    def why_weak(self, take: Take, frames: Ints) -> str:
        return f"{FAULTS[take.measured[self][frames].mean(axis=0).argmax()]}, {take.what_held_back(frames)}"

    def _errors(self, cameras: CameraBatch) -> Iterator[Floats]:
        """Yield the three errors (t, n, 3) of each character that the artist has not placed."""
        frames, guide = cameras.frames, self.guide
        closeness, is_unplaced = guide.closeness[frames, None], guide.place_is_free[frames, None]
        # One who crosses a still frame has to come to its far side.
        is_followed = ~guide.stillness.on_frames(guide.stillness.held)[frames, None]
        if self.shot.motion.kind.holds_aim:
            is_followed = is_followed & guide.stillness.rests.all()
        for subject, mass in zip(self.shot.subjects, guide.masses[:, frames, None], strict=True):
            if not (head := subject.head) or not (counts := (mass > 0.01) & is_unplaced).any():
                continue
            crown = head.centre[frames] + [0, 0, head.half_height]
            x, y, _ = cameras.project(np.stack([head.centre[frames], crown, subject.centre[frames]], axis=1))
            gaze = np.einsum("tnd,td->tn", unit(cameras.rotations[..., 0]), head.front[frames])
            is_alone = (mass > 0.99) & is_followed
            cut = (y[1] - 0.98) * (closeness < LARGEST_WHOLE_HEAD)
            sunk = (0.48 - y[0]) * is_alone * ramp(closeness, 0.06, 0.12)
            # By the body's middle, since an animal's head is far ahead of it.
            short = (np.tanh(4 * gaze) * (x[2] - 0.5) - 0.015) * is_alone * ramp(closeness, *NOTICED)
            yield np.stack([cut, sunk, short], axis=-1).clip(0, 0.5) * counts[..., None]
