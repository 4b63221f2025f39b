"""Import: a level file as editable objects. Objects that already have an item's id are brought up to date."""

from collections.abc import Container
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, ViewLayer
from mathutils import Matrix

from ...core.errors import CamOnError
from ...core.progress import Work
from ...core.records import rounded
from ...levels import model
from ...levels.level_file import read_level, scaled
from ..data.blend_files import resolved
from ..data.deleted_data import remove_blocks
from ..data.keys.animation import moves_itself
from ..data.narrowing import instance_of
from ..data.transaction import Transaction
from ..data.versions import stamp
from ..properties.access import part_settings, scene_of
from ..properties.part_roles import role_of
from ..properties.scene_checks import check_scene
from . import limits
from .building import Builder
from .custom_properties import custom_values, restore_custom_properties, set_custom_properties
from .reading.layout import name_of
from .reading.parts import Part
from .reading.reader import Reading, read_scene
from .reading.shapes import Shape
from .settings_transfer import ItemRecord, fill_group

# What an object is built from. If the file changes none of it, the object stays, with its handles and modifiers.
SHAPE = (
    *("platform", "vertices", "triangles", "start", "end", "layers", "points", "closed"),
    *("pose", "animation", "orthographic", "near", "far", "node", "bone", "position"),
)
GROUPS = {model.Target: "target", model.Rail: "rail", model.Camera: "camera"}


def import_file(view_layer: ViewLayer, path: str | Path) -> Work[int]:
    """Import a level file, and return how many items it has."""
    source = resolved(path)
    check_scene(scene_of(view_layer))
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
    replaced = {key: objects[key] for key in rebuilt if key in objects and _is_own_part(key, reading)}
    # A rebuilt item may be another object than the one that the unchanged items point at.
    own = (key for key in objects if rebuilt and _is_own_part(key, reading))
    refreshed = {key for key in own if _refers_to(records.get(key), rebuilt)}
    with reading.layout.editing() as changes:
        reading.layout.settle_ids()
        for old in (each for obj in replaced.values() for each in (obj, *_own_planes(obj))):
            changes.set(old, name=f".CamOn {old.session_uid}")
        builder = Builder(reading, objects)
        for key, record in rebuilt.items():
            objects[key] = builder.build(record)
        for key in (key for key in records if key in changed or key in refreshed):
            if key not in rebuilt:
                _keep_settings(changes, objects[key])
            _apply_settings(objects[key], scaled(records[key], 1 / reading.metres), objects)
        settings = stamp(reading.layout.settings)
        settings.aspect, settings.axes, settings.player = level.aspect, axes, objects.get(level.player, settings.player)
        settings.least_shot = level.least_shot
        settings.default_camera = objects.get(level.default_camera, settings.default_camera)
        successors = {old: objects[key] for key, old in replaced.items()}
        successors |= {plane: new for old, new in successors.items() for plane in _own_planes(old)}
        _replace(successors, reading, changes)
    return len(records)


def _as_read_back(record: ItemRecord) -> ItemRecord:
    """Round, weld and sort a record as Export does, so that one from another tool equals the object built from it."""
    record = rounded(record)
    if not isinstance(record, model.Region) or not record.triangles:
        return record
    layers = record.layers if isinstance(record, model.Painting) else ()
    weights = np.reshape([layer.weights for layer in layers], (len(layers), len(record.vertices))).T
    shape = Shape(np.array(record.vertices), np.reshape(record.triangles, (-1, 3)), weights).placed(np.eye(4))
    fields = shape.as_fields()
    if layers:
        columns = zip(layers, shape.weights.T.tolist(), strict=True)
        fields["layers"] = tuple(layer._replace(weights=tuple(column)) for layer, column in columns)
    return record._replace(**fields)


def _refers_to(value: object, ids: Container[str]) -> bool:
    """Whether any of the ids occurs in a record. Points hold none."""
    if isinstance(value, tuple) and not isinstance(value, model.Vector):
        return any(_refers_to(each, ids) for each in value)
    return isinstance(value, str) and value in ids


def _own_planes(obj: Object) -> set[Object]:
    """Return the empties that stand for a gradient's planes and are replaced with it."""
    region = part_settings(obj).region
    planes = (plane for plane in (region.start_plane, region.end_plane) if plane and plane.parent == obj)
    return {plane for plane in planes if plane.type == "EMPTY" and role_of(plane) == "NONE"}


def _replace(successors: dict[Object, Object], reading: Reading, changes: Transaction) -> None:
    """Put new objects in the place of old ones, and delete those. That cannot be taken back, so it comes last."""
    if not successors:
        return
    for child in bpy.data.objects:
        if (old := child.parent) and (new := successors.get(old)) and not (moves_itself(old) or moves_itself(new)):
            # The new parent's origin may lie elsewhere.
            was, now = (Matrix(reading.recording.rest.world(Part(parent)).tolist()) for parent in (old, new))
            changes.set(child, matrix_parent_inverse=now.inverted_safe() @ was @ child.matrix_parent_inverse)
    for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        for old in [obj for obj in collection.objects if obj in successors]:
            collection.objects.unlink(old)
    for old, users in bpy.data.user_map(subset=list(successors)).items():
        if not users <= successors.keys():  # each remapping costs a pass over the whole file
            old.user_remap(successors[instance_of(Object, old)])
    remove_blocks(successors)


def _is_same(record: ItemRecord, known: ItemRecord | None) -> bool:
    """Whether the file leaves an item as it is. A platform is the user's own scenery, which no file moves."""
    return type(record) is type(known) and (record == known or isinstance(record, model.Platform))


def _is_own_part(key: str, reading: Reading) -> bool:
    """Whether an item is a local part, and not an ordinary object that serves as a target or a platform."""
    part, role = reading.layout.items[key]
    return part.role == role and _is_local(part)


def _is_local(part: Part) -> bool:
    return part.obj.is_editable and not (part.instancers or part.obj.override_library)


def _keeps_object(record: ItemRecord, known: ItemRecord | None, reading: Reading) -> bool:
    if type(record) is not type(known) or not _is_own_part(record.id, reading):
        return False
    return all(getattr(record, name, None) == getattr(known, name, None) for name in SHAPE)


def _check_can_change(changed: dict[str, ItemRecord], reading: Reading, source: Path) -> None:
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


def _keep_settings(changes: Transaction, obj: Object) -> None:
    changes.keep(obj, "name")
    changes.keep(part_settings(obj))
    changes.on_failure(obj, restore_custom_properties, obj, custom_values(obj))


def _apply_settings(obj: Object, record: ItemRecord, objects: dict[str, Object]) -> None:
    stored = part_settings(obj)
    if not isinstance(record, model.Platform):
        group = stored if isinstance(record, model.Group) else getattr(stored, GROUPS.get(type(record), "region"))
        fill_group(group, record, objects.get)
    if record.name != name_of(Part(obj)):
        obj.name = record.name or record.id
    stored.id, stored.id_owner, stored.label = record.id, obj.name, record.name if record.name != obj.name else ""
    set_custom_properties(obj, record.properties)
