"""Writing a solved shot to its camera, so that every frame outside the shot stays as it was."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Camera, Depsgraph, Object, Scene, ViewLayer

from ...core.progress import Work
from ...geometry.curves import Keys
from ...shots.channels import CameraKeys
from ..data.keys.animation import CameraBlock, active_curves, animated_paths, strip_channels
from ..data.keys.clock import Clock
from ..data.keys.keyframes import Samples, Span
from ..data.keys.splicing import Seam, Window
from ..data.narrowing import camera_data, instance_of, present
from ..data.transaction import Transaction
from ..properties.shot import CamOnShot
from ..properties.shot_queries import flows_on, frame_range, ready_shots
from ..scene.camera import DOF_PATH, FOCUS_PATH, rotation_path
from ..scene.render_graph import render_graph

SAME_LENS = 1e-2  # millimetres


def window_for(scene: Scene, shot: CamOnShot, camera: Object, span: Span, is_new_camera: bool) -> Window:
    """The span, with how its keys meet the frames on each side. A new camera has no other frames to keep."""
    clock, shown = Clock.of(scene), _shown_frames(scene)
    if is_new_camera:
        return Window(clock, span.first, span.last)

    def seam(joins: bool, has_frames: bool) -> Seam:
        return Seam.JOIN if joins else Seam.CUT if has_frames else Seam.OPEN

    before = seam(span.joins_before or flows_on(scene, span.first, shot, camera), shown[0] < span.first)
    after = seam(span.joins_after or flows_on(scene, span.last + 1, shot, camera), span.last < shown[-1])
    return Window(clock, span.first, span.last, before, after)


def _shown_frames(scene: Scene) -> range:
    """The scene's frame range, widened to hold every solved shot."""
    ends = [end for shot in ready_shots(scene) for end in frame_range(shot)]
    return range(min([scene.frame_start, *ends]), max([scene.frame_end, *ends]) + 1)


class ShotWriter:
    """Keys a camera's pose, lens and focus, and collects notes for the report."""

    def __init__(self, camera: Object, view_layer: ViewLayer, window: Window, changes: Transaction) -> None:
        self._camera, self._view_layer, self._window, self._changes = camera, view_layer, window, changes
        self._scene = instance_of(Scene, view_layer.id_data)
        self.notes: list[str] = []

    def write(self, keys: CameraKeys, use_focus: bool, focal_length: float | None) -> Work[None]:
        camera, window, data = self._camera, self._window, camera_data(self._camera)
        yield from self._key(camera, {"location": keys.location, rotation_path(camera): keys.rotation}, window)
        animated, channels, plain = animated_paths(data), {}, {}
        if focal_length:
            lens = replace(keys.zoom, values=focal_length * keys.zoom.values, slopes=focal_length * keys.zoom.slopes)
            is_steady = "lens" not in animated and not np.ptp(lens.values)
            if is_steady and window.is_open:
                plain["lens"] = lens.values[0, 0]
            elif not (is_steady and abs(lens.values[0, 0] - data.lens) < SAME_LENS):
                channels["lens"] = lens
        if use_focus:
            channels[FOCUS_PATH] = keys.focus
        if channels or any(abs(value - getattr(data, name)) >= SAME_LENS for name, value in plain.items()):
            data = self._single_user_data()
        if _user_count(data) == 1:
            self._changes.set(data, **plain)
        if channels:
            yield from self._key(data, channels, window)
        if use_focus:
            yield from self._switch_depth_of_field_on(data)

    def _switch_depth_of_field_on(self, data: Camera) -> Work[None]:
        window = self._window
        if DOF_PATH not in animated_paths(data) and (window.is_open or data.path_resolve(DOF_PATH)):
            self._changes.set(present(data.dof), use_dof=True)
            return
        before, after = (Seam.CUT if seam is Seam.JOIN else seam for seam in (window.before, window.after))
        on = Keys(np.zeros(1), np.ones((1, 1)), np.zeros((1, 1)), np.ones(1, dtype=bool))
        yield from self._key(data, {DOF_PATH: on}, window._replace(before=before, after=after))

    def _single_user_data(self) -> Camera:
        shared = camera_data(self._camera)
        if _user_count(shared) > 1:
            own = shared.copy()
            self._changes.remove_on_failure(own)
            self._changes.set(self._camera, data=own)
            self.notes.append(f"The camera shared its lens data with another. It now has its own, {own.name!r}.")
        return camera_data(self._camera)

    def _key(self, block: CameraBlock, keys_by_path: dict[str, Keys], window: Window) -> Work[None]:
        shown = yield from self._played_by_strips(block, keys_by_path)
        spare = self._changes.keys.write(block, keys_by_path, window, shown)
        note = f"Your own keys were in the way. They are kept in the action {spare!r}."
        if spare and note not in self.notes:
            self.notes.append(note)

    def _played_by_strips(self, block: CameraBlock, keys_by_path: dict[str, Keys]) -> Work[Samples]:
        """Sample what NLA strips play on the frames where new keys in the action would hide them.

        If strips play the whole pose, the action can give way to them beyond its keys. Otherwise it cannot, since
        Blender resets to its default whatever nothing plays.
        """
        animation, window, scene = block.animation_data, self._window, self._scene
        if window.is_open or not (animation and animation.nla_tracks):
            return {}
        channels = {(path, index) for path, keys in keys_by_path.items() for index in range(keys.values.shape[1])}
        frames, curves = _shown_frames(scene), [curve for curve in active_curves(block) if curve.keyframe_points]
        can_give_way = not curves or animation.action_extrapolation == "NOTHING"
        gives_way = block == self._camera and can_give_way and channels <= strip_channels(block)
        if gives_way:
            times = [end for curve in curves for end in curve.range()]
            ends = [window.first - 1, window.last + 1, *map(window.clock.first_frame_from, times)]
            frames = range(min(ends), max(ends) + 1)
        outside = [frame for frame in frames if not window.first <= frame <= window.last]
        samples = yield from _sample(block, sorted(channels), outside, scene, self._view_layer)
        if gives_way:
            self._changes.set(animation, action_extrapolation="NOTHING")
        elif (channels & strip_channels(block)) - {(curve.data_path, curve.array_index) for curve in curves}:
            self.notes.append(f"Outside the shot, keys now repeat what the NLA strips of {block.name!r} played.")
        return samples


def _user_count(data: Camera) -> int:
    return sum(obj.data == data for obj in bpy.data.objects) if data.users > 1 else 1


def _sample(
    block: CameraBlock, channels: list[tuple[str, int]], frames: list[int], scene: Scene, view_layer: ViewLayer
) -> Work[Samples]:
    rows: list[list[float]] = []
    with render_graph(scene, view_layer) as graph:
        paths = [f"{path}[{index}]" if np.ndim(block.path_resolve(path)) else path for path, index in channels]
        gauges = [graph.property_probe(block, path) for path in paths]

        def record(depsgraph: Depsgraph) -> None:
            rows.append([gauge.evaluated_get(depsgraph).location.x for gauge in gauges])

        with graph.showing_only(set(gauges)):
            yield from graph.visit(frames, record)
    times = list(map(Clock.of(scene).time, frames))
    columns = zip(channels, zip(*rows, strict=True), strict=True)
    return {channel: dict(zip(times, values, strict=True)) for channel, values in columns}
