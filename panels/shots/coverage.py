"""The panels of Cover Scene, and of handing the sequence to an editor."""

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.access import coverage_settings
from ...camon_addon.blender.properties.coverage import CamOnLine
from ...camon_addon.blender.properties.shot import CamOnShot
from ..base import (
    ItemList,
    JobPanel,
    ShotPanel,
    Sidebar,
    aligned,
    list_with_buttons,
    main_button,
    properties,
    split_layout,
)


class CAMON_UL_lines(ItemList[CamOnLine]):
    def draw_row(self, layout: UILayout, item: CamOnLine) -> None:
        row = layout.split(factor=0.2)
        row.alert = item.speaker is None or item.frame_end < item.frame_start
        row.label(text=str(item.frame_start))
        row.label(text=f"{item.speaker.name if item.speaker else '?'}: {item.text}", translate=False)


class CAMON_PT_cover(JobPanel):
    bl_label = "Cover Scene"
    bl_options = {"DEFAULT_CLOSED"}
    job = "SHOTS"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        settings = coverage_settings(context.scene)
        if row := main_button(layout):
            row.operator("camon.cover_scene", icon="SEQUENCE")
        split_layout(layout.column()).prop(settings, "pace")
        if settings.cast and shot_queries.active_shot(context.scene):
            row = layout.row(align=True)
            row.operator("camon.set_up_step", text="", icon="TRIA_LEFT").step = -1
            row.operator("camon.set_up_step", text="Next Set-Up").step = 1
        layout.label(text="Cast" if settings.cast else "Cast: the selected characters")
        list_with_buttons(layout, "CAMON_UL_pointers", settings, "cast", "active_member", "camon.cast")


class CAMON_PT_lines(Sidebar):
    bl_label = "Lines"
    bl_parent_id = "CAMON_PT_cover"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        settings = coverage_settings(context.scene)
        layout.operator_menu_enum("camon.lines_read", "source", icon="IMPORT")
        list_with_buttons(layout, "CAMON_UL_lines", settings, "lines", "active_line", "camon.line")
        if settings.active_line < len(settings.lines):
            line, column = settings.lines[settings.active_line], split_layout(layout.column())
            properties(column, line, "speaker", "text")
            aligned(column, line, "frame_start", "frame_end")


class CAMON_PT_editorial(ShotPanel):
    bl_label = "Editorial"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        layout.operator("camon.playblast", icon="RENDER_ANIMATION")
        layout.operator("camon.otio_export", icon="EXPORT")
        layout.operator("camon.send_to_sequencer", icon="SEQUENCE")


CLASSES = (CAMON_PT_editorial, CAMON_UL_lines, CAMON_PT_cover, CAMON_PT_lines)
