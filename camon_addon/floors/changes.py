"""What happens to the view when the player sets off a change of camera."""

from collections.abc import Sequence

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.rotations import wrap
from ..levels.crossings import blend_path
from .tour import Change

MOST_PATHS = 24  # for one pair of zones


def turns_of(changes: Sequence[Change]) -> Floats:
    return np.abs(wrap(np.array([change.after.angles[0] - change.before.angles[0] for change in changes])))


def spread(changes: Sequence[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: change.spot)[:: len(changes) // MOST_PATHS + 1]


def paths_of(changes: Sequence[Change]) -> Floats:
    """The camera's places (changes, points, 3) during the blends, with the player standing still."""
    return np.array([blend_path(change.before, change.after) for change in changes])
