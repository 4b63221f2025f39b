"""The four goals, measured and scored for n cameras at each of t frames. Both solvers and the report use these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import TINY, Bools, Floats, Ints, length, unit
from ..geometry.rotations import angles_of, wrap
from ..geometry.world import World
from .confines import Confines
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

    @cached_property
    def confines(self) -> Confines:
        return Confines(self.shot, self.guide, self.world.caster)

    def aim(self, frames: Ints, eyes: Floats) -> Floats:
        """Aims (t, n, 2 or 3) towards the weighted look-at point, zoomed to make up for the distance if allowed."""
        shot, guide = self.shot, self.guide
        # Directions, not points: a near subject takes up more of the view than its place suggests.
        directions = [unit(subject.focus_point[frames, None] - eyes) for subject in shot.subjects]
        towards = np.einsum("st,stnd->tnd", guide.masses[:, frames], directions)
        screen = guide.screen[frames, None]
        if shot.motion.zoom_range is None:
            return shot.lens.aim(frames, towards, screen)
        away = length(guide.centre[frames, None] - eyes) / guide.distance[frames, None]
        zoom = np.log(away + TINY).clip(*shot.motion.zoom_range)[..., None]
        centre = shot.lens.centre[frames, None]
        return np.concatenate([shot.lens.aim(frames, towards, centre + (screen - centre) / np.exp(zoom)), zoom], -1)

    def unblocked(self, indices: list[int], frames: Ints, eyes: Floats, samples: slice) -> Bools:
        """Lines of sight (t, n, subjects, samples) to surface points. Subjects go together, to share each obstacle."""
        subjects = [self.shot.subjects[index] for index in indices]
        distances = np.stack([length(eyes - subject.centre[frames, None]) for subject in subjects], axis=-1)
        reach = (1 - SURFACE_TOLERANCE * self.guide.radii[indices] / np.maximum(distances, TINY)).clip(min=0)
        points = np.stack([subject.points[frames, samples] for subject in subjects], axis=1)
        lines = eyes[:, :, None, None], points[:, None], reach[..., None]
        return ~self.world.hidden(frames, *lines, np.array(indices)[:, None])

    def visibilities(
        self, indices: list[int], frames: Ints, eyes: Floats, rotations: Floats | None, samples: slice = slice(None)
    ) -> Floats:
        """The shares (t, n, subjects) of surface points that are unblocked and, given rotations, in frame."""
        shown, lens = self.unblocked(indices, frames, eyes, samples), self.shot.lens
        if rotations is not None:
            for column, index in enumerate(indices):
                points = self.shot.subjects[index].points[frames, samples]
                shown[:, :, column] &= lens.in_frame(frames, lens.project(frames, eyes, rotations, points))
        counted = shown | np.stack([self.exposed[index][frames, None, samples] for index in indices], axis=2)
        return _count(shown) / np.maximum(_count(counted), 1)

    def bounds(self, index: int, frames: Ints, eyes: Floats, rotations: Floats) -> tuple[Floats, Floats]:
        """The corners (t, n, 2) of a subject's bounds on screen."""
        return self.shot.lens.project(frames, eyes, rotations, self.shot.subjects[index].outline[frames]).bounds()

    def place(self, index: int, frames: Ints, eyes: Floats, rotations: Floats, bounds: tuple[Floats, Floats]) -> Floats:
        """Where a subject is in the frame: the centre of its `bounds`, or its anchor."""
        anchor = self.shot.subjects[index].anchor
        if anchor is not None:
            bounds = self.shot.lens.project(frames, eyes, rotations, anchor[frames, None]).bounds()
        return (bounds[0] + bounds[1]) / 2

    def group_bounds(self, frames: Ints, bounds: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        """The corners round all subjects that count, from each one's own."""
        counts = np.array([self.guide.masses[index, frames] > 1e-3 for index in range(len(bounds))])[..., None, None]
        lows, highs = np.array(bounds).swapaxes(0, 1)
        return np.where(counts, lows, np.inf).min(axis=0), np.where(counts, highs, -np.inf).max(axis=0)

    def measure(self, index: int, frames: Ints, eyes: Floats, rotations: Floats) -> dict[str, Floats]:
        """Every goal's measure for one subject, in the units of its wanted value."""
        subject = self.shot.subjects[index]
        low, high = self.bounds(index, frames, eyes, rotations)
        return {
            "visibility": self.visibilities([index], frames, eyes, rotations)[..., 0],
            "size": (high - low).max(axis=-1),
            "view": np.stack(angles_of((eyes - subject.centre[frames, None]) @ subject.axes[frames]), axis=-1),
            "position": self.place(index, frames, eyes, rotations, (low, high)),
        }

    def group_score(self, frames: Ints, eyes: Floats, rotations: Floats) -> Floats:
        """The size score of all subjects together, times the share of their bounds that is in frame."""
        bounds = [self.bounds(index, frames, eyes, rotations) for index in range(len(self.shot.subjects))]
        low, high = self.group_bounds(frames, bounds)
        inside = ((high.clip(0, 1) - low.clip(0, 1)) / (high - low + TINY)).prod(axis=-1)
        return inside * score("size", self.shot.group.wanted[frames, None], (high - low).max(axis=-1))


def _count(flags: Bools) -> Ints:
    """Along the last axis, which is so short that `count_nonzero` would take several times as long."""
    return np.einsum("...k->...", flags.view(np.uint8), dtype=np.min_scalar_type(flags.shape[-1]))


def score(goal: str, wanted: Floats, measured: Floats) -> Floats:
    """From 0 to 1, where 1 is satisfied."""
    if goal == "visibility":
        return 1 - np.abs(wanted - measured)
    if goal == "size":
        return (1 - np.abs(wanted - measured) / wanted).clip(min=0)
    if goal == "view":
        return (1 - np.abs(wrap(wanted - measured)) / np.pi).prod(axis=-1)
    return (1 - length(wanted - measured) / np.sqrt(2)).clip(min=0)
