"""The goals as costs per unit of time, for the hybrid solver's search and its descent alike."""

import math
from collections.abc import Iterator

import numpy as np

from ...geometry.arrays import TINY, UP, Bools, Floats, Ints, length, unit
from ...geometry.lens import view_axes
from ...geometry.meshes import OUTLINE_DIRECTIONS
from ...geometry.rays.world import SCENERY
from ..editing.continuity import cut_errors
from ..scene import ShotScene

# Each multiplies the square of its error.
SIGHT = 120.0  # share of the surface
SIZE = 5.0  # logarithm of the ratio to the wanted size
VIEW = 5.0  # radians
POSITION = 60.0  # frame units
CENTRING = 25.0  # the same, without a position goal
OUT_OF_FRAME = 1500.0  # frame units
EYE_LEVEL = 2.0  # camera distances
KEEP_OUT = 3000.0  # camera distances into the subject's own space
ZOOM = 0.3  # logarithm of the factor on the lens
CONTINUITY = 3000.0  # see `cut_errors`

TIGHT = 12.0  # cost of touching a surface, falling to nothing at the clearance
BURIED = 200.0
OUTSIDE_THE_SET = 1.0  # looking in through the back of a culled wall
SEARCH_SAMPLES = 9
FULLY_SAMPLED = 3  # subjects
OPENING_SECONDS = 0.8
FRAME_MARGIN = 0.04
FULLY_VISIBLE = 0.99


def framing_residuals(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats) -> Floats:
    """Errors (t, n, terms) that need no rays; the sum of their squares is the cost."""
    rotations, freedom = view_axes(aims), scene.guide.freedom[frames]
    weighted = [(weight * freedom, error) for weight, error in _goal_errors(scene, frames, eyes, rotations)]
    weighted += _rule_errors(scene, frames, eyes, aims, rotations)
    terms = [np.sqrt(weight)[:, None, None] * error.reshape(*eyes.shape[:2], -1) for weight, error in weighted]
    return np.concatenate([term for term, (weight, _) in zip(terms, weighted, strict=True) if weight.any()], axis=-1)


def _goal_errors(scene: ShotScene, frames: Ints, eyes: Floats, rotations: Floats) -> Iterator[tuple[Floats, Floats]]:
    shot, guide = scene.shot, scene.guide
    bounds = [scene.bounds(index, frames, eyes, rotations) for index in range(len(shot.subjects))]
    group_weight = shot.group.weight[frames]
    sized = group_weight + sum(subject.importance(subject.size)[frames] for subject in shot.subjects)
    middle, placed = np.zeros((*eyes.shape[:2], 2)), np.zeros(len(frames))
    for index, (subject, (low, high)) in enumerate(zip(shot.subjects, bounds, strict=True)):
        mass, size = guide.masses[index, frames], subject.wanted_size[frames, None]
        place = 0.5 + 2 * np.arcsinh(scene.place(index, frames, eyes, rotations, (low, high)) / 2 - 0.25)
        middle += mass[:, None, None] * place
        placed += subject.importance(subject.position)[frames]

        size_weight = np.maximum(subject.importance(subject.size)[frames], mass * (0.1 - sized))
        yield SIZE * size_weight, _size_error(low, high, size)
        if subject.position.weight[frames].any():
            off_place = _soften(place - subject.position.wanted[frames, None], 0.3)
            yield POSITION * subject.importance(subject.position)[frames], off_place
        if subject.view.weight[frames].any():
            off_view = unit(eyes - subject.centre[frames, None]) - subject.wanted_view[frames, None]
            yield VIEW * subject.importance(subject.view)[frames], off_view
        in_frame_weight = subject.importance(subject.visibility)[frames] * subject.wanted_in_sight[frames] ** 4
        yield OUT_OF_FRAME * in_frame_weight, _overflow(low, high, size)

    if shot.group.weight.any():
        low, high = scene.group_bounds(frames, bounds)
        yield SIZE * group_weight, _size_error(low, high, shot.group.wanted[frames, None])
        yield OUT_OF_FRAME * group_weight, _overflow(low, high, shot.group.wanted[frames, None])
        middle += group_weight.clip(max=1)[:, None, None] * (np.arcsinh((low + high - 1) / 2) + 0.5 - middle)
    middle[..., 0] += np.einsum("td,tnd->tn", guide.lead[frames], unit(rotations[..., 0]))
    yield CENTRING * (1 - 10 * placed).clip(min=0), _soften(middle - 0.5, 0.3)

    rise = (eyes[..., 2] - (guide.centre[frames, 2] + guide.eye_height[frames])[:, None]) / guide.distance[frames, None]
    yield EYE_LEVEL * (1 - 10 * length(guide.view[frames])).clip(min=0), np.where(rise < 0, 1.5 * rise, rise)


