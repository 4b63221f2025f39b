"""The table of solvers, which turn goals into a camera path. Properties read it, so a solver is imported on use."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from ..motions import MOTIONS

if TYPE_CHECKING:
    from ...core.progress import Work
    from ..model import Trajectory
    from ..scene import ShotScene


@dataclass(frozen=True)
class SolverKind:
    """One choice of a shot's Solver, and what it supports."""

    name: str
    description: str
    code: str  # "module:function" in this folder
    motions: tuple[str, ...] = ("FREE",)
    takes_pins: bool = False  # openings other than a cut, and solving a part, are made of pins too
    zooms: bool = False
    composes: bool = False  # it pursues the picture goals
    uses_front: bool = False  # it needs the first subject's front even without a view angle
    uses_follow_rules: bool = False  # the shot's `follow` settings steer it, and it can run live
    switches: tuple[str, ...] = ()  # these three name the shot's properties for the Advanced panel
    properties: tuple[str, ...] = ()
    static_properties: tuple[str, ...] = ()  # shown only for a motion that holds its aim

    @property
    def label(self) -> str:
        return self.name.title()

    def solve(self, scene: "ShotScene") -> "Work[Trajectory]":
        return resolve_name(f"{__package__}.{self.code}")(scene)


# .blend files store a solver's position here, so new ones go at the end. The first is the default.
_TABLE = (
    SolverKind(
        "HYBRID",
        "Plan the whole shot at once, so that the camera moves before the wall arrives",
        "hybrid:solve_hybrid",
        motions=tuple(MOTIONS),
        takes_pins=True,
        zooms=True,
        composes=True,
    ),
    SolverKind(
        "REACTIVE",
        "React frame by frame without looking ahead, as a game's camera does",
        "reactive.solver:solve_reactive",
        switches=("use_potential_field", "use_global_search", "use_roadmap"),
        properties=("frame_coherence", "jump_below"),
    ),
    SolverKind(
        "PARETO",
        "Pick among the best compromises between the goals at key times, whatever their weights",
        "pareto.solver:solve_pareto",
        motions=("FREE", "STATIC"),
        static_properties=("static_pick",),
    ),
    SolverKind(
        "FOLLOW",
        "A third-person camera that keeps a height, a distance and a side, and can run live",
        "follow.solver:solve_follow",
        uses_front=True,
        uses_follow_rules=True,
    ),
)
SOLVERS = {kind.name: kind for kind in _TABLE}
DEFAULT_SOLVER = _TABLE[0]
