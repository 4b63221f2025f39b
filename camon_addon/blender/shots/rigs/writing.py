"""Writing a solved shot to its camera or its rig, so that every frame outside the shot stays as it was."""

import math
from collections import defaultdict
from itertools import groupby, product

import bpy
import numpy as np
from bpy.types import Camera, Depsgraph, Object, Scene, ViewLayer

from ....core.progress import Work
from ....geometry.curves import Keys
from ....shots.rigging.keys import CameraKeys
from ...data.keys.animation import (
    CameraBlock,
    active_curves,
    animated_paths,
    driven_paths,
    moving_paths,
    strip_channels,
)
from ...data.keys.clock import Clock
from ...data.keys.keyframes import Samples, Span, has_artists_keys
from ...data.keys.layers import beneath_layers
from ...data.keys.splicing import Seam, Window
from ...data.narrowing import camera_data, instance_of, present
from ...data.transaction import Transaction
from ...properties.shot import CamOnShot
from ...properties.shot_queries import flows_on, frame_range, other_shots, ready_shots, source_of
from ...scene.camera_channels import DOF_PATH, FOCUS_PATH, lens_path
from ...scene.render_graph import render_graph
from .controls import Channel, lens_channel
from .rig import Rig

SAME_LENS = 2e-4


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


def handles_for(shot: CamOnShot, camera: Object, span: Span) -> tuple[int, int]:
    """Return how many frames may be keyed before and after a shot: only where other shots are shown instead."""
    others = other_shots(shot)
    is_shared = any(
        other.camera == camera or (other.opening == "FLOW" and source_of(other) == shot) for other in others
    )
    is_whole = (span.first, span.last) == frame_range(shot) and not (shot.from_arguments or shot.use_rough_move)
    if is_shared or not is_whole or any(map(has_artists_keys, (camera, camera_data(camera)))):
        return 0, 0
    ranges = [frame_range(other) for other in others if not other.from_arguments]
    before = max((last + 1 - first for first, last in ranges if last == span.first - 1), default=0)
    after = max((last + 1 - first for first, last in ranges if first == span.last + 1), default=0)
    return min(shot.handles, before), min(shot.handles, after)


def _shown_frames(scene: Scene) -> range:
    """The scene's frame range, widened to hold every solved shot."""
    ends = [end for shot in ready_shots(scene) for end in frame_range(shot)]
    return range(min([scene.frame_start, *ends]), max([scene.frame_end, *ends]) + 1)


class ShotWriter:
    """Keys a rig's controls and its camera's lens and focus, and collects notes for the report."""

    def __init__(
        self, rig: Rig, view_layer: ViewLayer, window: Window, changes: Transaction, keeps_spare: bool = False
    ) -> None:
        self._rig, self.camera, self._view_layer, self._window = rig, rig.camera, view_layer, window
        self._scene, self._changes, self._keeps_spare = instance_of(Scene, view_layer.id_data), changes, keeps_spare
        self.notes: list[str] = []

    def write(self, keys: CameraKeys, use_focus: bool, lens_setting: float | None) -> Work[None]:
        before, after = handles = keys.handles
        self._window = self._window._replace(first=self._window.first - before, last=self._window.last + after)
        together: dict[tuple[CameraBlock, int, int], list[tuple[Channel, Keys]]] = defaultdict(list)
        for part, stretches in zip(self._rig.parts, keys.joints, strict=True):
            for (first, last, own), (column, channel) in product(stretches, enumerate(part.channels)):
                if not channel.is_locked:
                    together[channel.block, first, last + before + after].append(
                        (channel, own.columns([column]).continued(*handles))
                    )
        for (block, first, last), channels in together.items():
            yield from self._key(block, channels, self._window.part(first, last))
        if lens_setting:
            yield from self._write_lens(keys.lens.scaled(lens_setting).continued(*handles))
        if use_focus:
            yield from self._key_lens_data(FOCUS_PATH, keys.focus().continued(*handles))
            yield from self._switch_depth_of_field_on(self._single_user_data())

    def _write_lens(self, lens: Keys) -> Work[None]:
        data = camera_data(self.camera)
        path, value = lens_path(data), lens.values[0, 0]
        is_steady = path not in moving_paths(data) and not np.ptp(lens.values)
        is_same = is_steady and math.isclose(value, getattr(data, path), rel_tol=SAME_LENS)
        if is_steady and self._window.is_open and not (is_same and _user_count(data) > 1):
            self._changes.set(self._single_user_data(), **{path: value})
        elif not is_same:
            yield from self._key_lens_data(path, lens)

    def _key_lens_data(self, path: str, keys: Keys) -> Work[None]:
        if path not in driven_paths(camera_data(self.camera)):
            self._single_user_data()
        channel = lens_channel(self.camera, path)
        yield from self._key(channel.block, [(channel, keys)], self._window)

    def _switch_depth_of_field_on(self, data: Camera) -> Work[None]:
        window = self._window
        if DOF_PATH not in animated_paths(data) and (window.is_open or data.path_resolve(DOF_PATH)):
            self._changes.set(present(data.dof), use_dof=True)
            return
        before, after = (Seam.CUT if seam is Seam.JOIN else seam for seam in (window.before, window.after))
        on = Keys(np.zeros(1), np.ones((1, 1)), np.zeros((1, 1)), np.ones(1, dtype=bool))
        yield from self._key(data, [(Channel(data, DOF_PATH), on)], window._replace(before=before, after=after))

    def _single_user_data(self) -> Camera:
        shared = camera_data(self.camera)
        if _user_count(shared) > 1:
            own = shared.copy()
            self._changes.remove_on_failure(own)
            self._changes.set(self.camera, data=own)
            self.notes.append(f"The camera shared its lens data with another. It now has its own, {own.name!r}.")
        return camera_data(self.camera)

    def _key(self, block: CameraBlock, channels: list[tuple[Channel, Keys]], window: Window) -> Work[None]:
        by_path = {path: list(own) for path, own in groupby(channels, lambda each: each[0].path)}
        keys = {path: Keys.side_by_side([each for _, each in own]) for path, own in by_path.items()}
        indices = {path: [channel.array_index for channel, _ in own] for path, own in by_path.items()}
        with beneath_layers(block, self._changes):
            keyed = {(channel.path, channel.array_index) for channel, _ in channels}
            shown = yield from self._played_by_strips(block, keyed, window)
            spare = self._changes.keys.write(block, keys, window, shown, indices, self._keeps_spare)
        note = f"Your own keys were in the way. They are kept in the action {spare!r}."
        if spare and note not in self.notes:
            self.notes.append(note)

    def _played_by_strips(self, block: CameraBlock, channels: set[tuple[str, int]], window: Window) -> Work[Samples]:
        """Sample what NLA strips play on the frames where new keys in the action would hide them.

        If strips play the whole pose, the action can give way to them beyond its keys. Otherwise it cannot, since
        Blender resets to its default whatever nothing plays.
        """
        animation, scene = block.animation_data, self._scene
        if window.is_open or not (animation and animation.nla_tracks):
            return {}
        frames, curves = _shown_frames(scene), [curve for curve in active_curves(block) if curve.keyframe_points]
        can_give_way = not curves or animation.action_extrapolation == "NOTHING"
        gives_way = isinstance(block, Object) and can_give_way and channels <= strip_channels(block)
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
