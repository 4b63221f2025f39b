"""What the operators have in common."""

from collections.abc import Sequence
from typing import Any

import bpy

from ..camon_addon.blender.data import versions
from ..camon_addon.blender.data.fields import int_field
from ..camon_addon.blender.properties import shot_queries
from ..camon_addon.core.errors import CamOnError
from . import polls
from .failures import failed
from .long_running import LongRunning


class _Conditional(bpy.types.Operator):
    condition: Any = staticmethod(polls.can_edit)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.condition(cls, context)


class Lengthy(LongRunning, _Conditional):
    bl_options = {"UNDO"}


class Quick(_Conditional):
    """Makes one quick edit."""

    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: Any) -> Any:
        try:
            self.run(context)
        except Exception as error:
            return failed(self, error)
        if context.area:
            context.area.tag_redraw()
        return {"FINISHED"}

    def run(self, context: Any) -> None:
        raise NotImplementedError


class Edit(Quick):
    """Of the active shot."""

    condition: Any = staticmethod(polls.has_shot)

    def run(self, context: Any) -> None:
        self.edit(context, shot_queries.active_shot(context.scene))

    def edit(self, context: Any, shot: Any) -> None:
        raise NotImplementedError


class AddRow(Edit):
    rows: str  # the name of one of the shot's lists

    def edit(self, context: Any, shot: Any) -> None:
        versions.stamp(getattr(shot, self.rows).add())


class RemoveRow(Edit):
    rows: str
    index = int_field(name="Index", description="Position in the list", min=0)

    def edit(self, context: Any, shot: Any) -> None:
        if self.index < len(rows := getattr(shot, self.rows)):
            rows.remove(self.index)


def select_only(context: Any, objects: Sequence[Any]) -> None:
    """The first becomes active."""
    for obj in list(context.view_layer.objects.selected):
        obj.select_set(False)
    context.view_layer.update()
    for obj in reversed([obj for obj in objects if obj.name in context.view_layer.objects]):
        obj.hide_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj


def remove_active(owner: Any, name: str, active: str) -> None:
    items = getattr(owner, name)
    if not items:
        raise CamOnError("The list is empty. Add a row first.")
    try:
        items.remove(min(getattr(owner, active), len(items) - 1))
    except TypeError as error:  # as Blender refuses it on an override
        raise CamOnError("This row comes from a library. Remove it in that file, or make the object local.") from error
    setattr(owner, active, max(0, min(getattr(owner, active), len(items) - 1)))
