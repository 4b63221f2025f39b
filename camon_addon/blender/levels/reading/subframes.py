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
LEAST_SLACK, SLACK = 1e-3, 0.05  # by which a subframe may stray further: in any case, and of the frame's motion


def subframes_in(frames: range, fps: float, most: int) -> list[float]:
    """Return when the updates fall between frames. If there are more than `most`, do without."""
    count = math.ceil((len(frames) - 1) / fps * UPDATES_A_SECOND)
    times = (frames.start + update * fps / UPDATES_A_SECOND for update in range(count if count <= most else 0))
    return [time for time in times if abs(time - round(time)) > ON_A_FRAME]


def is_believable(subframe: float, moments: Mapping[float, Moment]) -> bool:
    """Tell whether all stays as near to its straight way as the bend of the frames round it suggests.

    Artists never see subframes, so they may hold anything: the steps of constant keys, a flipped angle's spin.
    """
    frame, share = divmod(subframe, 1)
    poses = {step: _poses_in(moments[frame + step]) for step in (-1, 0, 1, 2) if frame + step in moments}
    bend = np.abs(np.diff(list(poses.values()), n=2, axis=0)).max(axis=(0, 2), initial=0)
    move = poses[1] - poses[0]
    stray = np.abs(_poses_in(moments[subframe]) - poses[0] - share * move).max(axis=1)
    return bool((stray <= bend + SLACK * np.abs(move).max(axis=1) + LEAST_SLACK).all())


def _poses_in(moment: Moment) -> Floats:
    """Return a row for each mover and each root motion."""
    strides = (np.resize(stride, 16) for stride in moment.strides.values())
    return np.reshape([*(matrix.ravel() for matrix in moment.matrices.values()), *strides], (-1, 16))
