"""The cost of a camera's place and aim, per unit of time: the goals' costs plus rules that always hold."""

from collections.abc import Callable, Iterator

import numpy as np

from ...geometry.arrays import TINY, UP, Bools, Floats, Ints, length, unit
from ...geometry.lens import view_axes
from ...geometry.meshes import OUTLINE_DIRECTIONS
from ...geometry.rays.world import SCENERY
from ..editing.continuity import cut_errors
from ..goals.base import Goal, Residual, soften
from ..goals.visibility import SIGHT
from ..scene import CameraBatch, ShotScene

# Each multiplies the square of its error.
CENTRING = 25.0  # frame units
HELD_CENTRING = 2.0  # the same while the subjects move through a held frame
EYE_LEVEL = 2.0  # camera distances
HIGH_ANGLE = 0.15  # the sine of the angle above eye level from which rising costs more
KEEP_OUT = 3000.0  # camera distances into the subject's own space
ZOOM = 0.3  # logarithm of the factor on the lens
CONTINUITY = 3000.0  # see `cut_errors`

VIEW_OUTRANKS = 2.5  # at its usual weight, a view angle then gives way to the picture by under 20°
TIGHT = 12.0  # cost of touching a surface, falling to nothing at the clearance
BURIED = 200.0
OUTSIDE_THE_SET = 1.0  # looking in through the back of a culled wall
SEARCH_SAMPLES = 9
OPENING_SECONDS = 0.8


def framing_residuals(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats) -> Floats:
    """Return the errors (t, n, terms) that need no rays. The sum of their squares is the cost."""
    cameras, freedom = CameraBatch(scene, frames, eyes, view_axes(aims)), scene.guide.freedom[frames]
    wishes = [*(each for goal in scene.goals for each in goal.cost_without_rays(cameras)), *_default_errors(cameras)]
    weighted = [*((weight * freedom, error) for weight, error in wishes), *_rule_errors(cameras, aims)]
    terms = [(weight, error.reshape(*eyes.shape[:2], -1)) for weight, error in weighted if weight.any()]
    return np.concatenate([np.sqrt(weight)[:, None, None] * error for weight, error in terms], axis=-1)


def _default_errors(cameras: CameraBatch) -> Iterator[Residual]:
    """Yield the framing that holds where no goal decides: the subjects centred with lead room, seen from eye level."""
    shot, guide, frames, eyes = cameras.scene.shot, cameras.scene.guide, cameras.frames, cameras.eyes
    if shot.rough:  # which decides both
        return
    middle, placed = np.zeros((*eyes.shape[:2], 2)), np.zeros(len(frames))
    for subject, mass, place in zip(shot.subjects, guide.masses, cameras.damped_places, strict=True):
        middle += mass[frames, None, None] * place
        placed += subject.importance("position")[frames]
    if (group_weight := shot.goals["group"].weight).any():
        low, high = cameras.group_bounds
        middle += group_weight[frames, None, None].clip(max=1) * (np.arcsinh((low + high - 1) / 2) + 0.5 - middle)
    middle[..., 0] += np.einsum("td,tnd->tn", guide.lead[frames], unit(cameras.rotations[..., 0]))
    middle[..., 1] -= guide.lift[frames, None]
    firmness = np.where(guide.aside[frames].any(axis=1), HELD_CENTRING, CENTRING)
    yield firmness * (1 - 10 * placed).clip(min=0), soften(middle - 0.5, 0.3)

    rise = (eyes[..., 2] - (guide.centre[frames, 2] + guide.eye_height[frames])[:, None]) / guide.distance[frames, None]
    slope = rise * guide.distance[frames, None] / (length(eyes - guide.centre[frames, None]) + TINY)
    steep = 0.5 * rise.clip(max=0) + 2.5 * (slope - HIGH_ANGLE).clip(min=0)
    yield EYE_LEVEL * (1 - 10 * length(guide.view[frames])).clip(min=0), rise + steep


def _rule_errors(cameras: CameraBatch, aims: Floats) -> Iterator[Residual]:
    """Yield the rules that hold whatever the goals are."""
    scene, frames, eyes, rotations = cameras.scene, cameras.frames, cameras.eyes, cameras.rotations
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


