"""The panels of impostors."""

from typing import Any

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data import versions
from ...camon_addon.blender.impostors import selection
from ...camon_addon.core.errors import CamOnError
from ...camon_addon.impostors.advice import MIB, SMOOTH_STEP
from ...operators.impostors.baking import PRESETS
from ..base import ItemList, JobPanel, Sidebar, list_with_buttons, paragraph, split_layout


class CAMON_PT_impostor(JobPanel):
    bl_label = "Impostors"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        source = selection.active_source(context)
        if _is_too_new(source):
            paragraph(context, layout, versions.TOO_NEW, "ERROR")
            return
        layout.row().prop(context.scene.camon.impostors, "source", expand=True)
        if source:
            labels = {key: label for key, label, _ in PRESETS}
            label = labels.get(source.camon.impostor.preset, "Automatic")
            layout.operator_menu_enum("camon.impostor_preset", "preset", text=label, icon="PRESET")
        column = layout.column(align=True)
        if baked := selection.baked_source(context):
            column.operator("camon.create_impostor", icon="IMAGE_PLANE")
            column.operator("camon.create_crowd", icon="COMMUNITY")
            column.operator("camon.compare_impostor", icon="ARROW_LEFTRIGHT")
            if baked.camon.impostor.result.comparison:
                paragraph(context, layout, baked.camon.impostor.result.comparison)
        column.operator("camon.replace_with_impostors", icon="FILE_REFRESH")
        column.operator("camon.restore_meshes", icon="LOOP_BACK")
        if context.active_object and context.active_object.camon.impostor.is_stand_in:
            paragraph(
                context,
                layout,
                "It shows in Material Preview and renders. Its settings are on its modifier.",
                "MODIFIER",
            )


def _is_too_new(source: Any) -> bool:
    return source is not None and source.camon.impostor.format_version > versions.FORMAT_VERSION


class SourcePanel(Sidebar):
    bl_parent_id = "CAMON_PT_impostor"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        source = selection.active_source(context)
        return source is not None and not _is_too_new(source)

    def draw(self, context: Any) -> None:
        source = selection.active_source(context)
        self.draw_source(context, split_layout(self.layout), source, source.camon.impostor)

    def draw_source(self, context: Any, layout: Any, source: Any, settings: Any) -> None:
        raise NotImplementedError


def _each(layout: Any, owner: Any, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)


class CAMON_PT_impostor_views(SourcePanel):
    bl_label = "Views"

    def draw_source(self, context: Any, layout: Any, source: Any, settings: Any) -> None:
        rings = ("rings", "lowest", *["highest"] * (settings.rings > 1)) * (settings.layout == "RING")
        _each(layout, settings, "front", "layout", "views", *rings, "cell", "mirror")


class CAMON_UL_clips(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        layout.label(text="", icon="DOT")
        layout.prop(item, "action", text="")


class CAMON_PT_impostor_animation(SourcePanel):
    bl_label = "Animation"

    def draw_source(self, context: Any, layout: Any, source: Any, settings: Any) -> None:
        layout.prop(settings, "animation", text="Play")
        if settings.animation == "ACTIONS":
            list_with_buttons(layout, "CAMON_UL_clips", settings, "clips", "active_clip", "camon.impostor_clip")
            for clip in settings.clips[settings.active_clip : settings.active_clip + 1]:
                _each(layout, clip, "frames", "playback")
        elif settings.animation != "STILL":
            _each(
                layout, settings, *("frame_start", "frame_end") * (settings.animation == "RANGE"), "frames", "playback"
            )
        if settings.animation != "STILL":
            layout.prop(settings, "removes_root_motion")


class CAMON_PT_impostor_maps(SourcePanel):
    bl_label = "Maps"

    def draw_source(self, context: Any, layout: Any, source: Any, settings: Any) -> None:
        maps = (f"use_{name}" for name in ("normal", "depth", "orm", "emission", "lit"))
        _each(layout.column(heading="Albedo and", align=True), settings, *maps)
        chosen = [f"tint_{settings.tint.lower()}"] * (settings.tint in ("MATERIAL", "ATTRIBUTE"))
        _each(layout, settings, *["lights"] * settings.use_lit, "tint", *chosen, "samples")
        layout.prop(context.scene.camon.impostors, "device")


class CAMON_PT_impostor_files(SourcePanel):
    bl_label = "Files"

    def draw_source(self, context: Any, layout: Any, source: Any, settings: Any) -> None:
        layout.prop(context.scene.camon.impostors, "folder")
        _each(
            layout, settings, "file_name", "file_format", "packing", "page_size", "mip_levels", "budget", "convention"
        )
        layout.prop(context.scene.camon.impostors, "shared_name")
        layout.prop(settings, "writes_frames")


class CAMON_PT_impostor_advice(SourcePanel):
    bl_label = "Advice"

    def draw_source(self, context: Any, layout: Any, source: Any, settings: Any) -> None:
        shared = context.scene.camon.impostors
        _each(layout, shared, "screen_height", "vertical_fov", "pixels_per_texel", "blends_views")
        try:
            advice = lazy_imports.impostors.advice.advise(source, context.scene)
        except CamOnError as error:
            paragraph(context, layout, str(error), "ERROR")
            return
        recipe, is_fine = advice.recipe, advice.is_smooth or shared.blends_views
        if not recipe.budget:
            paragraph(
                context, layout, f"Passes for the mesh from about {advice.switch_distance:.3g} m.", "DRIVER_DISTANCE"
            )
        verdict = "which blending hides" if is_fine else f"so turning is jerky: {SMOOTH_STEP:g}° is smooth"
        turning = f"Views are up to {advice.step:.0f}° apart{'' if advice.is_smooth else f', {verdict}'}."
        paragraph(context, layout, turning, "DRIVER_ROTATIONAL_DIFFERENCE" if is_fine else "ERROR")
        sprites = f"{recipe.view_count * recipe.most_frames:,} sprites take about {advice.texture_bytes / MIB:.1f} MiB."
        paragraph(context, layout, sprites, "TEXTURE")
        box = layout.box()
        box.prop(shared, "distance")
        views = f"{advice.wanted_views}{'' if recipe.layout == 'ring' else f' × {advice.wanted_views}'}"
        paragraph(context, box, f"Calls for a cell of {advice.wanted_cell} px and {views} views.")
        box.operator("camon.impostor_fit")


CLASSES = (
    *(CAMON_UL_clips, CAMON_PT_impostor, CAMON_PT_impostor_views, CAMON_PT_impostor_animation),
    *(CAMON_PT_impostor_maps, CAMON_PT_impostor_files, CAMON_PT_impostor_advice),
)
