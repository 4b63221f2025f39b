"""A shot among its obstacles, and what cameras placed there see."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..geometry.arrays import TINY, Bools, Floats, Ints, length, unit
from ..geometry.lens import Projection, view_axes
from ..geometry.rays.world import World
from .camera_limits import AllowedSpace
from .depth_map import DepthMap, depth_map_of
from .exposure import Exposure, exposure_of
from .framing_guide import Guide, make_guide
from .goals import SHOT_GOALS, SUBJECT_GOALS
from .model import Shot

if TYPE_CHECKING:
    from .goals.base import Goal

SURFACE_TOLERANCE = 0.02  # of a subject's radius: the floor does not hide the soles that rest on it
ARMS_REACH = 3.5  # times the geometric mean of a head's and a body's radius
MOST_SUNK = 0.2  # of a subject's surface: if more is sunk into the ground or water, the report counts it as hidden


@dataclass(frozen=True)
class ShotScene:
    """A shot with its framing guide and its obstacles. Every solver starts from one."""

    shot: Shot
    guide: Guide
    world: World

    def with_shot(self, shot: Shot, guide: Guide | None = None) -> "ShotScene":
        """Return the same subjects and obstacles under other goals."""
        other = ShotScene(shot, guide or make_guide(shot), self.world)
        if "exposures" in vars(self):  # they take many rays, and no goal changes them
            vars(other)["exposures"] = self.exposures
        return other

    @cached_property
    def goals(self) -> "list[Goal]":
        """The goals to measure and weigh: each subject's in turn, then those of the whole shot."""
        owned = [(kind, index) for index in range(len(self.shot.subjects)) for kind in SUBJECT_GOALS]
        owned += [(kind, 0) for kind in SHOT_GOALS]
        goals = [kind.load()(kind, self.shot, self.guide, index) for kind, index in owned]
        return [goal for goal in goals if goal.is_needed_when_off or goal.weight.any()]

    @cached_property
    def setting(self) -> Bools:
        """The obstacles that the picture goals cast rays at: not the filmed subjects, nor bystanders, who cost many."""
        chosen = self.world.showing([index for index, each in enumerate(self.shot.subjects) if each.weight.any()])
        for head in self.shot.bystanders:
            chosen &= ~self.world.moving_with(
                head.centre, ARMS_REACH * head.half_height**0.5 * self.guide.radii[0] ** 0.5
            )
        return chosen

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
        """Return the surface points (t, n) that the report expects to see: all, unless only a few are sunk."""
        is_open = self.exposures[index].points[frames]
        is_sunk = (is_open.mean(axis=1, keepdims=True) < 1 - MOST_SUNK) & (not self.shot.subjects[index].is_marker)
        return is_open | is_sunk

    @cached_property
    def confines(self) -> AllowedSpace:
        return AllowedSpace(self.shot, self.guide, self.world.caster)

    def aim(self, frames: Ints, eyes: Floats) -> Floats:
        """Return aims (t, n, 2 or 3) towards the subjects, zoomed to make up for the distance if that is allowed."""
        shot, guide = self.shot, self.guide
        # Directions, not points: a near subject takes up more of the view than its place suggests.
        directions = [unit((each.focus_point[frames] + guide.aside[frames])[:, None] - eyes) for each in shot.subjects]
        towards = np.einsum("st,stnd->tnd", guide.masses[:, frames], directions)
        lead, ahead = guide.lead[frames, None], unit(towards[..., :2])
        rightwards = lead[..., 0] * ahead[..., 1] - lead[..., 1] * ahead[..., 0]
        screen = guide.screen[frames, None] - rightwards[..., None] * [1, 0]
        if shot.motion.zoom_range is None:
            return shot.lens.aim(frames, towards, screen)
        depths = length(guide.centre[frames, None] - eyes)
        away = (np.full_like(depths, fixed) if (fixed := shot.lens.parallel_depth) else depths) / guide.distance[
            frames, None
        ]
        zoom = np.log(away + TINY).clip(*shot.motion.zoom_range)[..., None]
        centre = shot.lens.centre[frames, None]
        return np.concatenate([shot.lens.aim(frames, towards, centre + (screen - centre) / np.exp(zoom)), zoom], -1)

    def shown(
        self, indices: list[int], frames: Ints, eyes: Floats, rotations: Floats | None, samples: slice = slice(None)
    ) -> Floats:
        """Return how much shows (t, n, subjects, samples) of surface points. With rotations, they must be in frame."""
        subjects, lens = [self.shot.subjects[index] for index in indices], self.shot.lens
        distances = np.stack([length(eyes - subject.centre[frames, None]) for subject in subjects], axis=-1)
        reach = (1 - SURFACE_TOLERANCE * self.guide.radii[indices] / np.maximum(distances, TINY)).clip(min=0)
        points = np.stack([subject.points[frames, samples] for subject in subjects], axis=1)
        backwards = eyes - self.guide.centre[frames, None] if rotations is None else rotations[..., 2]
        starts = lens.sight_starts(eyes[:, :, None, None], points[:, None], backwards[:, :, None, None])
        lines = starts, points[:, None], reach[..., None]
        shown = self.world.transmittance(frames, *lines, np.array(indices)[:, None])
        if rotations is not None:
            for column, subject in enumerate(subjects):
                on_screen = lens.project(frames, eyes, rotations, subject.points[frames, samples])
                shown[:, :, column] *= lens.in_frame(frames, on_screen)
        return shown

    def visibilities(
        self, indices: list[int], frames: Ints, eyes: Floats, rotations: Floats | None, samples: slice
    ) -> Floats:
        """Return the shares (t, n, subjects) that show of each subject's exposed surface."""
        is_open = np.stack([self.exposures[index].points[frames, None, samples] for index in indices], axis=2)
        return visible_share(self.shown(indices, frames, eyes, rotations, samples), is_open)