def _rule_errors(
    scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats, rotations: Floats
) -> Iterator[tuple[Floats, Floats]]:
    """What holds whatever the goals are."""
    shot, always = scene.shot, np.ones(len(frames))
    for index, subject in enumerate(shot.subjects):
        depth = intrusion(scene, index, frames, eyes) / scene.guide.distance[frames, None]
        yield KEEP_OUT * subject.present[frames] * scene.guide.freedom[frames], depth
    yield KEEP_OUT * always, np.maximum(np.abs(aims[..., 1]) - np.radians(89), 0)
    if shot.motion.zoom_range:
        yield ZOOM * always, aims[..., 2]
        yield KEEP_OUT * always, aims[..., 2] - aims[..., 2].clip(*shot.motion.zoom_range)
    if shot.cut:
        opening = (1 - frames / (OPENING_SECONDS * shot.fps)).clip(min=0)
        yield CONTINUITY * opening**2, np.stack(cut_errors(scene, frames, eyes, rotations, margin=1.15), axis=-1)


def _size_error(low: Floats, high: Floats, size: Floats) -> Floats:
    return _soften(np.log(np.maximum((high - low).max(axis=-1), TINY) / size), 0.3)


def _overflow(low: Floats, high: Floats, size: Floats) -> Floats:
    # A size that cannot fit asks for a crop, so the margin yields to it.
    margin = np.minimum(FRAME_MARGIN, (1 - size) / 2 - 0.3 * (size - 0.9).clip(min=0))[..., None]
    beyond = _soften(np.maximum(margin - low, 0) + np.maximum(high - 1 + margin, 0), 0.03)
    # However far out of frame, that is no worse than hidden; or conflicting goals would be settled behind a wall.
    worst = np.sqrt(0.7 * SIGHT / OUT_OF_FRAME)
    return worst * np.tanh(beyond / worst)


def intrusion(scene: ShotScene, index: int, frames: Ints, eyes: Floats) -> Floats:
    """How far each camera is inside the room that a subject needs for itself and for the near plane."""
    subject = scene.shot.subjects[index]
    needed = np.maximum(1.2 * scene.shot.lens.near[frames, None], 0.25 * scene.guide.radii[index])
    if (length(eyes - subject.centre[frames, None]) > 1.2 * (subject.bulk[frames, None] + needed)).all():
        return np.zeros(eyes.shape[:2])  # nearly always so
    support = np.einsum("tkd,kd->tk", subject.outline[frames], OUTLINE_DIRECTIONS)
    outside = (OUTLINE_DIRECTIONS @ eyes.transpose(0, 2, 1) - support[..., None]).max(axis=1)
    return np.maximum(np.minimum(needed, 0.9 * scene.guide.distances[index, frames, None]) - outside, 0)


