"""The value that a property starts with."""

from typing import Any


def default_of(prop: Any) -> Any:
    if getattr(prop, "is_array", False):
        return tuple(prop.default_array)
    return prop.default_flag if getattr(prop, "is_enum_flag", False) else getattr(prop, "default", None)
