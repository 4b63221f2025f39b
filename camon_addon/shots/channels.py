"""Turn a path in the world into keyframes for a camera that may have a parent, and back to check them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import Floats, length, transform
from ..geometry.curves import Keys, fit_keys
from ..geometry.rotations import from_channels, level_rotation, nearest_rotation, rolled, to_channels
from .framing_guide import Guide
from .model import Trajectory
from .search.pins import roll_through

# The two tolerances of `fit_keys`.
FINE_DISTANCE = 0.0015  # camera distances
COARSE_DISTANCE = 0.3  # clearances
FINE_ANGLE = np.radians(0.06)
COARSE_ANGLE = np.radians(1.0)


@dataclass(frozen=True)
class Mount:
    """The parent and delta transforms that lie between a camera's own channels and the world."""

    parents: Floats  # (frames, 4, 4), from the space of its location channels
    delta_rotation: Floats
    rotation_mode: str

    @cached_property
    def rotations(self) -> Floats:
        return nearest_rotation(self.parents[:, :3, :3]) @ self.delta_rotation

    def locations_of(self, eyes: Floats) -> Floats:
        """Return the location channels for places in the world. Cramer's rule is quicker than many small solves."""
        axes = self.parents[:, :3, :3].swapaxes(1, 2)
        normals = np.cross(axes[:, [1, 2, 0]], axes[:, [2, 0, 1]])
        return np.einsum("tad,td->ta", normals, eyes - self.parents[:, :3, 3]) / (normals * axes).sum(axis=2)


@dataclass(frozen=True)
class CameraKeys:
    """The keyframes of a solved move. Their times count from the shot's first frame."""

    location: Keys
    rotation: Keys
    focus: Keys
    zoom: Keys  # the factor on the lens

    def poses(self, mount: Mount) -> tuple[Floats, Floats]:
        """Return the eyes and rotations that Blender will compute from these keyframes."""
        count = len(mount.parents)
        eyes = transform(mount.parents, self.location.at_frames(count)[:, None])[:, 0]
        return eyes, mount.rotations @ from_channels(self.rotation.at_frames(count), mount.rotation_mode)


def make_keys(trajectory: Trajectory, mount: Mount, guide: Guide, fps: float) -> CameraKeys:
    rotations = rolled(level_rotation(trajectory.aims), roll_through(trajectory.pins, len(trajectory.eyes), fps))
    zoom = np.exp(trajectory.aims[:, 2:]) if trajectory.aims.shape[1] > 2 else np.ones((len(rotations), 1))
    pinned = [pin.frame for pin in trajectory.pins]
    locations = mount.locations_of(trajectory.eyes)
    turns = to_channels(mount.rotations.transpose(0, 2, 1) @ rotations, mount.rotation_mode)
    depths = np.einsum("td,td->t", trajectory.eyes - guide.centre, rotations[..., 2]).clip(min=0)

    stretch = float(length(mount.parents[:, :3, 0]).max())
    coarse = COARSE_DISTANCE * min(guide.clearance, 0.1 * guide.scale)
    fine = min(FINE_DISTANCE * guide.scale, coarse / 4)
    per_radian = 0.5 if mount.rotation_mode == "QUATERNION" else 1.0
    return CameraKeys(
        location=fit_keys(locations, trajectory.cuts, fine / stretch, coarse / stretch, pinned),
        rotation=fit_keys(turns, trajectory.cuts, FINE_ANGLE * per_radian, COARSE_ANGLE * per_radian, pinned),
        focus=fit_keys(depths[:, None], trajectory.cuts, 0.015 * guide.scale, 0.05 * guide.scale),
        zoom=fit_keys(zoom, trajectory.cuts, 0.002, 0.01),
    )
