"""The artist's own move, from which Keep My Move starts however often the shot is solved."""

import numpy as np

from ...geometry.arrays import length
from ...geometry.rotations import from_channels, to_channels
from ...shots.model import Poses, RoughMove
from ..properties.shot import CamOnShot
from ..properties.stored_report import StoredMove, pack, stored_rough_move

UNEDITED = 0.011, 0.003  # in place and in rotation: a little more than a checked rig may differ


def start_of(shot: CamOnShot, first_frame: int, present: Poses) -> tuple[RoughMove, bool]:
    """Return the move to start from, and whether it is new: the camera's, unless that is still the last solve's."""
    stored = stored_rough_move(shot)
    if stored and stored["first_frame"] == first_frame and len(stored["rough"]) == len(present.eyes):
        solved = _poses(stored["solved"])
        errors = length(solved.eyes - present.eyes).max(), np.abs(solved.rotations - present.rotations).max()
        if all(np.less(errors, UNEDITED)):
            return RoughMove(_poses(stored["rough"])), False
    return RoughMove(present), True


def packed(first_frame: int, rough: RoughMove, solved: Poses) -> str:
    return pack(StoredMove(first_frame=first_frame, rough=_rows(rough.poses), solved=_rows(solved)))


def change_note(rough: RoughMove, solved: Poses) -> str:
    moved = length(solved.eyes - rough.poses.eyes)
    is_same = (moved < 1e-3) & (np.abs(solved.rotations - rough.poses.rotations).max(axis=(1, 2)) < 1e-3)
    return (
        f"Your move is as it was on {is_same.mean():.0%} of the frames. "
        f"The camera moved by {moved.mean():.2f} on average, and by {moved.max():.2f} at most."
    )


def _rows(poses: Poses) -> list[list[float]]:
    return np.hstack([poses.eyes, to_channels(poses.rotations, "QUATERNION")]).round(7).tolist()


def _poses(rows: list[list[float]]) -> Poses:
    return Poses(np.array(rows)[:, :3], from_channels(np.array(rows)[:, 3:], "QUATERNION"))
