"""The quality report as plain data. Part of the public API, so it imports nothing heavy."""

from dataclasses import dataclass

REPORT_FORMAT = 1
GROUP = "All Subjects"  # stands for the subject of the group goal
PICTURE = "Picture"  # and for that of the picture goals
MOVE = "Camera"  # and for that of Keep My Move


@dataclass(frozen=True)
class Stretch:
    """Frames on which the shot falls short."""

    first: int
    last: int
    kind: str
    cause: str

    def __str__(self) -> str:
        return f"{frames_label(self.first, self.last)}: {self.cause}"


@dataclass(frozen=True)
class GoalScore:
    """How well one goal of one subject was met, from 0 to 1."""

    subject: str
    goal: str
    score: float


@dataclass(frozen=True)
class Report:
    """What a solve achieved, measured on the keyframes that it wrote."""

    first_frame: int
    last_frame: int
    solver: str
    ray_caster: str
    visibility: float
    fitness: float
    scores: tuple[GoalScore, ...]
    weak_stretches: tuple[Stretch, ...]
    cuts: tuple[int, ...]
    wall_crossings: int
    least_clearance: float | None
    keys_per_channel: int
    notes: tuple[str, ...]
    path: tuple[tuple[float, float, float], ...]
    frame_visibility: tuple[float, ...]
    frame_quality: tuple[float, ...]
    advised_lens: int | None = None  # in millimetres, where the shot's lens is too long for the room


@dataclass(frozen=True)
class Outcome:
    """What Solve All did with one shot. A locked shot has neither a report nor an error."""

    shot: str
    report: Report | None
    error: str | None


def frames_label(first: int, last: int) -> str:
    return f"frame {first}" if first == last else f"frames {first}–{last}"
