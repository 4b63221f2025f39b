"""The table of goals. Panels read it, so a goal's code is imported only for a solve. See docs/adding-a-goal.md."""

from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .base import Goal

_resolved = cache(resolve_name)


@dataclass(frozen=True)
class GoalKind:
    """What the interface and the stored settings know of a goal."""

    name: str  # in reports, and in its properties `use_<name>` and `<name>_weight`
    label: str
    code: str  # "module:Class" in this folder
    wanted: tuple[str, ...] = ()  # the properties that hold its wanted value; without any, it wants 1
    options: tuple[str, ...] = ()  # more properties for its panel
    on_shot: bool = False  # its properties are on the shot, and not on each subject
    of_picture: bool = False  # it is on in new shots, presets leave it alone, and the other goals outrank it
    of_move: bool = False  # it is about the whole move: presets leave it alone, and its panel is Camera and Motion
    starts_open: bool = False  # its panel
    has_grid: bool = False  # its panel offers the thirds of the frame to click on

    @property
    def switch(self) -> str:
        return f"use_{self.name}"

    @property
    def properties(self) -> tuple[str, ...]:
        """All of its properties but the switch."""
        return *self.wanted, *self.options, f"{self.name}_weight"

    def load(self) -> "type[Goal]":
        return _resolved(f"{__package__}.{self.code}")


_TABLE = (
    GoalKind("visibility", "Visibility", "visibility:Visibility", ("visibility",)),
    GoalKind("size", "Size", "size:SizeInFrame", ("size",), starts_open=True),
    GoalKind("view", "View Angle", "view:ViewAngle", ("azimuth", "elevation")),
    GoalKind("position", "Position", "position:PositionInFrame", ("position",), ("anchor",), has_grid=True),
    GoalKind("group", "Group", "group:GroupInFrame", ("group_size",), on_shot=True),
    GoalKind("foreground", "Clear Foreground", "foreground:ClearForeground", on_shot=True, of_picture=True),
    GoalKind("background", "Clean Background", "background:CleanBackground", on_shot=True, of_picture=True),
    GoalKind("face", "Face", "face:Face", on_shot=True, of_picture=True),
    GoalKind("room", "Head and Looking Room", "room:HeadAndLookingRoom", on_shot=True, of_picture=True),
    GoalKind("rough_move", "Keep My Move", "rough_move:KeepRoughMove", on_shot=True, of_move=True),
)
GOALS = {kind.name: kind for kind in _TABLE}
SUBJECT_GOALS = [kind for kind in _TABLE if not kind.on_shot]
SHOT_GOALS = [kind for kind in _TABLE if kind.on_shot]
PICTURE_GOALS = [kind for kind in _TABLE if kind.of_picture]
