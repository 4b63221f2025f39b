"""The panels for a shot's subjects and their goals."""

import math
from collections.abc import Sequence

from bpy.types import Collection, Object, UILayout

from ...camon_addon.blender.data.matrices import to_array
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.subject import CamOnSubject
from ...camon_addon.blender.scene.characters.rest_front import axis_label, front_from_bones, nearest_axis
from ...camon_addon.blender.scene.members import main_rig
from ...camon_addon.shots.goals import PICTURE_GOALS, SHOT_GOALS, SUBJECT_GOALS, GoalKind
from ...camon_addon.shots.solvers import SOLVERS
from ...operators.shots.editing import GRID_LINES
from ..base import ItemList, ShotPanel, list_with_buttons, properties


class CAMON_UL_subjects(ItemList[CamOnSubject]):
    def draw_row(self, layout: UILayout, item: CamOnSubject) -> None:
        icon = "OUTLINER_COLLECTION" if item.kind == "COLLECTION" else "BONE_DATA" if item.bone else "OBJECT_DATA"
        layout.label(text=shot_queries.subject_name(item), icon=icon, translate=False)


class CAMON_PT_subjects(ShotPanel):
    bl_label = "Subjects"

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        buttons = list_with_buttons(layout, "CAMON_UL_subjects", shot, "subjects", "active_subject", "camon.subject")
        buttons.operator("camon.subject_make_main", text="", icon="TRIA_UP_BAR")
        buttons.operator("camon.subject_move", text="", icon="TRIA_UP").step = -1
        buttons.operator("camon.subject_move", text="", icon="TRIA_DOWN").step = 1
        subject = shot_queries.active_subject(shot)
        if subject is None:
            return
        layout.use_property_decorate = True
        layout.prop(subject, "kind")
        layout.prop(subject, "collection" if subject.kind == "COLLECTION" else "object")
        if subject.kind == "OBJECT" and subject.object:
            if rig := main_rig([subject.object, *subject.object.children_recursive]):
                layout.prop_search(subject, "bone", rig.armature.data, "bones")
            elif subject.bone:
                layout.prop(subject, "bone")
        if not shot_queries.subject_bone(subject):
            layout.prop(subject, "part")
        layout.prop(subject, "front")
        if subject.front == "AUTO" and (target := shot_queries.subject_target(subject)):
            row = layout.row()
            row.alignment = "RIGHT"
            row.label(text=automatic_front_text(target), icon="INFO")
        layout.prop(subject, "weight")


def automatic_front_text(target: Object | Collection) -> str:
    """Say which axis an Automatic front turns out to be, as the Front menu names it."""
    is_object = isinstance(target, Object)
    rig = main_rig([target, *target.children_recursive] if is_object else target.all_objects)
    front = front_from_bones(rig.armature) if rig else None
    if rig is None or front is None:
        return "No bones tell: -Y is assumed"
    if rig.instancers:
        front = to_array(rig.armature.matrix_world)[:3, :3] @ front
    elif is_object:
        front = to_array(target.matrix_world.inverted_safe() @ rig.armature.matrix_world)[:3, :3] @ front
    return f"{axis_label(nearest_axis(front))}, from the bones"


class CAMON_PT_goals(ShotPanel):
    bl_label = "Goals"

    @classmethod
    def applies_to(cls, shot: CamOnShot) -> bool:
        return len(shot.subjects) > 0

    def draw_shot(self, context: Context, layout: UILayout, shot: CamOnShot) -> None:
        subject = present(shot_queries.active_subject(shot))
        layout.operator("camon.match_view", icon="VIEW_CAMERA")
        of_group = [kind for kind in SHOT_GOALS if not (kind.of_picture or kind.of_move)]
        if len(shot.subjects) > 1 or any(getattr(shot, kind.switch) for kind in of_group):
            for kind in of_group:
                _draw_goal(layout, shot, kind)
            layout.label(text=f"For {shot_queries.subject_name(subject)}", translate=False)
        for kind in SUBJECT_GOALS:
            _draw_goal(layout, subject, kind)
        row = layout.row()
        row.use_property_split = False
        row.prop(shot, "may_mirror")
        _draw_picture_goals(layout, shot)


def _draw_picture_goals(layout: UILayout, shot: CamOnShot) -> None:
    layout.separator(type="LINE")
    column = layout.column(align=True)
    column.use_property_split, column.active = False, SOLVERS[shot.solver].composes
    column.label(text="Picture" if column.active else "Picture: only with the Hybrid solver")
    for kind in PICTURE_GOALS:
        row = column.split(factor=0.76, align=True)
        row.prop(shot, kind.switch)
        weight = row.row(align=True)
        weight.active = getattr(shot, kind.switch)
        weight.prop(shot, f"{kind.name}_weight", text="")


def _draw_goal(layout: UILayout, owner: CamOnShot | CamOnSubject, kind: GoalKind) -> None:
    header, body = layout.panel(f"camon_goal_{kind.name}", default_closed=not kind.starts_open)
    header.use_property_split = False
    header.prop(owner, kind.switch)
    if body:
        body.active, body.use_property_decorate = getattr(owner, kind.switch), True
        if kind.has_grid:
            _draw_thirds(body, getattr(owner, kind.wanted[0]))
        properties(body, owner, *kind.properties)


def _draw_thirds(layout: UILayout, position: Sequence[float]) -> None:
    grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
    for row in (2, 1, 0):
        for column in range(3):
            here = math.dist(position, (GRID_LINES[column], GRID_LINES[row])) < 0.005
            button = grid.operator("camon.position_pick", text=" ", icon="DOT", depress=here)
            button.column, button.row = column, row


CLASSES = (CAMON_UL_subjects, CAMON_PT_subjects, CAMON_PT_goals)
