"""A checksum of all that a shot's solution depends on, to tell when the scene has outdated it."""

import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ..data.animation import channelbag, moving_paths
from ..data.clock import Clock
from ..data.defaults import default_of
from ..properties import shot_queries

TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
OBJECT = (*TRANSFORM, "delta_location", "delta_rotation_euler", "hide_render", "parent", "instance_collection")
LENS = ("sensor_width", "sensor_height", "sensor_fit", "shift_x", "shift_y", "clip_start")
OUTPUT = ("resolution_x", "resolution_y", "pixel_aspect_x", "pixel_aspect_y", "fps", "fps_base")
# Neither changes what is solved.
INCIDENTAL = {
    *("rna_type", "name", "result", "locked", "active_subject", "part_start", "part_end", "source", "camera"),
    *("format_version", "front"),
    *("show_expanded", "show_viewport", "is_active", "active", "execution_time", "error_location", "error_rotation"),
}
CURVE_SAMPLES = 24


def fingerprint(shot: Any) -> str:
    scene, frames = shot.id_data, shot_queries.frame_range(shot)
    ingredients: list[Any] = [frames, _values(scene.render, OUTPUT, set()), _settings(shot, moving_paths(scene))]
    clock = Clock.of(scene)
    times = clock.time(frames[0]), clock.time(frames[1])
    if clock.step != 1:  # left out otherwise, so that shots which were solved without it stay up to date
        ingredients.append(clock.step)
    ingredients += _curves(scene, times, prefix=shot.path_from_id())
    if shot.camera and shot.camera.type == "CAMERA":
        lens = LENS if shot_queries.sets_lens(shot) else (*LENS, "lens")
        ingredients.append(_values(shot.camera.data, lens, moving_paths(shot.camera.data)))
    keeps_rules = shot.opening == "CUT" and (shot.keep_line or shot.avoid_jump_cut)
    if leader := shot_queries.shot_before(shot) if keeps_rules else shot_queries.source_of(shot):
        ingredients.append(leader.result.digest)
    ingredients += [(each.name, each.hide_render) for each in scene.collection.children_recursive if each.hide_render]
    shapes: dict[Any, int] = {}
    relevant = (obj for obj in scene.objects if obj.type not in ("CAMERA", "LIGHT") and not obj.camon.is_layer)
    return f"{_checksum([ingredients, sorted(_object(obj, times, shapes) for obj in relevant)]):08x}"


def is_outdated(shot: Any) -> bool:
    return bool(shot.result.digest) and shot.result.inputs != fingerprint(shot)


def _checksum(value: Any) -> int:
    return zlib.crc32(repr(value).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, set):
        return sorted(value)
    return value if isinstance(value, int | float | str | None) else [_plain(item) for item in value]


def _values(owner: Any, names: tuple[str, ...], moving: set[str]) -> list[Any]:
    return [_plain(getattr(owner, name)) for name in names if not moving or owner.path_from_id(name) not in moving]


def _settings(group: Any, moving: set[str]) -> list[Any]:
    """Only what differs from its default, so that a setting that a later Blender or CamOn adds outdates nothing."""
    found = {}
    for prop in (prop for prop in group.bl_rna.properties if prop.identifier not in INCIDENTAL):
        name, value = prop.identifier, getattr(group, prop.identifier)
        if isinstance(value, bpy.types.PropertyGroup):
            found[name] = _settings(value, moving)
        elif prop.type == "COLLECTION":
            found[name] = [_settings(item, moving) for item in value if isinstance(item, bpy.types.PropertyGroup)]
        elif not prop.is_readonly and (prop.type != "POINTER" or isinstance(value, bpy.types.ID)):
            found[name] = [each for each in _values(group, (name,), moving) if each != _plain(default_of(prop))]
    return sorted((name, values) for name, values in found.items() if values)


def _curves(block: Any, span: tuple[float, float], prefix: str = "") -> Iterator[Any]:
    """An action counts only by what it does during the shot; NLA strips count whole."""
    animation = block.animation_data
    if animation is None:
        return
    bag, times = channelbag(animation), np.linspace(*span, CURVE_SAMPLES).tolist()
    for curve in (curve for curve in (bag.fcurves if bag else ()) if curve.data_path.startswith(prefix)):
        keys = _keys(curve)
        during = keys[(keys[:, 0] >= span[0]) & (keys[:, 0] <= span[1])]
        yield curve.data_path[len(prefix) :], zlib.crc32(during.tobytes()), [round(curve.evaluate(t), 4) for t in times]
    for strip in (strip for track in animation.nla_tracks if not track.mute for strip in track.strips):
        bag = channelbag(strip)
        keys = [zlib.crc32(_keys(curve).tobytes()) for curve in (bag.fcurves if bag else ())]
        yield strip.frame_start, strip.frame_end, strip.scale, strip.mute, keys


def _keys(curve: Any) -> np.ndarray:
    keys = np.empty((len(curve.keyframe_points), 2), dtype=np.float32)
    curve.keyframe_points.foreach_get("co", keys.ravel())
    return keys


def _object(obj: Any, span: tuple[float, float], shapes: dict[Any, int]) -> int:
    moving = moving_paths(obj)
    ingredients = [_values(obj, OBJECT, moving), *_curves(obj, span)]
    ingredients += [_settings(each, moving) for each in (*obj.modifiers, *obj.constraints)]
    ingredients += [_values(bone, TRANSFORM, moving) for bone in (obj.pose.bones if obj.pose else ())]
    if obj.data not in shapes:
        shapes[obj.data] = _shape(obj)
    if keys := getattr(obj.data, "shape_keys", None):
        moving = moving_paths(keys)
        ingredients += [*_curves(keys, span), *(_values(key, ("value",), moving) for key in keys.key_blocks)]
    return _checksum([ingredients, shapes[obj.data], obj.empty_display_size])


def _shape(obj: Any) -> int:
    if obj.type == "CURVE":
        splines = obj.data.splines
        bezier = [(*p.co, *p.handle_left, *p.handle_right) for spline in splines for p in spline.bezier_points]
        return _checksum([bezier, [point.co[:] for spline in splines for point in spline.points], obj.data.bevel_depth])
    if obj.type != "MESH":
        return 0
    places = np.empty(3 * len(obj.data.vertices), dtype=np.float32)
    obj.data.vertices.foreach_get("co", places)
    return zlib.crc32(places.tobytes(), len(obj.data.polygons))
