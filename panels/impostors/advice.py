"""The sub-panel that says what a bake will be good for and what it will cost."""

from bpy.types import UILayout

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.impostors.sources import Source
from ...camon_addon.blender.properties.access import scene_bake_settings
from ...camon_addon.blender.properties.impostor import CamOnImpostor
from ...camon_addon.core.errors import CamOnError
from ...camon_addon.impostors.advice import MIB, SMOOTH_STEP
from ..base import paragraph
from .overview import SourcePanel, draw_properties


class CAMON_PT_impostor_advice(SourcePanel):
    bl_label = "Advice"

    def draw_source(self, context: Context, layout: UILayout, source: Source, settings: CamOnImpostor) -> None:
        shared = scene_bake_settings(context.scene)
        draw_properties(layout, shared, "screen_height", "vertical_fov", "pixels_per_texel", "blends_views")
        try:
            advice = lazy_imports.impostors.advice.advise(source, context.scene)
        except CamOnError as error:
            paragraph(context, layout, str(error), "ERROR")
            return
        recipe, is_fine = advice.recipe, advice.is_smooth or shared.blends_views
        if not recipe.budget:
            reach = f"Passes for the mesh from about {advice.switch_distance:.3g} m."
            paragraph(context, layout, reach, "DRIVER_DISTANCE")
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
