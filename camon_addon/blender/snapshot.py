"""Reading a stored shot and its scene into plain data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import CamOnError
from ..geometry.arrays import Floats, length
from ..geometry.lens import Lens
from ..geometry.obstacles import Obstacle
from ..progress import Work, portion
from ..shots.channels import Mount
from ..shots.guide import Guide, make_guide, reach_boxes
from ..shots.model import Motion, ReactiveParts, Shot, Subject
from .camera import CameraTrack
from .render_graph import render_graph
from .scene_reader import SceneReader
from .store import frame_range, index_of

LONGEST_SHOT = 100_000


@dataclass(frozen=True)
class Snapshot:
    shot: Shot
    guide: Guide
    obstacles: list[Obstacle]
    mount: Mount
    parent_correction: Floats | None


def take_snapshot(settings: Any, camera: Any, view_layer: Any, fit_clipping: bool = False) -> Work[Snapshot]:
    """With `fit_clipping`, the snapshot's clip range suits the subjects instead of being the camera's."""
    scene, index = settings.id_data, index_of(settings)
    first, last = _checked_range(settings)
    frames, fps = range(first, last + 1), scene.render.fps / scene.render.fps_base
    reader, camera_track = SceneReader(settings, camera, view_layer, len(frames), fps), CameraTrack(camera, scene)
    with render_graph(scene, view_layer, camera) as graph:

        def record(depsgraph: Any) -> None:
            reader.record(depsgraph, depsgraph.scene_eval.camon.shots[index])
            camera_track.record(depsgraph, graph.scene.camera)

        yield from portion(graph.visit(frames, record), 0, 0.9)
        subjects = _weighed([track.finish(first, last) for track in reader.subjects])
        lens = _clipped_for(subjects, camera_track.lens()) if fit_clipping else camera_track.lens()
        shot = Shot(
            first, fps, subjects, lens, _motion(settings), settings.solver.lower(), _parts(settings), settings.seed
        )
        guide = make_guide(shot)
        reach = reach_boxes(shot, guide)
        yield from portion(graph.visit([last], lambda depsgraph: reader.read_scenery(depsgraph, reach)), 0.9, 0.95)
    obstacles = yield from portion(reader.obstacles(reach), 0.95, 1)
    return Snapshot(shot, guide, obstacles, *camera_track.mount(first, last))


def _checked_range(settings: Any) -> tuple[int, int]:
    first, last = frame_range(settings)
    if last < first:
        raise CamOnError(f"The frame range {first}–{last} is empty. Put its end after its start.")
    if last - first >= LONGEST_SHOT:
        raise CamOnError(f"The frame range {first}–{last} is over {LONGEST_SHOT:,} frames long. Split it into shots.")
    return first, last


def _weighed(subjects: list[Subject]) -> tuple[Subject, ...]:
    """Subjects' weights only compare them with each other."""
    greatest = max(subject.weight.max() for subject in subjects)
    if greatest == 0:
        raise CamOnError("Every subject has a weight of zero. Give one of them a weight.")
    return tuple(replace(subject, weight=subject.weight / greatest) for subject in subjects)


def _clipped_for(subjects: tuple[Subject, ...], lens: Lens) -> Lens:
    sizes = [float(length(np.ptp(subject.outline, axis=1)).max()) for subject in subjects]
    near, far = min(0.04 * min(sizes), max(0.1, 0.001 * min(sizes))), max(1000.0, 200 * max(sizes))
    return replace(lens, near=np.full_like(lens.near, np.float32(near)), far=np.full_like(lens.far, np.float32(far)))


def _motion(settings: Any) -> Motion:
    return Motion(
        top_speed=settings.top_speed if settings.use_top_speed else None,
        top_turn_rate=settings.top_turn_rate if settings.use_top_turn_rate else None,
        clearance=settings.clearance if settings.use_clearance else None,
        smoothness=settings.smoothness,
        avoid_obstacles=settings.avoid_obstacles,
    )


def _parts(settings: Any) -> ReactiveParts:
    return ReactiveParts(
        potential_field=settings.use_potential_field,
        global_search=settings.use_global_search,
        roadmap=settings.use_roadmap,
        frame_coherence=settings.frame_coherence,
        jump_below=settings.jump_below,
    )
