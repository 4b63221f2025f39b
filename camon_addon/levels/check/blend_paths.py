"""The paths and turns of many blends at once, with the player standing still."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.rotations import level_rotation, rolled, wrap
from ..director.framing import Framing

PATH_POINTS = 25


class BlendEnds(Protocol):
    """Anything that holds the two framings of a blend."""

    @property
    def before(self) -> Framing: ...
    @property
    def after(self) -> Framing: ...


def turns_of(blends: Sequence[BlendEnds]) -> Floats:
    """Return how far each blend pans, in radians."""
    return np.abs(wrap(np.array([blend.after.angles[0] - blend.before.angles[0] for blend in blends])))


def paths_of(blends: Sequence[BlendEnds]) -> Floats:
    """Return the camera's positions (blends, points, 3) along each blend, as `Mixer.mixed` gives them."""
    ends = np.array([(blend.before[:3], blend.after[:3]) for blend in blends])
    first, change = ends[:, :1], ends[:, 1:] - ends[:, :1]
    change[..., 2, ::2] = wrap(change[..., 2, ::2])  # yaw and roll go the short way
    mixed = first + np.linspace(0, 1, PATH_POINTS)[:, None, None] * change
    focus, offset, angles = mixed.reshape(-1, 3, 3).swapaxes(0, 1)
    lines = np.einsum("nij,nj->ni", rolled(level_rotation(angles), angles[:, 2]), offset * [1, 1, -1])
    return (focus - lines).reshape(len(blends), PATH_POINTS, 3)
