"""Reading solved shots for the cut list: their cuts, and their cameras frame by frame."""

import math
from typing import TypeVar

import numpy as np
from bpy.types import Depsgraph, Object, Scene, ViewLayer

from ...core.progress import Work
from ...core.records import rounded
from ...geometry.arrays import Floats
from ...geometry.rotations import nearest_rotation
from ...levels.cut_list import FORMAT, VERSION, Cut, CutList, FilmedCamera
from ...levels.level_file import scaled
from ...levels.model import Pose
from ..data.matrices import to_array
from ..data.narrowing import camera_data, present
from ..data.units import frame_rate, metres_per_unit
from ..properties import shot_queries
from ..properties.access import scene_of
from ..properties.shot import CamOnShot
from ..properties.stored_report import stored_report
from ..scene.render_graph import render_graph
from .poses import pose_of, render_aspect

Value = TypeVar("Value")


def read_cuts(view_layer: ViewLayer, shots: list[CamOnShot]) -> Work[tuple[CutList, list[FilmedCamera]]]:
    """Return the cuts, and the cameras as they render, with shake. Time counts from the first shot's first frame."""
    scene, ranges = scene_of(shots[0]), [shot_queries.frame_range(shot) for shot in shots]
    frames = range(ranges[0][0], max(last for _, last in ranges) + 1)
    aspect, metres, fps = render_aspect(scene), metres_per_unit(scene), frame_rate(scene)
    tracks: dict[Object, list[tuple[Floats, Pose]]] = {present(shot.camera): [] for shot in shots}
    with render_graph(scene, view_layer) as graph:
        stand_ins = {camera: graph.stand_in(camera) for camera in tracks}

        def record(depsgraph: Depsgraph) -> None:
            for camera, track in tracks.items():
                matrix = to_array(stand_ins[camera].evaluated_get(depsgraph).matrix_world)
                data = camera_data(camera.evaluated_get(depsgraph))
                pose = pose_of(matrix, data, data.lens, data.ortho_scale, aspect)
                track.append((matrix, scaled(pose, metres)))

        yield from graph.visit(frames, record)
    cameras, cuts, times = [], [], np.arange(len(frames)) / fps
    for camera, track in tracks.items():
        matrices, data = np.array([matrix for matrix, _ in track]), camera_data(camera)
        poses = metres * matrices[:, :3, 3], nearest_rotation(matrices[:, :3, :3])
        near, far = metres * data.clip_start, metres * data.clip_end
        cameras.append(FilmedCamera(camera.name, times, *poses, math.radians(track[0][1].vertical_fov), near, far))
    for shot, (first, last) in zip(shots, ranges, strict=True):
        camera, start, end = present(shot.camera), first - frames.start, last + 1 - frames.start
        poses, report = tuple(pose for _, pose in tracks[camera][start:end]), stored_report(shot)
        jumps = tuple(frame - first for frame in (report.cuts if report else ()) if first < frame <= last)
        views = _brief(tuple(pose.vertical_fov for pose in poses)), _brief(poses), jumps
        cuts.append(Cut(shot.name, camera.name, start / fps, end / fps, *views, camera_data(camera).type == "ORTHO"))
    return rounded(CutList(FORMAT, VERSION, "", fps, tuple(cuts), (frames.start - scene.frame_start) / fps)), cameras


def solved_shots(scene: Scene) -> list[CamOnShot]:
    return shot_queries.in_order(shot_queries.ready_shots(scene))


def _brief(values: tuple[Value, ...]) -> tuple[Value, ...]:
    return values if len(set(values)) > 1 else values[:1]
