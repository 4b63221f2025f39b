"""How much of a player, standing on a spot, a camera sees."""

from typing import NamedTuple

import numpy as np

from ..geometry.arrays import UP, Bools, Floats, length, unit
from ..geometry.rays.sight_lines import NOTICEABLE
from ..geometry.rotations import across
from .floor import Floor

SAMPLES = 20
GOLDEN_ANGLE = 2.399963
CLEAR_ENOUGH = 0.75  # the transmittance from which a point counts as seen in a quick test
# To the side in radii, and upwards in heights. The lowest comes first, since it is the likeliest to be hidden.
EXTREMES = ((0.0, 0.2), (0.85, 0.55), (-0.85, 0.55), (0.0, 0.92))


class CameraViews(NamedTuple):
    """One camera for each spot."""

    eyes: Floats
    axes: Floats  # (n, 3, 3): right, up and forward
    half_heights: Floats  # at a depth of 1, or for an orthographic camera at any
    orthographic: Bools
    clips: Floats  # (n, 2)


class PlayerInView(NamedTuple):
    """How the player appears in each of several views."""

    visible: Floats  # the share that is in frame and not hidden
    framed: Floats
    size: Floats  # as a share of the frame's height
    blockers: np.ndarray  # the name of something that hides it, or ""


class PlayerSight:
    """Casts rays at sample points on the player.

    The body is a cylinder, since the player may face any way. It narrows to the feet, to stay out of stairs.
    """

    def __init__(self, floor: Floor) -> None:
        self._scenery, self._walker = floor.scenery, floor.walker
        height, radius, _, step = floor.walker[:4]
        heights, turns = (np.arange(SAMPLES) + 0.5) / SAMPLES * height, GOLDEN_ANGLE * np.arange(SAMPLES)
        radii = 0.9 * np.minimum(radius * ((heights - step / 2) / (step / 2 + radius)), radius).clip(min=0)
        self._body = np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])

    def visible_share(self, eyes: Floats, feet: Floats) -> Floats:
        """Return the share of the body that each eye sees. If the first few samples are all hidden, it is 0."""
        shown, is_first = np.zeros((len(feet), SAMPLES)), np.arange(SAMPLES) % 7 == 3
        shown[:, is_first] = self._scenery.transmittance(eyes[:, None], feet[:, None] + self._body[is_first])
        rows = np.flatnonzero(shown.any(axis=1))
        shown[np.ix_(rows, ~is_first)] = self._scenery.transmittance(
            eyes[rows, None], feet[rows, None] + self._body[~is_first]
        )
        return 1 - (1 - shown).mean(axis=1)

    def shows_silhouette(self, eyes: Floats, feet: Floats) -> Bools:
        """A quick and strict test: whether the ends of the silhouette all show."""
        rows, (height, radius, *_) = np.arange(len(feet)), self._walker
        for side, rise in EXTREMES:
            points = feet[rows] + rise * height * UP
            points = points + side * radius * across(points - eyes[rows])[0] if side else points
            rows = rows[self._scenery.transmittance(eyes[rows], points) >= CLEAR_ENOUGH]
        return np.bincount(rows, minlength=len(feet)) > 0

    def through(self, views: CameraViews, feet: Floats, aspect: float) -> PlayerInView:
        """Measure the player in each view, with its frame and its clipping planes."""
        points = feet[:, None] + np.concatenate([self._body, [0 * UP, self._walker.height * UP]])
        x, y, depth = np.einsum("nad,nkd->ank", views.axes, points - views.eyes[:, None])
        is_flat = views.orthographic[:, None]
        half = views.half_heights[:, None] * np.where(is_flat, 1.0, np.maximum(depth, 1e-6))
        framed = (
            (abs(x) <= aspect * half) & (abs(y) <= half) & (depth >= views.clips[:, :1]) & (depth <= views.clips[:, 1:])
        )
        eyes = np.where(is_flat[..., None], points - depth[..., None] * views.axes[:, None, 2], views.eyes[:, None])
        # What lies before the near plane is not drawn, and hides nothing.
        eyes = eyes + unit(points - eyes) * np.minimum(views.clips[:, :1], length(points - eyes) / 2)[..., None]
        shown, framed = self._scenery.transmittance(eyes[:, :SAMPLES], points[:, :SAMPLES]), framed[:, :SAMPLES]
        hidden = shown <= 1 - NOTICEABLE
        rows, blockers = np.flatnonzero(hidden.any(axis=1)), np.full(len(feet), "", dtype=object)
        highest = SAMPLES - 1 - hidden[rows, ::-1].argmax(axis=1)
        blockers[rows] = self._scenery.first_hits(eyes[rows, highest], points[rows, highest], hiding=True).names
        visible = (framed * shown).mean(axis=1, dtype=float)
        return PlayerInView(visible, framed.mean(axis=1), np.ptp(y / half, axis=1) / 2, blockers)
