"""The panel of shots."""

from typing import Any

from ...camon_addon.blender.properties import shot_queries
from ...operators.polls import selected_characters
from ..base import JobPanel, paragraph


class CAMON_PT_solve(JobPanel):
    bl_label = "Camera Moves"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if len(context.scene.camon.shots) > 1:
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


CLASSES = (CAMON_PT_solve,)
