"""What the operators of game cameras share."""

from collections.abc import Sequence
from typing import Any

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data import versions
from ...camon_addon.blender.data.transaction import transaction
from ...camon_addon.blender.properties.part_roles import role_of
from .. import polls
from ..base import Quick, select_only


def has_part(operator: Any, context: Any, roles: Sequence[str], wanted: str) -> bool:
    obj = context.active_object
    return (
        polls.can_edit(operator, context)
        and polls.require(operator, role_of(obj) in roles, f"Select {wanted}")
        and polls.require(operator, obj.camon.part.format_version <= versions.FORMAT_VERSION, versions.TOO_NEW)
        and polls.require(operator, obj.is_editable, "It is linked from a library. Make it local first")
    )


class Adding(Quick):
    bl_options = {"REGISTER", "UNDO"}
    condition = staticmethod(polls.in_object_mode)

    def run(self, context: Any) -> None:
        with transaction(removes_new_data=True):
            made = self.add(context)
        select_only(context, made)

    def add(self, context: Any) -> list[Any]:
        raise NotImplementedError


def camera_for(context: Any, zone: Any) -> Any:
    """The selected game camera, or else a new one."""
    chosen = (obj for obj in context.view_layer.objects.selected if role_of(obj) == "CAMERA")
    context.view_layer.update()
    return next(chosen, None) or lazy_imports.levels.creating.camera_over(context.scene, zone)
