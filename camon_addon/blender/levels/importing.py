"""Import: a level file as editable objects. Objects that already have an item's id are brought up to date."""

from collections.abc import Container
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import CamOnError
from ...core.progress import Work
from ...core.records import Record, rounded
from ...levels import model
from ...levels.level_file import read_level, scaled
from ..data.animation import moves_itself
from ..data.blend_files import resolved
from ..data.deleted_data import remove_blocks
from ..data.transaction import Transaction
from ..data.versions import stamp
from ..properties.scene_checks import check_scene
from . import limits
from .building import Builder
from .custom_properties import custom_values, restore_custom_properties, set_custom_properties
from .reading.layout import name_of
from .reading.parts import Part
from .reading.reader import Reading, read_scene
from .reading.shapes import Shape, vectors
from .settings_transfer import fill_group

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
    records |= {key: _as_read_back(record) for key, record in records.items() if record != known.get(key, record)}
    changed = {key: record for key, record in records.items() if not _is_same(record, known.get(key))}
    _check_can_change(changed, reading, source)
    objects = {key: item.part.obj for key, item in reading.layout.items.items()}
    rebuilt = {key: record for key, record in changed.items() if not _keeps_object(record, known.get(key), reading)}
    replaced = {key: objects[key] for key in rebuilt if key in objects and _is_ours(key, reading)}
    # A rebuilt item may be another object than the one that the unchanged items point at.
    refreshed = {key for key in objects if rebuilt and _is_ours(key, reading) and _refers_to(records.get(key), rebuilt)}
    with reading.layout.editing() as changes:
        reading.layout.settle_ids()
        for old in (each for obj in replaced.values() for each in (obj, *_own_planes(obj))):
            changes.set(old, name=f".CamOn {old.session_uid}")
        builder = Builder(reading, objects)
        for key, record in rebuilt.items():
            objects[key] = builder.build(record)
        for key in (key for key in records if key in changed or key in refreshed):
            if key not in rebuilt:
                _keep_description(changes, objects[key])
            _describe(objects[key], scaled(records[key], 1 / reading.metres), objects)
        settings = stamp(scene.camon.level)
        settings.aspect, settings.axes, settings.player = level.aspect, axes, objects.get(level.player, settings.player)
        successors = {old: objects[key] for key, old in replaced.items()}
        successors |= {plane: new for old, new in successors.items() for plane in _own_planes(old)}
        _replace(successors, reading, changes)
    return len(records)


def _as_read_back(record: Record) -> Record:
    """Rounded, welded and sorted as Export has it, so that a file from another tool equals what it was built into."""
    record = rounded(record)
    if not isinstance(record, model.Zone | model.Gradient | model.Painting) or not record.triangles:
        return record
    layers = record.layers if isinstance(record, model.Painting) else ()
    weights = np.reshape([layer.weights for layer in layers], (len(layers), len(record.vertices))).T
    shape = Shape(np.array(record.vertices), np.reshape(record.triangles, (-1, 3)), weights).placed(np.eye(4))
    fields = {"vertices": vectors(shape.vertices), "triangles": tuple(shape.triangles.ravel().tolist())}
    if layers:
        columns = zip(layers, shape.weights.T.tolist(), strict=True)
        fields["layers"] = tuple(layer._replace(weights=tuple(column)) for layer, column in columns)
    return record._replace(**fields)


def _refers_to(value: object, ids: Container[str]) -> bool:
    """Whether any of the ids occurs in a record. Points hold none."""
    if isinstance(value, tuple) and not isinstance(value, model.Vector):
        return any(_refers_to(each, ids) for each in value)
    return isinstance(value, str) and value in ids


def _own_planes(obj: Any) -> set[Any]:
    """A field's empties go with it."""
    region = obj.camon.part.region
    planes = (plane for plane in (region.start_plane, region.end_plane) if plane and plane.parent == obj)
    return {plane for plane in planes if plane.type == "EMPTY" and plane.camon.part.role == "NONE"}


def _replace(successors: dict[Any, Any], reading: Reading, changes: Transaction) -> None:
    """It ends with what cannot be taken back. Blender goes through the whole file for each remapping, so only
    objects that something still refers to get one."""
    if not successors:
        return
    rest = reading.recording.moments[reading.recording.first]
    for child in bpy.data.objects:
        old, new = child.parent, successors.get(child.parent)
        if new and not (moves_itself(old) or moves_itself(new)):  # its origin may lie elsewhere
            was, now = (Matrix(rest.world(Part(parent)).tolist()) for parent in (old, new))
            changes.set(child, matrix_parent_inverse=now.inverted_safe() @ was @ child.matrix_parent_inverse)
    for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        for old in [obj for obj in collection.objects if obj in successors]:
            collection.objects.unlink(old)
    for old, users in bpy.data.user_map(subset=list(successors)).items():
        if not users <= successors.keys():
            old.user_remap(successors[old])
    remove_blocks(successors)


def _is_same(record: Any, known: Any) -> bool:
    """A platform is the user's own scenery, which no file moves."""
    return type(record) is type(known) and (record == known or isinstance(record, model.Platform))


def _is_ours(key: str, reading: Reading) -> bool:
    part, role = reading.layout.items[key]
    return part.role == role and _is_local(part)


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


def _keep_description(changes: Transaction, obj: Any) -> None:
    changes.keep(obj, "name")
    changes.keep(obj.camon.part)
    changes.on_failure(obj, restore_custom_properties, obj, custom_values(obj))


def _describe(obj: Any, record: Any, objects: dict[str, Any]) -> None:
    stored = obj.camon.part
    if not isinstance(record, model.Platform):
        group = stored if isinstance(record, model.Group) else getattr(stored, GROUPS.get(type(record), "region"))
        fill_group(group, record, objects.get)
    if record.name != name_of(Part(obj)):
        obj.name = record.name or record.id
    stored.id, stored.id_owner, stored.label = record.id, obj.name, record.name if record.name != obj.name else ""
    set_custom_properties(obj, record.properties)
