"""Operators that make one quick edit to the active shot."""

from typing import Any

import bpy

from ..camon_addon.blender import store
from ..camon_addon.errors import CamOnError
from . import polls


class Edit(bpy.types.Operator):
    bl_options = {"UNDO", "INTERNAL"}
    condition: Any = staticmethod(polls.has_shot)

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.condition(cls, context)

    def execute(self, context: Any) -> Any:
        try:
            self.edit(context, store.active_shot(context.scene))
        except CamOnError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if context.area:
            context.area.tag_redraw()
        return {"FINISHED"}

    def edit(self, context: Any, shot: Any) -> None:
        raise NotImplementedError
