"""Fit the keyframes of a rig's joints to a move, and work out what Blender will make of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...core.progress import Progress, Work
from ...geometry.arrays import TINY, Bools, Floats, length, runs, unit
from ...geometry.curves import Keys, fit_keys, jumps_in
from ...geometry.rotations import level_rotation, rolled
from ..model import Poses, Trajectory
from ..scene import ShotScene
from ..search.pins import roll_through
from .joints import Joint, Wanted

# The two tolerances of `fit_keys`.
FINE_DISTANCE = 0.0015  # camera distances
COARSE_DISTANCE = 0.3  # clearances
FINE_ANGLE = np.radians(0.06)
COARSE_ANGLE = np.radians(1.0)
EXACT = 0.002, np.radians(0.02)  # well within what is checked afterwards
UNCHANGED = 5e-5  # camera distances, or radians
JOIN_FRAMES = 3  # that are keyed again on each side of a change, so that it meets the old curve at its slope


class Linkage(NamedTuple):
    """The joints through which a camera is keyed."""

    joints: tuple[Joint, ...]
    present: Poses | None = None  # if given, only the frames that differ from these get new keyframes
    is_joined: bool = False  # the new keyframes carry on older ones
    handles: tuple[int, int] = (0, 0)  # frames for which the move should carry on before and after the shot


class KeyedFrames(NamedTuple):
    """Keyframes for the frame indices from `first` to `last`. Their times count from `first`."""

    first: int
    last: int
    keys: Keys


@dataclass(frozen=True)
class CameraKeys:
    """The keyframes of a solved move."""

    joints: list[list[KeyedFrames]]
    poses: Poses  # that Blender will compute from them
    lens: Keys  # the factor on the focal length, or on the orthographic scale
    depths: Floats  # of the subjects
    cuts: tuple[int, ...]
    handles: tuple[int, int]  # as many of the linkage's as the walls allow

    @property
    def count(self) -> int:
        return max(sum(len(each.keys.times) for each in joint) for joint in self.joints)

    def focus(self) -> Keys:
        scale = float(np.median(self.depths))
        return fit_keys(self.depths[:, None], self.cuts, 0.015 * scale, 0.05 * scale)


def make_keys(trajectory: Trajectory, linkage: Linkage, scene: ShotScene) -> Work[CameraKeys]:
    shot, guide, eyes = scene.shot, scene.guide, trajectory.eyes
    rolls = roll_through(trajectory.pins, len(eyes), shot.fps) if trajectory.rolls is None else trajectory.rolls
    poses = Poses(eyes, rolled(level_rotation(trajectory.aims), rolls))
    depths = np.einsum("td,td->t", eyes - guide.centre, poses.rotations[..., 2]).clip(min=0)
    wanted = Wanted(poses, depths, linkage.is_joined or linkage.present is not None)
    coarse = COARSE_DISTANCE * min(guide.clearance, 0.1 * guide.scale)
    usual = (min(FINE_DISTANCE * guide.scale, coarse / 4), FINE_ANGLE), (coarse, COARSE_ANGLE)
    moved, turned = _changes(poses, linkage.present, guide.scale)
    pinned, keyed = [pin.frame for pin in trajectory.pins], []
    for joint in linkage.joints:
        yield Progress(0, "Fitting keyframes")
        values = joint.values_for(wanted, poses)
        fine, coarse = (joint.tolerance(*each, wanted) for each in ((EXACT, EXACT) if joint.is_exact else usual))
        cuts = sorted({*trajectory.cuts, *jumps_in(values, 20 * coarse)})  # as where a constraint is switched
        stretches = runs(moved if joint.moves_place else moved | turned)
        keyed.append([_fitted(values, *ends, cuts, (fine, coarse), pinned) for ends in stretches])
        for first, last, keys in keyed[-1]:
            values[first : last + 1] = keys.at_frames(last + 1 - first)
        poses = joint.posed(values, poses)
    zoom = trajectory.aims[:, 2:] if trajectory.aims.shape[1] > 2 else np.zeros((len(eyes), 1))
    lens = fit_keys(np.exp(shot.lens.zoom_power * zoom), trajectory.cuts, 0.002, 0.01)
    return CameraKeys(keyed, poses, lens, depths, trajectory.cuts, _handles(scene, poses.eyes, linkage.handles))


def _handles(scene: ShotScene, eyes: Floats, wanted: tuple[int, int]) -> tuple[int, int]:
    if not any(wanted) or len(eyes) < 2:
        return 0, 0
    ends, steps = np.array([0, len(eyes) - 1]), eyes[[0, -1]] - eyes[[1, -2]]
    ways = steps * np.array(wanted)[:, None] + scene.guide.clearance * unit(steps)
    free = scene.world.first_hits(ends, eyes[ends], eyes[ends] + ways).fractions * length(ways) - scene.guide.clearance
    before, after = np.where(length(steps) > 0, free / (length(steps) + TINY) + 1e-3, wanted).clip(0, wanted)
    return int(before), int(after)


def _changes(poses: Poses, present: Poses | None, scale: float) -> tuple[Bools, Bools]:
    """Return the frames that need new keyframes for the camera's place, and for its rotation."""
    if present is None:
        return (everywhere := np.ones(len(poses.eyes), dtype=bool)), everywhere
    errors = length(poses.eyes - present.eyes) / scale, np.abs(poses.rotations - present.rotations).max(axis=(1, 2))
    moved, turned = (maximum_filter1d(error, 2 * JOIN_FRAMES + 1) > UNCHANGED for error in errors)
    return moved, turned


def _fitted(
    values: Floats, first: int, last: int, cuts: list[int], tolerances: tuple[float, float], pinned: list[int]
) -> KeyedFrames:
    joins = ([first, first + 1] if first > 0 else []) + ([last - 1, last] if last < len(values) - 1 else [])
    own_cuts, exact = tuple(cut - first for cut in cuts if first < cut <= last), [at - first for at in pinned + joins]
    return KeyedFrames(first, last, fit_keys(values[first : last + 1], own_cuts, *tolerances, exact))
