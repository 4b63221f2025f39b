"""The buttons that add, remove and edit shots and their subjects."""

from bpy.types import Collection, Object, Operator

from ...camon_addon.blender.data.fields import int_field
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.shots.stored import shot_list
from ...camon_addon.core.errors import CamOnError
from .. import polls
from ..base import AddRow, Edit, Quick, RemoveRow

GRID_LINES = (1 / 3, 1 / 2, 2 / 3)


class CAMON_OT_shot_add(Quick):
    """Add a shot of the selected objects after the others, or from the playhead if they fill the scene"""

    bl_idname = "camon.shot_add"
    bl_label = "Add Shot"

    def run(self, context: Context) -> None:
        characters = _cast_of_new_shot(context)  # before the new shot becomes the active one
        shot_list.add_subjects(shot_list.add_following_shot(context.scene), characters)


def _cast_of_new_shot(context: Context) -> list[Object | Collection]:
    """Return the selected characters, or else the active shot's subjects."""
    shot = shot_queries.active_shot(context.scene)
    targets = [shot_queries.subject_target(subject) for subject in shot.subjects] if shot else []
    return [*polls.selected_characters(context)] or [target for target in targets if target]


class CAMON_OT_shots_from_markers(Quick):
    """Add a shot of the selected objects from each timeline marker to the next"""

    bl_idname = "camon.shots_from_markers"
    bl_label = "Shots from Markers"

    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        has_markers = len(context.scene.timeline_markers)
        return polls.can_edit(operator, context) and polls.require(operator, has_markers, "Add timeline markers first")

    def run(self, context: Context) -> None:
        if not shot_list.add_shots_from_markers(context.scene, _cast_of_new_shot(context)):
            raise CamOnError("A shot already starts at every marker in the scene's range. Add more markers.")


class CAMON_OT_shot_duplicate(Edit):
    """Add a shot with the same subjects and settings after the others, or from the playhead if they fill the scene"""

    bl_idname = "camon.shot_duplicate"
    bl_label = "Duplicate Shot"

    def edit(self, context: Context, shot: CamOnShot) -> None:
        shot_list.duplicate_shot(shot)


class CAMON_OT_shot_remove(Edit):
    """Remove the shot's settings. The camera keeps its keys"""

    bl_idname = "camon.shot_remove"
    bl_label = "Remove Shot"

    def edit(self, context: Context, shot: CamOnShot) -> None:
        shot_list.remove_shot(context.scene, shot_queries.index_of(shot))


class CAMON_OT_subject_add(Edit):
    """Add the selected objects as subjects, or an empty subject to fill in"""

    bl_idname = "camon.subject_add"
    bl_label = "Add Subject"

    def edit(self, context: Context, shot: CamOnShot) -> None:
        listed = [shot_queries.subject_target(subject) for subject in shot.subjects]
        for character in [obj for obj in polls.selected_characters(context) if obj not in listed] or [None]:
            shot_list.add_subject(shot, character)


class CAMON_OT_subject_remove(Edit):
    """Remove the subject and its goals from the shot"""

    bl_idname = "camon.subject_remove"
    bl_label = "Remove Subject"
    condition = staticmethod(polls.has_subject)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        shot_list.remove_subject(shot, _active_index(shot))


class CAMON_OT_subject_make_main(Edit):
    """Move the subject to the top. Presets and reverses are about the first subject"""

    bl_idname = "camon.subject_make_main"
    bl_label = "Make Main Subject"
    condition = staticmethod(polls.has_subject)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        shot_list.move_subject(shot, _active_index(shot), 0)


class CAMON_OT_subject_move(Edit):
    """Move the subject up or down the list. A walk-through visits them in this order"""

    bl_idname = "camon.subject_move"
    bl_label = "Move Subject"
    condition = staticmethod(polls.has_subject)

    step = int_field(name="Step", description="-1 is up and 1 is down", min=-1, max=1, default=1)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        index = _active_index(shot)
        shot_list.move_subject(shot, index, max(0, min(index + self.step, len(shot.subjects) - 1)))


def _active_index(shot: CamOnShot) -> int:
    return min(shot.active_subject, len(shot.subjects) - 1)


class CAMON_OT_position_pick(Edit):
    """Put the subject at this point of the frame's thirds and centre lines"""

    bl_idname = "camon.position_pick"
    bl_label = "Pick Position"
    condition = staticmethod(polls.has_subject)

    column = int_field(name="Column", description="From the left", min=0, max=2, default=1)
    row = int_field(name="Row", description="From the bottom", min=0, max=2, default=1)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        subject = present(shot_queries.active_subject(shot))
        subject.use_position, subject.position = True, (GRID_LINES[self.column], GRID_LINES[self.row])


class CAMON_OT_obstacle_rule_add(AddRow):
    """Mark a collection as ignored, or as see-through but solid"""

    bl_idname = "camon.obstacle_rule_add"
    bl_label = "Add Exception"
    rows = "obstacle_rules"


class CAMON_OT_obstacle_rule_remove(RemoveRow):
    """Treat the collection as an ordinary obstacle again"""

    bl_idname = "camon.obstacle_rule_remove"
    bl_label = "Remove Exception"
    rows = "obstacle_rules"


class CAMON_OT_go_to_frame(Edit):
    """Go to these frames"""

    bl_idname = "camon.go_to_frame"
    bl_label = "Go to Frame"

    frame = int_field(name="Frame", description="The frame to show")

    def edit(self, context: Context, shot: CamOnShot) -> None:
        context.scene.frame_set(self.frame)


CLASSES = (
    CAMON_OT_shot_add,
    CAMON_OT_shots_from_markers,
    CAMON_OT_shot_duplicate,
    CAMON_OT_shot_remove,
    CAMON_OT_subject_make_main,
    CAMON_OT_subject_move,
    CAMON_OT_subject_add,
    CAMON_OT_subject_remove,
    CAMON_OT_position_pick,
    CAMON_OT_obstacle_rule_add,
    CAMON_OT_obstacle_rule_remove,
    CAMON_OT_go_to_frame,
)
