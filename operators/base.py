"""The base classes of CamOn's operators.

They take Blender's `context` and hand the typed `Context` on to `condition`, `run`, `edit` or `work`.
"""

from collections.abc import Callable, Sequence

import bpy
from bpy.types import Object, Operator, PropertyGroup

from ..camon_addon.blender.data import versions
from ..camon_addon.blender.data.fields import int_field
from ..camon_addon.blender.data.narrowing import Context, present, typed_context
from ..camon_addon.blender.properties import shot_queries
from ..camon_addon.blender.properties.shot import CamOnShot
from ..camon_addon.core.errors import CamOnError
from ..camon_addon.core.progress import Result
from . import polls
from .failures import Status, failed
from .long_running import LongRunning

after_edit: list[Callable[[], None]] = []  # Blender reports no update when a button changes a setting


class CamOnOperator(Operator):
    """An operator that is greyed out unless its `condition` holds. `polls` has the common ones."""

    condition = staticmethod(polls.can_edit)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return cls.condition(cls, typed_context(context))


class Lengthy(LongRunning[Result], CamOnOperator):
    """An operator that shows its progress and stops on Esc. Subclasses define `work` and `finished`."""

    bl_options = {"UNDO"}


class Quick(CamOnOperator):
    """An operator that finishes at once. Subclasses define `run`, whose errors are reported to the user."""

    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: bpy.types.Context) -> Status:
        try:
            self.run(typed_context(context))
        except Exception as error:
            return failed(self, error)
        if area := typed_context(context).area:
            area.tag_redraw()
        return {"FINISHED"}

    def run(self, context: Context) -> None:
        raise NotImplementedError


class Edit(Quick):
    """A quick operator that changes the active shot. Subclasses define `edit`."""

    condition = staticmethod(polls.has_shot)

    def run(self, context: Context) -> None:
        self.edit(context, present(shot_queries.active_shot(context.scene)))
        for handler in after_edit:
            handler()

    def edit(self, context: Context, shot: CamOnShot) -> None:
        raise NotImplementedError


class AddRow(Edit):
    """Adds a row to the shot's list that `rows` names."""

    rows: str

    def edit(self, context: Context, shot: CamOnShot) -> None:
        versions.stamp(getattr(shot, self.rows).add())


class RemoveRow(Edit):
    """Removes a row from the shot's list that `rows` names."""

    rows: str
    index = int_field(name="Index", description="Position in the list", min=0)

    def edit(self, context: Context, shot: CamOnShot) -> None:
        if self.index < len(rows := getattr(shot, self.rows)):
            rows.remove(self.index)


def select_only(context: Context, objects: Sequence[Object]) -> None:
    """Select these objects and no others, and make the first one active."""
    for obj in list(context.view_layer.objects.selected):
        obj.select_set(False)
    context.view_layer.update()
    for obj in reversed([obj for obj in objects if obj.name in context.view_layer.objects]):
        obj.hide_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj


def remove_active(owner: PropertyGroup, name: str, active: str) -> None:
    """Remove the active row of a list. `name` and `active` name the owner's list and its active index."""
    items = getattr(owner, name)
    if not items:
        raise CamOnError("The list is empty. Add a row first.")
    try:
        items.remove(min(getattr(owner, active), len(items) - 1))
    except TypeError as error:  # as Blender refuses it on an override
        raise CamOnError("This row comes from a library. Remove it in that file, or make the object local.") from error
    setattr(owner, active, max(0, min(getattr(owner, active), len(items) - 1)))
