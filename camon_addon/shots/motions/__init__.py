"""The table of the ways in which a camera may move. Properties read it, so a motion's code is imported on use."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...core.progress import Work
    from ..model import Route
    from ..scene import ShotScene


@dataclass(frozen=True)
class MotionKind:
    """One choice of a shot's Motion, and what it allows."""

    name: str
    label: str
    description: str
    code: str  # "module:function" in this folder
    properties: tuple[str, ...] = ()  # those of the shot that only this motion reads
    is_free: bool = False  # the solver may bend the route in any way
    stays_in_place: bool = False
    holds_aim: bool = False

    @property
    def uses_curve(self) -> bool:
        return "curve" in self.properties

    @property
    def has_leader(self) -> bool:
        return "leader" in self.properties

    @property
    def is_walk(self) -> bool:
        return "dwell" in self.properties

    def plan(self, scene: "ShotScene") -> "Work[Route]":
        return resolve_name(f"{__package__}.{self.code}")(scene)


# .blend files store a motion's position here, so new ones go at the end. The first is the default.
_TABLE = (
    MotionKind("FREE", "Free", "Move and turn in any way", "free:plan", is_free=True),
    MotionKind("STATIC", "Static", "Neither move nor turn", "tripod:plan", stays_in_place=True, holds_aim=True),
    MotionKind("PAN", "Pan", "Turn in one place", "tripod:plan", stays_in_place=True),
    MotionKind("DOLLY", "Dolly", "Move along a straight line", "dolly:plan"),
    MotionKind("ORBIT", "Orbit", "Circle the subjects at one distance", "orbit:plan", ("orbit_angle",)),
    MotionKind("CURVE", "Along a Curve", "Ride on a curve object", "along_curve:plan", ("curve", "end_to_end")),
    MotionKind(
        "WALK_THROUGH",
        "Walk-Through",
        "Visit the subjects in order, on foot and through the doors, and dwell on each",
        "",  # `floors/walk_through.py` lays it out before the solve, as a rough move
        ("eye_height", "dwell"),
    ),
    MotionKind(
        "WITH_CAMERA",
        "With a Camera",
        "Go where another camera goes, and frame afresh",
        "with_camera:plan",
        ("leader",),
    ),
)
MOTIONS = {kind.name: kind for kind in _TABLE}
