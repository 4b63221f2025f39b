"""What Blender itself says about a solved camera, without any of the add-on's geometry."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from camon_addon.blender.data.keys.animation import active_curves
from camon_addon.shots.goals import PICTURE_GOALS


@dataclass
class Footage:
    """The camera's poses and the subject's place on screen, sampled over the scene's range."""

    poses: np.ndarray
    screen: np.ndarray  # (times, vertices, 3): x, y and depth
    centres: np.ndarray
    crossings: int
    rate: float

    @property
    def eyes(self):
        return self.poses[:, :3, 3]

    @property
    def sizes(self):
        return np.ptp(self.screen[..., :2], axis=1).max(axis=1)

    @property
    def places(self):
        return (self.screen[..., :2].min(axis=1) + self.screen[..., :2].max(axis=1)) / 2

    @property
    def framed(self):
        return ((self.screen[..., :2] > 0) & (self.screen[..., :2] < 1) & (self.screen[..., 2:] > 0)).all()

    @property
    def speeds(self):
        return np.linalg.norm(np.diff(self.eyes, axis=0), axis=1) * self.rate

    @property
    def turns(self):
        """Degrees from each sample to the next."""
        chords = np.linalg.norm(np.diff(self.poses[:, :3, :3], axis=0), axis=(1, 2))
        return np.degrees(2 * np.arcsin((chords / 8**0.5).clip(max=1)))

    @property
    def azimuths(self):
        offsets = self.eyes - self.centres
        return np.degrees(np.arctan2(offsets[:, 0], -offsets[:, 1]))


def watch(subject=None, step=1.0, vertices=slice(None)):
    scene = bpy.context.scene
    poses, screen, centres, crossings = [], [], [], 0
    for time in np.arange(scene.frame_start, scene.frame_end + step / 2, step):
        scene.frame_set(int(time // 1), subframe=float(time % 1))
        graph = bpy.context.evaluated_depsgraph_get()
        camera = scene.camera.evaluated_get(graph)
        poses.append(np.array(camera.matrix_world.normalized(), dtype=float))
        if len(poses) > 1 and (move := Vector(poses[-1][:3, 3] - poses[-2][:3, 3])).length > 1e-7:
            crossings += scene.ray_cast(graph, poses[-2][:3, 3], move.normalized(), distance=move.length)[0]
        if subject:
            points = world_vertices(subject, graph)[vertices]
            screen.append([world_to_camera_view(scene, camera, point)[:] for point in points])
            centres.append(np.mean([point[:] for point in points], axis=0))
    return Footage(np.array(poses), np.array(screen), np.array(centres), crossings, scene.render.fps / step)


def world_vertices(mesh_object, graph):
    for instance in graph.object_instances:
        if instance.object.original == mesh_object:
            return [instance.matrix_world @ vertex.co for vertex in instance.object.data.vertices]
    raise AssertionError(f"{mesh_object.name} is not in the scene")


def keys_of(block):
    return {
        (curve.data_path, curve.array_index): [tuple(key.co) for key in curve.keyframe_points]
        for curve in active_curves(block)
    }


def inventory():
    """Everything that a failed or cancelled solve must leave alone."""
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    kinds = ("objects", "cameras", "actions", "scenes", "images", "meshes")
    return {
        **{kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds},
        "keys": {obj.name: keys_of(obj) for obj in scene.objects},
        "poses": {obj.name: [row[:] for row in obj.matrix_basis] for obj in scene.objects},
        "scene": (scene.frame_current, scene.render.engine, scene.camera, len(scene.camon.shots)),
    }


def without_picture_goals(shot):
    for kind in PICTURE_GOALS:
        setattr(shot, kind.switch, False)
    return shot


def causes(report):
    return " | ".join(map(str, report.weak_stretches))
