"""How far from the subjects the camera may go, so that the scenery beyond need not be read."""

from dataclasses import replace

import numpy as np

from ..geometry.arrays import Floats, length, transform
from ..geometry.meshes import transform_bounds
from .framing_guide import Guide
from .model import Shot

REACH = 2.0  # camera distances from the path
ENOUGH = 0.8  # of that holds the search's outermost ring


def reach_boxes(shot: Shot, guide: Guide, share: float = 1) -> Floats:
    """Return boxes (n, 2, 3) that hold every place the camera may take, and its lines of sight."""
    margin = share * REACH * guide.distance + 2 * guide.clearance
    travel = length(np.diff(guide.centre, axis=0)) * shot.fps
    falls_behind = len(travel) and np.percentile(travel, 95) > guide.top_speed
    places = _places_asked_for(shot, guide)
    if falls_behind or places or not shot.motion.kind.is_free or shot.solver.uses_follow_rules:
        everywhere = np.concatenate([guide.centre, *places])
        widest = max(margin.max(), share * 1.2 * overview_distance(shot, guide), _follow_distance(shot))
        return np.array([[everywhere.min(axis=0) - widest, everywhere.max(axis=0) + widest]])
    low = np.min([guide.centre - margin[:, None], *(subject.outline.min(axis=1) for subject in shot.subjects)], axis=0)
    high = np.max([guide.centre + margin[:, None], *(subject.outline.max(axis=1) for subject in shot.subjects)], axis=0)
    starts = np.arange(0, shot.frame_count, max(1, shot.frame_count // 32))
    return np.stack([np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)], axis=1)


def is_within(boxes: Floats, shot: Shot, guide: Guide) -> bool:
    """Tell whether scenery that was read within these boxes is enough for a shot whose goals have changed."""
    round_pins = [pin.eye + np.array([[-2], [2]]) * guide.clearance for pin in shot.pins]
    needed = np.array([*reach_boxes(replace(shot, pins=()), guide, ENOUGH), *round_pins])[:, None]
    return bool(((boxes[:, 0] <= needed[..., 0, :]) & (boxes[:, 1] >= needed[..., 1, :])).all(axis=2).any(axis=1).all())


def overview_distance(shot: Shot, guide: Guide) -> float:
    """Return the distance from which a still camera sees the subjects' whole path."""
    return float(length(np.ptp(guide.centre, axis=0)) * shot.lens.zoom[:, 0].max() / 0.8 + guide.distance.max())


def _places_asked_for(shot: Shot, guide: Guide) -> list[Floats]:
    """Return the points (n, 3) that pins, a curve and limits draw the camera to."""
    places = [pin.eye[None] for pin in shot.pins]
    places += [move.poses.eyes for move in (shot.rough, shot.motion.leader) if move]
    if rail := shot.motion.rail:
        places += [transform(matrix, rail.points) for matrix in rail.matrices[:: 1 + shot.frame_count // 50]]
    for fence in (fence for fence in shot.limits.fences if fence.inside):
        places.append(transform_bounds(fence.volume.matrices, fence.volume.meshes[0].bounds).reshape(-1, 3))
    heights = [height for height in (shot.limits.lowest, shot.limits.highest) if height is not None]
    return places + [np.array([[*guide.centre[0, :2], height]]) for height in heights]


def _follow_distance(shot: Shot) -> float:
    return 1.5 * float(np.nan_to_num(shot.follow.distance.wanted).max()) if shot.solver.uses_follow_rules else 0.0
