"""What the last solve achieved."""

from dataclasses import astuple
from typing import Any

from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.stored_report import stored_report
from ...camon_addon.shots.report import Report
from ..base import ShotPanel, paragraph, score_bars, wrapped

SHOWN_AT_ONCE = 5


class CAMON_PT_result(ShotPanel):
    bl_label = "Result"
    bl_options = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and stored_report(shot_queries.active_shot(context.scene)) is not None

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        report = stored_report(shot)
        assert report
        layout.use_property_split = False
        layout.progress(factor=report.visibility, text=f"Mean Visibility {report.visibility:.1%}")
        score_bars(layout, [astuple(score) for score in report.scores])
        _draw_stretches(context, layout, report)
        for note in report.notes:
            paragraph(context, layout, note)
        layout.prop(context.scene.camon, "show_path")


def _draw_stretches(context: Any, layout: Any, report: Report) -> None:
    if not report.weak_stretches:
        layout.label(text="No weak stretches", icon="CHECKMARK")
        return
    header, body = layout.panel("camon_weak_stretches", default_closed=len(report.weak_stretches) > SHOWN_AT_ONCE)
    header.label(text=f"Weak Stretches: {len(report.weak_stretches)}", icon="ERROR")
    for stretch in report.weak_stretches if body else ():
        column = body.box().column(align=True)
        column.scale_y = 0.8
        for line in wrapped(context, str(stretch)):
            row = column.row()
            row.alignment = "LEFT"
            button = row.operator("camon.go_to_frame", text=line, emboss=False, translate=False)
            button.frame = (stretch.first + stretch.last) // 2


CLASSES = (CAMON_PT_result,)
