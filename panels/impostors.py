"""The Impostors panel with its buttons, and its sub-panels: a source's bake settings, and advice on them."""

from bpy.types import UILayout

from ..camon_addon.blender import lazy_imports
from ..camon_addon.blender.data import versions
from ..camon_addon.blender.data.narrowing import Context, present
from ..camon_addon.blender.impostors import selection
from ..camon_addon.blender.impostors.settings import is_too_new
from ..camon_addon.blender.impostors.sources import Source
from ..camon_addon.blender.properties.access import bake_settings, level_settings, scene_bake_settings
from ..camon_addon.blender.properties.impostor import CamOnImpostor
from ..camon_addon.core.errors import CamOnError
from ..camon_addon.impostors.advice import memory_label, verdict_on_step
from ..operators.impostors.settings import PRESETS
from .base import JobPanel, Sidebar, list_with_buttons, main_button, paragraph, properties, split_layout


class CAMON_PT_impostor(JobPanel):
    bl_label = "Impostors"
    job = "IMPOSTORS"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        if row := main_button(layout):
            row.operator("camon.bake_impostor", icon="RENDER_STILL")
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
        column.operator("camon.godot_export", icon="EXPORT").directory = level_settings(context.scene).godot_folder
        if context.active_object and bake_settings(context.active_object).is_stand_in:
            hint = "It shows in Material Preview and renders. Its settings are on its modifier."
            paragraph(context, layout, hint, "MODIFIER")
            if selection.is_crowd(context.active_object):
                layout.operator("camon.find_obstacles", icon="HOME")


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


class CAMON_PT_impostor_views(SourcePanel):
    bl_label = "Views"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        properties(layout, settings, "front", "layout", "views")
        if settings.layout == "RING":
            properties(layout, settings, "rings", "lowest")
            if settings.rings > 1:
                layout.prop(settings, "highest")
        properties(layout, settings, "cell", "mirror")


class CAMON_PT_impostor_animation(SourcePanel):
    bl_label = "Animation"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        layout.prop(settings, "animation", text="Play")
        if settings.animation == "ACTIONS":
            list_with_buttons(layout, "CAMON_UL_pointers", settings, "clips", "active_clip", "camon.impostor_clip")
            for clip in settings.clips[settings.active_clip : settings.active_clip + 1]:
                properties(layout, clip, "frames", "playback")
        elif settings.animation == "RANGE":
            properties(layout, settings, "frame_start", "frame_end", "frames", "playback")
        elif settings.animation == "AUTO":
            properties(layout, settings, "frames", "playback")
        if settings.animation != "STILL":
            layout.prop(settings, "removes_root_motion")


class CAMON_PT_impostor_maps(SourcePanel):
    bl_label = "Maps"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        maps = (f"use_{name}" for name in ("normal", "depth", "orm", "emission", "lit"))
        properties(layout.column(heading="Albedo and", align=True), settings, *maps)
        if settings.use_lit:
            layout.prop(settings, "lights")
        layout.prop(settings, "tint")
        if settings.tint in ("MATERIAL", "ATTRIBUTE"):
            layout.prop(settings, f"tint_{settings.tint.lower()}")
        layout.prop(settings, "samples")
        layout.prop(scene_bake_settings(context.scene), "device")


class CAMON_PT_impostor_files(SourcePanel):
    bl_label = "Files"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        layout.prop(scene_bake_settings(context.scene), "folder")
        properties(layout, settings, "file_name", "file_format", "packing", "page_size")
        properties(layout, settings, "mip_levels", "budget", "convention")
        layout.prop(scene_bake_settings(context.scene), "shared_name")
        layout.prop(settings, "writes_frames")


class CAMON_PT_impostor_advice(SourcePanel):
    bl_label = "Advice"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        shared = scene_bake_settings(context.scene)
        properties(layout, shared, "screen_height", "vertical_fov", "pixels_per_texel", "blends_views")
        try:
            advice = lazy_imports.impostors.advice.advise(source, context.scene)
        except CamOnError as error:
            paragraph(context, layout, str(error), "ERROR")
            return
        recipe = advice.recipe
        if not recipe.budget:
            reach = f"Passes for the mesh from about {advice.switch_distance:.3g} m."
            paragraph(context, layout, reach, "DRIVER_DISTANCE")
        turning, is_fine = verdict_on_step(advice.step, shared.blends_views)
        paragraph(context, layout, turning, "DRIVER_ROTATIONAL_DIFFERENCE" if is_fine else "ERROR")
        sprites = f"{recipe.view_count * recipe.most_frames:,} sprites need about {memory_label(advice.video_bytes)}"
        baked = f" The last bake's pages take {memory_label(size)}." if (size := settings.result.video_bytes) else ""
        paragraph(context, layout, f"{sprites} in Godot, compressed.{baked}", "TEXTURE")
        box = layout.box()
        box.prop(shared, "distance")
        views = f"{advice.wanted_views}{'' if recipe.layout == 'ring' else f' × {advice.wanted_views}'}"
        paragraph(context, box, f"Calls for a cell of {advice.wanted_cell} px and {views} views.")
        box.operator("camon.impostor_fit")


CLASSES = (
    CAMON_PT_impostor,
    CAMON_PT_impostor_views,
    CAMON_PT_impostor_animation,
    CAMON_PT_impostor_maps,
    CAMON_PT_impostor_files,
    CAMON_PT_impostor_advice,
)
