"""The operators through which Auto Solve keys a move, so that the write has an undo step."""

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.core.progress import Work
from ...camon_addon.shots.report import Report
from .. import polls
from ..base import Lengthy
from .auto_solve import DRAG_STEP, finished_solve, reset


class _KeysChange(Lengthy[Report]):
    """Writes the move that the timer has solved, or else reads the scene again, with progress."""

    bl_label = "Auto Solve"
    bl_options = {"UNDO_GROUPED", "INTERNAL"}
    condition = staticmethod(polls.has_subject)

    def work(self, context: Context) -> Work[Report]:
        shot = present(shot_queries.active_shot(context.scene))
        if solve := finished_solve():
            return solve.write(shot, context.view_layer)
        return (yield from lazy_imports.shots.requests.solve_stored(shot, context.view_layer, is_warm=True))

    def finished(self, result: Report) -> None:
        reset()


class CAMON_OT_auto_solve(_KeysChange):
    """Solve the shot again from its present move"""

    bl_idname = "camon.auto_solve"
    bl_undo_group = "Auto Solve"


class CAMON_OT_settle_drag(_KeysChange):
    """Solve the shot again from its present move, within the undo step of the drag before"""

    bl_idname = "camon.settle_drag"
    bl_undo_group = DRAG_STEP


CLASSES = (CAMON_OT_auto_solve, CAMON_OT_settle_drag)
