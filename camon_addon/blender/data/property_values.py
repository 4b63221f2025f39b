"""Copies of the values of properties, and putting them back."""

from typing import Any

import bpy
from mathutils import Matrix

_UNSET = object()  # not the same as its default: see `levels.roles.in_metres`, and a subject's `forward`


def values_of(owner: Any, names: tuple[str, ...] = ()) -> dict[str, Any]:
    """Without names, all of a property group."""

    def value_of(rna: Any) -> Any:
        value = getattr(owner, rna.identifier)
        if rna.type == "COLLECTION":
            return [values_of(row) for row in value]
        if isinstance(value, bpy.types.PropertyGroup):
            return values_of(value)
        is_unset = isinstance(owner, bpy.types.PropertyGroup) and not owner.is_property_set(rna.identifier)
        return _UNSET if is_unset and (rna.type == "FLOAT" or rna.identifier == "forward") else _copy(value)

    properties = owner.bl_rna.properties
    return {name: value_of(properties[name]) for name in names or properties.keys() if name != "rna_type"}


def put_back(owner: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        now = getattr(owner, name)
        if value is _UNSET:
            owner.property_unset(name)
        elif isinstance(value, dict):
            put_back(now, value)
        elif isinstance(value, list):
            resize(now, len(value))
            for row, row_values in zip(now, value, strict=True):
                put_back(row, row_values)
        elif _copy(now) != value:
            setattr(owner, name, value)


def resize(rows: Any, count: int) -> None:
    for index in reversed(range(count, len(rows))):
        rows.remove(index)
    for _ in range(len(rows), count):
        rows.add()


def _copy(value: Any) -> Any:
    if isinstance(value, Matrix):
        return value.copy()
    return tuple(value) if hasattr(value, "__len__") and not isinstance(value, str) else value
