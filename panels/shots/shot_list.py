"""The list of shots, with each one's range and cut."""

from typing import Any

from ...camon_addon.blender.properties import shot_queries
from ...operators.long_running import LongRunning
from ..base import ItemList, ShotPanel, list_with_buttons, paragraph
from .outdated import is_marked

BOUND_FIELDS = {"ENTERS": ("subject", "volume", "occurrence"), "NEAR": ("subject", "other", "distance", "occurrence")}


def _status(shot: Any) -> tuple[str, str]:
    """An icon, and what to say about the shot."""
    if shot.result.error:
        return "ERROR", shot.result.error
    if not shot.result.digest or LongRunning.running:
        return "DOT", ""
    if is_marked(shot):
        return "FILE_REFRESH", "Outdated: the scene or the settings changed since it was solved."
    return "CHECKMARK", ""


class CAMON_UL_shots(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        row = layout.row(align=True)
        row.prop(item, "name", text="", emboss=False, icon=_status(item)[0])
        row.prop(item, "locked", text="", emboss=False, icon="LOCKED" if item.locked else "UNLOCKED")


class CAMON_PT_shots(ShotPanel):
    bl_label = "Shots"
    bl_options = set()

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        buttons = list_with_buttons(layout, "CAMON_UL_shots", context.scene.camon, "shots", "active_shot", "camon.shot")
        buttons.operator("camon.shots_from_markers", text="", icon="MARKER_HLT")
        icon, message = _status(shot)
        if message:
            paragraph(context, layout, message, icon)
        header, body = layout.panel("camon_range", default_closed=True)
        first, last = shot_queries.frame_range(shot)
        header.label(text=f"Range {first}–{last}" if first <= last else "Range")  # events are found by solving
        if body:
            _draw_range(context, body, shot)
        if len(context.scene.camon.shots) > 1 or shot.opening != "CUT":
            header, body = layout.panel("camon_cut", default_closed=True)
            header.label(text="Cut")
            if body:
                _draw_cut(context, body, shot)


def _draw_range(context: Any, layout: Any, shot: Any) -> None:
    layout.prop(shot, "use_range")
    for name in ("start", "end") if shot.use_range else ():
        bound, column = getattr(shot, name), layout.column()
        column.prop(bound, "kind", text=name.title())
        if bound.kind == "FRAME":
            column.prop(shot, f"frame_{name}", text="Frame")
        elif bound.kind == "MARKER":
            column.prop_search(bound, "marker", context.scene, "timeline_markers", icon="MARKER_HLT")
        for field in BOUND_FIELDS.get(bound.kind, ()):
            column.prop(bound, field)


def _draw_cut(context: Any, layout: Any, shot: Any) -> None:
    layout.prop(shot, "opening")
    if shot.opening in ("REUSE", "REVERSE"):
        layout.prop_search(shot, "source", context.scene.camon, "shots", icon="CAMERA_DATA")
    elif shot.opening == "CUT":
        column = layout.column()
        column.use_property_split = False
        column.prop(shot, "keep_line")
        column.prop(shot, "avoid_jump_cut")


CLASSES = (CAMON_UL_shots, CAMON_PT_shots)
