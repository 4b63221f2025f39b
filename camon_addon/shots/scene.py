"""The four goals, measured and scored for n cameras at each of t frames. Both solvers and the report use these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import TINY, Bools, Floats, Ints, length, unit
from ..geometry.rays.world import World
from ..geometry.rotations import angles_of, wrap
from .camera_limits import Confines
from .exposure import Exposure, exposure_of
from .framing_guide import Guide
from .model import Shot

SURFACE_TOLERANCE = 0.02  # of a subject's radius: the floor does not hide the soles that rest on it
MOST_SUNK = 0.2  # of a subject's surface: if more is sunk into the ground or water, the report counts it as hidden


@dataclass(frozen=True)
class ShotScene:
    """A shot among its obstacles."""

    shot: Shot
    guide: Guide
    world: World

    @cached_property
    def exposures(self) -> list[Exposure]:
        return [exposure_of(subject, self.world) for subject in self.shot.subjects]

    @cached_property
    def open_centre(self) -> Floats:
        """The guide's centre, moved to the part of the subjects that is in the open: above the water for a wader."""
        pairs = zip(self.exposures, self.shot.subjects, strict=True)
        shifts = np.array([exposure.middle - subject.centre for exposure, subject in pairs])
        return self.guide.centre + np.einsum("st,std->td", self.guide.masses, shifts)

    def counted_points(self, index: int, frames: Ints) -> Bools:
        """The surface points (t, n) that the report expects to see. It forgives only what is a little sunk."""
        is_open = self.exposures[index].points[frames]
        return is_open | (is_open.mean(axis=1, keepdims=True) < 1 - MOST_SUNK)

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

    def transmittance(self, indices: list[int], frames: Ints, eyes: Floats, samples: slice) -> Floats:
        """How much shows (t, n, subjects, samples) of surface points. Subjects go together, to share each obstacle."""
        subjects = [self.shot.subjects[index] for index in indices]
        distances = np.stack([length(eyes - subject.centre[frames, None]) for subject in subjects], axis=-1)
        reach = (1 - SURFACE_TOLERANCE * self.guide.radii[indices] / np.maximum(distances, TINY)).clip(min=0)
        points = np.stack([subject.points[frames, samples] for subject in subjects], axis=1)
        lines = eyes[:, :, None, None], points[:, None], reach[..., None]
        return self.world.transmittance(frames, *lines, np.array(indices)[:, None])

    def visibilities(
        self, indices: list[int], frames: Ints, eyes: Floats, rotations: Floats | None, samples: slice = slice(None)
    ) -> Floats:
        """The shares (t, n, subjects) that show of the surface in the open. Given rotations, it must be in frame."""
        is_open = np.stack([self.exposures[index].points[frames, None, samples] for index in indices], axis=2)
        return _share(self._shown(indices, frames, eyes, rotations, samples), is_open)

    def _shown(
        self, indices: list[int], frames: Ints, eyes: Floats, rotations: Floats | None, samples: slice
    ) -> Floats:
        shown, lens = self.transmittance(indices, frames, eyes, samples), self.shot.lens
        if rotations is not None:
            for column, index in enumerate(indices):
                points = self.shot.subjects[index].points[frames, samples]
                shown[:, :, column] *= lens.in_frame(frames, lens.project(frames, eyes, rotations, points))
        return shown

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
        shown = self._shown([index], frames, eyes, rotations, slice(None))[:, :, 0]
        return {
            "visibility": _share(shown, self.counted_points(index, frames)[:, None]),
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


def _share(shown: Floats, expected: Bools) -> Floats:
    """Of the points along the last axis, which is so short that `sum` would take several times as long."""
    counted = np.einsum("...k->...", ((shown > 0) | expected).view(np.uint8), dtype=np.min_scalar_type(shown.shape[-1]))
    return np.einsum("...k->...", shown).astype(float) / np.maximum(counted, 1)


def score(goal: str, wanted: Floats, measured: Floats) -> Floats:
    """From 0 to 1, where 1 is satisfied."""
    if goal == "visibility":
        return 1 - np.abs(wanted - measured)
    if goal == "size":
        return (1 - np.abs(wanted - measured) / wanted).clip(min=0)
    if goal == "view":
        return (1 - np.abs(wrap(wanted - measured)) / np.pi).prod(axis=-1)
    return (1 - length(wanted - measured) / np.sqrt(2)).clip(min=0)
