"""The main panel of game cameras, the problems, and the level's settings."""

from typing import Any

import bpy

from ...camon_addon.blender import formats
from ...operators.levels import preview_session
from ..base import Sidebar, draws_progress, paragraph, split_layout

MOST_PROBLEMS = 20


class CAMON_PT_level(Sidebar):
    bl_label = "Game Cameras"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if formats.is_too_new(context.scene):
            paragraph(context, layout, formats.TOO_NEW, "ERROR")
            return
        if draws_progress(layout, "levels"):
            return
        settings, session = context.scene.camon.level, preview_session.current()
        row = layout.row(align=True)
        row.operator("camon.zone_draw", icon="GREASEPENCIL")
        row.menu("CAMON_MT_add", text="Add")
        split_layout(layout.column()).prop(settings, "player")
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("camon.level_preview", icon="PAUSE" if session else "PLAY", depress=bool(session))
        row.operator("camon.level_bake", icon="KEY_HLT")
        row = layout.row(align=True)
        row.operator("camon.level_check", text="Check", icon="VIEWZOOM")
        row.operator("camon.level_export", text="Export", icon="EXPORT").filepath = settings.export_path
        if settings.is_checked and not settings.problems:
            layout.label(text="No problems at last check", icon="CHECKMARK")


class LevelPanel(Sidebar):
    bl_parent_id = "CAMON_PT_level"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not formats.is_too_new(context.scene)


class CAMON_PT_level_problems(LevelPanel):
    bl_label = "Problems"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(context.scene.camon.level.problems)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        problems = context.scene.camon.level.problems
        for index, problem in enumerate(problems[:MOST_PROBLEMS]):
            box, names = layout.box(), ", ".join(obj.name for obj in (problem.offender, problem.other) if obj)
            box.operator("camon.problem_select", text=names, icon="RESTRICT_SELECT_OFF", translate=False).index = index
            paragraph(context, box, problem.message, "CANCEL" if problem.is_error else "ERROR")
        if len(problems) > MOST_PROBLEMS:
            paragraph(context, layout, f"{len(problems) - MOST_PROBLEMS} more show once these are mended.")


class CAMON_PT_level_settings(LevelPanel):
    bl_label = "Level Settings"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, settings = split_layout(self.layout), context.scene.camon.level
        for name in ("export_path", "axes", "aspect", "respawn_jump", "show_overlay", "view_follows"):
            layout.prop(settings, name)
        layout.operator("camon.level_import", icon="IMPORT")


CLASSES: tuple[type[bpy.types.Panel], ...] = (CAMON_PT_level, CAMON_PT_level_problems)
LAST_CLASSES = (CAMON_PT_level_settings,)
