"""The value that a property starts with."""

from bpy.types import Property


def default_of(prop: Property) -> object:
    if getattr(prop, "is_array", False):
        return tuple(getattr(prop, "default_array", ()))
    return getattr(prop, "default_flag" if prop.is_enum_flag else "default", None)
