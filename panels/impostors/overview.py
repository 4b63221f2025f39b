"""The Impostors panel with its buttons, and the base class of its sub-panels."""

from bpy.types import PropertyGroup, UILayout

from ...camon_addon.blender.data import versions
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.impostors import selection
from ...camon_addon.blender.impostors.settings import is_too_new
from ...camon_addon.blender.impostors.sources import Source
from ...camon_addon.blender.properties.access import bake_settings, scene_bake_settings
from ...camon_addon.blender.properties.impostor import CamOnImpostor
from ...operators.impostors.settings import PRESETS
from ..base import JobPanel, Sidebar, paragraph, split_layout


class CAMON_PT_impostor(JobPanel):
    bl_label = "Impostors"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        source = selection.active_source(context)
        if source and is_too_new(source):
            paragraph(context, layout, versions.TOO_NEW, "ERROR")
            return
        layout.row().prop(scene_bake_settings(context.scene), "source", expand=True)
        if source:
            labels = {key: label for key, label, _ in PRESETS}
            label = labels.get(bake_settings(source).preset, "Automatic")
            layout.operator_menu_enum("camon.impostor_preset", "preset", text=label, icon="PRESET")
        column = layout.column(align=True)
        if baked := selection.baked_source(context):
            column.operator("camon.create_impostor", icon="IMAGE_PLANE")
            column.operator("camon.create_crowd", icon="COMMUNITY")
            column.operator("camon.compare_impostor", icon="ARROW_LEFTRIGHT")
            if bake_settings(baked).result.comparison:
                paragraph(context, layout, bake_settings(baked).result.comparison)
        column.operator("camon.replace_with_impostors", icon="FILE_REFRESH")
        column.operator("camon.restore_meshes", icon="LOOP_BACK")
        if context.active_object and bake_settings(context.active_object).is_stand_in:
            hint = "It shows in Material Preview and renders. Its settings are on its modifier."
            paragraph(context, layout, hint, "MODIFIER")


class SourcePanel(Sidebar):
    """A sub-panel about the active source. Subclasses define `draw_source`."""

    bl_parent_id = "CAMON_PT_impostor"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def is_shown(cls, context: Context) -> bool:
        source = selection.active_source(context)
        return source is not None and not is_too_new(source)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        source = present(selection.active_source(context))
        self.draw_source(context, split_layout(layout), source, bake_settings(source))

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        raise NotImplementedError


def draw_properties(layout: UILayout, owner: PropertyGroup, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)
