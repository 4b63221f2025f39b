"""The four goals, measured and scored for n cameras at each of t frames. Both solvers and the report use these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import TINY, Bools, Floats, Ints, length
from ..geometry.rotations import angles_of, wrap
from ..geometry.world import World
from .guide import Guide
from .model import Shot

SURFACE_TOLERANCE = 0.02  # of a subject's radius: the floor does not hide the soles that rest on it


@dataclass(frozen=True)
class Stage:
    """A shot among its obstacles."""

    shot: Shot
    guide: Guide
    world: World

    @cached_property
    def exposed(self) -> list[Bools]:
        """For each subject, the points (frames, n) that are not sunk into a floor or a stair."""
        frames = np.arange(self.shot.frame_count)
        exposed = []
        for index, subject in enumerate(self.shot.subjects):
            free = ~self.world.hidden(frames, subject.centre[:, None], subject.points, np.ones(1), index)
            # Where most are cut off, it is the centre that is buried: a pillar between the members of a group.
            exposed.append(free | (free.mean(axis=1, keepdims=True) < 0.25))
        return exposed

    def aim(self, frames: Ints, eyes: Floats) -> Floats:
        """Yaw and pitch towards the weighted look-at point."""
        return self.shot.lens.aim(frames, self.guide.centre[frames, None] - eyes, self.guide.screen[frames])

    def unblocked(self, index: int, frames: Ints, eyes: Floats, samples: slice) -> Bools:
        """Lines of sight (t, n, samples) to a subject's surface points."""
        subject = self.shot.subjects[index]
        distance = np.maximum(length(eyes - subject.centre[frames, None]), TINY)
        reach = (1 - SURFACE_TOLERANCE * self.guide.radii[index] / distance).clip(min=0)
        points = subject.points[frames, samples]
        return ~self.world.hidden(frames, eyes[:, :, None], points[:, None], reach[..., None], index)

    def visibility(
        self, index: int, frames: Ints, eyes: Floats, rotations: Floats | None, samples: slice = slice(None)
    ) -> Floats:
        """The share of the surface points that are in frame and unblocked. Without rotations, only unblocked."""
        shown = self.unblocked(index, frames, eyes, samples)
        if rotations is not None:
            lens, points = self.shot.lens, self.shot.subjects[index].points[frames, samples]
            shown &= lens.in_frame(frames, lens.project(frames, eyes, rotations, points))
        counted = shown | self.exposed[index][frames, None, samples]
        return np.count_nonzero(shown, axis=-1) / np.maximum(np.count_nonzero(counted, axis=-1), 1)

    def bounds(self, index: int, frames: Ints, eyes: Floats, rotations: Floats) -> tuple[Floats, Floats]:
        """The corners (t, n, 2) of a subject's bounds on screen."""
        return self.shot.lens.project(frames, eyes, rotations, self.shot.subjects[index].outline[frames]).bounds()

    def measure(self, index: int, frames: Ints, eyes: Floats, rotations: Floats) -> dict[str, Floats]:
        """Every goal's measure for one subject, in the units of its wanted value."""
        subject = self.shot.subjects[index]
        low, high = self.bounds(index, frames, eyes, rotations)
        return {
            "visibility": self.visibility(index, frames, eyes, rotations),
            "size": (high - low).max(axis=-1),
            "view": np.stack(angles_of((eyes - subject.centre[frames, None]) @ subject.axes[frames]), axis=-1),
            "position": (low + high) / 2,
        }


def score(goal: str, wanted: Floats, measured: Floats) -> Floats:
    """From 0 to 1, where 1 is satisfied."""
    if goal == "visibility":
        return 1 - np.abs(wanted - measured)
    if goal == "size":
        return (1 - np.abs(wanted - measured) / wanted).clip(min=0)
    if goal == "view":
        return (1 - np.abs(wrap(wanted - measured)) / np.pi).prod(axis=-1)
    return (1 - length(wanted - measured) / np.sqrt(2)).clip(min=0)
