"""Shorthands for the kinds of property that recur."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty

FIXED: Any = set()  # the options of a property that cannot be keyframed


def switch_field(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(name=name, description=description, default=default, options=FIXED)


def weight_field(description: str) -> Any:
    return FloatProperty(name="Weight", description=description, default=1, min=0, max=100, soft_max=5)


def share_field(name: str, description: str, default: float, **more: Any) -> Any:
    return FloatProperty(name=name, description=description, default=default, min=0, max=1, subtype="FACTOR", **more)


def active_field(name: str) -> Any:
    return IntProperty(name=f"Active {name}", description=f"The {name.lower()} being edited", min=0, options=FIXED)


def choice_field(name: str, description: str, *items: tuple[str, str, str]) -> Any:
    """Blender stores an item's position, so new items go at the end."""
    return EnumProperty(name=name, description=description, items=items, options=FIXED)


def object_field(name: str, description: str, *types: str) -> Any:
    def fits(_owner: Any, candidate: Any) -> bool:
        return not types or candidate.type in types

    return PointerProperty(type=bpy.types.Object, name=name, description=description, poll=fits)


class Versioned:
    # Blender does not store defaults, so the default must never be a real version.
    format_version: IntProperty(name="Format", description="Version of the stored data", options={"HIDDEN"})
