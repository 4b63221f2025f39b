"""Props that a character picks up and puts down with a Child Of constraint."""

from collections.abc import Iterable

import bpy

from ..members import attached_to, carried_by

HOLDING_INFLUENCE = 0.5


class CarriedProps:
    """Tells which of a subject's objects are props, and when they are put down."""

    def __init__(self, members: set[bpy.types.Object], roots: Iterable[bpy.types.Object]) -> None:
        """`members` are the roots with all that they ever carry."""
        self._members, self._carried = members, carried_by(members)
        self._props = [
            obj
            for obj in members.difference(roots)
            if obj.parent not in members and obj.find_armature() not in members and self._grips(obj)
        ]
        self.all = attached_to(self._props, self._carried)

    def loose(self, depsgraph: bpy.types.Depsgraph) -> set[bpy.types.Object]:
        """The members that are not carried on this frame."""
        if not self._props:
            return set()
        return attached_to((obj for obj in self._props if not self._is_held(obj, depsgraph)), self._carried)

    def _is_held(self, obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> bool:
        grips = self._grips(obj.evaluated_get(depsgraph))
        return sum(grip.influence for grip in grips if grip.enabled) >= HOLDING_INFLUENCE

    def _grips(self, obj: bpy.types.Object) -> list[bpy.types.Constraint]:
        return [
            each
            for each in obj.constraints
            if isinstance(each, bpy.types.ChildOfConstraint) and each.target and each.target.original in self._members
        ]
