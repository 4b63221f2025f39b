"""Solved shots as cuts, and their cameras frame by frame."""

import math
from typing import Any

import numpy as np

from ...core.progress import Work
from ...geometry.rotations import nearest_rotation
from ...levels.cut_list import Cut, FilmedCamera
from ..data.matrices import to_array
from ..data.units import frame_rate, metres_per_unit
from ..properties import shot_queries
from ..scene.render_graph import render_graph
from .poses import pose_of, render_aspect


def film(view_layer: Any, shots: list[Any]) -> Work[tuple[tuple[Cut, ...], list[FilmedCamera]]]:
    """Cameras as they render, with their shake. Time counts from the first shot's first frame."""
    scene, ranges = view_layer.id_data, [shot_queries.frame_range(shot) for shot in shots]
    frames = range(ranges[0][0], max(last for _, last in ranges) + 1)
    aspect, metres, fps = render_aspect(scene), metres_per_unit(scene), frame_rate(scene)
    tracks: dict[Any, list[Any]] = {shot.camera: [] for shot in shots}
    with render_graph(scene, view_layer) as graph:
        stand_ins = {camera: graph.stand_in(camera) for camera in tracks}

        def record(depsgraph: Any) -> None:
            for camera, track in tracks.items():
                matrix, data = (
                    to_array(stand_ins[camera].evaluated_get(depsgraph).matrix_world),
                    camera.evaluated_get(depsgraph).data,
                )
                track.append((matrix, pose_of(matrix, data, data.lens, 1, aspect).vertical_fov))

        yield from graph.visit(frames, record)
    cameras = []
    for camera, track in tracks.items():
        matrices, clip = np.array([matrix for matrix, _ in track]), (camera.data.clip_start, camera.data.clip_end)
        poses = metres * matrices[:, :3, 3], nearest_rotation(matrices[:, :3, :3])
        cameras.append(
            FilmedCamera(
                camera.name,
                np.arange(len(frames)) / fps,
                *poses,
                math.radians(track[0][1]),
                *(metres * end for end in clip),
            )
        )
    cuts = []
    for shot, (first, last) in zip(shots, ranges, strict=True):
        start, end = first - frames.start, last + 1 - frames.start
        angles = tuple(angle for _, angle in tracks[shot.camera][start:end])
        cuts.append(
            Cut(shot.name, shot.camera.name, start / fps, end / fps, angles if len(set(angles)) > 1 else angles[:1])
        )
    return tuple(cuts), cameras
