"""Perspective and orthographic projection for many cameras at once.

Screen coordinates run from 0 to 1, from the bottom left. Cameras come as arrays (t, n, ...): n cameras at each
of t frames.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import TINY, Bools, Floats, Ints, unit
from .rotations import level_rotation

PARALLEL_ZOOM = 2.0  # an orthographic camera stands this many frame widths from its subjects


def view_axes(aims: Floats) -> Floats:
    """Turn aims into the rotations that `Lens.project` takes. A zoom, as an aim's third value, stretches the axes."""
    axes = level_rotation(aims)
    if aims.shape[-1] > 2:
        axes[..., :2] *= np.exp(aims[..., 2, None, None])
    return axes


class Projection(NamedTuple):
    """Where points lie on screen. Each array is (points, t, n)."""

    x: Floats
    y: Floats
    depth: Floats

    def bounds(self) -> tuple[Floats, Floats]:
        """The lower left and upper right corners (t, n, 2) of the points on screen."""
        low = np.stack([self.x.min(axis=0), self.y.min(axis=0)], axis=-1)
        return low, np.stack([self.x.max(axis=0), self.y.max(axis=0)], axis=-1)


@dataclass(frozen=True)
class Lens:
    """A camera's lens on every frame of a shot."""

    zoom: Floats  # (frames, 2): screen units per unit of tangent
    centre: Floats  # (frames, 2): where the optical axis meets the screen
    near: Floats
    far: Floats
    parallel_depth: float | None = None  # an orthographic lens shows everything as large as `zoom` does at this depth

    @classmethod
    def from_matrices(cls, projections: Floats, near: Floats, far: Floats) -> "Lens":
        zoom = projections[:, [0, 1], [0, 1]] / 2
        if not projections[0, 3, 3]:
            return cls(zoom, (1 - projections[:, :2, 2]) / 2, near, far)
        depth = PARALLEL_ZOOM / float(zoom[0].min())
        return cls(zoom * depth, (1 + projections[:, :2, 3]) / 2, near, far, depth)

    @property
    def magnification(self) -> Floats:
        return self.zoom[:, 1] / (self.parallel_depth or 1)

    @property
    def zoom_power(self) -> int:
        """The power of a zoom factor by which the focal length, or the orthographic scale, changes."""
        return -1 if self.parallel_depth else 1

    def sight_starts(self, eyes: Floats, points: Floats, backwards: Floats) -> Floats:
        """Return where the lines of sight to points start, for cameras that face away from `backwards`."""
        if not self.parallel_depth:
            return eyes
        backwards = unit(backwards)
        return points + backwards * ((eyes - points) * backwards).sum(axis=-1, keepdims=True)

    def project(self, frames: Ints, eyes: Floats, rotations: Floats, points: Floats) -> Projection:
        """Project points (t, p, 3) through cameras at eyes (t, n, 3), with rotations (t, n, 3, 3) and as precisely."""
        anchor = points[:, :1]  # relative coordinates keep their precision far from the origin
        axes = np.empty((3, len(frames), 4, eyes.shape[1]), rotations.dtype)
        axes[:, :, :3] = rotations.transpose(3, 0, 2, 1)
        axes[:, :, 3] = np.einsum("tnd,tnda->atn", anchor - eyes, rotations)
        axes[2] *= -1
        divisor = axes[2] if self.parallel_depth is None else np.array([[0], [0], [0], [self.parallel_depth]])
        axes[:2] = axes[:2] * self.zoom[frames].T[..., None, None] + divisor * self.centre[frames].T[..., None, None]
        # One product and two divisions in place, with the points outermost: this is the solvers' inner loop.
        clip = np.empty((3, points.shape[1], *eyes.shape[:2]), axes.dtype)
        homogeneous = np.ones((*points.shape[:2], 4), axes.dtype)
        np.subtract(points, anchor, out=homogeneous[..., :3])
        np.matmul(homogeneous, axes, out=clip.transpose(0, 2, 1, 3))
        np.maximum(clip[2], 0.1 * self.near[frames].min() + TINY, out=clip[2])
        clip[:2] /= self.parallel_depth or clip[2]
        return Projection(*clip)

    def in_frame(self, frames: Ints, seen: Projection) -> Bools:
        """Return whether each point is in view, as an array (t, n, points)."""
        inside = (seen.x >= 0) & (seen.x <= 1) & (seen.y >= 0) & (seen.y <= 1)
        inside &= (seen.depth >= self.near[frames, None]) & (seen.depth <= self.far[frames, None])
        return inside.transpose(1, 2, 0)

    def aim(self, frames: Ints, towards: Floats, screen: Floats) -> Floats:
        """Yaw and pitch (t, n, 2) of level cameras that put the directions `towards` at `screen` (t, n or 1, 2)."""
        right, up = np.moveaxis((screen - self.centre[frames, None]) / self.zoom[frames, None], -1, 0)
        x, y, z = np.moveaxis(unit(towards), -1, 0)
        rise = z * np.sqrt((1 + right**2 + up**2) / (1 + up**2))
        pitch = (np.arcsin(rise.clip(-1, 1)) - np.arctan(up)).clip(-np.pi / 2, np.pi / 2)
        yaw = np.arctan2(-x, y) + np.arctan2(right, np.cos(pitch) - up * np.sin(pitch))
        return np.stack([yaw, pitch], axis=-1)

    def near_corner(self) -> Floats:
        """How far the near plane's corners reach from the eye."""
        tangents = (0.5 + np.abs(self.centre - 0.5)) / self.zoom
        return self.near * np.sqrt(1 + (tangents**2).sum(axis=1))
