"""The Camera Moves panel: Solve, the status, the shots, and the settings that most shots need, on one screen."""

from bpy.types import UILayout

from ...camon_addon.blender.data.keys.animation import moves_itself
from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.stored_report import stored_report
from ...camon_addon.blender.scene.members import lineage
from ...camon_addon.blender.shots.cameras import existing_camera
from ...camon_addon.blender.shots.rigs import rig
from ...operators.long_running import LongRunning
from ...operators.polls import selected_characters
from ...operators.shots import auto_solve
from ..base import Icon, JobPanel, main_button, optional_value, preset_row, split_layout
from .outdated import is_marked
from .shot_list import draw_shot_list


class CAMON_PT_solve(JobPanel):
    bl_label = "Camera Moves"
    job = "SHOTS"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        settings, shot = scene_settings(context.scene), shot_queries.active_shot(context.scene)
        camera = existing_camera(shot) if shot else context.scene.camera
        needs_copy = camera is not None and not LongRunning.running and rig.needs_copy(camera, context.scene, shot)
        if row := main_button(layout):
            row = row.split(factor=0.72, align=True)
            if needs_copy:
                row.operator("camon.solve_camera", text="Solve on a Copy", icon="DUPLICATE").on_copy = True
            else:
                row.operator("camon.solve_camera", icon="VIEW_CAMERA")
            row.prop(settings, "auto_solve", text="Auto", toggle=True)
        # Always one line, so that nothing moves under the mouse. The Result panel has the whole of a long text.
        icon, text = _status(context, shot)
        layout.label(text=text, icon=icon, translate=False)
        if shot is None:
            layout.operator("camon.shot_add", text="Set Goals First", icon="PREFERENCES")
            if camera and any(map(moves_itself, lineage(camera))):
                button = layout.operator("camon.solve_camera", text="Keep My Move", icon="ANIM")
                button.keep_move, button.on_copy = True, needs_copy
            if camera and not needs_copy and (camera.constraints or camera.parent):
                layout.operator("camon.solve_camera", text="Solve on a Copy", icon="DUPLICATE").on_copy = True
            if context.scene.timeline_markers:
                layout.operator("camon.shots_from_markers", icon="MARKER_HLT")
            return
        draw_shot_list(layout, settings)
        _draw_essentials(split_layout(layout.column()), shot)


def _status(context: Context, shot: CamOnShot | None) -> tuple[Icon, str]:
    is_solving, error = auto_solve.status()
    if LongRunning.running:
        return "CANCEL", "Esc cancels"
    if shot is None or not shot.subjects:
        names = ", ".join(obj.name for obj in selected_characters(context))
        return ("OUTLINER_OB_ARMATURE", f"Films {names}") if names else ("INFO", "Select the character to film")
    if is_solving:
        return "SORTTIME", "Solving…"
    if error or shot.result.error:
        return "ERROR", "Not solved: see Result"
    if (report := stored_report(shot)) is None:
        return "DOT", "Not solved yet"
    if is_marked(shot):
        return "FILE_REFRESH", "Outdated: solve again"
    weak = f", {len(report.weak_stretches)} weak" if report.weak_stretches else ""
    return "CHECKMARK", f"{report.visibility:.1%} visible{weak}"


def _draw_essentials(layout: UILayout, shot: CamOnShot) -> None:
    if (subject := shot_queries.active_subject(shot)) is None:
        layout.operator("camon.subject_add", icon="ADD")
        return
    layout.prop(subject, "collection" if subject.kind == "COLLECTION" else "object", text="Subject")
    preset_row(layout, "CAMON_MT_shot_presets", "camon.shot_preset_add", shot.kind_name or "Kind of Shot")
    optional_value(layout, shot, "lens", "Lens")
    layout.prop(shot, "motion")
    if shot.use_group and not subject.use_size:
        optional_value(layout, shot, "group_size", "Size", switch="use_group")
    else:
        optional_value(layout, subject, "size", "Size")
    column = layout.column(align=True)
    optional_value(column, subject, "azimuth", "Around", switch="use_view")
    optional_value(column, subject, "elevation", "Above", switch="use_view")


CLASSES = (CAMON_PT_solve,)
