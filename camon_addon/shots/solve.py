"""Solve a shot: run its solver, fit keyframes to the path, and report on what those keyframes show."""

from typing import NamedTuple

import numpy as np

from ..core.progress import Progress, Work, portion
from ..geometry.arrays import length
from .editing.mirroring import better_side
from .model import Trajectory
from .report import PICTURE, GoalScore, Report
from .review.assess import assess
from .rigging.keys import CameraKeys, Linkage, make_keys
from .scene import ShotScene
from .search.corridor import adapted_route
from .search.pins import check_pins
from .search.refine import BRIEF
from .solvers import DEFAULT_SOLVER
from .solvers.hybrid import finish_route
from .staging import staged

# An adapted move is kept unless it loses more than this, against the move before.
LOST_VISIBILITY, LOST_SCORE, LOST_PICTURE = 0.01, 0.15, 0.3
OVER_TOP_SPEED = 1.05


class Solution(NamedTuple):
    """A solved shot's keyframes, and the report on them."""

    keys: CameraKeys
    report: Report


def solve(scene: ShotScene, linkage: Linkage, earlier: Report | None = None) -> Work[Solution]:
    """With the report of an `earlier` solve, adapt its move, and search afresh only if that misses the goals."""
    yield Progress(0, "Preparing")
    check_pins(scene)
    scene = better_side(staged(scene))
    if earlier is None:
        return (yield from _searched(scene, linkage))
    adapted = yield from portion(_adapted(scene, linkage, earlier), 0, 0.15)
    if adapted and not _shortfalls(adapted.report, earlier):
        return adapted
    fresh = yield from portion(_searched(scene, linkage), 0.15, 1)
    # Where the goals are out of reach anyway, the artist keeps the move that they know.
    return adapted if adapted and not _is_better(fresh.report, adapted.report, earlier) else fresh


def _searched(scene: ShotScene, linkage: Linkage) -> Work[Solution]:
    trajectory = yield from portion(scene.shot.solver.solve(scene), 0, 0.92)
    return (yield from portion(_keyed(scene, linkage, trajectory), 0.92, 1))


def _keyed(scene: ShotScene, linkage: Linkage, trajectory: Trajectory) -> Work[Solution]:
    keys = yield from make_keys(trajectory, linkage, scene)
    eyes, rotations = keys.poses.eyes, keys.poses.rotations.copy()
    rotations[..., :2] *= keys.lens.at_frames(len(eyes))[..., None] ** scene.shot.lens.zoom_power
    return Solution(keys, (yield from assess(scene, eyes, rotations, trajectory.cuts, keys.count)))


def _adapted(scene: ShotScene, linkage: Linkage, earlier: Report) -> Work[Solution | None]:
    """Only a free move without cuts is adapted. A mount's search is short, and steady under small changes."""
    shot = scene.shot
    is_same_span = (earlier.first_frame, len(earlier.path)) == (shot.first_frame, shot.frame_count)
    is_one_take = shot.frame_count > 1 and not (earlier.cuts or scene.guide.teleports or shot.rough)
    if not (is_same_span and is_one_take and shot.motion.kind.is_free and shot.solver is DEFAULT_SOLVER):
        return None
    if (route := (yield from portion(adapted_route(scene, np.array(earlier.path)), 0, 0.3))) is None:
        return None
    trajectory = yield from portion(finish_route(scene, route, BRIEF), 0.3, 0.7)
    solution = yield from portion(_keyed(scene, linkage, trajectory), 0.7, 1)
    return solution if _is_safe(scene, solution.report) else None


def _is_safe(scene: ShotScene, report: Report) -> bool:
    """Tell whether a move keeps the rules that a full solve keeps: walls, limits and the top speed."""
    speed = length(np.diff(report.path, axis=0)).max() * scene.shot.fps
    broken = {"crossing", "clearance", "limit"} if scene.shot.motion.avoid_obstacles else {"limit"}
    return speed <= OVER_TOP_SPEED * scene.guide.top_speed and not broken & {s.kind for s in report.weak_stretches}


def _shortfalls(report: Report, earlier: Report) -> list[GoalScore]:
    """Return the goals that are met clearly worse than before. A new goal counts as having been met."""

    def allowed(each: GoalScore) -> float:
        return LOST_VISIBILITY if each.goal == "visibility" else LOST_PICTURE if each.subject == PICTURE else LOST_SCORE

    return [each for each in report.scores if each.score < _score_in(earlier, each) - allowed(each)]


def _is_better(fresh: Report, adapted: Report, earlier: Report) -> bool:
    """Tell whether the fresh move should replace the adapted one. Meeting the artist's goals outranks the picture."""
    asked_for = (each for each in _shortfalls(adapted, earlier) if each.subject != PICTURE)
    if any(_score_in(fresh, each) > each.score + LOST_SCORE / 2 for each in asked_for):
        return fresh.visibility > adapted.visibility - LOST_VISIBILITY
    return fresh.visibility > adapted.visibility + LOST_VISIBILITY / 2 or fresh.fitness > adapted.fitness + 0.01


def _score_in(report: Report, goal: GoalScore) -> float:
    return next((each.score for each in report.scores if (each.subject, each.goal) == (goal.subject, goal.goal)), 1)
