"""Fields that point from one part of a level to another."""

from typing import Any

import bpy

from ..data.fields import Field, bool_field, object_field
from .part_roles import adopt


def note_picks(owner: bpy.types.PropertyGroup, name: str) -> None:
    """Store whether a pointer is set. Deleting its object clears it without a call to this, which Check notices."""
    setattr(owner, f"had_{name}", getattr(owner, name) is not None)


def had_field(name: str) -> Field[bool]:
    return bool_field(name=f"Had {name}", description="One was picked, even if it is deleted now", options={"HIDDEN"})


def level_object_field(name: str, description: str, role: str, object_type: str) -> Field[bpy.types.Object | None]:
    """Picking an ordinary camera or curve makes it part of the level."""

    def picked(owner: Any, context: Any) -> None:
        for rna in owner.bl_rna.properties:
            obj = getattr(owner, rna.identifier) if rna.name == name and rna.type == "POINTER" else None
            if obj and obj.type == object_type and obj.is_editable and obj.camon.part.role == "NONE":
                adopt(obj, role, context.scene)
        if role == "RAIL":
            note_picks(owner, "rail")

    return object_field(name, description, object_type, update=picked)
