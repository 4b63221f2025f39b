"""Turn a set-up into an ordinary shot: goals that describe its picture, and the report on it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.progress import Work
from ...geometry.arrays import Floats
from ...geometry.lens import view_axes
from ...geometry.rotations import wrap
from ..framing_guide import make_guide
from ..goals import PICTURE_GOALS, SHOT_GOALS, SUBJECT_GOALS, GoalKind
from ..model import GoalValues, Motion, Shot, Subject
from ..motions import MOTIONS
from ..report import Report
from ..review.assess import assess
from ..scene import CameraBatch, ShotScene
from ..slicing import head_during, shot_during, subject_during
from .search import SetUp

Goals = dict[str, Floats]  # the wanted values of those that are on


class Role(NamedTuple):
    """One subject of a shot."""

    who: int
    weight: float
    goals: Goals


class PlainShot(NamedTuple):
    """All that is stored of one shot of the edit. Its frames count from the start of the scene."""

    set_up: SetUp
    first: int
    last: int
    roles: list[Role]
    goals: Goals
    report: Report


def plain_shot(set_up: SetUp, first: int, last: int, parts: dict[str, list[Subject]]) -> Work[PlainShot]:
    """`parts` has the cast as subjects, for each part of the body that a kind of set-up shows."""
    kind, featured, rows = set_up.kind, set_up.framing.featured, slice(first, last + 1)
    # The partner of a single is listed for the line of action.
    cast = [*featured, *(each for each in set_up.framing.mark.who if each not in featured)]
    stage, is_group = set_up.framing.blocking.scene, len(featured) > 1
    eyes, aims = set_up.poses(np.arange(first, last + 1))
    during = shot_during(stage.shot, rows)
    others = [head_during(head, rows) for who, head in enumerate(set_up.framing.blocking.heads) if who not in cast]
    shot = replace(
        during,
        subjects=tuple(subject_during(parts[kind.part][who], rows) for who in cast),
        bystanders=(*during.bystanders, *others),
        lens=replace(during.lens, zoom=during.lens.zoom * set_up.framing.zooms[0]),
        motion=Motion(MOTIONS[kind.motion]),
        focal_length=None,
    )
    world, rotations = stage.world.on_frames(np.arange(first, last + 1), cast), view_axes(aims[:, :2])
    own = {
        "STATIC": ["view"] if is_group else ["size", "view", "position"],
        "PAN": [],
        "FREE": [] if is_group else ["size"],
    }
    shared = [each.name for each in PICTURE_GOALS] + ["group"] * (is_group and kind.motion != "PAN")
    roles = [Role(who, 1.0 * (who in featured), _placeholders(["visibility"])) for who in cast]
    roles[0].goals.update(_placeholders(own[kind.motion]))
    goals = _placeholders(shared)

    shot = _with_goals(shot, roles, goals)
    cameras = CameraBatch(
        scene := ShotScene(shot, make_guide(shot), world), np.arange(len(eyes)), eyes[:, None], rotations[:, None]
    )
    for goal in (goal for goal in scene.goals if goal.index == 0):
        if goal.kind.name in own[kind.motion]:
            roles[0].goals[goal.kind.name] = _typical(goal.measure(cameras)[:, 0], goal.kind.name == "view")
        elif goal.kind.name == "group":
            goals["group"] = np.median(goal.measure(cameras)[..., 0]).clip(0.05, 1)
    shot = _with_goals(shot, roles, goals)
    report = yield from assess(ShotScene(shot, make_guide(shot), world), eyes, rotations, (), 0)
    return PlainShot(set_up, first, last, roles, goals, report)


def _placeholders(names: list[str]) -> Goals:
    return {name: np.full(2, 0.5) if name in ("view", "position") else np.ones(()) for name in names}


def _typical(measured: Floats, is_angle: bool) -> Floats:
    return (
        wrap(np.median(np.unwrap(measured, axis=0), axis=0)) if is_angle else np.median(measured, axis=0).clip(0.01, 10)
    )


def _with_goals(shot: Shot, roles: list[Role], goals: Goals) -> Shot:
    def values(kinds: list[GoalKind], given: Goals) -> dict[str, GoalValues]:
        wanted = _placeholders([kind.name for kind in kinds]) | given
        return {
            name: GoalValues(
                np.repeat(value[None], shot.frame_count, axis=0), np.full(shot.frame_count, 1.0 * (name in given))
            )
            for name, value in wanted.items()
        }

    subjects = tuple(
        replace(subject, weight=np.full(shot.frame_count, role.weight), goals=values(SUBJECT_GOALS, role.goals))
        for subject, role in zip(shot.subjects, roles, strict=True)
    )
    return replace(shot, subjects=subjects, goals=values(SHOT_GOALS, goals))
