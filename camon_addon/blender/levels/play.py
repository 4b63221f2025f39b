"""Bake: play the level, and write the director's views as keyframes on a camera, with a marker at each cut."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer
from numpy.typing import ArrayLike

from ...core.errors import CamOnError
from ...core.progress import Progress, Work, portion
from ...geometry.curves import Keys, fit_keys
from ...geometry.rotations import to_channels
from ...levels.director.playback import Playback
from ...levels.director.view import View
from ..data.keys.clock import Clock
from ..data.keys.markers import add_marker, remove_marker
from ..data.keys.splicing import Window
from ..data.narrowing import camera_data
from ..data.transaction import Transaction
from ..data.units import frame_rate
from ..properties.access import scene_of
from ..properties.part_roles import adopt, in_metres, role_of
from ..properties.scene_checks import check_scene
from ..scene.camera_channels import check_keyable
from .checking import NO_LEVEL
from .poses import SENSOR_HEIGHT, lens_for, render_aspect, rotation_of
from .reading.reader import Reading, read_scene

NAME = "Played Camera"
DISTANCE, ANGLE, LENS = 0.001, np.radians(0.02), 0.01  # how far the curves may stray from the director


class Played(NamedTuple):
    """The result of Bake: the camera that has the keyframes, the frames of its cuts, and notes for the artist."""

    camera: Object
    cuts: tuple[int, ...]
    notes: tuple[str, ...]


def playback_of(reading: Reading, aspect: float) -> Work[Playback]:
    if not reading.level.cameras:
        raise CamOnError(NO_LEVEL)
    if not reading.level.player:
        raise CamOnError("The level has no player. Pick the character under Player in the CamOn tab.")
    walk = yield from reading.walk()
    fps, respawn_jump = frame_rate(reading.layout.scene), in_metres(reading.layout.settings, "respawn_jump")
    return Playback(reading.level, walk, fps, aspect, respawn_jump)


def bake(view_layer: ViewLayer, player: Object | None = None) -> Work[Played]:
    scene = scene_of(view_layer)
    check_scene(scene)
    reading = yield from portion(read_scene(view_layer, player, whole_timeline=True), 0, 0.5)
    playback = yield from portion(playback_of(reading, render_aspect(scene)), 0.5, 0.6)
    views = []
    for index in range(len(playback.walk)):
        yield Progress(0.6 + 0.3 * index / len(playback.walk), "Playing the level")
        views.append(playback.still(index).view)
    yield Progress(0.9, "Writing keys")
    cuts = tuple(index for index, view in enumerate(views) if view.is_cut and index)
    openings = [views[index] for index in (0, *cuts)]
    names = {camera.id: camera.name for camera in reading.level.cameras}
    with reading.layout.editing() as changes:
        cameras = _cameras(scene, openings)
        notes = _write_keys(scene, cameras, views, cuts, reading.metres, changes)
        notes += _mark_cuts(scene, cameras, cuts, [names[view.camera] for view in openings], changes)
        reading.layout.settings.player = reading.layout.player and reading.layout.player.part.obj
    return Played(cameras[0], tuple(scene.frame_start + cut for cut in cuts), tuple(notes))


def _cameras(scene: Scene, openings: Sequence[View]) -> list[Object]:
    """Return a camera for each take. The first has the keys; the others are its children, for markers to cut to."""
    old = [obj for obj in scene.objects if role_of(obj) == "PLAYED"]
    old.sort(key=lambda obj: (bool(obj.parent), obj.name))
    made: dict[tuple[bool, bool], Object] = {}
    takes: list[Object] = []
    for view in openings:
        # Each projection has up to two cameras, since a marker cuts only if the camera changes.
        slot = view.orthographic, bool(takes) and takes[-1] == made.get((view.orthographic, False))
        if slot not in made:
            sibling, parent = made.get((view.orthographic, False)), takes[0] if takes else None
            kind = "ORTHO" if view.orthographic else "PERSP"
            free = (obj for obj in old if obj not in made.values() and obj.parent == parent)
            fit = (obj for obj in free if camera_data(obj).type == kind and (not sibling or obj.data == sibling.data))
            made[slot] = next(fit, None) or _new_camera(scene, kind, sibling, parent)
        takes.append(made[slot])
    return takes


def _new_camera(scene: Scene, kind: Literal["ORTHO", "PERSP"], sibling: Object | None, parent: Object | None) -> Object:
    data = camera_data(sibling) if sibling else bpy.data.cameras.new(NAME)
    camera = bpy.data.objects.new(NAME, data)
    data.type, camera.parent = kind, parent
    scene.collection.objects.link(camera)
    adopt(camera, "PLAYED", scene)
    return camera


def _write_keys(
    scene: Scene, cameras: list[Object], views: list[View], cuts: tuple[int, ...], metres: float, changes: Transaction
) -> list[str]:
    def keys(values: ArrayLike, tolerance: float) -> Keys:
        return fit_keys(np.reshape(values, (len(views), -1)), cuts, tolerance, tolerance)

    camera, window = cameras[0], Window(Clock.of(scene), scene.frame_start, scene.frame_end)
    check_keyable(camera, f"Camera {camera.name!r}", {"location", "rotation_euler"})
    changes.set(camera, rotation_mode="XYZ")
    turns = to_channels(np.array([rotation_of(view.forward, view.up) for view in views]), "XYZ")
    places = np.array([view.position for view in views]) / metres
    motion = {"location": keys(places, DISTANCE / metres), "rotation_euler": keys(turns, ANGLE)}
    spares = [changes.keys.write(camera, motion, window)]
    for data in dict.fromkeys(map(camera_data, cameras)):
        near, far = min(view.near for view in views) / metres, max(view.far for view in views) / metres
        changes.set(data, sensor_fit="VERTICAL", sensor_height=SENSOR_HEIGHT, clip_start=near, clip_end=far)
        if data.type == "ORTHO":
            channel = {"ortho_scale": keys([view.ortho_height / metres for view in views], DISTANCE / metres)}
        else:
            channel = {"lens": keys([lens_for(view.vertical_fov) for view in views], LENS)}
        spares.append(changes.keys.write(data, channel, window))
    return [f"Your own keys are kept in the action {spare!r}." for spare in dict.fromkeys(spares) if spare]


def _mark_cuts(
    scene: Scene, cameras: list[Object], cuts: tuple[int, ...], names: list[str], changes: Transaction
) -> list[str]:
    markers, clock, unbound = scene.timeline_markers, Clock.of(scene), []
    for marker, bound in [(marker, marker.camera) for marker in markers if marker.camera]:
        if role_of(bound) == "PLAYED":
            remove_marker(marker, changes)
        elif clock.marker_time(scene.frame_start) <= marker.frame <= clock.marker_time(scene.frame_end):
            unbound.append(f"{marker.name!r} ({bound.name})")
            changes.set(marker, camera=None)
    changes.set(scene, camera=cameras[0])
    for index, camera, name in zip((0, *cuts), cameras, names, strict=True):
        if cuts or any(marker.camera for marker in markers):
            frame = clock.next_cut(scene.frame_start + index) if index else scene.frame_start
            add_marker(scene, name, clock.marker_time(frame), camera, changes)
        if scene.frame_start + index <= scene.frame_current:
            scene.camera = camera
    return [f"These markers no longer switch cameras: {', '.join(unbound)}."] if unbound else []
