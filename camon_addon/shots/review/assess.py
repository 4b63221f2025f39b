"""Measure a finished camera move, and write its report."""

import numpy as np

from ...core.progress import Progress, Work, portion
from ...geometry.arrays import TINY, Floats
from ..goals.base import Goal
from ..goals.visibility import Visibility
from ..report import GoalScore, Report
from ..scene import CameraBatch, ShotScene
from .lens_advice import advised_lens, lens_note
from .take import Take
from .weak_stretches import weak_stretches

FRAMES_A_SLICE = 150
PICTURES_A_SECOND = 8  # are enough for the picture goals, whose faults count only if they last a second


def measure_take(scene: ShotScene, eyes: Floats, rotations: Floats, cuts: tuple[int, ...]) -> Work[Take]:
    world, frames = scene.world, np.arange(scene.shot.frame_count)
    of_picture = [goal for goal in scene.goals if goal.kind.of_picture]
    others = [goal for goal in scene.goals if goal not in of_picture]
    every = max(1, int(scene.shot.fps / PICTURES_A_SECOND))
    found = yield from portion(_measures(scene, others, eyes, rotations, 1), 0, 0.7)
    found |= yield from portion(_measures(scene, of_picture, eyes, rotations, every), 0.7, 1)
    measured = {goal: found[goal] for goal in scene.goals}
    scores = {goal: goal.score(goal.wanted, measured[goal]) for goal in scene.goals if goal.weight.any()}
    yield Progress(1, "Checking the result")
    gaps, offsets = world.nearest(frames, eyes[:, None], max(scene.guide.scale, 2 * scene.guide.clearance))
    crossed = np.pad(world.collides(frames[:-1], eyes[:-1], eyes[1:], frames[1:]), (1, 0))
    crossed[list(cuts)] = False
    return Take(scene, eyes, rotations, cuts, measured, scores, gaps[:, 0], offsets[:, 0], crossed)


def _measures(
    scene: ShotScene, goals: list[Goal], eyes: Floats, rotations: Floats, every: int
) -> Work[dict[Goal, Floats]]:
    """Measure goals on every so many frames, each of which then stands for those that follow."""
    frames, slices = np.arange(0, len(eyes), every), {goal: [] for goal in goals}
    for start in range(0, len(frames), FRAMES_A_SLICE):
        yield Progress(start / len(frames), "Checking the result")
        part = frames[start : start + FRAMES_A_SLICE]
        cameras = CameraBatch(scene, part, eyes[part, None], rotations[part, None])
        for goal, measures in slices.items():
            measures.append(goal.measure(cameras)[:, 0])
    return {goal: np.concatenate(measures).repeat(every, axis=0)[: len(eyes)] for goal, measures in slices.items()}


def mean_visibility(take: Take) -> tuple[float, Floats]:
    """Return the visibility overall and by frame. Subjects that need not be seen count only if no others do."""
    goals = [goal for goal in take.measured if isinstance(goal, Visibility)]
    must_show = np.array([(goal.weight > 0) * goal.subject.weight * (goal.wanted > 0) for goal in goals])
    weights = (must_show + 1e-9) * [goal.subject.present for goal in goals]
    seen = weights * np.array([take.measured[goal] for goal in goals])
    return float(seen.sum() / weights.sum()), seen.sum(axis=0) / np.maximum(weights.sum(axis=0), TINY)


def weights_and_scores(take: Take) -> tuple[Floats, Floats]:
    """Return two arrays (goals, frames) for the goals that are on."""
    shape = len(take.scores), len(take.eyes)
    return np.reshape([goal.weight for goal in take.scores], shape), np.reshape(list(take.scores.values()), shape)


def fitness(weights: Floats, scores: Floats) -> float:
    """Return the weighted mean of the scores, as Burelli and Yannakakis define it."""
    return float(np.average(scores, weights=weights)) if weights.size else 1.0


def assess(scene: ShotScene, eyes: Floats, rotations: Floats, cuts: tuple[int, ...], key_count: int) -> Work[Report]:
    """Report on a move. `rotations` include any zoom, as those of `view_axes` do."""
    shot = scene.shot
    take = yield from measure_take(scene, eyes, rotations, cuts)
    visibility, frame_visibility = mean_visibility(take)
    weights, scores = weights_and_scores(take)
    # The worst goal decides a frame's colour, or one good goal would mask a hidden subject.
    shortfall = (1 - scores) * weights / np.maximum(weights.max(axis=0, initial=0), TINY)
    stretches = yield from weak_stretches(take)
    lens = advised_lens(take, stretches)
    return Report(
        first_frame=shot.first_frame,
        last_frame=shot.first_frame + shot.frame_count - 1,
        solver=shot.solver.name.lower(),
        ray_caster=scene.world.caster.name,
        visibility=visibility,
        fitness=fitness(weights, scores),
        scores=tuple(
            GoalScore(goal.owner, goal.kind.name, fitness(goal.weight, row)) for goal, row in take.scores.items()
        ),
        weak_stretches=stretches,
        cuts=tuple(shot.first_frame + cut for cut in cuts),
        wall_crossings=int(take.crossed.sum()),
        least_clearance=float(take.gaps.min()) if np.isfinite(take.gaps.min()) else None,
        keys_per_channel=key_count,
        notes=(*_notes(scene), *lens_note(shot, lens)),
        path=tuple((x, y, z) for x, y, z in take.eyes.tolist()),
        frame_visibility=tuple(frame_visibility.tolist()),
        frame_quality=tuple(((1 - shortfall.max(axis=0, initial=0)) * ~take.crossed).tolist()),
        advised_lens=lens,
    )


def _notes(scene: ShotScene) -> list[str]:
    shot, lens, guide = scene.shot, scene.shot.lens, scene.guide
    # How a front was found is worth a word only where the camera depends on it.
    notes = [each.front_note for each in shot.subjects if each.front_note and each.importance("view").any()]
    notes += shot.notes
    if (lens.near > 0.5 * guide.distance).any():
        notes.append("The camera's Clip Start keeps it away from so small a subject. Lower it for a closer shot.")
    if (lens.far < guide.distance + guide.radii.max()).any():
        notes.append("The camera's Clip End cuts off so large a subject. Raise it.")
    if shot.solver.uses_front and (note := shot.subjects[0].front_note) and note not in notes:
        notes.append(note)
    return notes
