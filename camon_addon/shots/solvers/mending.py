"""Keep My Move: change a rough move only round the frames on which it fails, and there as little as will do."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline
from scipy.ndimage import maximum_filter1d

from ...core.progress import Work, portion
from ...geometry.arrays import Bools, Floats, Ints, length, pieces
from ...geometry.rotations import level_rotation, wrap, yaw_pitch_roll
from ..goals.visibility import FRAME_MARGIN, SIGHT, Visibility
from ..model import GoalValues, RoughMove, Trajectory
from ..review.assess import mean_visibility, measure_take
from ..review.take import Take
from ..scene import ShotScene
from ..search.detours import detours
from ..search.holds import Fixed
from ..search.pins import aims_through
from ..search.refine import THOROUGH, Effort, refine, samples_among

SEEN = 0.97  # the score for visibility from which a frame is fine
MET = 0.93  # the same for a goal that the artist has set
LEAD_SECONDS = 1.5  # before and after a fault, in which the move may change
EASE_SECONDS = 0.7  # the same round a detour, for the camera's place
NIMBLER = 0.3  # is taken off the smoothness, since a brief detour keeps more of the move than a wide one
DEFAULT_STRENGTH = 0.25  # where the artist has set none, as for a walk-through
MOSTLY_SEEN, TIGHTENING = 0.85, 10.0  # the mean visibility below which detours are drawn tighter, and how fast
WELL_INSIDE = 0.35  # of the room in the frame: where subjects belong that were far out of it


def mend(scene: ShotScene, rough: RoughMove) -> Work[Trajectory]:
    take = yield from portion(measure_take(scene, *rough.poses, rough.cuts), 0, 0.1)
    is_kept = ~_widened(scene, _faults(take), LEAD_SECONDS)
    angles = np.unwrap(np.array(list(map(yaw_pitch_roll, rough.poses.rotations))), axis=0)
    rough = replace(rough, looks_at=_points_to_look_at(scene, rough, angles[:, :2], is_kept))
    strength = scene.shot.goals["rough_move"]
    is_set = strength.weight.any()
    tightness = _tightness(take) if is_set else 1
    weight = tightness * strength.weight if is_set else strength.weight + DEFAULT_STRENGTH
    effort = THOROUGH._replace(sight_weight=tightness * SIGHT)
    goals = scene.shot.goals | {"rough_move": GoalValues(strength.wanted, weight)}
    motion = replace(scene.shot.motion, smoothness=scene.shot.motion.smoothness - NIMBLER)
    scene = scene.with_shot(replace(scene.shot, rough=rough, goals=goals, motion=motion))
    poses = np.hstack([rough.poses.eyes, angles[:, :2]])
    for frames in pieces(len(poses), rough.cuts):
        if not is_kept[frames].all():
            share = 0.1 + 0.9 * np.array([frames[0], frames[-1] + 1]) / len(poses)
            poses[frames] += yield from portion(_changes(scene, rough, frames, poses, is_kept, effort), *share)
    return Trajectory(poses[:, :3], poses[:, 3:], rough.cuts, tuple(scene.shot.strict_pins), angles[:, 2])


def _tightness(take: Take) -> float:
    """Return the factor on nearness and sight, which grows with how much the rough move misses of its subjects.

    Many gentle detours would run into one another and leave nothing of the move.
    """
    return 1 + TIGHTENING * max(0, MOSTLY_SEEN - mean_visibility(take)[0])


def _faults(take: Take) -> Bools:
    scene, frames, eyes = take.scene, np.arange(len(take.eyes)), take.eyes
    faults = scene.confines.violation(frames, eyes[:, None])[:, 0] > 0
    if scene.shot.motion.avoid_obstacles:
        faults |= take.crossed | (take.gaps < 0.5 * scene.guide.clearance)
    for goal, scores in take.scores.items():
        enough = SEEN if isinstance(goal, Visibility) else goal.weak_below if goal.kind.of_picture else MET
        faults |= (scores < enough) & (goal.weight > 0)
    for pin in scene.shot.pins:
        faults[pin.frame] |= not pin.has_pose_of(replace(pin, eye=eyes[pin.frame], rotation=take.rotations[pin.frame]))
    return faults


def _widened(scene: ShotScene, frames: Bools, seconds: float) -> Bools:
    return maximum_filter1d(frames, 2 * round(seconds * scene.shot.fps / scene.guide.pace) + 1).astype(bool)


def _points_to_look_at(scene: ShotScene, rough: RoughMove, aims: Floats, is_kept: Bools) -> Floats:
    """Return where the camera looks at the subjects' distance, turned as far as it takes to have them in frame."""
    shot, guide, eyes = scene.shot, scene.guide, rough.poses.eyes
    centred = scene.aim(np.arange(len(eyes)), eyes[:, None])[:, 0, :2]
    distances = length(guide.centre - eyes).clip(min=0.1 * guide.scale)
    half_sizes = np.max([np.ptp(each.outline, axis=1) for each in shot.subjects], axis=0)[:, [0, 2]] / 2
    room = (np.arctan((0.5 - FRAME_MARGIN) / shot.lens.zoom) - half_sizes / distances[:, None]).clip(min=1e-3)
    misses = wrap(aims - centred)
    allowed = room * np.interp(np.abs(misses) / room, (1, 2), (1, WELL_INSIDE))
    is_needed = np.any([each.importance("visibility") * each.wanted_in_sight for each in shot.subjects], axis=0)
    aims = np.where((is_needed & ~is_kept)[:, None], centred + misses.clip(-allowed, allowed), aims)
    return eyes - distances[:, None] * level_rotation(aims)[..., 2]


