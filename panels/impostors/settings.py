"""The sub-panels with a source's bake settings."""

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.impostors.sources import Source
from ...camon_addon.blender.properties.access import scene_bake_settings
from ...camon_addon.blender.properties.impostor import CamOnClip, CamOnImpostor
from ..base import ItemList, list_with_buttons
from .overview import SourcePanel, draw_properties


class CAMON_PT_impostor_views(SourcePanel):
    bl_label = "Views"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        draw_properties(layout, settings, "front", "layout", "views")
        if settings.layout == "RING":
            draw_properties(layout, settings, "rings", "lowest")
            if settings.rings > 1:
                layout.prop(settings, "highest")
        draw_properties(layout, settings, "cell", "mirror")


class CAMON_UL_clips(ItemList[CamOnClip]):
    def draw_row(self, layout: UILayout, item: CamOnClip) -> None:
        layout.label(text="", icon="DOT")
        layout.prop(item, "action", text="")


class CAMON_PT_impostor_animation(SourcePanel):
    bl_label = "Animation"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        layout.prop(settings, "animation", text="Play")
        if settings.animation == "ACTIONS":
            list_with_buttons(layout, "CAMON_UL_clips", settings, "clips", "active_clip", "camon.impostor_clip")
            for clip in settings.clips[settings.active_clip : settings.active_clip + 1]:
                draw_properties(layout, clip, "frames", "playback")
        elif settings.animation == "RANGE":
            draw_properties(layout, settings, "frame_start", "frame_end", "frames", "playback")
        elif settings.animation == "AUTO":
            draw_properties(layout, settings, "frames", "playback")
        if settings.animation != "STILL":
            layout.prop(settings, "removes_root_motion")


class CAMON_PT_impostor_maps(SourcePanel):
    bl_label = "Maps"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        maps = (f"use_{name}" for name in ("normal", "depth", "orm", "emission", "lit"))
        draw_properties(layout.column(heading="Albedo and", align=True), settings, *maps)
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
        draw_properties(layout, settings, "file_name", "file_format", "packing", "page_size")
        draw_properties(layout, settings, "mip_levels", "budget", "convention")
        layout.prop(scene_bake_settings(context.scene), "shared_name")
        layout.prop(settings, "writes_frames")


CLASSES = (
    CAMON_UL_clips,
    CAMON_PT_impostor_views,
    CAMON_PT_impostor_animation,
    CAMON_PT_impostor_maps,
    CAMON_PT_impostor_files,
)
