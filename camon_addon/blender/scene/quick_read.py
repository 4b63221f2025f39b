"""A quick look at characters, cameras and guides on some frames, without reading any scenery."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object, Scene, ViewLayer

from ...core.progress import Work
from ...geometry.arrays import Floats
from ..data.matrices import to_array
from ..data.narrowing import instance_of
from .camera import CameraTrack
from .characters.subject_track import Body, SubjectSource
from .reader import SceneReader
from .render_graph import render_graph


class QuickReading(NamedTuple):
    """What was read of the subjects, the cameras and the other objects."""

    bodies: list[Body]
    cameras: list[CameraTrack]
    matrices: list[Floats]


def read_quickly(
    view_layer: ViewLayer,
    frames: Sequence[int],
    sources: Sequence[SubjectSource] = (),
    cameras: Sequence[Object] = (),
    objects: Sequence[Object] = (),
) -> Work[QuickReading]:
    scene = instance_of(Scene, view_layer.id_data)
    reader = SceneReader(view_layer, list(sources), len(frames), None)
    tracks = [CameraTrack(camera, scene) for camera in cameras]
    matrices: list[list[Floats]] = [[] for _ in objects]
    with render_graph(scene, view_layer) as graph:
        twins, stand_ins = [graph.twin(c, posed=True) for c in cameras], [graph.stand_in(obj) for obj in objects]

        def record(depsgraph: Depsgraph) -> None:
            if sources:
                reader.record(depsgraph)
            for track, twin in zip(tracks, twins, strict=True):
                track.record(depsgraph, twin)
            for rows, stand_in in zip(matrices, stand_ins, strict=True):
                rows.append(to_array(stand_in.evaluated_get(depsgraph).matrix_world))

        yield from graph.visit(frames, record)
    bodies = [track.finish(min(frames), max(frames)) for track in reader.subjects]
    return QuickReading(bodies, tracks, [np.array(rows) for rows in matrices])
