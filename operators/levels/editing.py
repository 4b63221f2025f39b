"""Editing the active part of the level."""

import bpy
from bpy.types import Object, Operator, PropertyGroup

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.drawing import view_3d
from ...camon_addon.blender.data.fields import int_field
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.data.versions import stamp
from ...camon_addon.blender.properties.access import level_settings, part_settings
from ...camon_addon.blender.properties.part_roles import activate_layer, role_of, show_faces_while_painting
from ...camon_addon.core.errors import CamOnError
from .. import polls
from ..base import Quick, remove_active, select_only
from .base import has_part

LIST_OWNERS = ("CAMERA", "GROUP", "PAINTING")


def list_of(obj: Object) -> tuple[PropertyGroup, str, str]:
    """Return a part's one list, as the group that holds it, its name, and the name of its active index."""
    part = part_settings(obj)
    return {
        "CAMERA": (part.camera, "transitions", "active_transition"),
        "GROUP": (part, "members", "active_member"),
        "PAINTING": (part.region, "layers", "active_layer"),
    }[part.role]


class _ListEdit(Quick):
    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        return has_part(operator, context, LIST_OWNERS, "a game camera, a group or a painted field")


class CAMON_OT_part_item_add(_ListEdit):
    """Add a row to the list"""

    bl_idname = "camon.part_item_add"
    bl_label = "Add Row"

    def run(self, context: Context) -> None:
        obj = present(context.active_object)
        owner, name, active = list_of(obj)
        if name == "layers":
            lazy_imports.levels.creating.add_layer(obj, None)
        else:
            stamp(getattr(owner, name).add())
        setattr(owner, active, len(getattr(owner, name)) - 1)


class CAMON_OT_part_item_remove(_ListEdit):
    """Remove the active row from the list"""

    bl_idname = "camon.part_item_remove"
    bl_label = "Remove Row"

    def run(self, context: Context) -> None:
        remove_active(*list_of(present(context.active_object)))


class CAMON_OT_field_paint(Quick):
    """Paint the weights of the active camera on the floor, or stop painting"""

    bl_idname = "camon.field_paint"
    bl_label = "Paint Weights"

    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        layers = context.active_object and part_settings(context.active_object).region.layers
        is_field = has_part(operator, context, ("PAINTING",), "a painted field")
        return is_field and polls.require(operator, layers, "Add a camera first")

    def run(self, context: Context) -> None:
        field = present(context.active_object)
        activate_layer(field)
        bpy.ops.object.mode_set(mode="OBJECT" if field.mode == "WEIGHT_PAINT" else "WEIGHT_PAINT")
        show_faces_while_painting(field)


class CAMON_OT_camera_from_view(Quick):
    """Take the viewport's pose and lens. A dynamic camera also takes its target's distance and place in frame"""

    bl_idname = "camon.camera_from_view"
    bl_label = "Set From View"

    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        in_viewport = context.space_data and context.space_data.type == "VIEW_3D"
        is_part = has_part(operator, context, ("CAMERA", "ZONE"), "a game camera or its zone")
        return is_part and polls.require(operator, in_viewport, "Use it in a 3D viewport")

    def run(self, context: Context) -> None:
        obj = present(context.active_object)
        camera = obj if role_of(obj) == "CAMERA" else part_settings(obj).region.camera
        if camera is None:
            raise CamOnError(f"Zone {obj.name!r} has no camera. Pick one first.")
        lazy_imports.level_viewport.game_view.set_from_view(camera, view_3d(context.space_data), context.view_layer)


class CAMON_OT_problem_select(Quick):
    """Select what is at fault, and look at the place"""

    bl_idname = "camon.problem_select"
    bl_label = "Select Offender"
    condition = staticmethod(polls.in_object_mode)

    index = int_field(name="Problem", description="Its place in the list", min=0)

    def run(self, context: Context) -> None:
        problems = level_settings(context.scene).problems[self.index : self.index + 1]
        offenders = [obj for problem in problems for obj in (problem.offender, problem.other) if obj]
        places = [problem.place for problem in problems if problem.has_place]
        if not (places or any(obj.name in context.view_layer.objects for obj in offenders)):
            raise CamOnError("The object is gone. Check the level again.")
        level_settings(context.scene).active_problem = self.index
        select_only(context, offenders)
        for place in places:
            context.scene.cursor.location = place
            if view := getattr(context.space_data, "region_3d", None):
                view.view_location = place
                view.view_perspective = view.view_perspective.replace("CAMERA", "PERSP")


CLASSES = (
    CAMON_OT_part_item_add,
    CAMON_OT_part_item_remove,
    CAMON_OT_field_paint,
    CAMON_OT_camera_from_view,
    CAMON_OT_problem_select,
)