def intrusion(scene: ShotScene, index: int, frames: Ints, eyes: Floats) -> Floats:
    """Return how far each camera is inside the space that a subject and the near plane need."""
    subject = scene.shot.subjects[index]
    needed = np.maximum(1.2 * scene.shot.lens.near[frames, None], 0.25 * scene.guide.radii[index])
    if (length(eyes - subject.centre[frames, None]) > 1.2 * (subject.bulk[frames, None] + needed)).all():
        return np.zeros(eyes.shape[:2])  # nearly always so
    support = np.einsum("tkd,kd->tk", subject.outline[frames], OUTLINE_DIRECTIONS)
    outside = (OUTLINE_DIRECTIONS @ eyes.transpose(0, 2, 1) - support[..., None]).max(axis=1)
    return np.maximum(np.minimum(needed, 0.9 * scene.guide.distances[index, frames, None]) - outside, 0)


def sight_error(scene: ShotScene, frames: Ints, eyes: Floats, samples: int) -> Floats:
    """Return how far (t, n) well-aimed cameras miss the essential goals."""
    return np.sqrt(_ray_costs(CameraBatch(scene, frames, eyes), samples, lambda goal: goal.is_essential))


def picture_cost(scene: ShotScene, frames: Ints, eyes: Floats) -> Floats:
    """Return the cost (t, n) of the other goals that need rays, for well-aimed cameras."""
    cameras, guide = CameraBatch(scene, frames, eyes), scene.guide
    picture = _ray_costs(cameras, SEARCH_SAMPLES, lambda goal: goal.kind.of_picture)
    asked_for = _ray_costs(cameras, SEARCH_SAMPLES, lambda goal: not (goal.kind.of_picture or goal.is_essential))
    outranked = 1 + VIEW_OUTRANKS * length(guide.view[frames, None])
    return (picture / outranked + asked_for) * guide.freedom[frames, None]


def _ray_costs(cameras: CameraBatch, samples: int, counts: Callable[[Goal], bool]) -> Floats:
    by_class: dict[type[Goal], list[Goal]] = {}
    for goal in cameras.scene.goals:
        if goal.ray_weight and counts(goal):
            by_class.setdefault(type(goal), []).append(goal)
    costs = (kind.ray_weight * kind.cost_with_rays(goals, cameras, samples) for kind, goals in by_class.items())
    return sum(costs, np.zeros(cameras.eyes.shape[:2]))


def composition_cost(scene: ShotScene, frames: Ints, eyes: Floats, aims: Floats) -> Floats:
    """Return the part (t, n) of a place's cost that no obstacle changes."""
    framing = framing_residuals(scene, frames, eyes, aims.astype(np.float32))  # no slope is taken of it
    return np.einsum("tnk,tnk->tn", framing, framing) + scene.confines.cost(frames, eyes)


def obstacle_cost(scene: ShotScene, frames: Ints, eyes: Floats, gaps: Floats) -> tuple[Floats, Floats]:
    """Return the cost that obstacles add, and the error of the essential goals. `gaps` are in clearances."""
    error = sight_error(scene, frames, eyes, SEARCH_SAMPLES)
    cost = SIGHT * error * (0.3 + 0.7 * error) + TIGHT * (1 - gaps.clip(max=1)) ** 2 + picture_cost(scene, frames, eyes)
    is_behind, is_inside = _behind_surfaces(scene, frames, eyes)
    return cost + np.where(is_inside, BURIED, OUTSIDE_THE_SET * is_behind), error


def place_cost(
    scene: ShotScene, frames: Ints, eyes: Floats, gaps: Floats | None = None, aims: Floats | None = None
) -> Floats:
    """Return the whole cost (t, n) of cameras, which are well aimed unless `aims` differ. `gaps` is their `room`."""
    obstacles = obstacle_cost(scene, frames, eyes, room(scene, frames, eyes) if gaps is None else gaps)[0]
    return composition_cost(scene, frames, eyes, scene.aim(frames, eyes) if aims is None else aims) + obstacles


def room(scene: ShotScene, frames: Ints, eyes: Floats) -> Floats:
    """Return the distance to the nearest surface in clearances, at most 1."""
    if not scene.shot.motion.avoid_obstacles:
        return np.ones(eyes.shape[:2])
    return (scene.world.nearest(frames, eyes, scene.guide.clearance)[0] / scene.guide.clearance).clip(max=1)


def is_buried(scene: ShotScene, frames: Ints, eyes: Floats) -> Bools:
    """Tell which cameras are inside a solid, or under the floor or the water."""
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
