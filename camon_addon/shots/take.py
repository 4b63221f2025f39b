"""A finished camera move with its measures, from which the report is written."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..geometry.arrays import Bools, Floats, Ints, length
from .scene import ShotScene

if TYPE_CHECKING:
    from .goals.base import Goal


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

    def what_held_back(self, frames: Ints) -> str:
        """Name the likeliest reason, other than an obstacle, why a goal was missed on these frames."""
        shot, guide = self.scene.shot, self.scene.guide
        if guide.freedom[frames].min() < 0.5:
            return "giving way to a pin"
        if not shot.motion.kind.is_free:
            return f"as far as {shot.motion.kind.name.title()} motion allows"
        if (self.scene.confines.violation(frames, self.eyes[frames, None]) > -0.5 * guide.clearance).mean() > 0.5:
            return "held back by the camera's limits"
        earlier = (frames - 1).clip(min=0)
        speed = length(self.eyes[frames] - self.eyes[earlier]) * shot.fps
        turn = length(self.rotations[frames, :, 2] - self.rotations[earlier, :, 2]) * shot.fps
        if np.median(speed) > 0.85 * guide.top_speed:
            return "held back by Top Speed"
        if np.median(turn) > 0.85 * guide.top_turn_rate:
            return "held back by Top Turn Rate"
        return "giving way to other goals and a smooth move"

    def solid_between(self, frames: Ints, starts: Floats, ends: Floats) -> str:
        """Name the object that most of these lines hit first, or return an empty text."""
        return commonest(self.scene.world.first_hits(frames, starts, ends).names)


def commonest(names: np.ndarray) -> str:
    counts = Counter(name for name in names.ravel() if name)
    return counts.most_common(1)[0][0] if counts else ""
