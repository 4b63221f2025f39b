"""The row at the top of the tab that switches between the three jobs."""

from bpy.types import UILayout

from ..camon_addon.blender.data import versions
from ..camon_addon.blender.data.narrowing import Context
from ..camon_addon.blender.properties import scene_checks
from ..camon_addon.blender.properties.access import scene_settings
from .base import Sidebar, paragraph


class CAMON_PT_jobs(Sidebar):
    bl_label = "CamOn"
    bl_options = {"HIDE_HEADER"}

    def draw_body(self, context: Context, layout: UILayout) -> None:
        if scene_checks.is_too_new(context.scene):
            paragraph(context, layout, versions.TOO_NEW, "ERROR")
        else:
            layout.row().prop(scene_settings(context.scene), "job", expand=True)
