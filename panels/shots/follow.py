"""The panel for the follow camera's constraints."""

from bpy.types import UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.shots.solvers import SOLVERS
from ...operators.shots.live_session import is_live
from ..base import ShotPanel, automatic_value, preset_row, properties


class CAMON_PT_follow(ShotPanel):
    bl_label = "Follow Camera"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        layout.prop(shot, "solver")
        if not SOLVERS[shot.solver].uses_follow_rules:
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
        properties(layout, follow, "visibility_every", "pruning")


CLASSES = (CAMON_PT_follow,)
