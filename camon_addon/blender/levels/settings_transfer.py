"""Copying settings between property groups and the level's records, by their shared names."""

import math
from collections.abc import Callable
from typing import Any

from bpy.types import Object, PropertyGroup

from ...core.records import JSON_TYPES, Kind, Record, fields_of
from ...levels import model
from ..data.property_values import resize
from ..data.versions import Versioned, stamp

ItemRecord = model.Target | model.Group | model.Platform | model.Rail | model.Camera | model.Region
IdOf = Callable[[Object | None, tuple[str, ...]], str]  # the id of a pointer, given the lists that it may refer to


def _shared_fields(record: type, group: PropertyGroup) -> dict[str, Kind]:
    names = group.bl_rna.properties
    return {name: kind for name, kind in fields_of(record).items() if name in names and name not in ("id", "name")}


def record_from(
    record: type[Record], group: PropertyGroup, metres: float, id_of: IdOf = lambda *_: "", **fields: object
) -> Record:
    """Make a record from a property group, in metres and degrees. `fields` gives what the group does not."""

    def converted(value: Any, kind: Kind) -> object:
        if kind.rule.refers:
            return id_of(value, kind.rule.refers)
        if kind.type is model.Vector:
            return model.Vector(*(metres * part for part in value))
        if kind.type not in JSON_TYPES:
            return record_from(kind.type, value, metres, id_of)
        if kind.type in (int, float):
            number = {"angle": math.degrees(value), "length": metres * value}.get(kind.rule.unit, value)
            return kind.type(min(max(number, kind.rule.low), kind.rule.high))
        return value.lower() if kind.choices else value

    for name, kind in _shared_fields(record, group).items():
        value = getattr(group, name)
        fields.setdefault(name, tuple(converted(v, kind) for v in value) if kind.is_list else converted(value, kind))
    return record(**fields)


def fill_group(group: Versioned, record: object, object_of: Callable[[str], Object | None]) -> None:
    """Copy a record's settings to a property group. Its lengths must be in Blender's units already."""
    for name, kind in _shared_fields(type(record), stamp(group)).items():
        value = getattr(record, name)
        if kind.is_list:
            resize(rows := getattr(group, name), len(value))
            for row, item in zip(rows, value, strict=True):
                fill_group(row, item, object_of)
        elif kind.rule.refers:
            setattr(group, name, object_of(value))
        elif kind.rule.unit == "angle":
            setattr(group, name, math.radians(value))
        elif kind.type in JSON_TYPES or kind.type is model.Vector:
            setattr(group, name, value.upper() if kind.choices else value)
        else:
            fill_group(getattr(group, name), value, object_of)
