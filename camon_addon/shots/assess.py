"""Measure a finished camera move on every frame."""

import numpy as np

from ..core.progress import Progress, Work
from ..geometry.arrays import TINY, Floats
from .model import GOAL_NAMES
from .report import GROUP, GoalScore, Report
from .scene import ShotScene, score
from .weak_stretches import Take, weak_stretches

FRAMES_A_SLICE = 150


def measure_take(scene: ShotScene, eyes: Floats, rotations: Floats, cuts: tuple[int, ...]) -> Work[Take]:
    shot, world = scene.shot, scene.world
    frames = np.arange(shot.frame_count)
    slices: list[list[dict[str, Floats]]] = [[] for _ in shot.subjects]
    for start in range(0, shot.frame_count, FRAMES_A_SLICE):
        yield Progress(start / shot.frame_count, "Checking the result")
        part = frames[start : start + FRAMES_A_SLICE]
        for index, measures in enumerate(slices):
            measures.append(scene.measure(index, part, eyes[part, None], rotations[part, None]))
    measured = [{goal: np.concatenate([part[goal][:, 0] for part in parts]) for goal in GOAL_NAMES} for parts in slices]
    scores = [
        {goal: score(goal, getattr(subject, goal).wanted, measures[goal]) for goal in GOAL_NAMES}
        for subject, measures in zip(shot.subjects, measured, strict=True)
    ]
    gaps, offsets = world.nearest(frames, eyes[:, None], max(scene.guide.scale, 2 * scene.guide.clearance))
    crossed = np.pad(world.collides(frames[:-1], eyes[:-1], eyes[1:], frames[1:]), (1, 0))
    crossed[list(cuts)] = False
    group = scene.group_score(frames, eyes[:, None], rotations[:, None])[:, 0]
    return Take(eyes, rotations, cuts, measured, scores, gaps[:, 0], offsets[:, 0], crossed, group)


def mean_visibility(scene: ShotScene, take: Take) -> tuple[float, Floats]:
    """Over the shot and on each frame. Subjects that need not be seen count only when there are no others."""
    subjects = scene.shot.subjects
    weights = np.array([s.importance(s.visibility) > 0 for s in subjects]) * [s.weight for s in subjects]
    weights = (weights * [s.visibility.wanted > 0 for s in subjects] + 1e-9) * [s.present for s in subjects]
    seen = weights * np.array([measures["visibility"] for measures in take.measured])
    return float(seen.sum() / weights.sum()), seen.sum(axis=0) / np.maximum(weights.sum(axis=0), TINY)


def goal_table(scene: ShotScene, take: Take) -> tuple[list[tuple[str, str]], Floats, Floats]:
    """The (subject, goal) pairs that are on, with their weights and scores on each frame."""
    rows = [
        ((subject.name, goal), subject.importance(getattr(subject, goal)), scores[goal])
        for subject, scores in zip(scene.shot.subjects, take.scores, strict=True)
        for goal in GOAL_NAMES
        if subject.importance(getattr(subject, goal)).any()
    ]
    if scene.shot.group.weight.any():
        rows.append(((GROUP, "group"), scene.shot.group.weight, take.group_scores))
    shape = (len(rows), scene.shot.frame_count)
    weights, scores = np.reshape([row[1] for row in rows], shape), np.reshape([row[2] for row in rows], shape)
    return [row[0] for row in rows], weights, scores


def fitness(weights: Floats, scores: Floats) -> float:
    """The paper's weighted sum of scores, with the weights normalised."""
    return float(np.average(scores, weights=weights)) if weights.size else 1.0


def assess(scene: ShotScene, eyes: Floats, rotations: Floats, cuts: tuple[int, ...], key_count: int) -> Work[Report]:
    """`rotations` carry any zoom, as those of `view_axes` do."""
    shot = scene.shot
    take = yield from measure_take(scene, eyes, rotations, cuts)
    visibility, frame_visibility = mean_visibility(scene, take)
    names, weights, scores = goal_table(scene, take)
    # The worst goal decides a frame's colour, or one good goal would mask a hidden subject.
    shortfall = (1 - scores) * weights / np.maximum(weights.max(axis=0, initial=0), TINY)
    return Report(
        first_frame=shot.first_frame,
        last_frame=shot.first_frame + shot.frame_count - 1,
        solver=shot.solver,
        ray_caster=scene.world.caster.name,
        visibility=visibility,
        fitness=fitness(weights, scores),
        scores=tuple(GoalScore(*name, fitness(weights[row], scores[row])) for row, name in enumerate(names)),
        weak_stretches=weak_stretches(scene, take),
        cuts=tuple(shot.first_frame + cut for cut in cuts),
        wall_crossings=int(take.crossed.sum()),
        least_clearance=float(take.gaps.min()) if np.isfinite(take.gaps.min()) else None,
        keys_per_channel=key_count,
        notes=tuple(_notes(scene)),
        path=tuple((x, y, z) for x, y, z in take.eyes.tolist()),
        frame_visibility=tuple(frame_visibility.tolist()),
        frame_quality=tuple(((1 - shortfall.max(axis=0, initial=0)) * ~take.crossed).tolist()),
    )


def _notes(scene: ShotScene) -> list[str]:
    lens, guide = scene.shot.lens, scene.guide
    notes = [*(note for subject in scene.shot.subjects for note in subject.notes), *scene.shot.notes]
    if (lens.near > 0.5 * guide.distance).any():
        notes.append("The camera's Clip Start keeps it away from so small a subject. Lower it for a closer shot.")
    if (lens.far < guide.distance + guide.radii.max()).any():
        notes.append("The camera's Clip End cuts off so large a subject. Raise it.")
    return notes
