"""The list of shots, and the panel for the active shot's range and cut."""

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.shot import CamOnScene, CamOnShot
from ...camon_addon.shots.motions import MOTIONS
from ...operators.long_running import LongRunning
from ..base import Icon, ItemList, ShotPanel, properties
from .outdated import is_marked

BOUND_FIELDS = {"ENTERS": ("subject", "volume", "occurrence"), "NEAR": ("subject", "other", "distance", "occurrence")}


class CAMON_UL_shots(ItemList[CamOnShot]):
    def draw_row(self, layout: UILayout, item: CamOnShot) -> None:
        first, last = shot_queries.frame_range(item)
        row = layout.row(align=True)
        columns = row.split(factor=0.42, align=True)
        columns.prop(item, "name", text="", emboss=False, icon=_icon(item))
        kind = item.kind_name or MOTIONS[item.motion].label
        # The frames of events are found by solving.
        columns.label(text=f"{first}–{last} {kind}" if first <= last else kind, translate=False)
        row.prop(item, "locked", text="", emboss=False, icon="LOCKED" if item.locked else "UNLOCKED")


def _icon(shot: CamOnShot) -> Icon:
    if shot.result.error:
        return "ERROR"
    if not shot.result.digest or LongRunning.running:
        return "DOT"
    return "FILE_REFRESH" if is_marked(shot) else "CHECKMARK"


def draw_shot_list(layout: UILayout, settings: CamOnScene) -> None:
    layout.template_list("CAMON_UL_shots", "shots", settings, "shots", settings, "picked_shot", rows=3, maxrows=3)
    row = layout.row(align=True)
    row.operator("camon.shot_add", text="", icon="ADD")
    row.operator("camon.shot_remove", text="", icon="REMOVE")
    row.operator("camon.shot_duplicate", text="", icon="DUPLICATE")
    row.operator("camon.shots_from_markers", text="", icon="MARKER_HLT")
    row.operator("camon.solve_all")


class CAMON_PT_shots(ShotPanel):
    bl_label = "Range and Cut"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        _draw_range(context, layout, shot)
        if len(scene_settings(context.scene).shots) > 1 or shot.opening != "CUT":
            layout.separator()
            _draw_cut(context, layout, shot)


def _draw_range(context: Context, layout: UILayout, shot: CamOnShot) -> None:
    layout.prop(shot, "use_range")
    for name in ("start", "end") if shot.use_range else ():
        bound, column = getattr(shot, name), layout.column()
        column.prop(bound, "kind", text=name.title())
        if bound.kind == "FRAME":
            column.prop(shot, f"frame_{name}", text="Frame")
        elif bound.kind == "MARKER":
            column.prop_search(bound, "marker", context.scene, "timeline_markers", icon="MARKER_HLT")
        properties(column, bound, *BOUND_FIELDS.get(bound.kind, ()))


def _draw_cut(context: Context, layout: UILayout, shot: CamOnShot) -> None:
    properties(layout, shot, "handles", "opening")
    if shot.opening in ("REUSE", "REVERSE"):
        layout.prop_search(shot, "source", scene_settings(context.scene), "shots", icon="CAMERA_DATA")
    elif shot.opening == "CUT":
        column = layout.column()
        column.use_property_split = False
        properties(column, shot, "keep_line", "avoid_jump_cut")


CLASSES = (CAMON_UL_shots, CAMON_PT_shots)
