"""What the operators of game cameras share."""

from collections.abc import Sequence

from bpy.types import Object, Operator

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data import versions
from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.blender.data.transaction import transaction
from ...camon_addon.blender.properties.access import part_settings
from ...camon_addon.blender.properties.part_roles import PartRole, role_of
from ...camon_addon.levels.problem import Problem
from .. import polls
from ..base import Quick, select_only


def has_part(operator: type[Operator], context: Context, roles: Sequence[PartRole], wanted: str) -> bool:
    """Poll for an active object that has one of these roles and can be edited."""
    obj = context.active_object
    is_too_new = obj and part_settings(obj).is_too_new
    return (
        polls.can_edit(operator, context)
        and polls.require(operator, role_of(obj) in roles, f"Select {wanted}")
        and polls.require(operator, not is_too_new, versions.TOO_NEW)
        and polls.require(operator, obj and obj.is_editable, "It is linked from a library. Make it local first")
    )


class Adding(Quick):
    """An operator that adds parts to the level and selects them. Subclasses define `add`."""

    bl_options = {"REGISTER", "UNDO"}
    condition = staticmethod(polls.in_object_mode)

    def run(self, context: Context) -> None:
        with transaction(removes_new_data=True):
            made = self.add(context)
        select_only(context, made)

    def add(self, context: Context) -> list[Object]:
        raise NotImplementedError


def selected_parts(context: Context, role: PartRole) -> list[Object]:
    return [obj for obj in context.view_layer.objects.selected if role_of(obj) == role]


def give_camera(context: Context, zone: Object) -> None:
    """Give a zone the selected game camera, or else a new one."""
    context.view_layer.update()
    chosen = selected_parts(context, "CAMERA") or [lazy_imports.levels.creating.camera_over(context.scene, zone)]
    part_settings(zone).region.camera = chosen[0]


def report_problems(operator: Operator, done: str, problems: Sequence[Problem]) -> None:
    """Report what was done, followed by the level's first problem."""
    more = f" The CamOn tab lists {len(problems) - 1} more." if len(problems) > 1 else ""
    operator.report({"WARNING" if problems else "INFO"}, f"{done} {problems[0].message}{more}" if problems else done)
