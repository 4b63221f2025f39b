"""Shorthands for the kinds of property that recur."""

import math
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .part_roles import adopt

FIXED: Any = set()  # the options of a property that cannot be keyframed
PATH: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"}


def switch_field(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=FIXED)


def weight_field(description: str) -> Any:
    return FloatProperty(name="Weight", description=description, default=1, min=0, max=100, soft_max=5)


def share_field(name: str, description: str, default: float, **more: Any) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=0, max=1, subtype="FACTOR", **more)


def active_field(name: str, **more: Any) -> Any:
    return IntProperty(
        name=f"Active {name}", description=f"The {name.lower()} being edited", min=0, options=FIXED, **more
    )


def choice_field(name: str, description: str, *items: tuple[str, str, str]) -> Any:
    """Blender stores an item's position, so new items go at the end."""
    return EnumProperty(name=name, description=description, items=items, options=FIXED)


def object_field(name: str, description: str, *types: str, **more: Any) -> Any:
    def fits(_owner: Any, candidate: Any) -> bool:
        return not types or candidate.type in types

    return PointerProperty(type=bpy.types.Object, name=name, description=description, poll=fits, **more)


def note_picks(owner: bpy.types.PropertyGroup, name: str) -> None:
    """Store whether a pointer is set. Deleting its object clears it without a call to this, which Check notices."""
    setattr(owner, f"had_{name}", getattr(owner, name) is not None)


def had_field(name: str) -> Any:
    return BoolProperty(name=f"Had {name}", description="One was picked, even if it is deleted now", options={"HIDDEN"})


def level_object_field(name: str, description: str, role: str, object_type: str) -> Any:
    """Picking an ordinary camera or curve makes it part of the level."""

    def picked(owner: Any, context: Any) -> None:
        for rna in owner.bl_rna.properties:
            obj = getattr(owner, rna.identifier) if rna.name == name and rna.type == "POINTER" else None
            if obj and obj.type == object_type and obj.is_editable and obj.camon.part.role == "NONE":
                adopt(obj, role, context.scene)
        if role == "RAIL":
            note_picks(owner, "rail")

    return object_field(name, description, object_type, update=picked)


def amount_field(name: str, description: str, default: float, **more: Any) -> Any:
    return FloatProperty(name=name, description=description, default=default, options=FIXED, **{"min": 0, **more})


def length_field(name: str, description: str, default: float, **more: Any) -> Any:
    return amount_field(name, description, default, subtype="DISTANCE", **more)


def seconds_field(name: str, description: str, default: float) -> Any:
    return amount_field(name, description, default, subtype="TIME_ABSOLUTE", soft_max=10)


def spread_field(name: str, description: str, degrees: float, **more: Any) -> Any:
    return amount_field(name, description, math.radians(degrees), subtype="ANGLE", max=math.pi, **more)


def hidden_text(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, options={"HIDDEN"})


def group_field(group: Any, name: str, description: str) -> Any:
    return PointerProperty(type=group, name=name, description=description)


def list_field(group: Any, name: str, description: str) -> Any:
    return CollectionProperty(type=group, name=name, description=description)


class Versioned:
    # Blender does not store defaults, so the default must never be a real version.
    format_version: IntProperty(name="Format", description="Version of the stored data", options={"HIDDEN"})
