"""Import: a level file as editable objects. Objects that already have an item's id are brought up to date."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...errors import CamOnError
from ...levels import model
from ...levels.level_file import read_level, scaled
from ...progress import Work
from ..animation import active_curves
from ..blend_files import resolved
from ..formats import check_scene, stamp
from ..undoing import removed_on_error
from .creating import add_layer, new_group, new_object, new_target
from .layout import name_of
from .parts import Part
from .poses import lens_for, matrix_of, set_lens
from .reading import Reading, read_scene
from .shapes import checksum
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
    known = {item.id: item for name in model.LISTS for item in getattr(reading.level, name)}
    changed = {key: record for key, record in records.items() if not _is_same(record, known.get(key))}
    _check_can_change(changed, reading, source)
    objects = {key: item.part.obj for key, item in reading.layout.items.items()}
    rebuilt = [key for key, record in changed.items() if not _keeps_object(record, known.get(key), reading)]
    replaced = {key: objects[key] for key in rebuilt if key in objects and _is_ours(key, reading)}
    with removed_on_error():
        builder = _Builder(reading, objects)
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


class _Builder:
    def __init__(self, reading: Reading, objects: dict[str, Any]) -> None:
        self._scene, self._metres, self._objects = reading.layout.scene, reading.metres, objects
        self._rest = reading.recording.moments[reading.recording.first]

    def build(self, in_metres: Any) -> Any:
        record = scaled(in_metres, 1 / self._metres)
        obj = getattr(self, f"_{type(record).__name__.lower()}")(record)
        if isinstance(record, model.Rail):
            obj.camon.part.rail.imported_points = checksum(np.array(in_metres.points), in_metres.spacing)
        if platform := self._objects.get(getattr(record, "platform", "")):
            obj.parent = platform
            obj.matrix_parent_inverse = Matrix(self._rest.world(Part(platform)).tolist()).inverted_safe()
        return obj

    def _target(self, target: model.Target) -> Any:
        followed = self._scene.objects.get(target.node)
        followed = followed if followed and followed.camon.part.role == "NONE" else None
        return new_target(self._scene, target.name or target.id, target.position, followed, target.bone)

    def _group(self, group: model.Group) -> Any:
        return new_group(self._scene, group.name or group.id, [])

    def _platform(self, platform: model.Platform) -> Any:
        return new_object(self._scene, platform.name or platform.id, None, "PLATFORM", platform.position)

    def _rail(self, rail: model.Rail) -> Any:
        curve: Any = bpy.data.curves.new(rail.name or rail.id, "CURVE")
        curve.dimensions, (origin, points) = "3D", _centred(rail.points)
        if len(points):
            spline = curve.splines.new("POLY")
            spline.points.add(len(points) - 1)
            spline.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel().tolist())
            spline.use_cyclic_u = rail.closed
        return new_object(self._scene, rail.name or rail.id, curve, "RAIL", origin)

    def _camera(self, camera: model.Camera) -> Any:
        data: Any = bpy.data.cameras.new(camera.name or camera.id)
        data.type, data.clip_start, data.clip_end = "ORTHO" if camera.orthographic else "PERSP", camera.near, camera.far
        set_lens(data, camera.pose.vertical_fov, camera.pose.ortho_height)
        obj = new_object(self._scene, camera.name or camera.id, data, "CAMERA")
        obj.matrix_basis = matrix_of(camera.pose)
        if poses := camera.animation.poses:
            self._key(obj, poses)
        return obj

    def _key(self, camera: Any, poses: tuple[model.Pose, ...]) -> None:
        first, animation, turns = self._scene.frame_start, camera.camon.part.camera.animation, [camera.rotation_euler]
        animation.use_range, animation.frame_start, animation.frame_end = True, first, first + len(poses) - 1
        for pose in poses:
            turns.append(matrix_of(pose).to_euler("XYZ", turns[-1]))
        channels = [(camera, "location", [pose.position for pose in poses]), (camera, "rotation_euler", turns[1:])]
        channels.append((camera.data, "lens", [[lens_for(p.vertical_fov, camera.data.sensor_height)] for p in poses]))
        channels.append((camera.data, "ortho_scale", [[pose.ortho_height] for pose in poses]))
        for block, path, rows in channels:
            values = np.array(rows, dtype=float)
            if block is not camera and (values == values[0]).all():
                continue
            block.keyframe_insert(path, frame=first)
            for curve in (curve for curve in active_curves(block) if curve.data_path == path):
                curve.keyframe_points.add(len(poses) - 1)
                keys = np.column_stack([first + np.arange(len(poses)), values[:, curve.array_index]])
                curve.keyframe_points.foreach_set("co", keys.ravel().tolist())
                curve.update()

    def _zone(self, region: model.Region, role: str = "ZONE") -> Any:
        mesh, (origin, vertices) = bpy.data.meshes.new(region.name or region.id), _centred(region.vertices)
        mesh.from_pydata(vertices.tolist(), [], np.reshape(region.triangles, (-1, 3)).tolist())
        mesh.validate()
        return new_object(self._scene, region.name or region.id, mesh, role, origin)

    def _gradient(self, field: model.Gradient) -> Any:
        obj = self._zone(field, "GRADIENT")
        for side, plane in (("start", field.start), ("end", field.end)):
            empty, normal = new_object(self._scene, f"{obj.name} {side.title()}", None, "NONE"), Vector(plane.normal)
            empty.empty_display_type, empty.parent = "SINGLE_ARROW", obj
            place = Vector(plane.point) - obj.location
            empty.matrix_basis = Matrix.LocRotScale(place, normal.to_track_quat("Z", "Y"), (1, 1, normal.length))
            setattr(obj.camon.part.region, f"{side}_plane", empty)
        return obj

    def _painting(self, field: model.Painting) -> Any:
        obj = self._zone(field, "PAINTING")
        for layer in field.layers:
            group = add_layer(obj, self._objects.get(layer.camera))
            for vertex, weight in enumerate(layer.weights):
                group.add([vertex], weight, "REPLACE")
        return obj


def _centred(points: tuple[model.Vector, ...]) -> tuple[list[float], Any]:
    """A whole-numbered origin nearby, so that single precision keeps every digit."""
    places = np.array(points, dtype=float).reshape(-1, 3)
    origin = np.append(places.mean(axis=0)[:2], places[:, 2].min()).round() if len(places) else np.zeros(3)
    return origin.tolist(), places - origin
