"""The goal of having nothing grow out of a head, and of not looking at the set from outside."""

from collections.abc import Sequence

import numpy as np

from ...geometry.arrays import Floats, Ints, unit
from ..model import Head
from ..scene import CameraBatch
from ..take import Take, commonest
from .base import Goal, ramp

# Rays pass just above the head, so many half widths to the side. The first and the last tell a post from a wall.
ASIDE = np.array([-1.9, -0.8, -0.4, 0, 0.4, 0.8, 1.9])
FADES = (3.0, 2.5)  # times the head's distance: what stands farther back is no longer taken to touch it
STANDS_OUT = (1.1, 1.2)  # how much deeper it must be on both sides
OUTSIDE = (0.04, 0.14)  # shares of the frame that show the back of the set
MOST_HEADS = 3


class CleanBackground(Goal):
    """Measures how clearly something narrow stands above a head, and how much the set is seen from behind."""

    ray_weight = 1.2
    weak_below = 0.5
    weak_seconds = 1.0

    def measure(self, cameras: CameraBatch) -> Floats:
        mergers = np.zeros(cameras.eyes.shape[:2])
        for head, counts in self._heads(cameras):
            mergers = np.maximum(mergers, counts * _merger(cameras, head))
        return np.stack([mergers, ramp(_backs(cameras).mean(axis=-1), *OUTSIDE)], axis=-1)

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        return 1 - np.maximum(measured[..., 0], measured[..., 1])

    @classmethod
    def cost_with_rays(cls, goals: Sequence[Goal], cameras: CameraBatch, samples: int) -> Floats:
        return goals[0].weight[cameras.frames, None] * (1 - goals[0].scores(cameras))

    def why_weak(self, take: Take, frames: Ints) -> str:
        cameras, (mergers, outside) = take.cameras(frames), take.measured[self][frames].mean(axis=0)
        if outside >= mergers:
            names = take.names_along(frames, cameras.depth_map.ends)[_backs(cameras)]
            return f"looks at the set from outside, at the back of {commonest(names) or 'a wall'}"
        head, _ = max(self._heads(cameras), key=lambda each: (each[1] * _merger(cameras, each[0])).sum())
        ends = _past_crown(cameras, head)[:, :, 1:-1]
        depths = take.scene.world.surfaces(frames, cameras.eyes[:, :, None], ends, take.scene.filmed).depths
        names = take.names_along(frames, ends)[depths == depths.min(axis=-1, keepdims=True)]
        return f"{commonest(names) or 'something'} seems to grow out of {head.name}'s head"

    def _heads(self, cameras: CameraBatch) -> list[tuple[Head, Floats]]:
        """Return the heads of the main subjects, each with whether it counts (t, 1) on these frames."""
        main = np.argsort(-self.guide.masses[:, cameras.frames].sum(axis=1), kind="stable")[:MOST_HEADS]
        heads = [(self.shot.subjects[index].head, self.guide.masses[index, cameras.frames, None]) for index in main]
        return [(head, masses > 0.01) for head, masses in heads if head and masses.max() > 0.01]


def _past_crown(cameras: CameraBatch, head: Head) -> Floats:
    """Return the far ends (t, n, rays, 3) of a fan of rays."""
    eyes, right, up = cameras.eyes, unit(cameras.rotations[..., 0]), unit(cameras.rotations[..., 1])
    crown = head.centre[cameras.frames, None] + (head.half_height + 0.3 * head.half_width) * up - eyes
    fan = crown[:, :, None] + head.half_width * ASIDE[:, None] * right[:, :, None]
    return eyes[:, :, None] + FADES[0] * STANDS_OUT[1] * fan


def _merger(cameras: CameraBatch, head: Head) -> Floats:
    scene, frames = cameras.scene, cameras.frames
    depths = scene.world.depths(frames, cameras.eyes[:, :, None], _past_crown(cameras, head), scene.filmed)
    depths = FADES[0] * STANDS_OUT[1] * np.moveaxis(depths, -1, 0)
    above, beside = np.minimum.reduce(depths[1:-1]), np.minimum(depths[0], depths[-1])
    is_in_frame = cameras.project(head.centre[frames, None] + [0, 0, 1.2 * head.half_height]).y[0] < 1
    return ramp(above, *FADES) * ramp(beside / np.maximum(above, 1e-6), *STANDS_OUT) * is_in_frame


def _backs(cameras: CameraBatch) -> Floats:
    """Tell which spots show the back of a surface that faces the subjects. Normals that are merely flipped do not."""
    ends, (depths, normals, _) = cameras.depth_map
    eyes, centre = cameras.eyes[:, :, None], cameras.scene.guide.centre[cameras.frames, None, None]
    to_surface = depths * np.einsum("tnkd,tnkd->tnk", normals, ends - eyes)
    return (to_surface > 0) & (np.einsum("tnkd,tnkd->tnk", normals, centre - eyes) > to_surface)
