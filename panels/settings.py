"""A shot's camera, motion, obstacles and solver."""

from typing import Any

from ..camon_addon.blender import store
from .base import ItemList, ShotPanel, list_with_buttons


class CAMON_UL_shots(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="CAMERA_DATA")
        layout.label(text="{}–{}".format(*store.frame_range(item)))


class CAMON_PT_shot(ShotPanel):
    bl_label = "Camera and Range"

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        list_with_buttons(layout, "CAMON_UL_shots", context.scene.camon, "shots", "active_shot", "camon.shot")
        layout.prop(shot, "camera")
        layout.prop(shot, "use_focus")
        layout.prop(shot, "use_range")
        column = layout.column(align=True)
        column.active = shot.use_range
        column.prop(shot, "frame_start")
        column.prop(shot, "frame_end")


class CAMON_PT_motion(ShotPanel):
    bl_label = "Motion"

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        layout.prop(shot, "smoothness")
        _automatic_or_set(layout, shot, "top_speed", "Top Speed")
        _automatic_or_set(layout, shot, "top_turn_rate", "Top Turn/s")


class CAMON_PT_obstacles(ShotPanel):
    bl_label = "Obstacles"

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        layout.prop(shot, "avoid_obstacles", text="Avoid")
        _automatic_or_set(layout, shot, "clearance", "Clearance")
        for index, rule in enumerate(shot.obstacle_rules):
            column = layout.column(align=True)
            column.use_property_split = False
            row = column.row(align=True)
            row.prop(rule, "collection", text="")
            row.operator("camon.obstacle_rule_remove", text="", icon="REMOVE").index = index
            column.row(align=True).prop(rule, "mode", expand=True)
        layout.operator("camon.obstacle_rule_add", icon="ADD")


class CAMON_PT_advanced(ShotPanel):
    bl_label = "Advanced"

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        layout.prop(shot, "solver")
        layout.prop(shot, "seed")
        if shot.solver == "REACTIVE":
            parts = layout.column()
            parts.use_property_split = False
            for name in ("use_potential_field", "use_global_search", "use_roadmap"):
                parts.prop(shot, name)
            layout.prop(shot, "frame_coherence")
            layout.prop(shot, "jump_below")


def _automatic_or_set(layout: Any, shot: Any, name: str, label: str) -> None:
    row = layout.row(heading=label)
    row.prop(shot, f"use_{name}", text="")
    if getattr(shot, f"use_{name}"):
        row.prop(shot, name, text="")
    else:
        row.label(text="Automatic")


CLASSES = (CAMON_UL_shots, CAMON_PT_shot, CAMON_PT_motion, CAMON_PT_obstacles, CAMON_PT_advanced)
