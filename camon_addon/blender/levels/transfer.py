"""Copying settings between property groups and the level's records, by their shared names."""

import json
import math
from collections.abc import Callable
from typing import Any

import bpy

from ...levels.model import Property, Vector
from ...records import JSON_TYPES, Kind, fields_of
from ..formats import stamp

SCALARS = {bool: "bool", int: "int", float: "float"}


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
            items = getattr(group, name)
            while len(items) > len(value):
                items.remove(len(items) - 1)
            for index, item in enumerate(value):
                fill_group(items[index] if index < len(items) else items.add(), item, object_of)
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


def custom_properties(obj: Any) -> tuple[Property, ...]:
    """The user's own: in Blender 4.5, add-ons keep their data in the same place."""
    names = (name for name in obj.keys() if name not in obj.bl_rna.properties and not name.startswith("_"))  # noqa: SIM118
    return tuple(_property(name, _plain(obj[name])) for name in sorted(names))


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.ID | bytes):
        return value.decode(errors="replace") if isinstance(value, bytes) else value.name
    if hasattr(value, "items"):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if hasattr(value, "to_list") or isinstance(value, list) else value


def _property(name: str, value: Any) -> Property:
    items = value if isinstance(value, list) else [value]
    if isinstance(value, str):
        return Property(name, "text", value)
    if items and type(items[0]) in SCALARS and all(map(math.isfinite, items)):
        kind: Any = SCALARS[type(items[0])] + "s" * isinstance(value, list)
        return Property(name, kind, "", tuple(map(float, items)))
    return Property(name, "json", json.dumps(value, ensure_ascii=False, sort_keys=True))


def set_custom_properties(obj: Any, properties: tuple[Property, ...]) -> None:
    """Raises what Blender or the JSON parser raises for a value that cannot be stored."""
    old = custom_properties(obj)
    for stale in (stored for stored in old if stored not in properties):
        del obj[stale.name]
    for name, kind, text, numbers in (wanted for wanted in properties if wanted not in old):
        if name in obj.bl_rna.properties:
            raise ValueError(f"the name {name!r} is Blender's own")
        if kind in ("text", "json"):
            obj[name] = text if kind == "text" else json.loads(text)
        else:
            convert = next(scalar for scalar, word in SCALARS.items() if kind.startswith(word))
            obj[name] = list(map(convert, numbers)) if kind.endswith("s") else convert(numbers[0] if numbers else 0)
