"""The panel at the top of the tab, with the three main buttons or a progress bar."""

from bpy.types import UILayout

from ..camon_addon.blender.data import versions
from ..camon_addon.blender.data.narrowing import Context
from ..camon_addon.blender.properties import scene_checks
from ..operators.levels import preview_session
from ..operators.long_running import LongRunning
from .base import Sidebar, paragraph


class CAMON_PT_jobs(Sidebar):
    bl_label = "CamOn"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        if scene_checks.is_too_new(context.scene):
            paragraph(context, layout, versions.TOO_NEW, "ERROR")
            return
        column, is_previewing = layout.column(align=True), bool(preview_session.current())
        column.scale_y = 1.3
        if progress := LongRunning.running:
            column.progress(factor=progress.fraction, text=progress.stage)
            column.label(text="Esc cancels", icon="CANCEL")
            column.label(text="")  # so that nothing below shifts
            return
        column.operator("camon.solve_camera", icon="VIEW_CAMERA")
        icon = "PAUSE" if is_previewing else "PLAY"
        column.operator("camon.level_preview", text="Preview Game Cameras", icon=icon, depress=is_previewing)
        column.operator("camon.bake_impostor", icon="RENDER_STILL")
