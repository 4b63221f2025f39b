"""The goal of showing, or hiding, a share of the subject's surface."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...geometry.arrays import Floats, Ints
from ..review.take import Take, commonest
from ..scene import CameraBatch, visible_share
from .base import Goal, Residual, soften

# Each multiplies the square of its error.
SIGHT = 120.0  # share of the surface
OUT_OF_FRAME = 1500.0  # frame units

FRAME_MARGIN = 0.04
FULLY_VISIBLE = 0.99
FULLY_SAMPLED = 3  # subjects


class Visibility(Goal):
    """Measures the share of the surface that is in frame and not occluded."""

    weak_seconds = 0.0
    ray_weight = 1.0
    is_essential = True
    is_needed_when_off = True  # the report always gives the mean visibility

    def measure(self, cameras: CameraBatch) -> Floats:
        scene, frames = cameras.scene, cameras.frames
        shown = scene.shown([self.index], frames, cameras.eyes, cameras.rotations)[:, :, 0]
        return visible_share(shown, scene.counted_points(self.index, frames)[:, None])

    def cost_without_rays(self, cameras: CameraBatch) -> Iterator[Residual]:
        subject, frames = self.subject, cameras.frames
        weight = self.weight[frames] * subject.wanted_in_sight[frames] ** 4
        size = subject.wanted_size[frames, None]
        # A crop takes the legs and not the head.
        cropped = (self.guide.lift[frames, None] * (size > 1 - 2 * FRAME_MARGIN))[..., None] * [0, 1]
        low, high = cameras.bounds[self.index]
        yield OUT_OF_FRAME * weight, overflow(low - cropped, high - cropped, size)

    @classmethod
    def cost_with_rays(cls, goals: Sequence[Goal], cameras: CameraBatch, samples: int) -> Floats:
        frames, squares = cameras.frames, np.zeros(cameras.eyes.shape[:2])
        # Each subject's rays are tried against all the others, so a crowd shares the samples of a few.
        samples = math.ceil(samples * min(1, FULLY_SAMPLED / len(goals)))
        weights = np.array([goal.weight[frames] for goal in goals]).T[:, None]
        wanted = np.array([goal.wanted[frames] for goal in goals]).T[:, None]
        alike: dict[tuple[np.bool_, np.bool_], list[int]] = {}  # subjects whose rays can be cast together
        for index in np.flatnonzero(weights.any(axis=(0, 1))).tolist():
            may_hide = wanted[..., index] < FULLY_VISIBLE
            needs_share = may_hide & (wanted[..., index] > 1 - FULLY_VISIBLE)
            alike.setdefault((may_hide.any(), needs_share.any()), []).append(index)
        for (may_hide, needs_share), indices in alike.items():
            # The cost without rays covers the frame's edges, unless they may help to hide the subject.
            rotations, points = cameras.rotations if may_hide else None, slice(4 * samples if needs_share else samples)
            seen = cameras.scene.visibilities(indices, frames, cameras.eyes, rotations, points)
            squares += np.einsum("tns,tns->tn", weights[..., indices], (wanted[..., indices] - seen) ** 2)
        return squares

    def why_weak(self, take: Take, frames: Ints) -> str:
        scene, index, lens, size = take.scene, self.index, self.shot.lens, self.subject.goals["size"]
        if (take.measured[self] - self.wanted)[frames].mean() > 0:
            return "more visible than wanted"
        eyes, points = take.eyes[frames, None], self.subject.points[frames]
        exposed = scene.counted_points(index, frames)
        hidden = exposed * (1 - scene.shown([index], frames, eyes, None)[:, 0, 0])
        seen = lens.project(frames, eyes, take.rotations[frames, None], points)
        outside = exposed & ~lens.in_frame(frames, seen)[:, 0]
        if hidden.sum() >= outside.sum():
            name = commonest(scene.world.first_hits(frames, eyes, points, index).names[hidden > 0]) or "scenery"
            is_sunk = hidden[~scene.exposures[index].points[frames]].sum() > hidden.sum() / 2
            return f"partly sunk into {name}" if is_sunk else f"behind {name}"
        if (seen.depth > lens.far[frames, None]).any():
            return "beyond the camera's Clip End"
        cropped_on_purpose = (size.wanted * (size.weight > 0))[frames].mean() > 0.95
        return "" if cropped_on_purpose else "partly out of frame"


def overflow(low: Floats, high: Floats, size: Floats) -> Floats:
    """Return how far bounds on screen reach out of the frame, along x and y."""
    # A size that cannot fit asks for a crop, so the margin yields to it.
    margin = np.minimum(FRAME_MARGIN, (1 - size) / 2 - 0.3 * (size - 0.9).clip(min=0))[..., None]
    beyond = soften(np.maximum(margin - low, 0) + np.maximum(high - 1 + margin, 0), 0.03)
    # Out of frame must never cost more than hidden, or conflicting goals would be settled behind a wall.
    worst = np.sqrt(0.7 * SIGHT / OUT_OF_FRAME)
    return worst * np.tanh(beyond / worst)
