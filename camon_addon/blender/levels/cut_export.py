"""Reading solved shots for the cut list: their cuts, and their cameras frame by frame."""

import math

import numpy as np
from bpy.types import Depsgraph, Object, ViewLayer

from ...core.progress import Work
from ...geometry.arrays import Floats
from ...geometry.rotations import nearest_rotation
from ...levels.cut_list import Cut, FilmedCamera
from ..data.matrices import to_array
from ..data.narrowing import camera_data, present
from ..data.units import frame_rate, metres_per_unit
from ..properties import shot_queries
from ..properties.access import scene_of
from ..properties.shot import CamOnShot
from ..scene.render_graph import render_graph
from .poses import pose_of, render_aspect


def read_cuts(view_layer: ViewLayer, shots: list[CamOnShot]) -> Work[tuple[tuple[Cut, ...], list[FilmedCamera]]]:
    """Return the cuts, and the cameras as they render, with shake. Time counts from the first shot's first frame."""
    scene, ranges = scene_of(shots[0]), [shot_queries.frame_range(shot) for shot in shots]
    frames = range(ranges[0][0], max(last for _, last in ranges) + 1)
    aspect, metres, fps = render_aspect(scene), metres_per_unit(scene), frame_rate(scene)
    tracks: dict[Object, list[tuple[Floats, float]]] = {present(shot.camera): [] for shot in shots}
    with render_graph(scene, view_layer) as graph:
        stand_ins = {camera: graph.stand_in(camera) for camera in tracks}

        def record(depsgraph: Depsgraph) -> None:
            for camera, track in tracks.items():
                matrix = to_array(stand_ins[camera].evaluated_get(depsgraph).matrix_world)
                data = camera_data(camera.evaluated_get(depsgraph))
                track.append((matrix, pose_of(matrix, data, data.lens, 1, aspect).vertical_fov))

        yield from graph.visit(frames, record)
    cameras, cuts, times = [], [], np.arange(len(frames)) / fps
    for camera, track in tracks.items():
        matrices, data = np.array([matrix for matrix, _ in track]), camera_data(camera)
        poses = metres * matrices[:, :3, 3], nearest_rotation(matrices[:, :3, :3])
        near, far = metres * data.clip_start, metres * data.clip_end
        cameras.append(FilmedCamera(camera.name, times, *poses, math.radians(track[0][1]), near, far))
    for shot, (first, last) in zip(shots, ranges, strict=True):
        camera, start, end = present(shot.camera), first - frames.start, last + 1 - frames.start
        angles = tuple(angle for _, angle in tracks[camera][start:end])
        cuts.append(Cut(shot.name, camera.name, start / fps, end / fps, angles if len(set(angles)) > 1 else angles[:1]))
    return tuple(cuts), cameras
