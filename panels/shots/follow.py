"""The follow camera's constraints."""

from typing import Any

from ...operators.shots.live_session import is_live
from ..base import ShotPanel, automatic_value, preset_row


class CAMON_PT_follow(ShotPanel):
    bl_label = "Follow Camera"

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        layout.prop(shot, "solver")
        if shot.solver != "FOLLOW":
            return
        row = layout.row(align=True)
        row.operator("camon.follow_live", text="Live", icon="PLAY", depress=is_live())
        row.operator("camon.solve_camera", text="Bake", icon="KEY_HLT")
        preset_row(layout, "CAMON_MT_follow_presets", "camon.follow_preset_add", "Profile")
        layout.operator("camon.follow_key_profile", icon="KEYINGSET")
        follow, layout.use_property_decorate = shot.follow, True
        for name, label in (("height", "Height"), ("distance", "Distance"), ("orientation", "Side")):
            column = layout.column()
            automatic_value(column, follow, name, label)
            column.prop(follow, f"{name}_weight")
        layout.prop(follow, "coherence")
        layout.prop(follow, "coherence_weight", text="Coherence")
        layout.prop(follow, "visibility_weight", text="Visibility")
        layout.prop(follow, "visibility_every")
        layout.prop(follow, "pruning")


CLASSES = (CAMON_PT_follow,)
