"""The source in each frame of its clips, as it would render."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....core.errors import CamOnError
from ....core.progress import drain
from ....geometry.arrays import Floats, length, transform
from ....impostors import limits
from ....impostors.bounding_points import Copies, bounding_directions, outermost
from ....impostors.clip_timing import Posed, stride_speed, time_clip
from ....impostors.metadata import Clip, Triple
from ....impostors.recipe import ClipRecipe
from ...data.matrices import to_array
from ...data.units import frame_rate
from ...scene.members import main_rig
from ...scene.render_graph import render_graph
from ...scene.surfaces import MeshReader
from ..actions import ActionPlayer
from ..front import character_yaw
from ..job import Source
from ..model_space import footing, model_to_blender, placed_at, turned_by

MARKERS = 400  # for each surface
MOST_MARKED = 200  # surfaces
STRIDE_POSES = 14


class Frame(NamedTuple):
    action: str
    time: float
    to_world: Floats  # from the model's space, carried along by root motion
    hull: Floats


class Poser:
    def __init__(
        self, source: Source, scene: Any, members: Sequence[Any], root: Any, metres: float, view_axes: Floats
    ) -> None:
        """Its hulls bound the model in those views only."""
        self._source, self._scene, self._members, self._root, self._metres = source, scene, members, root, metres
        self._directions, self._label = bounding_directions(view_axes), repr(source.label)
        limits.TRIANGLES.check(f"Once subdivided, {self._label}", sum(map(_subdivided_triangles, members)))
        self._rig, self._action = main_rig(members), ""
        self._player = ActionPlayer(members) if any(clip.action for clip in source.recipe.clips) else None
        self.yaws: list[float | None] = []  # of the front in each clip, or None where -Y had to be assumed
        self.materials: set[Any] = set()  # of all that has been seen to render

    def survey(self) -> tuple[tuple[Clip, ...], list[Frame]]:
        recipe, now, fps = self._source.recipe, self._scene.frame_current_final, frame_rate(self._scene)
        clips, frames = [], []
        for clip in recipe.clips or [ClipRecipe("Still", "", now, now)]:
            self._take(clip.action)
            to_world, ends = self._read(sorted({clip.start, clip.end}), None)
            first, timing = ends[0], time_clip(clip, ends[0], ends[-1])
            is_noticeable = length(timing.travel) > 1e-3 * length(np.ptp(first.hull, axis=0))
            travel = timing.travel * is_noticeable * recipe.removes_root_motion
            is_on_the_spot, period = timing.loops and not is_noticeable, timing.step * len(timing.times)
            strides = (clip.start + period * np.arange(STRIDE_POSES) / STRIDE_POSES).tolist() * is_on_the_spot
            poses = self._read(timing.times.tolist() + strides, to_world)[1] if len(timing.times) > 1 else [first]
            poses, strides = poses[: len(timing.times)], poses[len(timing.times) :]
            poses = [pose.moved(-share * travel) for pose, share in zip(poses, timing.shares, strict=True)]
            count, rate = len(poses), fps / timing.step
            speed = float(length(travel)) * rate / max(count - (not timing.loops), 1)
            speed = speed or stride_speed(strides, period / STRIDE_POSES / fps)
            clips.append(Clip(clip.name, len(frames), count, rate, timing.loops, Triple(*travel), speed))
            for time, pose, share in zip(timing.times.tolist(), poses, timing.shares, strict=True):
                frames.append(Frame(clip.action, time, to_world @ placed_at(share * travel), pose.hull))
        return tuple(clips), frames

    def show(self, frame: Frame) -> None:
        self._take(frame.action)
        self._scene.frame_current, self._scene.frame_subframe = int(frame.time // 1), frame.time % 1

    def _take(self, name: str) -> None:
        if self._player is None or name == self._action:
            return
        action = next(action for action in bpy.data.actions if action.name_full == name)
        if not self._player.play(action):
            raise CamOnError(f"The action {action.name!r} animates nothing in {self._label}. Pick another.")
        self._action = name

    def _read(self, times: list[float], to_world: Floats | None) -> tuple[Floats, list[Posed]]:
        """Without a space, it is where the root stands at the first time."""
        poses: list[Posed] = []
        spaces = [] if to_world is None else [to_world]
        with render_graph(self._scene, self._scene.view_layers[0]) as graph:
            stand_in = self._root and graph.stand_in(self._root)

            def visit(depsgraph: Any) -> None:
                origin = placed_at(self._source.origin)
                place = to_array(stand_in.evaluated_get(depsgraph).matrix_world) if stand_in else origin
                if not spaces:
                    self.yaws.append(self._yaw(depsgraph, np.linalg.inv(footing(place))))
                    spaces.append(footing(place) @ turned_by(self.yaws[-1] or 0) @ model_to_blender(self._metres))
                poses.append(self._pose(depsgraph, np.linalg.inv(spaces[0]), place[:3, 3]))

            drain(graph.visit(times, visit))
        return spaces[0], poses

    def _yaw(self, depsgraph: bpy.types.Depsgraph, to_footing: Floats) -> float | None:
        if not self._source.finds_front or self._rig is None:
            return self._source.yaw
        size = float(length(np.ptp(self._pose(depsgraph, to_footing, np.zeros(3)).hull, axis=0)))
        return character_yaw(self._rig, depsgraph, to_footing, size)

    def _pose(self, depsgraph: Any, to_model: Floats, origin: Floats) -> Posed:
        shapes: dict[int, Floats] = {}
        matrices, markers, triangles = defaultdict(list), [], 0
        limits.INSTANCES.check(self._label, sum(1 for _ in depsgraph.object_instances))
        for instance in depsgraph.object_instances:
            obj = instance.object
            if not (instance.show_self and obj.visible_camera and obj.type in ("MESH", "POINTCLOUD", "CURVES")):
                continue
            self.materials |= {slot.material.original for slot in obj.material_slots if slot.material}
            if (key := obj.data.as_pointer()) not in shapes:
                limits.TRIANGLES.check(self._label, triangles := triangles + _triangles(obj))
                shapes[key] = _points(obj)
            if len(points := shapes[key]):
                matrices[key].append(to_model @ to_array(instance.matrix_world))
                if len(markers) < MOST_MARKED:
                    markers.append(transform(matrices[key][-1], points[:: len(points) // MARKERS + 1]))
        if not matrices:
            raise CamOnError(
                f"{self._label} came out empty: it has no surface that renders. Check its render visibility."
            )
        if self._rig and not self._rig.instancers:
            rig = self._rig.armature.evaluated_get(depsgraph)
            tops = [bone for bone in rig.pose.bones if bone.parent is None]
            if top := max(tops, key=lambda bone: len(bone.children_recursive), default=None):
                origin = np.array(rig.matrix_world @ top.head, dtype=float)
        hull = outermost([Copies(shapes[key], np.array(placed)) for key, placed in matrices.items()], self._directions)
        return Posed(hull, np.concatenate(markers), transform(to_model, origin[None])[0])


def _points(obj: Any) -> Floats:
    if obj.type == "CURVES":
        return np.array(obj.bound_box, dtype=float)
    mesh = MeshReader().read(obj)
    return mesh.subset(np.arange(len(mesh.triangles))).vertices.astype(float)


def _triangles(obj: Any) -> int:
    return len(obj.data.loops) - 2 * len(obj.data.polygons) if obj.type == "MESH" else 0


def _subdivided_triangles(obj: Any) -> int:
    """Known without evaluating the object, which is what would take the memory."""
    modifiers = obj.modifiers if obj.type == "MESH" and not obj.hide_render else ()
    levels = sum(m.render_levels for m in modifiers if m.type in ("SUBSURF", "MULTIRES") and m.show_render)
    return 2 * len(obj.data.loops) * 4 ** (levels - 1) if levels else 0
