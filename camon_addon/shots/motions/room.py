"""The walls round the subjects, within which a mounted camera is set up."""

import numpy as np

from ...geometry.arrays import UP, Floats, Ints, length, unit
from ...geometry.rays.world import SCENERY
from ...geometry.rotations import direction_of
from ..scene import ShotScene

WALLED_IN = 0.85  # of all level directions; the rest may be doors and windows
LEAST_WIDTH = 1.2  # radii of the subject, from it to the walls: anything narrower is a box to look into
FROM_ABOVE = 0.5  # the sine of a view angle that asks to look over the walls
LEVELS = np.append(0, np.geomspace(0.2, 8, 16))  # radii above eye level, at which walls are looked for
LOOKS = direction_of(np.linspace(0, 2 * np.pi, 24, endpoint=False) + 0.1, np.zeros(()))


class Room:
    """Tells which cameras are beyond the subjects' room, though they may see over its walls or through their backs."""

    def __init__(self, scene: ShotScene, frames: Ints) -> None:
        self._scene, guide = scene, scene.guide
        self._eye_level = guide.centre + guide.eye_height[:, None] * UP
        self._height = self._wall_height(frames) if _belongs_indoors(scene) else None

    def _wall_height(self, frames: Ints) -> float | None:
        """Return how far the walls reach above eye level, or None if there is no room."""
        guide, height = self._scene.guide, None
        reach, radius = 2 * guide.distance.max(), float(guide.radii.max())
        for level in LEVELS * radius:
            starts = self._eye_level[frames, None] + level * UP
            fractions = self._scene.world.first_hits(frames, starts, starts + reach * LOOKS, SCENERY).fractions
            if (fractions < 1).mean() < WALLED_IN or np.median(fractions) * reach < LEAST_WIDTH * radius:
                return height
            height = float(level)
        return np.inf

    def share_outside(self, frames: Ints, eyes: Floats) -> Floats:
        """Return the share (n,) of the frames on which each path (t, n, 3) is beyond the walls or above them."""
        if self._height is None:
            return np.zeros(eyes.shape[1])
        starts = self._eye_level[frames, None]
        hits = self._scene.world.first_hits(frames, starts, starts + (eyes - starts) * [1, 1, 0], SCENERY)
        return ((hits.fractions < 1) | (eyes[..., 2] > starts[..., 2] + self._height)).mean(axis=0)


def _belongs_indoors(scene: ShotScene) -> bool:
    """Tell whether nothing that the artist asks for sends the camera out of a room."""
    shot = scene.shot
    if shot.pins or shot.limits.fences or shot.limits.lowest is not None or not shot.motion.avoid_obstacles:
        return False
    wants_sight = any((subject.importance("visibility") * subject.wanted_in_sight).any() for subject in shot.subjects)
    return wants_sight and bool(unit(scene.guide.view)[:, 2].max() < FROM_ABOVE)


def short_of_walls(scene: ShotScene, frame: int, places: Floats) -> Floats:
    """Draw places (n, 3) towards the subjects, until they are clear of the first solid on the way out."""
    centre = scene.open_centre[frame]
    hits = scene.world.first_hits(np.array([frame]), centre[None, None], places[None])
    margin = 1.1 * scene.guide.clearance / np.abs(hits.facing[0]).clip(min=0.4) / length(places - centre).clip(min=1e-9)
    shares = np.where(hits.fractions[0] < 1, np.maximum(hits.fractions[0] - margin, hits.fractions[0] / 2), 1)
    return centre + shares[:, None] * (places - centre)


def clear_of_walls(scene: ShotScene, frame: int, places: Floats) -> Floats:
    """Push places (n, 3) out to the clearance from nearby surfaces. A search then slides along a wall."""
    places, near, room = places.copy(), np.arange(len(places)), scene.guide.clearance
    for _ in range(3 if scene.shot.motion.avoid_obstacles else 0):  # a corner has two walls and a ceiling
        gaps, offsets = (found[0] for found in scene.world.nearest(np.array([frame]), places[None, near], room))
        places[near] += unit(offsets) * (1.001 * room - gaps).clip(min=0)[:, None]
        if not len(near := near[gaps < room]):
            break
    return places
