"""The moments between frames at which cameras that avoid walls move on.

Walls magnify the least difference in where things are, so a guess between two frames would send such a camera another
way at each frame rate. A game asks on its physics ticks, and so do Preview and Bake.
"""

import math
from collections.abc import Mapping

import numpy as np

from ....geometry.arrays import Floats
from ....levels.director.rig import UPDATES_A_SECOND
from .moments import Moment

ON_A_FRAME = 0.02  # frames; an update this near to one needs no subframe
SLACK = 0.05  # of a frame's motion, by which a subframe may stray further than the bend explains
ROUNDING = 1e-3  # and by this much for Blender's single precision


def subframes_in(frames: range, fps: float, most: int) -> list[float]:
    """Return the director's updates that fall between frames, as fractional frames, or none if they are too many."""
    count = math.ceil((len(frames) - 1) / fps * UPDATES_A_SECOND)
    if count > most:
        return []
    times = (frames.start + update * fps / UPDATES_A_SECOND for update in range(count))
    return [time for time in times if abs(time - round(time)) > ON_A_FRAME]


def is_believable(subframe: float, moments: Mapping[float, Moment]) -> bool:
    """Tell whether a subframe fits the motion that the frames round it show.

    Artists never see subframes, so they may hold anything: the steps of constant keys, a flipped angle's spin.
    A mover may stray from the straight line between two frames by as much as its path bends there.
    """
    frame, share = divmod(subframe, 1)
    poses = {step: _poses_in(moments[frame + step]) for step in (-1, 0, 1, 2) if frame + step in moments}
    bend = np.abs(np.diff(list(poses.values()), n=2, axis=0)).max(axis=(0, 2), initial=0)
    move = poses[1] - poses[0]
    stray = np.abs(_poses_in(moments[subframe]) - poses[0] - share * move).max(axis=1)
    return bool((stray <= bend + SLACK * np.abs(move).max(axis=1) + ROUNDING).all())


def _poses_in(moment: Moment) -> Floats:
    """Return a row for each mover's matrix, and one for each root motion, repeated to the same length."""
    strides = (np.resize(stride, 16) for stride in moment.strides.values())
    return np.reshape([*(matrix.ravel() for matrix in moment.matrices.values()), *strides], (-1, 16))
