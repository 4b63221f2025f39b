"""Find the smallest detours from a rough move that clear the walls and meet the goals, by dynamic programming."""

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Floats, Ints, interpolate, length, unit
from ...geometry.curves import smoothed
from ...geometry.rotations import across
from ..goals.visibility import SIGHT
from ..model import RoughMove
from ..scene import ShotScene
from . import costs

KNOT_SECONDS = 0.2
RADII = (0.03, 0.06, 0.1, 0.15, 0.21, 0.28, 0.37, 0.48, 0.62)  # of the distance to the subjects
SIDEWAYS, RISES = 12, (-0.6, 0.6)  # directions: round the level, and above and below every third of those
# These multiply the squares of how fast a detour grows, in strides a second, and of how fast that changes.
SPEED, SWERVE = 2.0, 0.5
SOURCES = 16  # ways to each place that are tested with rays
BETWEEN = np.array([0, 0.25, 0.5, 0.75, 1])
CROSSING = 500.0  # finite, since a rough move may leave no way round


def detours(scene: ShotScene, rough: RoughMove, frames: Ints, is_kept: Bools) -> Work[Floats]:
    """Return the offsets from the rough move on frames without a cut. They are zero wherever `is_kept`."""
    shot, step = scene.shot, max(1, round(KNOT_SECONDS * scene.shot.fps / scene.guide.pace))
    pins = {pin.frame: pin.eye - rough.poses.eyes[pin.frame] for pin in shot.pins if pin.frame in frames}
    knots = np.unique([*frames[::step], frames[-1], *pins, *frames[1:][np.diff(is_kept[frames])]])
    lattices = _lattices(scene, rough, frames, knots)
    layers: list[tuple[Floats, Ints]] = []
    totals, arriving = np.zeros(1), np.zeros(3)
    for index, (frame, seconds) in enumerate(zip(knots, _durations(scene, knots), strict=True)):
        yield Progress(index / len(knots), "Looking for detours")
        offsets = pins[frame][None] if frame in pins else lattices[index, : 1 if is_kept[frame] else None]
        if not layers:
            totals = seconds * _place_costs(scene, rough, frame, offsets)
            layers.append((offsets, np.zeros(len(offsets), int)))
            continue
        before, gap = layers[-1][0], (frame - knots[index - 1]) * scene.guide.pace / shot.fps
        velocities = (offsets[:, None] - before) / (scene.guide.stride[frame] * gap)
        ways = totals + SPEED * gap * length(velocities) ** 2 + SWERVE / gap * length(velocities - arriving) ** 2
        sources = np.argsort(ways, axis=1, kind="stable")[:, :SOURCES]
        options = np.take_along_axis(ways, sources, axis=1)
        options += _way_costs(scene, rough, knots[index - 1], frame, before[sources], offsets[:, None])
        totals = options.min(axis=1) + seconds * _place_costs(scene, rough, frame, offsets)
        places = np.arange(len(offsets))
        layers.append((offsets, best := sources[places, options.argmin(axis=1)]))
        arriving = velocities[places, best]
    pick, found = int(totals.argmin()), []
    for offsets, sources in reversed(layers):
        found.append(offsets[pick])
        pick = sources[pick]
    return interpolate(frames, knots, np.array(found[::-1]))


def _durations(scene: ShotScene, knots: Ints) -> Floats:
    return (np.gradient(knots) if len(knots) > 1 else np.ones(1)) * scene.guide.pace / scene.shot.fps


def _lattices(scene: ShotScene, rough: RoughMove, frames: Ints, knots: Ints) -> Floats:
    """Return the offsets (knots, n, 3) to try, the first of them zero. They turn and grow with the line of sight."""
    sight = smoothed(scene.guide.centre[frames] - rough.poses.eyes[frames], 0.3 * scene.shot.fps)[knots - frames[0]]
    angles = np.arange(SIDEWAYS) * 2 * np.pi / SIDEWAYS
    level = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    tilted = [unit(level[::3] + np.array([0, 0, rise])) for rise in RISES]
    directions = np.concatenate([level, *tilted, [[0, 0, 1], [0, 0, -1]]])
    offsets = np.pad((np.array(RADII)[:, None, None] * directions).reshape(-1, 3), ((1, 0), (0, 0)))
    right, up = across(sight)
    reach = length(sight).clip(0.5 * scene.guide.stride[knots], 2 * scene.guide.stride[knots])
    return offsets @ np.stack([right, unit(sight), up], axis=1) * reach[:, None, None]


def _place_costs(scene: ShotScene, rough: RoughMove, frame: int, offsets: Floats) -> Floats:
    frames, eyes = np.array([frame]), (rough.poses.eyes[frame] + offsets)[None]
    return costs.place_cost(scene, frames, eyes, aims=rough.aims_from(frames, eyes))[0]


def _way_costs(scene: ShotScene, rough: RoughMove, first: int, last: int, starts: Floats, ends: Floats) -> Floats:
    """Return what the scenery adds to each way (to, sources) from one knot to the next."""
    frames = np.unique(np.round(first + BETWEEN * (last - first)).astype(int))
    offsets = starts + ((frames - first) / (last - first))[:, None, None, None] * (ends - starts)
    eyes = rough.poses.eyes[frames, None] + offsets.reshape(len(frames), -1, 3)
    cost = np.zeros(eyes.shape[1])
    if scene.shot.motion.avoid_obstacles:
        cost += CROSSING * scene.world.collides(frames[:-1], eyes[:-1], eyes[1:], frames[1:]).sum(axis=0)
    if len(frames) > 2:
        errors = costs.sight_error(scene, frames[1:-1], eyes[1:-1], 4)
        cost += SIGHT * (last - first) * scene.guide.pace / scene.shot.fps * errors.mean(axis=0)
    return cost.reshape(starts.shape[:2])
