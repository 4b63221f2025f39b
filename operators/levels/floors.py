"""Audit Level and Place Cameras."""

from typing import Any

import bpy

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.versions import stamp
from ...camon_addon.core.progress import Work
from .. import polls
from ..base import Lengthy, Quick, remove_active, select_only
from ..polls import in_object_mode
from . import preview_session
from .base import has_part


class CAMON_OT_level_audit(Lengthy):
    """Walk all the floor that the player can reach, and paint where the cameras lose it"""

    bl_idname = "camon.level_audit"
    bl_label = "Audit Level"

    def work(self, context: Any) -> Work[Any]:
        return lazy_imports.floors.auditing.audit(context.view_layer)

    def finished(self, result: Any) -> None:
        self.report({"WARNING" if result.problems else "INFO"}, result.summary())


class CAMON_OT_level_place(Lengthy):
    """Add zones, cameras and rails for all the floor that the player can reach and that lies in no zone yet"""

    bl_idname = "camon.level_place"
    bl_label = "Place Cameras"
    condition = staticmethod(in_object_mode)

    def work(self, context: Any) -> Work[Any]:
        preview_session.stop()
        return lazy_imports.floors.place_cameras.place_all(context.view_layer)

    def finished(self, result: Any) -> None:
        select_only(bpy.context, [*result.zones, *result.cameras, *result.rails])
        self.report({"INFO"}, result.summary())


class CAMON_OT_zone_place(Lengthy):
    """Find the camera that sees the player best from all of this zone's floor"""

    bl_idname = "camon.zone_place"
    bl_label = "Find Camera"

    @staticmethod
    def condition(operator: Any, context: Any) -> bool:
        return in_object_mode(operator, context) and has_part(operator, context, ("ZONE",), "a zone")

    def work(self, context: Any) -> Work[Any]:
        return lazy_imports.floors.place_cameras.place_one(context.view_layer, context.active_object)

    def finished(self, result: Any) -> None:
        seen = f"{result.cameras[0].name!r} sees the player well on {result.good_share:.0%} of the zone."
        self.report({"INFO"}, " ".join([seen, *result.notes]))


class CAMON_OT_start_add(Quick):
    """Add the selected objects as starts"""

    bl_idname = "camon.start_add"
    bl_label = "Add Start"

    def run(self, context: Any) -> None:
        floor = stamp(context.scene.camon.level.floor)
        known = {start.object for start in floor.starts}
        for obj in [obj for obj in context.view_layer.objects.selected if obj not in known] or [None]:
            stamp(floor.starts.add()).object = obj
        floor.active_start = len(floor.starts) - 1


class CAMON_OT_start_remove(Quick):
    """Remove the active start"""

    bl_idname = "camon.start_remove"
    bl_label = "Remove Start"

    @staticmethod
    def condition(operator: Any, context: Any) -> bool:
        starts = context.scene.camon.level.floor.starts
        return polls.can_edit(operator, context) and polls.require(operator, len(starts), "There is no start")

    def run(self, context: Any) -> None:
        remove_active(context.scene.camon.level.floor, "starts", "active_start")


CLASSES = (CAMON_OT_level_audit, CAMON_OT_level_place, CAMON_OT_zone_place, CAMON_OT_start_add, CAMON_OT_start_remove)
