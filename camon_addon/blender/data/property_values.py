"""The values of properties: their defaults, copying them, and putting them back."""

from collections.abc import Mapping
from typing import NamedTuple

from bpy.types import Property, PropertyGroup, bpy_prop_array, bpy_struct
from mathutils import Color, Euler, Matrix, Quaternion, Vector

from .fields import Group, Rows


class _Unset(NamedTuple):
    """The value of a property that was never set. Being unset can mean "automatic", so it is restored too."""

    default: object


def values_of(owner: bpy_struct, names: tuple[str, ...] = ()) -> dict[str, object]:
    """Copy the named properties or, without names, all of a property group."""

    def value_of(name: str) -> object:
        value = getattr(owner, name)
        if properties[name].type == "COLLECTION":
            return [values_of(row) for row in value]
        if isinstance(value, PropertyGroup):
            return values_of(value)
        is_unset = isinstance(owner, PropertyGroup) and not owner.is_property_set(name)
        return _Unset(_copy(value)) if is_unset else _copy(value)

    properties = owner.bl_rna.properties
    return {name: value_of(name) for name in names or properties.keys() if name != "rna_type"}


def put_back(owner: bpy_struct, values: Mapping[str, object]) -> None:
    """Restore what `values_of` copied."""
    for name, value in values.items():
        now = getattr(owner, name)
        if isinstance(value, _Unset):
            put_back(owner, {name: value.default})  # unsetting alone would not run the property's update function
            owner.property_unset(name)
        elif isinstance(value, dict):
            put_back(now, value)
        elif isinstance(value, list):
            resize(now, len(value))
            for row, row_values in zip(now, value, strict=True):
                put_back(row, row_values)
        elif _copy(now) != value:
            setattr(owner, name, value)


def resize(rows: Rows[Group], count: int) -> None:
    for index in reversed(range(count, len(rows))):
        rows.remove(index)
    for _ in range(len(rows), count):
        rows.add()


def _copy(value: object) -> object:
    if isinstance(value, Matrix):
        return value.copy()
    return value[:] if isinstance(value, bpy_prop_array | Vector | Euler | Quaternion | Color) else value


def default_of(prop: Property) -> object:
    if getattr(prop, "is_array", False):
        return tuple(getattr(prop, "default_array", ()))
    return getattr(prop, "default_flag" if prop.is_enum_flag else "default", None)