def _changes(
    scene: ShotScene, rough: RoughMove, frames: Ints, poses: Floats, is_kept: Bools, effort: Effort
) -> Work[Floats]:
    """Return what to add to the rough poses on frames without a cut."""
    shot, offsets = scene.shot, np.zeros((len(poses), 3))
    if shot.motion.rail is None:  # on a rig's path the camera can only turn
        offsets[frames] = yield from portion(detours(scene, rough, frames, is_kept), 0, 0.6)
    stays = is_kept | ~_widened(scene, offsets.any(axis=1), EASE_SECONDS)
    pins = [pin for pin in shot.strict_pins if pin.frame in frames]
    edges = np.flatnonzero(np.diff(stays[frames]) | np.diff(is_kept[frames]))
    samples = samples_among(scene, frames, np.array([*frames[edges], *(pin.frame for pin in pins)], dtype=int), effort)
    samples = _with_corner_frames(scene, samples, poses[:, :3] + offsets)
    is_pinned = np.isin(samples, [pin.frame for pin in pins])
    frozen = np.column_stack([stays[samples]] * 3 + [is_kept[samples]] * 2) | is_pinned[:, None]
    before = poses[samples]
    eyes = before[:, :3] + offsets[samples] * ~stays[samples, None]
    turns = wrap(rough.aims_from(samples, eyes[:, None])[:, 0] - before[:, 3:]) * ~is_kept[samples, None]
    aims = aims_through(pins, samples, before[:, 3:] + np.unwrap(turns, axis=0), shot.fps)
    fixed = Fixed(frozen, np.zeros((len(samples) - 1, 5), dtype=bool), before)
    changes = (yield from portion(refine(scene, samples, eyes, aims, fixed, effort), 0.6, 1)) - before
    if len(samples) < 2:
        return changes
    slopes = CubicSpline(samples, changes, bc_type="natural")(samples, 1) * (~frozen | is_pinned[:, None])
    return CubicHermiteSpline(samples, changes, slopes)(frames)


def _with_corner_frames(scene: ShotScene, samples: Ints, eyes: Floats) -> Ints:
    """Add every frame between two samples whose straight line cuts a corner, or the refinement would think it open."""
    starts, ends = samples[:-1], samples[1:]
    cutting = scene.world.collides(starts, eyes[starts], eyes[ends], ends) & scene.shot.motion.avoid_obstacles
    return np.unique(np.concatenate([samples, *map(np.arange, starts[cutting], ends[cutting])]))
