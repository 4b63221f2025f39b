"""Building a Blender object for each item of an imported level file."""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...geometry.arrays import Floats
from ...levels import model
from ...levels.level_file import scaled
from ..data.keys.animation import active_curves
from ..data.keys.clock import Clock
from ..data.narrowing import camera_data
from ..properties.access import part_settings
from ..properties.part_roles import PartRole, role_of
from .creating import add_layer, new_group, new_object, new_target
from .poses import lens_for, matrix_of, set_lens
from .reading.parts import Part
from .reading.reader import Reading
from .reading.shapes import checksum
from .settings_transfer import ItemRecord


class Builder:
    """Makes the object of a record, with its shape and its parent. The import copies its settings afterwards."""

    def __init__(self, reading: Reading, objects: dict[str, Object]) -> None:
        self._scene, self._metres, self._objects = reading.layout.scene, reading.metres, objects
        self._rest = reading.recording.rest

    def build(self, in_metres: ItemRecord) -> Object:
        record = scaled(in_metres, 1 / self._metres)
        obj = getattr(self, f"_{type(record).__name__.lower()}")(record)
        if isinstance(in_metres, model.Rail):
            part_settings(obj).rail.imported_points = checksum(np.array(in_metres.points), in_metres.spacing)
        if platform := self._objects.get(getattr(record, "platform", "")):
            obj.parent = platform
            obj.matrix_parent_inverse = Matrix(self._rest.world(Part(platform)).tolist()).inverted_safe()
        return obj

    def _target(self, target: model.Target) -> Object:
        followed = self._scene.objects.get(target.node)
        followed = followed if followed and role_of(followed) == "NONE" else None
        return new_target(self._scene, target.name or target.id, target.position, followed, target.bone)

    def _group(self, group: model.Group) -> Object:
        return new_group(self._scene, group.name or group.id, [])

    def _platform(self, platform: model.Platform) -> Object:
        return new_object(self._scene, platform.name or platform.id, None, "PLATFORM", platform.position)

    def _rail(self, rail: model.Rail) -> Object:
        curve = bpy.data.curves.new(rail.name or rail.id, "CURVE")
        curve.dimensions, (origin, points) = "3D", _centred(rail.points)
        if len(points):
            spline = curve.splines.new("POLY")
            spline.points.add(len(points) - 1)
            spline.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel().tolist())
            spline.use_cyclic_u = rail.closed
        return new_object(self._scene, rail.name or rail.id, curve, "RAIL", origin)

    def _camera(self, camera: model.Camera) -> Object:
        data = bpy.data.cameras.new(camera.name or camera.id)
        data.type, data.clip_start, data.clip_end = "ORTHO" if camera.orthographic else "PERSP", camera.near, camera.far
        set_lens(data, camera.pose.vertical_fov, camera.pose.ortho_height)
        obj = new_object(self._scene, camera.name or camera.id, data, "CAMERA")
        obj.matrix_basis = matrix_of(camera.pose)
        if poses := camera.animation.poses:
            self._key(obj, poses)
        return obj

    def _key(self, camera: Object, poses: tuple[model.Pose, ...]) -> None:
        first, animation = self._scene.frame_start, part_settings(camera).camera.animation
        animation.use_range, animation.frame_start, animation.frame_end = True, first, first + len(poses) - 1
        turns = [camera.rotation_euler]
        for pose in poses:
            turns.append(matrix_of(pose).to_euler("XYZ", turns[-1]))
        data, clock = camera_data(camera), Clock.of(self._scene)
        channels = (
            (camera, "location", [pose.position for pose in poses]),
            (camera, "rotation_euler", turns[1:]),
            (data, "lens", [[lens_for(pose.vertical_fov, data.sensor_height)] for pose in poses]),
            (data, "ortho_scale", [[pose.ortho_height] for pose in poses]),
        )
        times = [clock.time(first + index) for index in range(len(poses))]
        for block, path, rows in channels:
            values = np.array(rows, dtype=float)
            if block is not camera and (values == values[0]).all():
                continue
            block.keyframe_insert(path, frame=times[0])
            for curve in (curve for curve in active_curves(block) if curve.data_path == path):
                curve.keyframe_points.add(len(poses) - 1)
                keys = np.column_stack([times, values[:, curve.array_index]])
                curve.keyframe_points.foreach_set("co", keys.ravel().tolist())
                curve.update()

    def _zone(self, region: model.Region, role: PartRole = "ZONE") -> Object:
        mesh, (origin, vertices) = bpy.data.meshes.new(region.name or region.id), _centred(region.vertices)
        mesh.from_pydata(vertices.tolist(), [], np.reshape(region.triangles, (-1, 3)).tolist())
        mesh.validate()
        return new_object(self._scene, region.name or region.id, mesh, role, origin)

    def _gradient(self, field: model.Gradient) -> Object:
        obj = self._zone(field, "GRADIENT")
        for side, plane in (("start", field.start), ("end", field.end)):
            empty, normal = new_object(self._scene, f"{obj.name} {side.title()}", None, "NONE"), Vector(plane.normal)
            empty.empty_display_type, empty.parent = "SINGLE_ARROW", obj
            place = Vector(plane.point) - obj.location
            empty.matrix_basis = Matrix.LocRotScale(place, normal.to_track_quat("Z", "Y"), (1, 1, normal.length))
            setattr(part_settings(obj).region, f"{side}_plane", empty)
        return obj

    def _painting(self, field: model.Painting) -> Object:
        obj = self._zone(field, "PAINTING")
        for layer in field.layers:
            group = add_layer(obj, self._objects.get(layer.camera))
            for vertex, weight in enumerate(layer.weights):
                group.add([vertex], weight, "REPLACE")
        return obj


def _centred(points: tuple[model.Vector, ...]) -> tuple[list[float], Floats]:
    """Return a whole-numbered origin nearby and the points from there, so that single precision keeps every digit."""
    places = np.array(points, dtype=float).reshape(-1, 3)
    origin = np.append(places.mean(axis=0)[:2], places[:, 2].min()).round() if len(places) else np.zeros(3)
    return origin.tolist(), places - origin
