"""What all panels share."""

import textwrap
from collections.abc import Sequence
from typing import Any

import bpy

from ..camon_addon.blender.properties import scene_checks, shot_queries

CHARACTER_WIDTH = 6.3  # pixels at the interface's default scale, a little on the wide side
MARGINS = 75
GOAL_LABELS = {
    "visibility": "Visibility",
    "size": "Size",
    "view": "View Angle",
    "position": "Position",
    "group": "Group",
}


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "CamOn"


class JobPanel(Sidebar):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return not scene_checks.is_too_new(context.scene)


class ShotPanel(Sidebar):
    """A sub-panel about the active shot."""

    bl_parent_id = "CAMON_PT_solve"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return shot_queries.active_shot(context.scene) is not None

    def draw(self, context: Any) -> None:
        self.draw_shot(context, split_layout(self.layout), shot_queries.active_shot(context.scene))

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        raise NotImplementedError


class ItemList(bpy.types.UIList):
    def draw_item(  # pyright: ignore[reportIncompatibleMethodOverride]
        self, context: Any, layout: Any, data: Any, item: Any, icon: int, active_data: Any, active_property: str
    ) -> None:
        self.draw_row(layout, item)

    def draw_row(self, layout: Any, item: Any) -> None:
        raise NotImplementedError


def split_layout(layout: Any) -> Any:
    layout.use_property_split, layout.use_property_decorate = True, False
    return layout


def wrapped(context: Any, text: str) -> list[str]:
    """Blender clips long labels instead of wrapping them."""
    scale = context.preferences.system.ui_scale or 1
    return textwrap.wrap(text, max(16, int((context.region.width / scale - MARGINS) / CHARACTER_WIDTH)))


def paragraph(context: Any, layout: Any, text: str, icon: str = "INFO") -> None:
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(wrapped(context, text)):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def list_with_buttons(layout: Any, list_type: str, owner: Any, items: str, active: str, operator: str) -> Any:
    row = layout.row()
    row.template_list(list_type, "", owner, items, owner, active, rows=3)
    buttons = row.column(align=True)
    buttons.operator(f"{operator}_add", icon="ADD", text="")
    buttons.operator(f"{operator}_remove", icon="REMOVE", text="")
    return buttons


def automatic_value(layout: Any, owner: Any, name: str, label: str) -> None:
    row, is_set = layout.row(heading=label), getattr(owner, f"use_{name}")
    row.prop(owner, f"use_{name}", text="" if is_set else "Automatic", invert_checkbox=True)
    if is_set:
        row.prop(owner, name, text="")


def optional_value(layout: Any, owner: Any, name: str, label: str) -> None:
    row = layout.row(heading=label)
    row.prop(owner, f"use_{name}", text="")
    value = row.row()
    value.active = getattr(owner, f"use_{name}")
    value.prop(owner, name, text="")


def preset_row(layout: Any, menu: str, operator: str, text: str) -> None:
    row = layout.row(align=True)
    row.menu(menu, text=text, icon="PRESET")
    row.operator(operator, text="", icon="ADD")
    row.operator(operator, text="", icon="REMOVE").remove_active = True


def score_bars(layout: Any, scores: Sequence[Sequence[Any]]) -> None:
    """Of (subject, goal, score) triples."""
    column, subjects = layout.column(align=True), list(dict.fromkeys(subject for subject, _, _ in scores))
    for subject in subjects:
        if len(subjects) > 1:
            column.label(text=subject, translate=False)
        for goal, score in ((goal, score) for name, goal, score in scores if name == subject):
            column.progress(factor=score, text=f"{GOAL_LABELS[goal]} {score:.0%}")
