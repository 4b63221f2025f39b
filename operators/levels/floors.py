"""The operators that work on the floor: Audit Level, Place Cameras, Third Person, Find Camera, and the starts."""

from typing import TYPE_CHECKING

from bpy.types import Object, Operator

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.data.versions import stamp
from ...camon_addon.blender.properties.access import level_settings
from ...camon_addon.core.progress import Work
from .. import polls
from ..base import Lengthy, Quick, remove_active, select_only
from . import preview_session
from .base import has_part

if TYPE_CHECKING:
    from ...camon_addon.blender.floors.place_cameras import PlacementResult
    from ...camon_addon.floors.audit.report import AuditReport


class CAMON_OT_level_audit(Lengthy["AuditReport"]):
    """Walk all the floor that the player can reach, and paint where the cameras lose it"""

    bl_idname = "camon.level_audit"
    bl_label = "Audit Level"

    def work(self, context: Context) -> Work["AuditReport"]:
        return lazy_imports.floors.auditing.audit(context.view_layer)

    def finished(self, result: "AuditReport") -> None:
        self.report({"WARNING" if result.problems else "INFO"}, result.summary())


class CAMON_OT_level_place(Lengthy["PlacementResult"]):
    """Add zones, cameras and rails for all the floor that the player can reach and that lies in no zone yet"""

    bl_idname = "camon.level_place"
    bl_label = "Place Cameras"
    condition = staticmethod(polls.in_object_mode)

    def work(self, context: Context) -> Work["PlacementResult"]:
        preview_session.stop()
        return lazy_imports.floors.place_cameras.place_all(context.view_layer)

    def finished(self, result: "PlacementResult") -> None:
        select_only(typed_context(), [*result.zones, *result.cameras, *result.rails])
        self.report({"INFO"}, result.summary())


class CAMON_OT_third_person_add(Lengthy[Object]):
    """Add an orbit camera that avoids walls, for wherever no zone applies"""

    bl_idname = "camon.third_person_add"
    bl_label = "Add Third-Person Camera"
    condition = staticmethod(polls.in_object_mode)

    def work(self, context: Context) -> Work[Object]:
        preview_session.stop()
        return lazy_imports.levels.third_person.add_third_person(context.view_layer)

    def finished(self, result: Object) -> None:
        select_only(typed_context(), [result])


class CAMON_OT_zone_place(Lengthy["PlacementResult"]):
    """Find the camera that sees the player best from all of this zone's floor"""

    bl_idname = "camon.zone_place"
    bl_label = "Find Camera"

    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        return polls.in_object_mode(operator, context) and has_part(operator, context, ("ZONE",), "a zone")

    def work(self, context: Context) -> Work["PlacementResult"]:
        return lazy_imports.floors.place_cameras.place_one(context.view_layer, present(context.active_object))

    def finished(self, result: "PlacementResult") -> None:
        seen = f"{result.cameras[0].name!r} sees the player well on {result.good_share:.0%} of the zone."
        self.report({"INFO"}, " ".join([seen, *result.notes]))


class CAMON_OT_start_add(Quick):
    """Add the selected objects as starts"""

    bl_idname = "camon.start_add"
    bl_label = "Add Start"

    def run(self, context: Context) -> None:
        floor = stamp(level_settings(context.scene).floor)
        known = {start.object for start in floor.starts}
        for obj in [obj for obj in context.view_layer.objects.selected if obj not in known] or [None]:
            stamp(floor.starts.add()).object = obj
        floor.active_start = len(floor.starts) - 1


class CAMON_OT_start_remove(Quick):
    """Remove the active start"""

    bl_idname = "camon.start_remove"
    bl_label = "Remove Start"

    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        starts = level_settings(context.scene).floor.starts
        return polls.can_edit(operator, context) and polls.require(operator, len(starts), "There is no start")

    def run(self, context: Context) -> None:
        remove_active(level_settings(context.scene).floor, "starts", "active_start")


CLASSES = (
    CAMON_OT_level_audit,
    CAMON_OT_level_place,
    CAMON_OT_third_person_add,
    CAMON_OT_zone_place,
    CAMON_OT_start_add,
    CAMON_OT_start_remove,
)
