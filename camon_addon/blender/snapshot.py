"""Reading a stored shot and its scene into plain data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import CamOnError
from ..geometry.arrays import Floats, length
from ..geometry.lens import Lens
from ..geometry.obstacles import Obstacle
from ..geometry.world import World
from ..progress import Work, portion
from ..shots.goals import Stage
from ..shots.guide import Guide, make_guide
from ..shots.model import Fence, Limits, Rail, Shot, Subject
from ..shots.reach import reach_boxes
from . import settings
from .camera import CameraTrack
from .casters import choose_caster
from .guides import placed_volume, rail_points, volume_mesh
from .keyframes import Span
from .matrices import to_array
from .opening import Directions
from .render_graph import render_graph
from .scene_reader import Exceptions, SceneReader
from .store import frame_range, index_of
from .subject_track import Casting
from .units import frame_rate


@dataclass(frozen=True)
class Snapshot:
    shot: Shot
    guide: Guide
    obstacles: list[Obstacle]
    camera: CameraTrack
    focal_length: float | None  # of `shot.lens`, where it is not the camera's own

    def stage(self) -> Stage:
        return Stage(self.shot, self.guide, World(self.obstacles, self.shot.frame_count, choose_caster()))


def take_snapshot(
    stored: Any, camera: Any, view_layer: Any, directions: Directions | None = None, purpose: str = "solve"
) -> Work[Snapshot]:
    """The purpose "new camera" fits the clip range to the subjects, "draw" keeps their meshes, and "measure" reads
    the camera as it is instead of its parent."""
    scene, index = stored.id_data, index_of(stored)
    directions = directions or Directions(Span(*frame_range(stored)))
    frames = range(directions.span.first, directions.span.last + 1)
    castings, guides = [Casting.of(subject) for subject in stored.subjects], _Guides(stored, view_layer)
    reader = SceneReader(view_layer, castings, len(frames), Exceptions.of(stored, camera), draws=purpose == "draw")
    track, subject_rows, shot_rows = CameraTrack(camera, scene), [], []
    with render_graph(scene, view_layer) as graph:
        twin = graph.scene.camera = graph.twin(camera, posed=purpose == "measure")
        stand_ins = [graph.stand_in(obj) for obj in guides.objects]

        def record(depsgraph: Any) -> None:
            animated = depsgraph.scene_eval.camon.shots[index]
            subject_rows.append([settings.subject_values(subject) for subject in animated.subjects])
            shot_rows.append(settings.shot_values(animated))
            reader.record(depsgraph)
            track.record(depsgraph, twin)
            guides.matrices.append([to_array(each.evaluated_get(depsgraph).matrix_world) for each in stand_ins])

        yield from portion(graph.visit(frames, record), 0, 0.9)
        subjects = _subjects(reader, castings, frames, np.array(subject_rows))
        focal = None if purpose == "measure" else _focal_length(stored, track, directions)
        shot = Shot(
            first_frame=frames[0],
            fps=frame_rate(scene),
            subjects=subjects,
            lens=_clipped_for(subjects, track.lens(focal)) if purpose == "new camera" else track.lens(focal),
            motion=settings.motion_of(stored, guides.rail(), focal),
            solver=stored.solver.lower(),
            reactive=settings.reactive_parts(stored),
            seed=stored.seed,
            follow=settings.follow_rules(stored, np.array(shot_rows)),
            group=settings.group_goal(np.array(shot_rows)),
            limits=guides.limits(),
            pins=directions.pins,
            cut=directions.cut,
            may_mirror=stored.may_mirror,
            longest_on_front=stored.static_pick == "LONGEST",
        )
        guide = make_guide(shot)
        reach = reach_boxes(shot, guide) + (purpose == "draw") * 5 * guide.scale * np.array([[-1], [1]])
        yield from portion(graph.visit(frames[-1:], lambda graph: reader.read_scenery(graph, reach)), 0.9, 0.95)
    return Snapshot(shot, guide, (yield from portion(reader.obstacles(reach), 0.95, 1)), track, focal)


class _Guides:
    """The shot's volumes and then its curve, with their matrices on each frame."""

    def __init__(self, stored: Any, view_layer: Any) -> None:
        self._stored = stored
        self._meshes = [volume_mesh(limit.volume, view_layer) for limit in stored.volume_limits]
        self._rail = rail_points(stored.curve) if stored.motion == "CURVE" else None
        self.objects = [limit.volume for limit in stored.volume_limits] + [stored.curve] * bool(self._rail)
        self.matrices: list[list[Floats]] = []

    def rail(self) -> Rail | None:
        return self._rail and Rail(*self._rail, np.array(self.matrices)[:, -1], self._stored.end_to_end)

    def limits(self) -> Limits:
        stored, matrices = self._stored, np.array(self.matrices)
        fences = tuple(
            Fence(placed_volume(limit.volume.name, self._meshes[index], matrices[:, index]), limit.mode == "INSIDE")
            for index, limit in enumerate(stored.volume_limits)
        )
        lowest = stored.min_height if stored.use_min_height else None
        return Limits(lowest, stored.max_height if stored.use_max_height else None, fences)


def _subjects(reader: SceneReader, castings: list[Casting], frames: range, rows: Floats) -> tuple[Subject, ...]:
    if not rows[..., 0].any():
        raise CamOnError("Every subject has a weight of zero. Give one of them a weight.")
    rows[..., 0] /= rows[..., 0].max()  # subjects' weights only compare them with each other
    bodies = [track.finish(frames[0], frames[-1]) for track in reader.subjects]
    return tuple(
        Subject(casting.name, **body._asdict(), **settings.subject_goals(rows[:, index]))
        for index, (casting, body) in enumerate(zip(castings, bodies, strict=True))
    )


def _focal_length(stored: Any, track: CameraTrack, directions: Directions) -> float | None:
    if directions.zoom is None:
        return settings.focal_length(stored)
    matched = float(np.float32(directions.zoom / track.lens(1.0).zoom[0, 1]))
    return float(np.clip(matched, stored.lens_min, stored.lens_max)) if stored.use_zoom else round(matched, 3)


def _clipped_for(subjects: tuple[Subject, ...], lens: Lens) -> Lens:
    sizes = [float(length(np.ptp(subject.outline, axis=1)).max()) for subject in subjects]
    near, far = min(0.04 * min(sizes), max(0.1, 0.001 * min(sizes))), max(1000.0, 200 * max(sizes))
    return replace(lens, near=np.full_like(lens.near, np.float32(near)), far=np.full_like(lens.far, np.float32(far)))
