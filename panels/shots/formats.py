"""The panel that lists the sequence's formats."""

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.shot_queries import formats_of
from ..base import ShotPanel


class CAMON_PT_formats(ShotPanel):
    bl_label = "Formats"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        column = layout.column(align=True)
        for scene in formats_of(context.scene):
            text = f"{scene.name}: {scene.render.resolution_x} × {scene.render.resolution_y}"
            button = column.operator("camon.format_show", text=text, depress=scene == context.scene, translate=False)
            button.scene = scene.name
        layout.operator_menu_enum("camon.format_add", "aspect", icon="ADD")


CLASSES = (CAMON_PT_formats,)
