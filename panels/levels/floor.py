"""The result of an audit, and the settings that it shares with Place Cameras."""

import bpy
from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.properties.access import level_settings
from ...camon_addon.floors.model import Verdict
from ..base import Icon, aligned, automatic_value, list_with_buttons, paragraph, properties, split_layout
from .level import LevelPanel

COLOUR_ICONS: dict[Verdict, Icon] = {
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
    def is_shown(cls, context: Context) -> bool:
        return super().is_shown(context) and level_settings(context.scene).floor.heat_map is not None

    def draw_header(self, context: bpy.types.Context) -> None:
        present(self.layout).prop(level_settings(typed_context(context).scene).floor, "show_heat_map", text="")

    def draw_body(self, context: Context, layout: UILayout) -> None:
        mesh, column = present(level_settings(context.scene).floor.heat_map), layout.column(align=True)
        for verdict, icon in COLOUR_ICONS.items():
            if area := mesh["areas"].get(verdict.name.lower()):
                column.label(text=f"{verdict.label}: {area:.1f} m²", icon=icon)
        for note in mesh.get("notes", ()):  # an audit that an earlier CamOn stored has none
            paragraph(context, layout, note)


class CAMON_PT_floor(LevelPanel):
    bl_label = "Player and Floor"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout, floor = split_layout(layout), level_settings(context.scene).floor
        for name in ("height", "radius", "step", "grid"):
            automatic_value(layout, floor, name, name.title())
        properties(layout, floor, "slope", "jump_height", "jump_reach", "within", "ignored")
        layout.label(text="More Starts")
        list_with_buttons(layout, "CAMON_UL_pointers", floor, "starts", "active_start", "camon.start")


class CAMON_PT_floor_goals(LevelPanel):
    bl_label = "Audit and Placing Goals"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout, floor = split_layout(layout), level_settings(context.scene).floor
        properties(layout, floor, "least_visibility", "least_size", "greatest_turn", "least_area")
        layout.separator()
        layout.prop(floor, "kind")
        aligned(layout, floor, "size", "size_weight")
        aligned(layout, floor, "pitch", "pitch_weight")
        layout.prop(floor, "seed")


CLASSES = (CAMON_PT_floor, CAMON_PT_floor_goals)
