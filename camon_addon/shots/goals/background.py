"""The goal of having nothing grow out of a head, and of not looking at the set from outside."""

from collections.abc import Sequence

import numpy as np

from ...geometry.arrays import TINY, UP, Floats, Ints, length, unit
from ..model import Head
from ..review.take import Take, commonest
from ..scene import CameraBatch
from .base import Goal, ramp

# Rays pass just above the head, so many half widths to the side. A gap on each side tells a post from a wall.
# Each side has two rays, since one may meet the next post.
ASIDE = np.array([-2.1, -1.45, -0.8, -0.4, 0, 0.4, 0.8, 1.45, 2.1])
LEFT, ABOVE, RIGHT = slice(2), slice(2, -2), slice(-2, None)
FADES = (3.0, 2.5)  # times the head's distance: what stands farther back is no longer taken to touch it
STANDS_OUT = (1.1, 1.2)  # how much deeper it must be on both sides
OUTSIDE = (0.04, 0.14)  # shares of the frame that show the back of the set
ENDS = FADES[0] * STANDS_OUT[1]
MOST_HEADS = 3
BYSTANDER = 0.7  # what a bystander's head counts
IN_COMPANY = (0.45, 0.3)  # camera distances from the subjects, within which it does


class CleanBackground(Goal):
    """Measures how clearly something narrow stands above a head, and how much the set is seen from behind."""

    ray_weight = 1.8
    weak_below = 0.5
    weak_seconds = 1.0

    def measure(self, cameras: CameraBatch) -> Floats:
        mergers = np.zeros(cameras.eyes.shape[:2])
        for head, counts in self._heads(cameras):
            mergers = np.maximum(mergers, counts * merger_above(cameras, head))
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
        head, _ = max(self._heads(cameras), key=lambda each: (each[1] * merger_above(cameras, each[0])).sum())
        starts, ends = _past_crown(cameras, head)
        rays = frames, starts[:, :, ABOVE], ends[:, :, ABOVE], take.scene.setting
        depths = take.scene.world.depths(*rays)
        names = take.scene.world.names(*rays)[depths == depths.min(axis=-1, keepdims=True)]
        return f"{commonest(names) or 'a bystander'} seems to grow out of {head.name}'s head"

    def _heads(self, cameras: CameraBatch) -> list[tuple[Head, Floats]]:
        """Return the heads of the main subjects and of those nearest to them, each with how much it counts (t, 1)."""
        frames, centre = cameras.frames, self.guide.centre[cameras.frames]
        pairs = zip(self.shot.subjects, self.guide.masses[:, frames, None], strict=True)
        heads = [(subject.head, 1.0 * (masses > 0.01)) for subject, masses in pairs if subject.head]
        for head in self.shot.bystanders:
            away = length(head.centre[frames] - centre) / self.guide.distance[frames]
            heads.append((head, (BYSTANDER * ramp(away, *IN_COMPANY) * head.present[frames])[:, None]))
        heads = sorted(heads, key=lambda each: -each[1].sum())[:MOST_HEADS]
        return [(head, counts) for head, counts in heads if counts.any()]


def _past_crown(cameras: CameraBatch, head: Head) -> tuple[Floats, Floats]:
    """Return the starts and the ends (t, n, rays, 3) of a fan of rays."""
    eyes, right, up = cameras.eyes, unit(cameras.rotations[..., 0]), unit(cameras.rotations[..., 1])
    crown = head.centre[cameras.frames, None] + (head.half_height + 0.3 * head.half_width) * up - eyes
    fan = crown[:, :, None] + head.half_width * ASIDE[:, None] * right[:, :, None]
    return eyes[:, :, None] + _begins(cameras, head)[..., None, None] * fan, eyes[:, :, None] + ENDS * fan


def _begins(cameras: CameraBatch, head: Head) -> Floats:
    """Return where the rays start (t, n), in head distances: beyond a bystander, whose own hair would stop them."""
    if head not in cameras.scene.shot.bystanders:
        return np.zeros(cameras.eyes.shape[:2])
    return 1 + 3 * head.half_width / (length(head.centre[cameras.frames, None] - cameras.eyes) + TINY)


def merger_above(cameras: CameraBatch, head: Head) -> Floats:
    """Return how clearly (t, n) something narrow seems to grow out of a head."""
    scene, frames, begins = cameras.scene, cameras.frames, _begins(cameras, head)
    shares = np.moveaxis(scene.world.depths(frames, *_past_crown(cameras, head), scene.setting), -1, 0)
    gaps = np.minimum(np.maximum(*shares[LEFT]), np.maximum(*shares[RIGHT]))
    above, beside = (begins + (ENDS - begins) * share for share in (np.minimum.reduce(shares[ABOVE]), gaps))
    x, y, _ = cameras.project(head.centre[frames, None] + [0, 0, 1.2 * head.half_height])
    is_in_frame = (np.abs(x[0] - 0.5) < 0.5) & (y[0] < 1)
    mergers = ramp(above, *FADES) * ramp(beside / (above + TINY), *STANDS_OUT)
    if head not in scene.shot.bystanders:
        mergers = np.max([mergers, *(_shows_above(cameras, head, other) for other in scene.shot.bystanders)], axis=0)
    return mergers * is_in_frame


def _shows_above(cameras: CameraBatch, head: Head, other: Head) -> Floats:
    """Return how clearly (t, n) a bystander stands right behind a head, and shows above it."""
    frames = cameras.frames
    x, y, depth = cameras.project(np.stack([each.centre[frames] + each.half_height * UP for each in (head, other)], 1))
    widths = (0.5 * head.half_width / depth[0] + 1.5 * other.half_width / depth[1]) * cameras.zooms[..., 0]
    is_behind = (depth[1] > depth[0]) & (y[1] > y[0]) & other.present[frames, None]
    return ramp(np.abs(x[1] - x[0]) / widths, 1.5, 1) * ramp(depth[1] / depth[0], *FADES) * is_behind


def _backs(cameras: CameraBatch) -> Floats:
    """Tell which spots show the back of a surface that faces the subjects. Normals that are merely flipped do not."""
    ends, (depths, normals, _) = cameras.depth_map
    eyes, centre = cameras.eyes[:, :, None], cameras.scene.guide.centre[cameras.frames, None, None]
    to_surface = depths * np.einsum("tnkd,tnkd->tnk", normals, ends - eyes)
    return (to_surface > 0) & (np.einsum("tnkd,tnkd->tnk", normals, centre - eyes) > to_surface)
