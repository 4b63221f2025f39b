"""Posing the source in each frame of its clips, and measuring its shape as it would render."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Mesh, MultiresModifier, Object, Scene, SubsurfModifier

from ....core.errors import CamOnError
from ....core.progress import drain
from ....geometry.arrays import Floats, length, transform
from ....impostors import limits
from ....impostors.bounding_points import InstancedShape, bounding_directions, outermost
from ....impostors.clip_timing import PoseSample, stride_speed, time_clip
from ....impostors.metadata import Clip, Triple
from ....impostors.recipe import ClipRecipe
from ...data.matrices import to_array
from ...data.narrowing import mesh_of, present
from ...data.units import frame_rate
from ...scene.members import main_rig
from ...scene.render_graph import render_graph
from ...scene.surfaces import MeshReader
from ..actions import ActionPlayer
from ..front import character_yaw
from ..job import SourceSpec
from ..model_space import ground_matrix, model_to_blender, translation, z_rotation

MARKERS = 400  # for each surface
MOST_MARKED = 200  # surfaces
STRIDE_POSES = 14


class ClipFrame(NamedTuple):
    """One frame to be baked: how to pose the source, and where its model space then lies."""

    action: str
    time: float
    to_world: Floats  # from the model's space, carried along by root motion
    hull: Floats


class Poser:
    """Chooses the frames of a source's clips, and poses it in them. Their hulls hold for the given views only."""

    def __init__(
        self,
        source: SourceSpec,
        scene: Scene,
        members: Sequence[Object],
        root: Object | None,
        metres: float,
        views: Floats,
    ) -> None:
        self._source, self._scene, self._members, self._root, self._metres = source, scene, members, root, metres
        self._directions, self._label = bounding_directions(views), repr(source.label)
        limits.TRIANGLES.check(f"Once subdivided, {self._label}", sum(map(_subdivided_triangles, members)))
        self._rig, self._action = main_rig(members), ""
        self._player = ActionPlayer(members) if any(clip.action for clip in source.recipe.clips) else None
        self.yaws: list[float | None] = []  # of the front in each clip, or None where -Y had to be assumed
        self.materials: set[Material] = set()  # of everything that renders in any frame

    def survey(self) -> tuple[tuple[Clip, ...], list[ClipFrame]]:
        """Play each clip, and return the clips' metadata and all the frames to be baked."""
        recipe, now, fps = self._source.recipe, self._scene.frame_current_final, frame_rate(self._scene)
        clips, frames = [], []
        for clip in recipe.clips or [ClipRecipe("Still", "", now, now)]:
            self._play(clip.action)
            to_world, ends = self._read(sorted({clip.start, clip.end}), None)
            first, timing = ends[0], time_clip(clip, ends[0], ends[-1])
            is_noticeable = length(timing.travel) > 1e-3 * length(np.ptp(first.hull, axis=0))
            travel = timing.travel * is_noticeable * recipe.removes_root_motion
            is_on_the_spot, period = timing.loops and not is_noticeable, timing.step * len(timing.times)
            strides = (clip.start + period * np.arange(STRIDE_POSES if is_on_the_spot else 0) / STRIDE_POSES).tolist()
            poses = self._read(timing.times.tolist() + strides, to_world)[1] if len(timing.times) > 1 else [first]
            poses, strides = poses[: len(timing.times)], poses[len(timing.times) :]
            poses = [pose.moved(-share * travel) for pose, share in zip(poses, timing.shares, strict=True)]
            count, rate = len(poses), fps / timing.step
            speed = float(length(travel)) * rate / max(count if timing.loops else count - 1, 1)
            speed = speed or stride_speed(strides, period / STRIDE_POSES / fps)
            clips.append(Clip(clip.name, len(frames), count, rate, timing.loops, Triple(*travel), speed))
            for time, pose, share in zip(timing.times.tolist(), poses, timing.shares, strict=True):
                frames.append(ClipFrame(clip.action, time, to_world @ translation(share * travel), pose.hull))
        return tuple(clips), frames

    def show(self, frame: ClipFrame) -> None:
        self._play(frame.action)
        self._scene.frame_current, self._scene.frame_subframe = int(frame.time // 1), frame.time % 1

    def _play(self, name: str) -> None:
        if self._player is None or name == self._action:
            return
        action = next(action for action in bpy.data.actions if action.name_full == name)
        if not self._player.play(action):
            raise CamOnError(f"The action {action.name!r} animates nothing in {self._label}. Pick another.")
        self._action = name

    def _read(self, times: list[float], to_world: Floats | None) -> tuple[Floats, list[PoseSample]]:
        """Sample the poses at these times. Without `to_world`, model space is where the root stands at the first."""
        poses: list[PoseSample] = []
        spaces = [] if to_world is None else [to_world]
        with render_graph(self._scene, self._scene.view_layers[0]) as graph:
            stand_in = graph.stand_in(self._root) if self._root else None

            def visit(depsgraph: Depsgraph) -> None:
                origin = translation(self._source.origin)
                place = to_array(stand_in.evaluated_get(depsgraph).matrix_world) if stand_in else origin
                if not spaces:
                    self.yaws.append(self._yaw(depsgraph, np.linalg.inv(ground_matrix(place))))
                    spaces.append(
                        ground_matrix(place) @ z_rotation(self.yaws[-1] or 0) @ model_to_blender(self._metres)
                    )
                poses.append(self._pose(depsgraph, np.linalg.inv(spaces[0]), place[:3, 3]))

            drain(graph.visit(times, visit))
        return spaces[0], poses

    def _yaw(self, depsgraph: Depsgraph, to_ground: Floats) -> float | None:
        if not self._source.detects_front or self._rig is None:
            return self._source.yaw
        size = float(length(np.ptp(self._pose(depsgraph, to_ground, np.zeros(3)).hull, axis=0)))
        return character_yaw(self._rig, depsgraph, to_ground, size)

    def _pose(self, depsgraph: Depsgraph, to_model: Floats, origin: Floats) -> PoseSample:
        shapes: dict[int, Floats] = {}
        matrices, markers, triangles = defaultdict(list), [], 0
        limits.INSTANCES.check(self._label, sum(1 for _ in depsgraph.object_instances))
        for instance in depsgraph.object_instances:
            obj = present(instance.object)
            if not (instance.show_self and obj.visible_camera and obj.type in ("MESH", "POINTCLOUD", "CURVES")):
                continue
            self.materials |= {present(slot.material.original) for slot in obj.material_slots if slot.material}
            if (key := present(obj.data).as_pointer()) not in shapes:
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
            tops = [bone for bone in present(rig.pose).bones if bone.parent is None]
            if top := max(tops, key=lambda bone: len(bone.children_recursive), default=None):
                origin = np.array(rig.matrix_world @ top.head, dtype=float)
        hull = outermost(
            [InstancedShape(shapes[key], np.array(placed)) for key, placed in matrices.items()], self._directions
        )
        return PoseSample(hull, np.concatenate(markers), transform(to_model, origin[None])[0])


def _points(obj: Object) -> Floats:
    if obj.type == "CURVES":
        return np.array(obj.bound_box, dtype=float)
    mesh = MeshReader().read(obj)
    return mesh.subset(np.arange(len(mesh.triangles))).vertices.astype(float)


def _triangles(obj: Object) -> int:
    return len(obj.data.loops) - 2 * len(obj.data.polygons) if isinstance(obj.data, Mesh) else 0


def _subdivided_triangles(obj: Object) -> int:
    """Count the triangles after subdivision without evaluating the object, which would take the memory."""
    modifiers = obj.modifiers if obj.type == "MESH" and not obj.hide_render else ()
    levels = sum(
        m.render_levels for m in modifiers if isinstance(m, SubsurfModifier | MultiresModifier) and m.show_render
    )
    return 2 * len(mesh_of(obj).loops) * 4 ** (levels - 1) if levels else 0
