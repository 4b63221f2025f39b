"""A shot's camera, motion, obstacles and solver."""

from typing import Any

from ..base import ShotPanel, automatic_value, optional_value


class CAMON_PT_motion(ShotPanel):
    bl_label = "Camera and Motion"

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        layout.prop(shot, "camera")
        optional_value(layout, shot, "lens", "Lens")
        layout.prop(shot, "use_zoom")
        if shot.use_zoom:
            column = layout.column(align=True)
            column.prop(shot, "lens_min")
            column.prop(shot, "lens_max")
        layout.prop(shot, "use_focus")
        layout.separator()
        layout.prop(shot, "motion")
        for name in {"ORBIT": ["orbit_angle"], "CURVE": ["curve", "end_to_end"]}.get(shot.motion, []):
            layout.prop(shot, name)
        layout.prop(shot, "smoothness")
        automatic_value(layout, shot, "top_speed", "Top Speed")
        automatic_value(layout, shot, "top_turn_rate", "Top Turn/s")


class CAMON_PT_limits(ShotPanel):
    bl_label = "Limits"

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        optional_value(layout, shot, "min_height", "Lowest")
        optional_value(layout, shot, "max_height", "Highest")
        _draw_rules(layout, shot.volume_limits, "volume", "camon.volume_limit")


class CAMON_PT_obstacles(ShotPanel):
    bl_label = "Obstacles"

    def draw_shot(self, context: Any, layout: Any, shot: Any) -> None:
        layout.prop(shot, "avoid_obstacles", text="Avoid")
        automatic_value(layout, shot, "clearance", "Clearance")
        _draw_rules(layout, shot.obstacle_rules, "collection", "camon.obstacle_rule")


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
        if shot.solver == "PARETO" and shot.motion == "STATIC":
            layout.prop(shot, "static_pick")


def _draw_rules(layout: Any, rules: Any, pointer: str, operator: str) -> None:
    for index, rule in enumerate(rules):
        column = layout.column(align=True)
        column.use_property_split = False
        row = column.row(align=True)
        row.prop(rule, pointer, text="")
        row.operator(f"{operator}_remove", text="", icon="REMOVE").index = index
        column.row(align=True).prop(rule, "mode", expand=True)
    layout.operator(f"{operator}_add", icon="ADD")


CLASSES = (CAMON_PT_motion, CAMON_PT_limits, CAMON_PT_obstacles, CAMON_PT_advanced)
