"""What rays say about the space next to a camera path, as smooth functions that a descent can use."""

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, length, unit
from ..geometry.rotations import across
from .costs import sight_error
from .goals import Stage

SAMPLES = 12
STEPS = 3  # probes to each side along each axis


@dataclass(frozen=True)
class SightProfile:
    """The sight error along three axes through each camera, blurred so that it rises before a shadow's edge."""

    origins: Floats
    axes: Floats  # (t, 3, 3), each row one probe step long
    errors: Floats  # (t, 3, 2 * STEPS + 1)

    @classmethod
    def probe(cls, stage: Stage, frames: Ints, eyes: Floats, step: float) -> "SightProfile":
        outwards = eyes - stage.guide.centre[frames]
        spacing = step * np.maximum(length(outwards), 0.5 * stage.guide.distance[frames])
        axes = np.stack([*across(outwards), unit(outwards)], axis=1) * spacing[:, None, None]
        offsets = np.delete(np.arange(-STEPS, STEPS + 1), STEPS)
        probes = (axes[:, :, None] * offsets[:, None]).reshape(len(eyes), -1, 3)
        errors = sight_error(stage, frames, eyes[:, None] + np.pad(probes, ((0, 0), (1, 0), (0, 0))), SAMPLES)
        lines = np.insert(errors[:, 1:].reshape(len(eyes), 3, -1), STEPS, errors[:, :1], axis=2)
        padded = np.pad(lines, ((0, 0), (0, 0), (1, 1)), mode="edge")
        return cls(eyes, axes, 0.15 * (padded[..., :-2] + padded[..., 2:]) + 0.7 * lines)

    @property
    def trusted(self) -> Floats:
        """How far each camera may move before the profile says nothing."""
        return STEPS * length(self.axes[:, 0])

    def at(self, eyes: Floats) -> Floats:
        """The errors (t, n, 3) of cameras (t, n, 3)."""
        along = (eyes - self.origins[:, None]) @ self.axes.transpose(0, 2, 1)
        along = (along / (length(self.axes)[:, None] ** 2 + TINY**2) + STEPS).clip(0, 2 * STEPS - 1e-9)
        cell = along.astype(int)
        rows, axes = np.arange(len(eyes))[:, None, None], np.arange(3)
        low, high = self.errors[rows, axes, cell], self.errors[rows, axes, cell + 1]
        return low + (along - cell) * (high - low)


@dataclass(frozen=True)
class Walls:
    """Planes that each camera must stay in front of: normal · eye ≥ offset."""

    normals: Floats  # (t, planes, 3), zero where there is none
    offsets: Floats

    @classmethod
    def probe(cls, stage: Stage, frames: Ints, eyes: Floats) -> "Walls":
        """The nearest surface at each camera, and on the way to its neighbours."""
        clearance = stage.guide.clearance
        back, ahead = np.diff(eyes, axis=0, prepend=eyes[:1]), np.diff(eyes, axis=0, append=eyes[-1:])
        shifts = np.stack([0 * eyes, -0.33 * back, 0.33 * ahead], axis=1)
        gaps, offsets = stage.world.nearest(frames, eyes[:, None] + shifts, 3 * clearance)
        normals = unit(offsets)
        heights = np.einsum("tkd,td->tk", normals, eyes)
        return cls(normals, np.where(np.isfinite(gaps), heights + clearance - gaps, 0))

    def with_those_of(self, earlier: "Walls") -> "Walls":
        """A corner has two walls, and one probe finds only the nearer."""
        return Walls(
            np.concatenate([self.normals, earlier.normals[:, :1]], axis=1),
            np.concatenate([self.offsets, earlier.offsets[:, :1]], axis=1),
        )

    def depth(self, eyes: Floats) -> Floats:
        """How far (t, n, planes) cameras are behind each plane."""
        return np.maximum(self.offsets[:, None] - eyes @ self.normals.transpose(0, 2, 1), 0)