class CameraBatch:
    """Cameras to judge, n on each of t frames. It keeps the projections that several goals need."""

    def __init__(self, scene: ShotScene, frames: Ints, eyes: Floats, rotations: Floats | None = None) -> None:
        self.scene, self.frames, self.eyes, self._rotations = scene, frames, eyes, rotations

    @property
    def rotations(self) -> Floats:
        """The rotations (t, n, 3, 3) as given, or else aimed at the subjects."""
        if self._rotations is None:
            self._rotations = view_axes(self.scene.aim(self.frames, self.eyes))
        return self._rotations

    @cached_property
    def zooms(self) -> Floats:
        """Screen units per unit of tangent (t, n, 2), with any zoom that the solver has added."""
        return self.scene.shot.lens.zoom[self.frames, None] * length(self.rotations[..., 1])[..., None]

    @cached_property
    def depth_map(self) -> DepthMap:
        return depth_map_of(self)

    def project(self, points: Floats) -> Projection:
        """Project points (t, p, 3) onto the screen."""
        return self.scene.shot.lens.project(self.frames, self.eyes, self.rotations, points)

    @cached_property
    def bounds(self) -> list[tuple[Floats, Floats]]:
        """For each subject, the lower left and upper right corners (t, n, 2) of its bounds on screen."""
        return [self.project(subject.outline[self.frames]).bounds() for subject in self.scene.shot.subjects]

    @cached_property
    def group_bounds(self) -> tuple[Floats, Floats]:
        """The corners round all subjects that have a weight."""
        counts = (self.scene.guide.masses[:, self.frames] > 1e-3)[..., None, None]
        lows, highs = np.array(self.bounds).swapaxes(0, 1)
        return np.where(counts, lows, np.inf).min(axis=0), np.where(counts, highs, -np.inf).max(axis=0)

    def place(self, index: int) -> Floats:
        """Return where a subject is on screen (t, n, 2): its anchor, or else the centre of its bounds."""
        anchor = self.scene.shot.subjects[index].anchor
        low, high = self.bounds[index] if anchor is None else self.project(anchor[self.frames, None]).bounds()
        return (low + high) / 2

    @cached_property
    def damped_places(self) -> list[Floats]:
        """Each subject's place, drawn in where it is far out of frame, since projection grows without bound there."""
        return [0.5 + 2 * np.arcsinh(self.place(index) / 2 - 0.25) for index in range(len(self.bounds))]


def visible_share(shown: Floats, expected: Bools) -> Floats:
    """Return the share that shows of the points along the last axis."""
    # That axis is so short that `sum` would take several times as long as `einsum`.
    counted = np.einsum("...k->...", ((shown > 0) | expected).view(np.uint8), dtype=np.min_scalar_type(shown.shape[-1]))
    return np.einsum("...k->...", shown).astype(float) / np.maximum(counted, 1)
