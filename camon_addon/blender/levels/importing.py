"""Import: a level file as editable objects. Objects that already have an item's id are brought up to date."""

from pathlib import Path
from typing import Any

import bpy

from ...errors import CamOnError
from ...levels import model
from ...levels.level_file import read_level, scaled
from ...progress import Work
from ..blend_files import resolved
from ..formats import check_scene, stamp
from ..undoing import removed_on_error
from . import limits
from .building import Builder
from .layout import name_of
from .parts import Part
from .reading import Reading, read_scene
from .transfer import fill_group, set_custom_properties

# What an object is built from. If the file changes none of it, the object stays, with its handles and modifiers.
SHAPE = (
    *("platform", "vertices", "triangles", "start", "end", "layers", "points", "closed"),
    *("pose", "animation", "orthographic", "near", "far", "node", "bone", "position"),
)
GROUPS = {model.Target: "target", model.Rail: "rail", model.Camera: "camera"}


def import_file(view_layer: Any, path: str | Path) -> Work[int]:
    """Returns how many items the file has."""
    scene, source = view_layer.id_data, resolved(path)
    check_scene(scene)
    level, axes = read_level(source)
    reading = yield from read_scene(view_layer)
    records = {item.id: item for name in model.LISTS for item in getattr(level, name)}
    limits.PARTS.check(repr(source.name), len(records))
    known = {item.id: item for name in model.LISTS for item in getattr(reading.level, name)}
    changed = {key: record for key, record in records.items() if not _is_same(record, known.get(key))}
    _check_can_change(changed, reading, source)
    objects = {key: item.part.obj for key, item in reading.layout.items.items()}
    rebuilt = [key for key, record in changed.items() if not _keeps_object(record, known.get(key), reading)]
    replaced = {key: objects[key] for key in rebuilt if key in objects and _is_ours(key, reading)}
    with removed_on_error():
        builder = Builder(reading, objects)
        for key in rebuilt:
            objects[key] = builder.build(records[key])
    reading.layout.settle_ids()
    for key, old in replaced.items():
        for collection in old.users_collection:
            collection.objects.unlink(old)
        old.user_remap(objects[key])
        bpy.data.objects.remove(old)
    for key, record in records.items():
        if key in changed or (rebuilt and key in reading.layout.items and _is_ours(key, reading, replaced)):
            _describe(objects[key], scaled(record, 1 / reading.metres), objects)
    settings = stamp(scene.camon.level)
    settings.aspect, settings.axes, settings.player = level.aspect, axes, objects.get(level.player, settings.player)
    return len(records)


def _is_same(record: Any, known: Any) -> bool:
    """A platform is the user's own scenery, which no file moves."""
    return type(record) is type(known) and (record == known or isinstance(record, model.Platform))


def _is_ours(key: str, reading: Reading, replaced: Any = ()) -> bool:
    part, role = reading.layout.items[key]
    return key in replaced or (part.role == role and _is_local(part))


def _is_local(part: Part) -> bool:
    return part.obj.is_editable and not (part.instancers or part.obj.override_library)


def _keeps_object(record: Any, known: Any, reading: Reading) -> bool:
    if type(record) is not type(known) or not _is_ours(record.id, reading):
        return False
    return all(getattr(record, name, None) == getattr(known, name, None) for name in SHAPE)


def _check_can_change(changed: dict[str, Any], reading: Reading, source: Path) -> None:
    trial = bpy.data.objects.new(".CamOn", None)
    try:
        for key, record in changed.items():
            item = reading.layout.items.get(key)
            if item and item.role != "TARGET" and not _is_local(item.part):
                raise CamOnError(
                    f"{source.name!r} changes {name_of(item.part)!r}, which is linked, overridden or instanced here. "
                    "Import into a new scene instead."
                )
            try:
                set_custom_properties(trial, record.properties)
            except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
                raise CamOnError(
                    f"In {source.name!r}, Blender cannot store a property of {key!r}: {error}. Correct or remove it."
                ) from error
    finally:
        bpy.data.objects.remove(trial)


def _describe(obj: Any, record: Any, objects: dict[str, Any]) -> None:
    stored = obj.camon.part
    if not isinstance(record, model.Platform):
        group = stored if isinstance(record, model.Group) else getattr(stored, GROUPS.get(type(record), "region"))
        fill_group(group, record, objects.get)
    if record.name != name_of(Part(obj)):
        obj.name = record.name or record.id
    stored.id, stored.id_owner, stored.label = record.id, obj.name, record.name if record.name != obj.name else ""
    set_custom_properties(obj, record.properties)
