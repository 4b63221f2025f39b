"""A finished camera move with its measures, from which the report is written."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...geometry.arrays import Bools, Floats, Ints, length
from ..scene import CameraBatch, ShotScene

if TYPE_CHECKING:
    from ..goals.base import Goal


@dataclass(frozen=True)
class Take:
    """A move as measured on every frame."""

    scene: ShotScene
    eyes: Floats
    rotations: Floats
    cuts: tuple[int, ...]
    measured: "dict[Goal, Floats]"
    scores: "dict[Goal, Floats]"
    gaps: Floats  # the distance to the nearest solid surface
    offsets: Floats  # the vector from that surface
    crossed: Bools  # the camera passed through a surface on the way to this frame

    def cameras(self, frames: Ints) -> CameraBatch:
        return CameraBatch(self.scene, frames, self.eyes[frames, None], self.rotations[frames, None])

    def names_along(self, frames: Ints, ends: Floats) -> np.ndarray:
        """Name what the camera sees on its way to points (t, 1, k, 3)."""
        return self.scene.world.names(frames, self.eyes[frames, None, None], ends, self.scene.setting)

    def what_held_back(self, frames: Ints, wanted_eyes: Floats | None = None) -> str:
        """Name the likeliest reason, other than an obstacle, why a goal was missed that `wanted_eyes` would meet."""
        shot, guide = self.scene.shot, self.scene.guide
        if guide.freedom[frames].min() < 0.5:
            return "giving way to a pin"
        if guide.stillness.on_frames(guide.stillness.held)[frames].mean() > 0.5:
            return "during a Hold"
        if shot.rough:
            return "keeping to the rough move"
        if not shot.motion.kind.is_free:
            return f"as far as {shot.motion.kind.label} motion allows"
        if (self.scene.confines.violation(frames, self.eyes[frames, None]) > -0.5 * guide.clearance).mean() > 0.5:
            return "held back by the camera's limits"
        earlier = (frames - 1).clip(min=0)
        speed = length(self.eyes[frames] - self.eyes[earlier]) * shot.fps
        turn = length(self.rotations[frames, :, 2] - self.rotations[earlier, :, 2]) * shot.fps
        if np.median(speed) > 0.85 * guide.top_speed:
            return "held back by Top Speed"
        if np.median(turn) > 0.85 * guide.top_turn_rate:
            return "held back by Top Turn Rate"
        if wanted_eyes is not None and self._spoils_picture(frames, wanted_eyes):
            return "giving way to a clean picture"
        if np.median(speed) < 1e-6 * guide.top_speed:
            return "so that the camera can hold still"
        return "giving way to other goals and a smooth move"

    def _spoils_picture(self, frames: Ints, eyes: Floats) -> bool:
        there = CameraBatch(self.scene, frames, eyes[:, None])
        goals = (goal for goal in self.scores if goal.kind.of_picture)
        return any(goal.scores(there).mean() < self.scores[goal][frames].mean() - 0.25 for goal in goals)

    def solid_between(self, frames: Ints, starts: Floats, ends: Floats) -> str:
        """Name the object that most of these lines hit first, or return an empty text."""
        return commonest(self.scene.world.first_hits(frames, starts, ends).names)


def commonest(names: np.ndarray) -> str:
    counts = Counter(name for name in names.ravel() if name)
    return counts.most_common(1)[0][0] if counts else ""
