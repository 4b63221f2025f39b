"""Free motion: the camera goes wherever the goals lead it."""

from dataclasses import replace

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import interpolate, pieces
from ..framing_guide import make_guide
from ..model import GoalValues, Route
from ..scene import ShotScene
from ..search.chain import find_chain

USUAL_SIZE, SIZE_STEP = 0.5, 1.1


def plan(scene: ShotScene) -> Work[Route]:
    chain = yield from find_chain(_rounded(scene))
    cuts = tuple(int(chain.frames[knot]) for knot in chain.cuts)
    takes = zip(pieces(scene.shot.frame_count, cuts), pieces(len(chain.frames), chain.cuts), strict=True)
    eyes = [interpolate(frames, chain.frames[knots], chain.eyes[knots]) for frames, knots in takes]
    return Route(np.concatenate(eyes), cuts)


def _rounded(scene: ShotScene) -> ShotScene:
    """Let shots that are nearly the same get the very same route. The refinement then meets the exact goals.

    Several routes often cost nearly the same, and the slightest change would otherwise pick another.
    """

    def rounded(goals: dict[str, GoalValues], name: str) -> dict[str, GoalValues]:
        steps = np.log(np.median(goals[name].wanted) / USUAL_SIZE) / np.log(SIZE_STEP)
        sizes = goals[name].wanted * SIZE_STEP ** (np.round(steps) - steps)
        return goals | {name: GoalValues(sizes.round(6), goals[name].weight)}

    subjects = tuple(replace(subject, goals=rounded(subject.goals, "size")) for subject in scene.shot.subjects)
    shot = replace(scene.shot, subjects=subjects, goals=rounded(scene.shot.goals, "group"))
    return scene.with_shot(shot, make_guide(shot).rounded(float(shot.subjects[0].bulk[0])))
