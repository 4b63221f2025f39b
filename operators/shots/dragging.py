"""What the drags in the viewport share: one undo step, Esc, and surviving whatever happens to the scene meanwhile."""

import bpy
from bpy.types import Collection, Event, Object
from mathutils import Vector

from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.data.property_values import put_back, values_of
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.core.errors import CamOnError
from .. import polls
from ..base import CamOnOperator
from ..failures import Status, failed
from ..long_running import show_status
from . import auto_solve
from .auto_solve import SUBJECT_GOAL_VALUES

PRECISION = 0.15  # of the mouse's travel, with Shift


class Drag(CamOnOperator):
    """A drag that changes the active shot. Subclasses define `begin` and `drag`, and may define `release`."""

    bl_label = auto_solve.DRAG_STEP
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}
    condition = staticmethod(polls.has_subject)
    changes: tuple[str, ...]  # the shot's properties that Esc puts back, beside the subjects' goals
    hint: str
    turns_only = False  # the camera answers it without leaving its place
    running: "Drag | None" = None

    def begin(self, context: Context, shot: CamOnShot, mouse: Vector) -> None:
        raise NotImplementedError

    def drag(self, context: Context, shot: CamOnShot, mouse: Vector, snaps: bool) -> None:
        raise NotImplementedError

    def release(self, context: Context, shot: CamOnShot) -> None:
        pass

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        typed = typed_context(context)
        shot, region = present(shot_queries.active_shot(typed.scene)), typed.region
        self._identity, self._cast = shot_queries.identity_of(shot), _cast_of(typed, shot)
        self._before = values_of(shot, self.changes), [values_of(each, SUBJECT_GOAL_VALUES) for each in shot.subjects]
        is_late = event.value == "CLICK_DRAG"  # Blender tells a drag from a click only after a few pixels
        x, y = (event.mouse_prev_press_x, event.mouse_prev_press_y) if is_late else (event.mouse_x, event.mouse_y)
        self._mouse, self._pointer = Vector((x - region.x, y - region.y)), Vector((x, y))
        try:
            self.begin(typed, shot, self._mouse.copy())
        except Exception as error:
            self._take_back(shot)
            return failed(self, error)
        Drag.running = self
        show_status(f"{self.hint} Shift is precise. Esc cancels.")
        typed.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: Event) -> Status:
        typed = typed_context(context)
        shot = shot_queries.active_shot(typed.scene)
        if Drag.running is None or shot is None or shot_queries.identity_of(shot) != self._identity:
            return self._end({"CANCELLED"})  # undo or another file has replaced what there was to put back
        try:
            if _cast_of(typed, shot) != self._cast:
                raise CamOnError("A subject or the camera was deleted during the drag, so nothing was changed.")
            return self._handle(typed, shot, event)
        except Exception as error:
            self._take_back(shot)
            return self._end(failed(self, error))

    def _handle(self, context: Context, shot: CamOnShot, event: Event) -> Status:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self._take_back(shot)
            return self._end({"CANCELLED"})
        is_over = event.type == "LEFTMOUSE" and event.value == "RELEASE"
        if is_over or event.type in ("MOUSEMOVE", "LEFT_CTRL", "RIGHT_CTRL"):
            pointer = Vector((event.mouse_x, event.mouse_y))
            self._mouse += (pointer - self._pointer) * (PRECISION if event.shift else 1)
            self._pointer = pointer
            self.drag(context, shot, self._mouse.copy(), snaps=not event.ctrl)
            if is_over:
                self.release(context, shot)
            auto_solve.follow_drag(context, is_over, self.turns_only)
            context.region.tag_redraw()
        return self._end({"FINISHED"}) if is_over else {"RUNNING_MODAL"}

    def _take_back(self, shot: CamOnShot) -> None:
        put_back(shot, self._before[0])
        for subject, values in zip(shot.subjects, self._before[1], strict=False):
            put_back(subject, values)

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when a file is opened or the window closes."""
        Drag.running = None

    def _end(self, status: Status) -> Status:
        Drag.running = None
        show_status(None)
        if "CANCELLED" in status:
            auto_solve.reset()
        if area := typed_context().area:
            area.tag_redraw()
        return status


def abandon() -> None:
    """End any drag, before Blender replaces the data that it changes."""
    if Drag.running:
        Drag.running = None
        show_status(None)


def _cast_of(context: Context, shot: CamOnShot) -> list[int | None]:
    """The ids of the camera and the subjects, with None for one that has left the scene."""

    def id_of(block: Object | Collection | None) -> int | None:
        is_gone = isinstance(block, Object) and context.scene.objects.get(block.name) != block
        return None if block is None or is_gone else block.session_uid

    return list(map(id_of, [shot.camera, *map(shot_queries.subject_target, shot.subjects)]))