def sight_error(scene: ShotScene, frames: Ints, eyes: Floats, samples: int) -> Floats:
    """How far (t, n) well-aimed cameras miss the visibility goals, weighted over the subjects."""
    subjects, squares = scene.shot.subjects, np.zeros(eyes.shape[:2])
    # Each subject's rays are tried against all the others, so a crowd shares the samples of a few.
    samples = math.ceil(samples * min(1, FULLY_SAMPLED / len(subjects)))
    weights = np.array([subject.importance(subject.visibility)[frames] for subject in subjects]).T[:, None]
    wanted = np.array([subject.visibility.wanted[frames] for subject in subjects]).T[:, None]
    alike: dict[tuple[np.bool_, np.bool_], list[int]] = {}
    for index in np.flatnonzero(weights.any(axis=(0, 1))).tolist():
        partly = wanted[..., index] < FULLY_VISIBLE
        alike.setdefault((partly.any(), (partly & (wanted[..., index] > 1 - FULLY_VISIBLE)).any()), []).append(index)
    for (may_hide, needs_share), indices in alike.items():
        # The frame's edges are `framing_residuals`' business, unless they may help to hide the subject.
        rotations = view_axes(scene.aim(frames, eyes)) if may_hide else None
        seen = scene.visibilities(indices, frames, eyes, rotations, slice(4 * samples if needs_share else samples))
        squares += np.einsum("tns,tns->tn", weights[..., indices], (wanted[..., indices] - seen) ** 2)
    return np.sqrt(squares)


def composition_cost(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats) -> Floats:
    """The part (t, n) of the cost of being at `eyes` that no obstacle changes."""
    framing = framing_residuals(scene, frames, eyes, aims.astype(np.float32))  # no slope is taken of it
    return np.einsum("tnk,tnk->tn", framing, framing) + scene.confines.cost(frames, eyes)


def obstacle_cost(scene: ShotScene, frames: Ints, eyes: Floats, gaps: Floats) -> tuple[Floats, Floats]:
    """The rest of that cost, and the sight error in it. `gaps` are in clearances."""
    error = sight_error(scene, frames, eyes, SEARCH_SAMPLES)
    cost = SIGHT * error * (0.3 + 0.7 * error) + TIGHT * (1 - gaps.clip(max=1)) ** 2
    is_behind, is_inside = _behind_surfaces(scene, frames, eyes)
    return cost + np.where(is_inside, BURIED, OUTSIDE_THE_SET * is_behind), error


def room(scene: ShotScene, frames: Ints, eyes: Floats) -> Floats:
    """The distance to the nearest surface in clearances, and 1 where there is enough."""
    if not scene.shot.motion.avoid_obstacles:
        return np.ones(eyes.shape[:2])
    return (scene.world.nearest(frames, eyes, scene.guide.clearance)[0] / scene.guide.clearance).clip(max=1)


def is_buried(scene: ShotScene, frames: Ints, eyes: Floats) -> Bools:
    """Inside a solid, or under the floor or the water."""
    return _behind_surfaces(scene, frames, eyes)[1]


def _behind_surfaces(scene: ShotScene, frames: Ints, eyes: Floats) -> tuple[Bools, Bools]:
    """Whether the first surface on the way to the subject is seen from behind, and whether that buries the camera.

    It does, unless the surface is a pane or a culled wall with open air on the camera's side.
    """
    if not scene.shot.motion.avoid_obstacles:
        return (nowhere := np.zeros(eyes.shape[:2], dtype=bool)), nowhere
    world, centres = scene.world, np.broadcast_to(scene.open_centre[frames, None], eyes.shape)
    first = world.first_hits(frames, eyes, scene.open_centre[frames, None])
    is_inside = first.from_behind
    if world.has_see_through and is_inside.any():
        rows, columns = np.nonzero(is_inside)
        at, starts, ends = frames[rows], eyes[rows, columns], centres[rows, columns]
        hides = world.first_hits(at, starts, ends, SCENERY).fractions <= first.fractions[rows, columns] + 1e-4
        is_enclosed = world.first_hits(at, starts, starts + 10 * (starts - ends)).from_behind
        is_under = world.first_hits(at, starts, starts + (ends - starts).clip(min=0) * UP).from_behind
        is_inside[rows, columns] = hides | is_enclosed | is_under
    return first.from_behind, is_inside


def _soften(error: Floats, knee: float) -> Floats:
    """A residual whose square grows linearly beyond the knee, so that a goal out of reach gives way."""
    return error * np.sqrt(2 / (1 + np.sqrt(1 + (error / knee) ** 2)))
