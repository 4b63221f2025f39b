"""The main panel of game cameras, the problems, and the level's settings."""

from typing import Any

from ..base import ItemList, JobPanel, paragraph, split_layout


class CAMON_PT_level(JobPanel):
    bl_label = "Game Cameras"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings = context.scene.camon.level
        row = layout.row(align=True)
        row.operator("camon.zone_draw", icon="GREASEPENCIL")
        row.menu("CAMON_MT_add", text="Add")
        split_layout(layout.column()).prop(settings, "player")
        row = layout.row(align=True)
        row.operator("camon.level_place", text="Place Cameras")
        row.operator("camon.level_bake", icon="KEY_HLT")
        row = layout.row(align=True)
        row.operator("camon.level_check", text="Check", icon="VIEWZOOM")
        row.operator("camon.level_audit", text="Audit", icon="TEXTURE")
        row = layout.row(align=True)
        row.operator("camon.level_export", text="Export", icon="EXPORT").filepath = settings.export_path
        row.operator("camon.godot_export", text="To Godot").directory = settings.godot_folder
        if settings.is_checked and not settings.problems:
            layout.label(text="No problems at last check", icon="CHECKMARK")


class LevelPanel(JobPanel):
    bl_parent_id = "CAMON_PT_level"


class CAMON_UL_problems(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        icon = "CANCEL" if item.is_error else "ERROR"
        button = layout.operator("camon.problem_select", text=item.name, icon=icon, emboss=False, translate=False)
        button.index = int(item.name.partition(".")[0] or 1) - 1


class CAMON_PT_level_problems(LevelPanel):
    bl_label = "Problems"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(context.scene.camon.level.problems)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings = context.scene.camon.level
        layout.template_list(
            "CAMON_UL_problems", "", settings, "problems", settings, "active_problem", rows=3, maxrows=8
        )
        problem = settings.problems[min(settings.active_problem, len(settings.problems) - 1)]
        paragraph(context, layout, problem.message, "CANCEL" if problem.is_error else "ERROR")


class CAMON_PT_level_settings(LevelPanel):
    bl_label = "Level Settings"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, settings = split_layout(self.layout), context.scene.camon.level
        for name in ("export_path", "axes", "godot_folder", "aspect", "respawn_jump", "show_overlay", "view_follows"):
            layout.prop(settings, name)
        layout.operator("camon.level_import", icon="IMPORT")
