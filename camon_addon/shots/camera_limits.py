"""Where the camera is allowed to be: between two heights, and inside or outside volumes."""

import numpy as np

from ..geometry.arrays import UP, Floats, Ints, length, unit
from ..geometry.meshes import transform_bounds
from ..geometry.rays.casters import Caster
from ..geometry.rays.world import World
from .framing_guide import Guide
from .model import Shot

MARGIN = 0.25  # clearances to keep from a limit, because a penalty is always exceeded a little
VIOLATION = 2000.0  # cost of being a clearance or more beyond one
PROBE = unit(np.array([0.31, 0.17, 0.93]))  # along no edge that a modeller is likely to make


class AllowedSpace:
    """Tests cameras against the shot's limits, and moves them back inside."""

    def __init__(self, shot: Shot, guide: Guide, caster: Caster) -> None:
        limits, self._clearance = shot.limits, guide.clearance
        self._heights = [(sign, z) for sign, z in ((1, limits.lowest), (-1, limits.highest)) if z is not None]
        self._fences = [(fence, World([fence.volume], shot.frame_count, caster)) for fence in limits.fences]
        self._margin = MARGIN * guide.clearance
        if limits.lowest is not None and limits.highest is not None:
            self._margin = min(self._margin, (limits.highest - limits.lowest) / 2)

    def violation(self, frames: Ints, eyes: Floats) -> Floats:
        """Return how far (t, n) each camera is beyond a limit; negative where it is within all."""
        return -self._slack(frames, eyes)[0].min(axis=-1, initial=np.inf)

    def cost(self, frames: Ints, eyes: Floats) -> Floats:
        if not (self._heights or self._fences):
            return np.zeros(eyes.shape[:2])
        beyond = (self.violation(frames, eyes) / self._clearance).clip(min=0)
        return VIOLATION * np.arcsinh(beyond)

    def project(self, frames: Ints, eyes: Floats) -> Floats:
        """Move cameras (t, n, 3) to nearby allowed places."""
        for _ in range(3 if self._heights or self._fences else 0):
            slack, normals = self._slack(frames, eyes)
            if (slack >= 0).all():
                break
            eyes = eyes + np.einsum("tnk,tnkd->tnd", (self._margin - slack) * (slack < 0), normals)
        return eyes

    def planes(self, frames: Ints, eyes: Floats) -> tuple[Floats, Floats]:
        """Return the normals and offsets of planes that approximate the limits near cameras (t, 3)."""
        slack, normals = (part[:, 0] for part in self._slack(frames, eyes[:, None]))
        return normals, np.einsum("tkd,td->tk", normals, eyes) - slack + self._margin

    def _slack(self, frames: Ints, eyes: Floats) -> tuple[Floats, Floats]:
        """Return the signed distance (t, n, limits) within each limit, and the direction in which it grows."""
        slack = np.empty((*eyes.shape[:2], len(self._heights) + len(self._fences)))
        normals = np.empty((*slack.shape, 3))
        for index, (sign, height) in enumerate(self._heights):
            slack[..., index], normals[..., index, :] = sign * (eyes[..., 2] - height), sign * UP
        for index, (fence, world) in enumerate(self._fences, len(self._heights)):
            corners = transform_bounds(fence.volume.matrices, fence.volume.meshes[0].bounds).reshape(-1, 3)
            span = float(length(np.ptp(np.concatenate([corners, eyes.reshape(-1, 3)]), axis=0)))
            gaps, offsets = world.nearest(frames, eyes, 1.01 * span)
            sign = np.where(is_inside(world, frames, eyes, span) == fence.inside, 1, -1)
            slack[..., index], normals[..., index, :] = sign * gaps.clip(max=span), sign[..., None] * unit(offsets)
        return slack, normals


def is_inside(volume: World, frames: Ints, points: Floats, span: float) -> np.ndarray:
    """Tell which points are inside a closed mesh whose faces look outwards, and which is no larger than `span`."""
    return volume.first_hits(frames, points, points + span * PROBE).from_behind
