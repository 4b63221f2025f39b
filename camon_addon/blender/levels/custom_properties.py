"""An object's custom properties as the level file holds them, and back."""

import json
import math
from typing import Any

import bpy

from ...levels.model import Property

SCALARS = {bool: "bool", int: "int", float: "float"}


def custom_values(obj: Any) -> dict[str, Any]:
    """Copies of the user's own: in Blender 4.5, add-ons keep their data in the same place."""
    names = (name for name in obj.keys() if name not in obj.bl_rna.properties and not name.startswith("_"))  # noqa: SIM118
    return {name: _copy(obj[name]) for name in sorted(names)}


def _copy(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_copy, value))
    return value.to_dict() if hasattr(value, "to_dict") else value.to_list() if hasattr(value, "to_list") else value


def restore_custom_properties(obj: Any, values: dict[str, Any]) -> None:
    now = custom_values(obj)
    for name in now.keys() - values.keys():
        del obj[name]
    for name in (name for name in values if now.get(name) != values[name]):
        obj[name] = values[name]


def custom_properties(obj: Any) -> tuple[Property, ...]:
    return tuple(_property(name, _plain(value)) for name, value in custom_values(obj).items())


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.ID | bytes):
        return value.decode(errors="replace") if isinstance(value, bytes) else value.name
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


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
