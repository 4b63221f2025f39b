"""The main panel of game cameras, the problems, and the level's settings."""

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties.access import level_settings
from ...camon_addon.blender.properties.level import CamOnProblem
from ...operators.levels import preview_session
from ..base import ItemList, JobPanel, main_button, paragraph, properties, split_layout


class CAMON_PT_level(JobPanel):
    bl_label = "Game Cameras"
    job = "LEVELS"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        level, is_previewing = level_settings(context.scene), bool(preview_session.current())
        if row := main_button(layout):
            icon = "PAUSE" if is_previewing else "PLAY"
            row.operator("camon.level_preview", text="Preview Game Cameras", icon=icon, depress=is_previewing)
        row = layout.row(align=True)
        row.operator("camon.zone_draw", icon="GREASEPENCIL")
        row.menu("CAMON_MT_add", text="Add")
        properties(split_layout(layout.column()), level, "player", "default_camera")
        row = layout.row(align=True)
        row.operator("camon.level_place", text="Place Cameras")
        row.operator("camon.third_person_add", text="Third Person")
        row = layout.row(align=True)
        row.operator("camon.level_bake", icon="KEY_HLT")
        row.operator("camon.level_check", text="Check", icon="VIEWZOOM")
        row.operator("camon.level_audit", text="Audit", icon="TEXTURE")
        row = layout.row(align=True)
        row.operator("camon.level_export", text="Export", icon="EXPORT").filepath = level.export_path
        row.operator("camon.godot_export", text="To Godot").directory = level.godot_folder
        if level.is_checked and not level.problems:
            layout.label(text="No problems at last check", icon="CHECKMARK")


class LevelPanel(JobPanel):
    """A sub-panel of Game Cameras."""

    bl_parent_id = "CAMON_PT_level"
    job = "LEVELS"


class CAMON_UL_problems(ItemList[CamOnProblem]):
    def draw_row(self, layout: UILayout, item: CamOnProblem) -> None:
        icon = "CANCEL" if item.is_error else "ERROR"
        button = layout.operator("camon.problem_select", text=item.name, icon=icon, emboss=False, translate=False)
        button.index = int(item.name.partition(".")[0] or 1) - 1


class CAMON_PT_level_problems(LevelPanel):
    bl_label = "Problems"

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        return super().is_shown(context) and bool(level_settings(context.scene).problems)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        level = level_settings(context.scene)
        layout.template_list("CAMON_UL_problems", "", level, "problems", level, "active_problem", rows=3, maxrows=8)
        problem = level.problems[min(level.active_problem, len(level.problems) - 1)]
        paragraph(context, layout, problem.message, "CANCEL" if problem.is_error else "ERROR")


class CAMON_PT_level_settings(LevelPanel):
    bl_label = "Level Settings"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_body(self, context: Context, layout: UILayout) -> None:
        names = ("least_shot", "aspect", "respawn_jump", "export_path", "axes", "godot_folder", "godot_name")
        names += ("show_overlay", "view_follows")
        properties(split_layout(layout), level_settings(context.scene), *names)
        layout.operator("camon.level_import", icon="IMPORT")
