"""Operators that make one quick edit."""

from typing import Any

import bpy

from ..camon_addon.blender import store
from ..camon_addon.errors import CamOnError
from . import polls


class Quick(bpy.types.Operator):
    bl_options = {"UNDO", "INTERNAL"}
    condition: Any = staticmethod(polls.can_edit)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.condition(cls, context)

    def execute(self, context: Any) -> Any:
        try:
            self.run(context)
        except CamOnError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if context.area:
            context.area.tag_redraw()
        return {"FINISHED"}

    def run(self, context: Any) -> None:
        raise NotImplementedError


class Edit(Quick):
    """Of the active shot."""

    condition: Any = staticmethod(polls.has_shot)

    def run(self, context: Any) -> None:
        self.edit(context, store.active_shot(context.scene))

    def edit(self, context: Any, shot: Any) -> None:
        raise NotImplementedError
