"""The small buttons that edit a shot."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ..camon_addon.blender import formats, store
from . import polls

GRID_LINES = (1 / 3, 1 / 2, 2 / 3)


class _Edit(bpy.types.Operator):
    bl_options = {"UNDO", "INTERNAL"}
    condition: Any = staticmethod(polls.has_shot)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.condition(cls, context)

    def execute(self, context: Any) -> Any:
        self.edit(context, store.active_shot(context.scene))
        if context.area:
            context.area.tag_redraw()
        return {"FINISHED"}

    def edit(self, context: Any, shot: Any) -> None:
        raise NotImplementedError


class CAMON_OT_shot_add(_Edit):
    """Add a shot of the selected objects, to adjust before solving"""

    bl_idname = "camon.shot_add"
    bl_label = "Add Shot"
    condition = staticmethod(polls.can_edit)

    def edit(self, context: Any, shot: Any) -> None:
        added = store.add_shot(context.scene)
        for character in polls.selected_characters(context):
            store.add_subject(added, character)


class CAMON_OT_shot_remove(_Edit):
    """Remove the shot's settings. The camera keeps its keys"""

    bl_idname = "camon.shot_remove"
    bl_label = "Remove Shot"

    def edit(self, context: Any, shot: Any) -> None:
        store.remove_shot(context.scene, store.index_of(shot))


class CAMON_OT_subject_add(_Edit):
    """Add the selected objects as subjects, or an empty subject to fill in"""

    bl_idname = "camon.subject_add"
    bl_label = "Add Subject"

    def edit(self, context: Any, shot: Any) -> None:
        listed = [store.subject_target(subject) for subject in shot.subjects]
        for character in [obj for obj in polls.selected_characters(context) if obj not in listed] or [None]:
            store.add_subject(shot, character)


class CAMON_OT_subject_remove(_Edit):
    """Remove the subject and its goals from the shot"""

    bl_idname = "camon.subject_remove"
    bl_label = "Remove Subject"
    condition = staticmethod(polls.has_subject)

    def edit(self, context: Any, shot: Any) -> None:
        store.remove_subject(shot, min(shot.active_subject, len(shot.subjects) - 1))


class CAMON_OT_position_pick(_Edit):
    """Put the subject at this point of the frame's thirds and centre lines"""

    bl_idname = "camon.position_pick"
    bl_label = "Pick Position"
    condition = staticmethod(polls.has_subject)

    column: IntProperty(name="Column", description="From the left", min=0, max=2, default=1)
    row: IntProperty(name="Row", description="From the bottom", min=0, max=2, default=1)

    def edit(self, context: Any, shot: Any) -> None:
        subject = store.active_subject(shot)
        subject.use_position, subject.position = True, (GRID_LINES[self.column], GRID_LINES[self.row])


class CAMON_OT_obstacle_rule_add(_Edit):
    """Mark a collection as ignored, or as see-through but solid"""

    bl_idname = "camon.obstacle_rule_add"
    bl_label = "Add Exception"

    def edit(self, context: Any, shot: Any) -> None:
        formats.stamp(shot.obstacle_rules.add())


class CAMON_OT_obstacle_rule_remove(_Edit):
    """Treat the collection as an ordinary obstacle again"""

    bl_idname = "camon.obstacle_rule_remove"
    bl_label = "Remove Exception"

    index: IntProperty(name="Index", description="Position in the list", min=0)

    def edit(self, context: Any, shot: Any) -> None:
        if self.index < len(shot.obstacle_rules):
            shot.obstacle_rules.remove(self.index)


class CAMON_OT_go_to_frame(_Edit):
    """Go to these frames"""

    bl_idname = "camon.go_to_frame"
    bl_label = "Go to Frame"

    frame: IntProperty(name="Frame", description="The frame to show")

    def edit(self, context: Any, shot: Any) -> None:
        context.scene.frame_set(self.frame)


CLASSES = (
    CAMON_OT_shot_add,
    CAMON_OT_shot_remove,
    CAMON_OT_subject_add,
    CAMON_OT_subject_remove,
    CAMON_OT_position_pick,
    CAMON_OT_obstacle_rule_add,
    CAMON_OT_obstacle_rule_remove,
    CAMON_OT_go_to_frame,
)
