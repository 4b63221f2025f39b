"""The Camera Moves panel and its list of shots, with the active shot's range and cut."""

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.shot import CamOnShot
from ...operators.long_running import LongRunning
from ...operators.polls import selected_characters
from ..base import Icon, ItemList, JobPanel, ShotPanel, list_with_buttons, paragraph, properties
from .outdated import is_marked

BOUND_FIELDS = {"ENTERS": ("subject", "volume", "occurrence"), "NEAR": ("subject", "other", "distance", "occurrence")}


class CAMON_PT_solve(JobPanel):
    bl_label = "Camera Moves"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        if len(scene_settings(context.scene).shots) > 1:
            layout.operator("camon.solve_all", icon="SEQUENCE")
        shot = shot_queries.active_shot(context.scene)
        names = [shot_queries.subject_name(subject) for subject in shot.subjects] if shot else []
        names = names or [obj.name for obj in selected_characters(context)]
        if names:
            more = f" and {len(names) - 3} more" if len(names) > 3 else ""
            paragraph(context, layout, f"Films {', '.join(names[:3])}{more}", "OUTLINER_OB_ARMATURE")
        else:
            paragraph(context, layout, "Select the character to film.")
        if shot is None:
            layout.operator("camon.shot_add", text="Set Goals First", icon="PREFERENCES")
            if context.scene.timeline_markers:
                layout.operator("camon.shots_from_markers", icon="MARKER_HLT")


def _status(shot: CamOnShot) -> tuple[Icon, str]:
    """Return an icon and a message that say whether the shot is solved, outdated or failed."""
    if shot.result.error:
        return "ERROR", shot.result.error
    if not shot.result.digest or LongRunning.running:
        return "DOT", ""
    if is_marked(shot):
        return "FILE_REFRESH", "Outdated: the scene or the settings changed since it was solved."
    return "CHECKMARK", ""


class CAMON_UL_shots(ItemList[CamOnShot]):
    def draw_row(self, layout: UILayout, item: CamOnShot) -> None:
        row = layout.row(align=True)
        row.prop(item, "name", text="", emboss=False, icon=_status(item)[0])
        row.prop(item, "locked", text="", emboss=False, icon="LOCKED" if item.locked else "UNLOCKED")


class CAMON_PT_shots(ShotPanel):
    bl_label = "Shots"
    bl_options = set()

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        settings = scene_settings(context.scene)
        buttons = list_with_buttons(layout, "CAMON_UL_shots", settings, "shots", "active_shot", "camon.shot")
        buttons.operator("camon.shots_from_markers", text="", icon="MARKER_HLT")
        icon, message = _status(shot)
        if message:
            paragraph(context, layout, message, icon)
        header, body = layout.panel("camon_range", default_closed=True)
        first, last = shot_queries.frame_range(shot)
        header.label(text=f"Range {first}–{last}" if first <= last else "Range")  # events are found by solving
        if body:
            _draw_range(context, body, shot)
        if len(settings.shots) > 1 or shot.opening != "CUT":
            header, body = layout.panel("camon_cut", default_closed=True)
            header.label(text="Cut")
            if body:
                _draw_cut(context, body, shot)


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
    layout.prop(shot, "opening")
    if shot.opening in ("REUSE", "REVERSE"):
        layout.prop_search(shot, "source", scene_settings(context.scene), "shots", icon="CAMERA_DATA")
    elif shot.opening == "CUT":
        column = layout.column()
        column.use_property_split = False
        properties(column, shot, "keep_line", "avoid_jump_cut")


CLASSES = (CAMON_PT_solve, CAMON_UL_shots, CAMON_PT_shots)
