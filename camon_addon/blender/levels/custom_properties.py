"""Converting between an object's custom properties and those of a level file."""

import json
import math
from typing import Any

from bpy.types import ID, Object

from ...levels.model import Property

SCALARS = {"bool": bool, "int": int, "float": float}


def custom_values(obj: Object) -> dict[str, object]:
    """Return copies of the user's own properties. In Blender 4.5, add-ons keep their data in the same place."""
    names = sorted(obj.keys())
    return {name: _copy(obj[name]) for name in names if name not in obj.bl_rna.properties and not name.startswith("_")}


def _copy(value: Any) -> object:
    if isinstance(value, list):
        return list(map(_copy, value))
    return value.to_dict() if hasattr(value, "to_dict") else value.to_list() if hasattr(value, "to_list") else value


def restore_custom_properties(obj: Object, values: dict[str, object]) -> None:
    now = custom_values(obj)
    for name in now.keys() - values.keys():
        del obj[name]
    for name in (name for name in values if now.get(name) != values[name]):
        obj[name] = values[name]


def custom_properties(obj: Object) -> tuple[Property, ...]:
    return tuple(_property(name, _plain(value)) for name, value in custom_values(obj).items())


def _plain(value: object) -> object:
    if isinstance(value, ID | bytes):
        return value.decode(errors="replace") if isinstance(value, bytes) else value.name
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _property(name: str, value: object) -> Property:
    match value:
        case str():
            return Property(name, "text", value)
        case int() | float() if math.isfinite(value):
            kind = "bool" if isinstance(value, bool) else "int" if isinstance(value, int) else "float"
            return Property(name, kind, "", (float(value),))
        case list([int() | float() as first, *_]) if all(map(math.isfinite, value)):
            kind = "bools" if isinstance(first, bool) else "ints" if isinstance(first, int) else "floats"
            return Property(name, kind, "", tuple(map(float, value)))
    return Property(name, "json", json.dumps(value, ensure_ascii=False, sort_keys=True))


def set_custom_properties(obj: Object, properties: tuple[Property, ...]) -> None:
    """Replace an object's properties. A value that cannot be stored raises Blender's or the JSON parser's error."""
    old = custom_properties(obj)
    for stale in (stored for stored in old if stored not in properties):
        del obj[stale.name]
    for name, kind, text, numbers in (wanted for wanted in properties if wanted not in old):
        if name in obj.bl_rna.properties:
            raise ValueError(f"the name {name!r} is Blender's own")
        if kind in ("text", "json"):
            obj[name] = text if kind == "text" else json.loads(text)
        else:
            convert = SCALARS[kind.removesuffix("s")]
            obj[name] = list(map(convert, numbers)) if kind.endswith("s") else convert(numbers[0] if numbers else 0)
