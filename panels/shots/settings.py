"""The panels for a shot's camera, motion, limits, obstacles and solver."""

from collections.abc import Iterable

from bpy.types import PropertyGroup, UILayout

from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.shot_queries import frame_range
from ...camon_addon.shots.motions import MOTIONS
from ...camon_addon.shots.solvers import SOLVERS
from ..base import ShotPanel, aligned, automatic_value, optional_value, properties


class CAMON_PT_motion(ShotPanel):
    bl_label = "Camera and Motion"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        layout.prop(shot, "camera")
        if shot.use_rough_move:
            properties(layout, shot, "use_rough_move", "rough_move_weight")
        else:
            layout.operator("camon.solve_camera", text="Keep My Move", icon="ANIM").keep_move = True
        layout.operator("camon.solve_camera", text="Solve on a Copy", icon="DUPLICATE").on_copy = True
        layout.separator()
        layout.prop(shot, "use_zoom")
        if shot.use_zoom:
            aligned(layout, shot, "lens_min", "lens_max")
        layout.prop(shot, "use_focus")
        layout.separator()
        properties(layout, shot, *MOTIONS[shot.motion].properties, "smoothness")
        automatic_value(layout, shot, "top_speed", "Top Speed")
        automatic_value(layout, shot, "top_turn_rate", "Top Turn/s")
        layout.separator()
        properties(layout.column(align=True), shot, "let_enter", "let_leave")
        _draw_holds(layout, shot)


class CAMON_PT_limits(ShotPanel):
    bl_label = "Limits"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        optional_value(layout, shot, "min_height", "Lowest")
        optional_value(layout, shot, "max_height", "Highest")
        _draw_rules(layout, shot.volume_limits, "volume", "camon.volume_limit")


class CAMON_PT_obstacles(ShotPanel):
    bl_label = "Obstacles"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        layout.prop(shot, "avoid_obstacles", text="Avoid")
        automatic_value(layout, shot, "clearance", "Clearance")
        _draw_rules(layout, shot.obstacle_rules, "collection", "camon.obstacle_rule")


class CAMON_PT_advanced(ShotPanel):
    bl_label = "Advanced"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        properties(layout, shot, "solver", "seed")
        solver, switches = SOLVERS[shot.solver], layout.column()
        switches.use_property_split = False
        properties(switches, shot, *solver.switches)
        properties(layout, shot, *solver.properties)
        if MOTIONS[shot.motion].holds_aim:
            properties(layout, shot, *solver.static_properties)


def _draw_holds(layout: UILayout, shot: CamOnShot) -> None:
    column, (first, last) = layout.column(align=True), frame_range(shot)
    column.use_property_split = False
    for index, hold in enumerate(shot.holds):
        row = column.row(align=True)
        frames = row.row(align=True)
        frames.alert, frames.active = (
            hold.frame_end < hold.frame_start,
            hold.frame_start < last and hold.frame_end > first,
        )
        frames.prop(hold, "frame_start", text="Hold")
        frames.prop(hold, "frame_end", text="To")
        row.operator("camon.hold_remove", text="", icon="REMOVE").index = index
    layout.operator("camon.hold_add", icon="ADD")


def _draw_rules(layout: UILayout, rules: Iterable[PropertyGroup], pointer: str, operator: str) -> None:
    for index, rule in enumerate(rules):
        column = layout.column(align=True)
        column.use_property_split = False
        row = column.row(align=True)
        row.prop(rule, pointer, text="")
        row.operator(f"{operator}_remove", text="", icon="REMOVE").index = index
        column.prop(rule, "mode")
    layout.operator(f"{operator}_add", icon="ADD")


CLASSES = (CAMON_PT_motion, CAMON_PT_limits, CAMON_PT_obstacles, CAMON_PT_advanced)
