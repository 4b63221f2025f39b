"""The panel that shows a shot's alternatives as thumbnails with their scores."""

import base64
import math
from array import array

import bpy.utils.previews
from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context, instance_of
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.stored_report import stored_alternatives
from ...camon_addon.shots.report import GoalScore
from ..base import ShotPanel
from .result import draw_scores

CACHED_THUMBNAILS = 64
_collections: list[bpy.utils.previews.ImagePreviewCollection] = []


class CAMON_PT_alternatives(ShotPanel):
    bl_label = "Alternatives"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        layout.operator("camon.find_alternatives", icon="VIEWZOOM")
        chosen = [tuple(pin.location) for pin in shot.pins if pin.from_alternative][:1]
        for index, offer in enumerate(stored_alternatives(shot)):
            column = layout.box().column(align=True)
            column.template_icon(_icon(offer["pixels"]), scale=9)
            draw_scores(column, [GoalScore(*each) for each in offer["scores"]])
            in_use = any(math.dist(place, offer["poses"][0][1]) < 1e-3 for place in chosen)
            column.operator("camon.apply_alternative", text=f"Use No. {index + 1}", depress=in_use).index = index


def _icon(pixels: str) -> int:
    if _collections and len(_collections[0]) > CACHED_THUMBNAILS:
        forget_thumbnails()
    if not _collections:
        _collections.append(bpy.utils.previews.new())
    previews, key = _collections[0], str(hash(pixels))
    if key not in previews:
        packed, preview = array("i", base64.b64decode(pixels)), previews.new(key)
        preview.image_size = (math.isqrt(len(packed)),) * 2
        instance_of(bpy.types.bpy_prop_array, preview.image_pixels).foreach_set(packed)
    return previews[key].icon_id


def forget_thumbnails() -> None:
    if _collections:
        bpy.utils.previews.remove(_collections.pop())


CLASSES = (CAMON_PT_alternatives,)
