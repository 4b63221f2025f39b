"""Reading and writing `NAME.camon.json`, with its choice of axes and the checks that a JSON Schema cannot state."""

from pathlib import Path
from typing import SupportsFloat

from ..core.errors import unknown_name
from ..core.json_files import read_record, to_bytes
from ..core.records import JSON_TYPES, Invalid, Kind, Record, changed, decode, encode, fields_of, rounded
from .model import FORMAT, LISTS, VERSION, Axes, Level, Vector

SUFFIX = ".camon.json"
# For each of the file's x, y and z: which of Blender's it is, and its sign, as the engine's importer has them.
AXES: dict[Axes, tuple[tuple[int, int], ...]] = {
    "blender": ((0, 1), (1, 1), (2, 1)),
    "gltf": ((0, 1), (2, 1), (1, -1)),
    "unity": ((0, -1), (2, 1), (1, -1)),
    "unreal": ((0, 1), (1, -1), (2, 1)),
}


def axes_named(name: str) -> Axes:
    key = name.lower().replace("godot", "gltf")
    if key not in AXES:
        raise unknown_name("choice of axes", name, [*AXES, "godot"], "Use blender, gltf, godot, unity or unreal.")
    return key


def read_level(path: Path) -> tuple[Level, Axes]:
    """Return the level in Blender's axes, and the axes that the file had."""
    level = read_record(path, Level, FORMAT, VERSION, _check_links)
    columns = sorted((axis, place, sign) for place, (axis, sign) in enumerate(AXES[level.axes]))
    in_blender = _with_axes(level, tuple((place, sign) for _, place, sign in columns))
    return in_blender._replace(axes="blender", version=VERSION), level.axes


def level_bytes(level: Level, axes: Axes) -> bytes:
    return to_bytes(rounded(_with_axes(level, AXES[axes])._replace(axes=axes, version=level.oldest_version)))


def validate(level: Level) -> None:
    """Raises Invalid if the level, once written, would not be read."""
    _check_links(decode(Level, encode(level)))


def _with_axes(record: Record, order: tuple[tuple[int, int], ...]) -> Record:
    def change(value: object, kind: Kind) -> object:
        return Vector(*(sign * value[axis] for axis, sign in order)) if isinstance(value, Vector) else value

    return record if order == AXES["blender"] else changed(record, change)


def scaled(record: Record, factor: float) -> Record:
    """Return the record with all points and lengths multiplied by the factor."""

    def change(value: object, kind: Kind) -> object:
        if kind.rule.unit == "point" and isinstance(value, tuple):
            return Vector(*(factor * part for part in value))
        return factor * float(value) if kind.rule.unit == "length" and isinstance(value, SupportsFloat) else value

    return record if factor == 1 else changed(record, change)


def _check_links(level: Level) -> None:
    lists: dict[str, str] = {}
    items = [(name, f"{name}[{index}]", item) for name in LISTS for index, item in enumerate(getattr(level, name))]
    for name, place, item in items:
        if not item.id or item.id in lists:
            raise Invalid(f"{place}.id", f"must be unique and not empty, but is {item.id!r}")
        lists[item.id] = name
    _check_ids(level, "", lists)
    for _, place, item in items:
        count, triangles = len(getattr(item, "vertices", ())), getattr(item, "triangles", ())
        if len(triangles) % 3 or max(triangles, default=-1) >= count:
            raise Invalid(f"{place}.triangles", f"must hold three numbers below {count} for each triangle")
        for index, layer in enumerate(getattr(item, "layers", ())):
            if len(layer.weights) != count:
                raise Invalid(f"{place}.layers[{index}].weights", f"must hold one number for each of {count} vertices")


def _check_ids(record: object, place: str, lists: dict[str, str]) -> None:
    for name, kind in fields_of(type(record)).items():
        value, at = getattr(record, name), f"{place}.{name}".lstrip(".")
        if kind.rule.refers and value and lists.get(value) not in kind.rule.refers:
            raise Invalid(at, f"is {value!r}, which is no id among the {' or '.join(kind.rule.refers)}")
        if kind.type not in JSON_TYPES and kind.type is not Vector:
            for index, part in enumerate(value if kind.is_list else [value]):
                _check_ids(part, f"{at}[{index}]" if kind.is_list else at, lists)
