"""The goal of showing the subjects' faces, and of having the frame cut nobody's."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...geometry.arrays import TINY, Floats, Ints, length, unit
from ..model import Head
from ..review.take import Take
from ..scene import CameraBatch
from .base import Goal, Residual, ramp, soften

FRONT = 0.7  # multiplies the square of how far the camera is round the back
NO_FACE = 1.3  # is added where a profile turns into the back of a head
LOST_PROFILE, FADING = np.cos(np.radians(104)), 0.22  # where, and over what range of the cosine
THREE_QUARTERS = np.cos(np.radians(50))
BEHIND = np.cos(np.radians([85, 150]))  # where the score begins to fall, and where it is zero
TURNED_AWAY = np.cos(np.radians([125, 105]))  # nobody minds the back of a head being cut
EDGE = 0.02  # of the frame: a face this near to its edge is as bad as cut
CLOSE_UP = (0.15, 0.25)  # the head's share of the frame's height, from which others should stay out
NEAR_BY = (2.2, 1.6)  # times the subjects' distance: people farther back are only background


class Face(Goal):
    """Measures how far the subjects are seen from behind, whether a face is cut, and whether a close-up is shared."""

    ray_weight = 1.2
    weak_below = 0.5
    weak_seconds = 2.0

    def measure(self, cameras: CameraBatch) -> Floats:
        behind = np.zeros(cameras.eyes.shape[:2])
        for share, facing in self._facings(cameras):
            behind += share[:, None] * ramp(facing, *BEHIND)
        return np.stack([behind, *self._intruders(cameras).max(axis=1, initial=0)], axis=-1)

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return 1 - measured.max(axis=-1)

    def cost_without_rays(self, cameras: CameraBatch) -> Iterator[Residual]:
        for share, facing in self._facings(cameras):
            weight = self.weight[cameras.frames] * share
            yield FRONT * weight, soften((THREE_QUARTERS - facing).clip(min=0), 0.4)
            yield NO_FACE * weight, 0.5 + 0.5 * np.tanh((LOST_PROFILE - facing) / FADING + 0.5)

    @classmethod
    def cost_with_rays(cls, goals: Sequence[Goal], cameras: CameraBatch, samples: int) -> Floats:
        assert isinstance(goals[0], Face)
        cut, shared = goals[0]._intruders(cameras).max(axis=1, initial=0)
        return goals[0].weight[cameras.frames, None] * (cut + 2 * shared)

    def why_weak(self, take: Take, frames: Ints) -> str:
        fault = take.measured[self][frames].mean(axis=0).argmax()
        if fault == 0:
            return f"seen from behind, {take.what_held_back(frames)}"
        name = self._others[self._intruders(take.cameras(frames))[fault - 1].sum(axis=(1, 2)).argmax()].name
        return f"the frame cuts {name}'s face" if fault == 1 else f"{name} intrudes on the close-up"

    @cached_property
    def _others(self) -> list[Head]:
        """The heads of all whom the shot is not about."""
        unfilmed = (subject.head for subject in self.shot.subjects if not subject.weight.any())
        return [*self.shot.bystanders, *filter(None, unfilmed)]

    def _facings(self, cameras: CameraBatch) -> Iterator[tuple[Floats, Floats]]:
        """Yield each character's share (t,) in this goal, and the cosine (t, n) of the angle from its front."""
        frames = cameras.frames
        is_free = self.guide.view_is_free[frames]
        for subject, mass in zip(self.shot.subjects, self.guide.masses, strict=True):
            if subject.head and (share := mass[frames] * is_free).any():
                outwards = unit((cameras.eyes - subject.head.centre[frames, None])[..., :2])
                yield share, np.einsum("tnd,td->tn", outwards, subject.head.front[frames, :2])

    def _intruders(self, cameras: CameraBatch) -> Floats:
        """Return, as (2, others, t, n), how badly each other face is cut, and how far it intrudes on a close-up."""
        frames, eyes, heads = cameras.frames, cameras.eyes, self._others
        if not heads:
            return np.zeros((2, 0, *eyes.shape[:2]))
        centres = np.stack([head.centre[frames] for head in heads], axis=1)
        x, y, depth = cameras.project(centres)
        radii = np.array([(head.half_width, head.half_height) for head in heads])
        zoom = cameras.zooms
        wide, high = (radii[:, axis, None, None] * zoom[..., axis] / depth + EDGE for axis in (0, 1))
        # In radii: -1 where the head is just inside the frame, and 1 where it is just outside.
        beyond = np.maximum((np.abs(x - 0.5) - 0.5) / wide, (np.abs(y - 0.5) - 0.5) / high)
        is_ahead = (depth > self.shot.lens.near[frames, None]) & np.array([h.present[frames, None] for h in heads])
        to_camera = eyes - centres.swapaxes(0, 1)[:, :, None]
        facing = np.einsum("htnd,htd->htn", unit(to_camera), np.array([head.front[frames] for head in heads]))
        cut = ramp(np.abs(beyond), 1.2, 0.8) * ramp(facing, *TURNED_AWAY)
        distance = length(eyes - self.guide.centre[frames, None]) + TINY
        is_close = ramp(self.guide.closeness[frames, None], *CLOSE_UP)
        # Shoulders reach about two radii beyond the head's centre.
        faults = np.array([cut, ramp(beyond, 2.2, 0) * ramp(depth / distance, *NEAR_BY) * is_close]) * is_ahead
        head, row, column = np.nonzero(faults.any(axis=0))
        if len(head):
            before_face = centres[row, head] + 2 * radii[head].max(axis=1)[:, None] * unit(to_camera[head, row, column])
            lines = eyes[row, column], before_face
            faults[:, head, row, column] *= cameras.scene.world.depths(frames[row], *lines, cameras.scene.setting) >= 1
        return faults
