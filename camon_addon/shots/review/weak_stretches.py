"""Find the weak stretches of a measured move, and name their causes."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ...core.progress import Progress, Work
from ...geometry.arrays import Bools, Ints, runs
from ..editing.continuity import LINE_MARGIN, cut_errors
from ..goals.base import Goal
from ..report import Stretch
from .take import Take

JOINED_SECONDS = 0.3  # stretches with a shorter gap between them are reported as one
LONG_SECONDS = 2.0

Fault = tuple[Ints, str, str]  # frame indices, kind and cause


def weak_stretches(take: Take) -> Work[tuple[Stretch, ...]]:
    start, stretches = take.scene.shot.first_frame, []
    for frames, kind, cause in chain(_motion_faults(take), _shot_faults(take), _faults_of_subjects(take)):
        yield Progress(1, "Checking the result")  # since finding a cause may cast rays
        stretches.append(Stretch(start + int(frames[0]), start + int(frames[-1]), kind, cause))
    return tuple(sorted(stretches, key=lambda stretch: stretch.first))


def _stretches(take: Take, weak: Bools, least_seconds: float = 0) -> Iterator[Ints]:
    """Yield the weak frames in groups, with short gaps bridged."""
    frames, fps = np.flatnonzero(weak), take.scene.shot.fps
    for group in np.split(frames, np.flatnonzero(np.diff(frames) > JOINED_SECONDS * fps + 1) + 1):
        if len(group) and len(group) >= min(least_seconds * fps, len(weak) / 2):
            yield group


def _missed(take: Take, goal: Goal) -> Iterator[Ints]:
    """Yield where a goal is missed badly for a moment, or a little for long. Each has at most about 30 frames."""
    missed = np.zeros(len(take.eyes), dtype=bool)
    for bar, seconds in ((goal.weak_below, goal.weak_seconds), (goal.missed_below, LONG_SECONDS)):
        for frames in _stretches(take, (take.scores[goal] < bar) & (goal.weight > 0), seconds):
            missed[frames] = True
    for frames in _stretches(take, missed):
        yield frames[np.unique(np.linspace(0, len(frames) - 1, 30).round().astype(int))]  # its cause may cast rays


def _motion_faults(take: Take) -> Iterator[Fault]:
    for cut in take.cuts:
        cause = "the subject teleports" if cut in take.scene.guide.teleports else "no path keeps the subject in sight"
        yield np.array([cut]), "cut", f"cut, because {cause}"
    for frames in _stretches(take, take.crossed):
        name = take.solid_between(frames, take.eyes[frames - 1], take.eyes[frames])
        yield frames, "crossing", f"passes through {name or 'a moving object'}"
    if take.scene.shot.motion.avoid_obstacles:
        for frames in _stretches(take, take.gaps < 0.5 * take.scene.guide.clearance):
            name = take.solid_between(frames, take.eyes[frames], take.eyes[frames] - 1.05 * take.offsets[frames])
            yield frames, "clearance", f"too close to {name or 'the scenery'}"


def _shot_faults(take: Take) -> Iterator[Fault]:
    """Yield where the move breaks the shot's limits, its own goals, or the rules of cutting."""
    scene, frames = take.scene, np.arange(len(take.eyes))
    beyond = scene.confines.violation(frames, take.eyes[:, None])[:, 0] > 0.25 * scene.guide.clearance
    for stretch in _stretches(take, beyond):
        yield stretch, "limit", "outside the camera's limits"
    for goal in (goal for goal in take.scores if goal.kind.on_shot):
        for stretch in _missed(take, goal):
            if cause := goal.why_weak(take, stretch):
                yield stretch, goal.kind.name, cause
    if scene.shot.cut:
        crosses, repeats = cut_errors(scene, frames[:1], take.eyes[:1, None], take.rotations[:1, None], margin=1)
        if crosses.item() > LINE_MARGIN:
            yield frames[:1], "continuity", "the cut crosses the line between the subjects"
        if repeats.item() > 0:
            yield frames[:1], "continuity", "a jump cut: too like the shot before"


def _faults_of_subjects(take: Take) -> Iterator[Fault]:
    subjects = take.scene.shot.subjects
    for index, subject in enumerate(subjects):
        prefix = f"{subject.name}: " if len(subjects) > 1 else ""
        for first, last in runs(~subject.present & (subject.weight > 0)):
            yield np.array([first, last]), "absent", f"{prefix}the subject does not render"
        for goal in (goal for goal in take.scores if goal.index == index and not goal.kind.on_shot):
            for frames in _missed(take, goal):
                if cause := goal.why_weak(take, frames):
                    yield frames, goal.kind.name, prefix + cause
