"""What every goal provides to the solvers and the report."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from ...geometry.arrays import Floats, Ints
from ..framing_guide import Guide
from ..model import Shot
from ..report import GROUP, MOVE, PICTURE
from ..review.take import Take
from ..scene import CameraBatch
from . import PICTURE_GOALS, GoalKind

Residual = tuple[Floats, Floats]  # a weight (t,) and an error (t, n, ...); the cost is the weighted square


class Goal(ABC):
    """One goal of one subject, or of the whole shot. `wanted` and `weight` have a row for each frame."""

    weak_below = 0.9  # the report names frames whose score stays below this
    weak_seconds = 0.5  # for at least this long
    missed_below = 0.0  # and a smaller miss, if that lasts for seconds
    ray_weight = 0.0  # of `cost_with_rays`, which is not called at 0. Twice the wanted size costs about 1.4.
    is_essential = False  # a camera that misses it badly is useless: solvers cut away from it or reject it
    is_matched = False  # Match View sets its wanted value to its measure
    is_needed_when_off = False  # otherwise nothing is asked of a goal that is off

    def __init__(self, kind: GoalKind, shot: Shot, guide: Guide, index: int) -> None:
        self.kind, self.shot, self.guide, self.index, self.subject = kind, shot, guide, index, shot.subjects[index]
        values = (shot if kind.on_shot else self.subject).goals[kind.name]
        self.owner = (
            PICTURE if kind.of_picture else MOVE if kind.of_move else GROUP if kind.on_shot else self.subject.name
        )
        self.wanted = values.wanted
        self.weight = values.weight if kind.on_shot else self.subject.importance(kind.name)

    @cached_property
    def picture_weight(self) -> Floats:
        """How much the picture goals count on each frame, up to 1."""
        return np.max([self.shot.goals[kind.name].weight for kind in PICTURE_GOALS], axis=0).clip(max=1)

    @abstractmethod
    def measure(self, cameras: CameraBatch) -> Floats:
        """Return what each camera achieves (t, n, ...), in the units of the wanted value."""

    @staticmethod
    def score(wanted: Floats, measured: Floats) -> Floats:
        """Rate a measure from 0 to 1, where 1 is satisfied."""
        return 1 - np.abs(wanted - measured)

    def scores(self, cameras: CameraBatch) -> Floats:
        return self.score(self.wanted[cameras.frames, None], self.measure(cameras))

    def cost_without_rays(self, cameras: CameraBatch) -> Iterable[Residual]:
        """Yield errors that change smoothly with the camera. They steer both its place and its aim."""
        return ()

    @classmethod
    def cost_with_rays(cls, goals: "Sequence[Goal]", cameras: CameraBatch, samples: int) -> Floats:
        """Return the cost (t, n) of this goal over all subjects, with about `samples` rays for each camera and subject.

        It may change in steps, and steers only the camera's place.
        """
        return np.sum([goal.weight[cameras.frames, None] * (1 - goal.scores(cameras)) ** 2 for goal in goals], axis=0)

    @abstractmethod
    def why_weak(self, take: Take, frames: Ints) -> str:
        """Say what went wrong on these frames, for the report. An empty text leaves them out of it."""

    @staticmethod
    def mirrored(wanted: Floats) -> Floats:
        """Return the wanted value with left and right swapped."""
        return wanted


def ramp(values: Floats, zero: float, one: float) -> Floats:
    """Return 0 where the values are at `zero` or beyond, 1 where they are at `one` or beyond, and a line between."""
    return ((values - zero) / (one - zero)).clip(0, 1)


def soften(error: Floats, knee: float) -> Floats:
    """Flatten an error so that its square grows linearly beyond the knee, and a goal out of reach gives way."""
    return error * np.sqrt(2 / (1 + np.sqrt(1 + (error / knee) ** 2)))
