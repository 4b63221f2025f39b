"""The result of an audit, and the settings that it shares with Place Cameras."""

from typing import Any

import bpy

from ...camon_addon.floors.model import Verdict
from ..base import ItemList, automatic_value, list_with_buttons, split_layout
from .level import LevelPanel

COLOUR_ICONS = {
    Verdict.GOOD: "STRIP_COLOR_04",
    Verdict.TOO_SMALL: "STRIP_COLOR_05",
    Verdict.OUT_OF_FRAME: "STRIP_COLOR_02",
    Verdict.HIDDEN: "STRIP_COLOR_01",
    Verdict.CAMERA_IN_WALL: "STRIP_COLOR_07",
    Verdict.NO_ZONE: "STRIP_COLOR_06",
    Verdict.NOT_REACHED: "STRIP_COLOR_09",
}


class CAMON_PT_heat_map(LevelPanel):
    bl_label = "Heat Map"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and context.scene.camon.level.floor.heat_map is not None

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(context.scene.camon.level.floor, "show_heat_map", text="")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        mesh, column = context.scene.camon.level.floor.heat_map, layout.column(align=True)
        for verdict, icon in COLOUR_ICONS.items():
            if area := mesh["areas"].get(verdict.name.lower()):
                column.label(text=f"{verdict.label}: {area:.1f} m²", icon=icon)


class CAMON_UL_starts(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        row = layout.row(align=True)
        row.label(text="", icon="DOT")
        row.prop(item, "object", text="")


class CAMON_PT_floor(LevelPanel):
    bl_label = "Player and Floor"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, floor = split_layout(self.layout), context.scene.camon.level.floor
        for name in ("height", "radius", "step", "grid"):
            automatic_value(layout, floor, name, name.title())
        for name in ("slope", "jump_height", "jump_reach", "within", "ignored"):
            layout.prop(floor, name)
        layout.label(text="More Starts")
        list_with_buttons(layout, "CAMON_UL_starts", floor, "starts", "active_start", "camon.start")


class CAMON_PT_floor_goals(LevelPanel):
    bl_label = "Audit and Placing Goals"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, floor = split_layout(self.layout), context.scene.camon.level.floor
        for name in ("least_visibility", "least_size", "greatest_turn", "least_area"):
            layout.prop(floor, name)
        layout.separator()
        layout.prop(floor, "kind")
        for goal in ("size", "pitch"):
            column = layout.column(align=True)
            column.prop(floor, goal)
            column.prop(floor, f"{goal}_weight")
        layout.prop(floor, "seed")


CLASSES: tuple[type[bpy.types.Panel | bpy.types.UIList], ...] = (CAMON_UL_starts, CAMON_PT_floor, CAMON_PT_floor_goals)
