"""Probe the space next to a camera path with rays, and model it by smooth functions that a descent can use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import TINY, Bools, Floats, Ints, length, unit
from ...geometry.rotations import across
from ..scene import ShotScene

STEPS = 3  # probes to each side along each axis
FRAMES_A_SLICE = 80

RayError = Callable[[ShotScene, Ints, Floats], Floats]


@dataclass(frozen=True)
class RayErrorProfile:
    """The error of goals with rays along three axes through each camera, blurred to rise before an occluder's edge."""

    origins: Floats
    axes: Floats  # (t, 3, 3), each row one probe step long
    errors: Floats  # (t, 3, 2 * STEPS + 3), the outermost probes repeated

    @classmethod
    def probe(
        cls, scene: ShotScene, frames: Ints, eyes: Floats, step: float, error_of: RayError
    ) -> Work["RayErrorProfile"]:
        outwards = eyes - scene.guide.centre[frames]
        spacing = step * scene.guide.stride[frames] * (length(outwards) / scene.guide.distance[frames]).clip(min=0.5)
        axes = np.stack([*across(outwards), unit(outwards)], axis=1) * spacing[:, None, None]
        offsets = np.delete(np.arange(-STEPS, STEPS + 1), STEPS)
        probes = (axes[:, :, None] * offsets[:, None]).reshape(len(eyes), -1, 3)
        places = eyes[:, None] + np.pad(probes, ((0, 0), (1, 0), (0, 0)))
        errors = np.empty(places.shape[:2])
        for start in range(0, len(frames), FRAMES_A_SLICE):
            yield Progress(0, "Smoothing the move")
            rows = slice(start, start + FRAMES_A_SLICE)
            errors[rows] = error_of(scene, frames[rows], places[rows])
        lines = np.insert(errors[:, 1:].reshape(len(eyes), 3, -1), STEPS, errors[:, :1], axis=2)
        return cls(eyes, axes, np.pad(lines, ((0, 0), (0, 0), (1, 1)), mode="edge"))

    @property
    def trusted(self) -> Floats:
        """How far each camera may move before the profile says nothing."""
        return STEPS * length(self.axes[:, 0])

    def at(self, eyes: Floats) -> Floats:
        """Return the errors (t, n, 3) of cameras (t, n, 3)."""
        along = (eyes - self.origins[:, None]) @ self.axes.transpose(0, 2, 1)
        along = (along / (length(self.axes)[:, None] ** 2 + TINY**2)).clip(-STEPS, STEPS) + STEPS + 1
        node = along.round().astype(int)
        rows, axes, past = np.arange(len(eyes))[:, None, None], np.arange(3), along - node
        before, at, after = (self.errors[rows, axes, node + shift] for shift in (-1, 0, 1))
        # A quadratic B-spline through the probes is both the blur and a slope without kinks.
        return (0.5 - past) ** 2 / 2 * before + (0.75 - past**2) * at + (0.5 + past) ** 2 / 2 * after


@dataclass(frozen=True)
class Walls:
    """Planes that each camera must stay in front of: normal · eye ≥ offset."""

    normals: Floats  # (t, planes, 3), zero where there is none
    offsets: Floats

    @classmethod
    def probe(cls, scene: ShotScene, frames: Ints, eyes: Floats, between: bool = False) -> "Walls":
        """Find the nearest surface at each camera, and with `between` also on the way to its neighbours."""
        clearance, places = scene.guide.clearance, eyes[:, None]
        if between:
            back, ahead = np.diff(eyes, axis=0, prepend=eyes[:1]), np.diff(eyes, axis=0, append=eyes[-1:])
            places = np.stack([eyes, eyes - back / 3, eyes + ahead / 3], axis=1)
        gaps, offsets = scene.world.nearest(frames, places, 3 * clearance)
        normals = unit(offsets)
        heights = np.einsum("tkd,td->tk", normals, eyes)
        return cls(normals, np.where(np.isfinite(gaps), heights + clearance - gaps, 0))

    def including(self, other: "Walls", where: Bools) -> "Walls":
        """Add the other's first plane where it is no repeat. One probe finds only one wall of a corner."""
        normals, offsets = other.normals[:, :1], other.offsets[:, :1]
        new = where[:, None] & ((self.normals * normals).sum(axis=2).max(axis=1, keepdims=True) < 0.97)
        return Walls(np.hstack([self.normals, normals * new[..., None]]), np.hstack([self.offsets, offsets * new]))

    def depth(self, eyes: Floats) -> Floats:
        """Return how far (t, n, planes) cameras are behind each plane."""
        return np.maximum(self.offsets[:, None] - eyes @ self.normals.transpose(0, 2, 1), 0)
