"""Export: the level file and, where shots are solved, the cut list with its cameras."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import CamOnError
from ...files import check_writable, write_together
from ...geometry.rotations import nearest_rotation
from ...json_files import refuse_newer, to_bytes
from ...levels import cut_list
from ...levels.cut_list import Cut, FilmedCamera
from ...levels.level_file import SUFFIX, axes_named, level_bytes, validate
from ...levels.model import VERSION
from ...levels.problem import Problem
from ...progress import Work, portion
from ...records import Invalid, rounded
from .. import store
from ..blend_files import resolved
from ..formats import stamp
from ..matrices import to_array
from ..render_graph import render_graph
from ..units import frame_rate, metres_per_unit
from .checking import NO_LEVEL, read_and_check, store_problems
from .poses import pose_of, render_aspect
from .reading import Reading


def export(view_layer: Any, path: str | Path, axes_name: str) -> Work[list[Problem]]:
    """Returns the warnings. An error is listed in the panel too, and nothing is written."""
    scene, target, axes = view_layer.id_data, resolved(path), axes_named(axes_name)
    if not target.name.lower().endswith(".json"):
        raise CamOnError(f"{target.name!r} does not end in {SUFFIX}. Give the name of the file to write.")
    check_writable(target)
    refuse_newer(target, VERSION)
    stem = target.name[: -len(SUFFIX if target.name.lower().endswith(SUFFIX) else ".json")]
    cuts_path, cameras_path = target.with_name(f"{stem}.cuts.json"), target.with_name(f"{stem}.cameras.glb")
    if shots := store.in_order(filter(store.is_shot_ready, scene.camon.shots)):
        refuse_newer(cuts_path, cut_list.VERSION)
    reading, problems = yield from portion(read_for_export(view_layer), 0, 0.7)
    if not (reading.level.cameras or shots):
        raise CamOnError(NO_LEVEL)
    files = {}
    if shots:
        cuts, cameras = yield from portion(_film(view_layer, shots), 0.7, 1)
        listed = cut_list.CutList(cut_list.FORMAT, cut_list.VERSION, cameras_path.name, frame_rate(scene), cuts)
        files = {cameras_path: cut_list.cameras_as_glb(cameras), cuts_path: to_bytes(rounded(listed))}
    write_together(files | {target: level_bytes(reading.level, axes)})
    store_problems(reading, problems)
    reading.layout.settle_ids()
    stamp(scene.camon.level).export_path, scene.camon.level.axes = str(path), axes
    return problems


def read_for_export(view_layer: Any) -> Work[tuple[Reading, list[Problem]]]:
    """The level and its warnings. An error is listed in the panel, and raised."""
    reading, problems = yield from read_and_check(view_layer)
    if errors := [problem for problem in problems if problem.severity == "error"]:
        store_problems(reading, problems)
        more = f" Check Level lists {len(errors) - 1} more." if len(errors) > 1 else ""
        raise CamOnError(f"Nothing was exported. {errors[0].message}{more}")
    try:
        validate(reading.level)
    except Invalid as error:
        raise CamOnError(f"Nothing was exported: {error}. Correct that object.") from error
    return reading, problems


def _film(view_layer: Any, shots: list[Any]) -> Work[tuple[tuple[Cut, ...], list[FilmedCamera]]]:
    """Cameras as they render, with their shake. Time counts from the first shot's first frame."""
    scene, ranges = view_layer.id_data, [store.frame_range(shot) for shot in shots]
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
