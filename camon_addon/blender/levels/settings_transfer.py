"""Copying settings between property groups and the level's records, by their shared names."""

import math
from collections.abc import Callable
from typing import Any

from ...core.records import JSON_TYPES, Kind, fields_of
from ...levels.model import Vector
from ..data.property_values import resize
from ..data.versions import stamp


def _shared(record: Any, group: Any) -> dict[str, Kind]:
    names = group.bl_rna.properties
    return {name: kind for name, kind in fields_of(record).items() if name in names and name not in ("id", "name")}


def settings_of(record: Any, group: Any, id_of: Callable[[Any, tuple[str, ...]], str], metres: float) -> dict[str, Any]:
    def one(value: Any, kind: Kind) -> Any:
        if kind.rule.refers:
            return id_of(value, kind.rule.refers)
        if kind.type is Vector:
            return Vector(*(metres * part for part in value))
        if kind.type not in JSON_TYPES:
            return kind.type(**settings_of(kind.type, value, id_of, metres))
        if kind.type in (int, float):
            number = {"angle": math.degrees(value), "length": metres * value}.get(kind.rule.unit, value)
            return kind.type(min(max(number, kind.rule.low), kind.rule.high))
        return value.lower() if kind.choices else value

    values = ((name, getattr(group, name), kind) for name, kind in _shared(record, group).items())
    return {
        name: tuple(one(v, kind) for v in value) if kind.is_list else one(value, kind) for name, value, kind in values
    }


def fill_group(group: Any, record: Any, object_of: Callable[[str], Any]) -> None:
    """The record's lengths must be in Blender's units already."""
    for name, kind in _shared(type(record), stamp(group)).items():
        value = getattr(record, name)
        if kind.is_list:
            resize(rows := getattr(group, name), len(value))
            for row, item in zip(rows, value, strict=True):
                fill_group(row, item, object_of)
        elif kind.rule.refers:
            setattr(group, name, object_of(value))
        elif kind.type in JSON_TYPES or kind.type is Vector:
            setattr(
                group,
                name,
                math.radians(value) if kind.rule.unit == "angle" else value.upper() if kind.choices else value,
            )
        else:
            fill_group(getattr(group, name), value, object_of)
