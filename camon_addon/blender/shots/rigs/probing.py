"""Measuring a rig by playing it in an emptied scene, with stand-ins on its controls."""

from collections.abc import Callable, Sequence

import numpy as np
from bpy.types import Depsgraph, Object, ViewLayer

from ....core.progress import Work
from ....geometry.arrays import Floats
from ...data.matrices import to_array
from ...properties.access import scene_of
from ...scene.camera import CameraTrack
from ...scene.render_graph import RenderGraph, render_graph
from .controls import Control


class Prober:
    """Plays a camera's rig on some frames."""

    def __init__(self, camera: Object, view_layer: ViewLayer, frames: Sequence[int]) -> None:
        self.camera, self.view_layer, self.frames = camera, view_layer, frames

    def play(self, add_probes: Callable[[RenderGraph], list[Object]]) -> Work[tuple[CameraTrack, Floats]]:
        """Return the camera as it is without CamOn's layer, and the probes' matrices (probes, frames, 4, 4)."""
        scene, rows = scene_of(self.view_layer), []
        track = CameraTrack(self.camera, scene)
        with render_graph(scene, self.view_layer) as graph:
            twin = graph.scene.camera = graph.twin(self.camera, posed=True)
            probes = add_probes(graph)

            def record(depsgraph: Depsgraph) -> None:
                track.record(depsgraph, twin)
                rows.append([to_array(each.evaluated_get(depsgraph).matrix_world) for each in probes])

            with graph.showing_only(set(probes)):
                yield from graph.visit(self.frames, record)
        return track, np.reshape(rows, (len(rows), -1, 4, 4) if probes else (0, 0, 4, 4)).swapaxes(0, 1)

    def matrices(self, *controls: Control) -> Work[Floats]:
        return (yield from self.play(lambda graph: [graph.stand_in(*control) for control in controls]))[1]
