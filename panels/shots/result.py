"""The panel that shows the last solve's report."""

from collections.abc import Sequence

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.stored_report import stored_report
from ...camon_addon.shots.goals import GOALS
from ...camon_addon.shots.report import GoalScore, Report
from ...operators.shots import auto_solve
from ..base import ShotPanel, paragraph, properties, wrapped

SHOWN_AT_ONCE = 5


class CAMON_PT_result(ShotPanel):
    bl_label = "Result"
    bl_options = set()

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        layout.use_property_split = False
        properties(layout.row(), scene_settings(context.scene), "show_path", "show_boxes")
        if error := auto_solve.status()[1] or shot.result.error:
            paragraph(context, layout, error, "ERROR")
        if (report := stored_report(shot)) is None:
            return
        layout.progress(factor=report.visibility, text=f"Mean Visibility {report.visibility:.1%}")
        draw_scores(layout, report.scores)
        _draw_stretches(context, layout, report)
        for note in report.notes:
            paragraph(context, layout, note)
        if report.advised_lens:
            layout.operator("camon.use_advised_lens", text=f"Use {report.advised_lens} mm", icon="CAMERA_DATA")


def draw_scores(layout: UILayout, scores: Sequence[GoalScore]) -> None:
    """Draw a bar for each goal, grouped by subject."""
    column, subjects = layout.column(align=True), list(dict.fromkeys(each.subject for each in scores))
    for subject in subjects:
        if len(subjects) > 1:
            column.label(text=subject, translate=False)
        for each in (each for each in scores if each.subject == subject):
            column.progress(factor=each.score, text=f"{GOALS[each.goal].label} {each.score:.0%}")


def _draw_stretches(context: Context, layout: UILayout, report: Report) -> None:
    if not report.weak_stretches:
        layout.label(text="No weak stretches", icon="CHECKMARK")
        return
    header, body = layout.panel("camon_weak_stretches", default_closed=len(report.weak_stretches) > SHOWN_AT_ONCE)
    header.label(text=f"Weak Stretches: {len(report.weak_stretches)}", icon="ERROR")
    if not body:
        return
    for stretch in report.weak_stretches:
        column = body.box().column(align=True)
        column.scale_y = 0.8
        for line in wrapped(context, str(stretch)):
            row = column.row()
            row.alignment = "LEFT"
            button = row.operator("camon.go_to_frame", text=line, emboss=False, translate=False)
            button.frame = (stretch.first + stretch.last) // 2


CLASSES = (CAMON_PT_result,)
