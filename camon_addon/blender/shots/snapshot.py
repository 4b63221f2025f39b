"""Reading a stored shot and its scene into plain data."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from bpy.types import Depsgraph, Object, ViewLayer

from ...core.errors import CamOnError
from ...core.progress import Progress, Work, portion
from ...geometry.arrays import Floats, length
from ...geometry.lens import Lens
from ...geometry.meshes import overlap
from ...geometry.rays.obstacles import Obstacle, PlacedMesh, still_chunks
from ...geometry.rays.tree_cache import Trees
from ...geometry.rays.world import World
from ...shots.framing_guide import Guide, make_guide
from ...shots.goals import SHOT_GOALS, SUBJECT_GOALS
from ...shots.lens_fitting import asks_for_size, fitting_factor, with_fitting_scale
from ...shots.model import CameraCurve, Fence, Limits, Motion, Shot, Subject
from ...shots.motions import MOTIONS
from ...shots.reach import reach_boxes
from ...shots.scene import ShotScene
from ...shots.solvers import SOLVERS
from ..data.keys.keyframes import Span
from ..data.matrices import to_array
from ..data.narrowing import present
from ..data.units import frame_rate
from ..properties.access import scene_of, scene_settings
from ..properties.shot import CamOnShot
from ..properties.shot_queries import frame_range, index_of
from ..scene import limits
from ..scene.camera import CameraTrack
from ..scene.characters.bystanders import bystanders_within
from ..scene.characters.subject_track import Body, SubjectSource
from ..scene.motion_reading import SceneMotion, read_motion
from ..scene.obstacle_rules import ObstacleExceptions
from ..scene.reader import SceneReader
from ..scene.render_graph import render_graph
from ..scene.still_scenery import read_scenery
from . import settings
from .directions import Directions
from .guides import placed_volume, rail_points, volume_mesh

TRIAL_LENS = 35.0  # millimetres


class Purpose(Enum):
    """What a snapshot is taken for, which decides what is read."""

    SOLVE = auto()
    NEW_CAMERA = auto()  # the clip range is fitted to the subjects
    DRAW = auto()  # the subjects' meshes and more of the scenery are kept
    MEASURE = auto()  # the camera is read as it is, instead of its parent
    COVER = auto()  # the subjects' upper bodies and heads are read too


@dataclass(frozen=True)
class Snapshot:
    """A shot and its scene as arrays, which no later edit in Blender changes."""

    shot: Shot
    guide: Guide
    obstacles: list[Obstacle]
    trees: Trees
    camera: CameraTrack
    lens_setting: float | None  # the focal length or orthographic scale of `shot.lens`, unless it is the camera's own
    reach: Floats  # the boxes within which the scenery was read
    closer_parts: list[dict[str, Body]]

    def shot_scene(self) -> ShotScene:
        return ShotScene(
            self.shot, self.guide, World(self.obstacles, self.shot.frame_count, self.trees.caster, self.trees)
        )


def take_snapshot(
    stored: CamOnShot,
    camera: Object,
    view_layer: ViewLayer,
    directions: Directions | None = None,
    purpose: Purpose = Purpose.SOLVE,
) -> Work[Snapshot]:
    scene = scene_of(stored)
    directions = directions or Directions(Span(*frame_range(stored)))
    frames = directions.span.frames
    sources, guides = [SubjectSource.of(subject) for subject in stored.subjects], _Guides(stored, view_layer)
    if purpose is Purpose.COVER:
        sources = [source._replace(closer_parts=("UPPER", "HEAD")) for source in sources]
    limits.SUBJECTS.check("The shot", len(sources))
    limits.SUBJECT_FRAMES.check("The shot", len(sources) * len(frames))
    reader = SceneReader(
        view_layer, sources, len(frames), ObstacleExceptions.of(stored, camera), purpose is Purpose.DRAW
    )
    track = CameraTrack(camera, scene)
    reading = _read_settings(stored, view_layer, frames, track, guides, purpose is Purpose.MEASURE)
    subject_rows, shot_rows = yield from portion(reading, 0, 0.05)
    with render_graph(scene, view_layer) as graph:
        graph.scene.camera = graph.twin(camera, posed=purpose is Purpose.MEASURE)
        cast = yield from portion(read_motion(graph, reader, frames), 0.05, 0.9)
        subjects = tuple(
            Subject(source.name, weight=np.ones(0), goals={}, **body._asdict())
            for source, body in zip(sources, cast.bodies, strict=True)
        )
        read = Shot(
            first_frame=frames[0],
            fps=frame_rate(scene),
            subjects=subjects,
            lens=_clipped_for(subjects, track.lens()) if purpose is Purpose.NEW_CAMERA else track.lens(),
            motion=Motion(MOTIONS[stored.motion], rail=guides.rail()),
            solver=SOLVERS[stored.solver],
            reactive=settings.reactive_parts(stored),
            seed=stored.seed,
            follow=settings.follow_rules(stored, shot_rows),
            goals={},
            limits=Limits(fences=guides.fences()),
        )
        keeps_lens = purpose is Purpose.MEASURE
        shot, focal = shot_with_settings(read, track, stored, subject_rows, shot_rows, directions, keeps_lens)
        guide, still = make_guide(shot), {}
        reach = reach_boxes(shot, guide)
        if purpose is Purpose.DRAW:  # a thumbnail shows the background too
            reach = reach + 5 * guide.scale * np.array([[-1], [1]])

        def read_still(depsgraph: Depsgraph) -> None:
            rules = reader.opacity_if_still, reader.transparency_of
            still.update(read_scenery(depsgraph, reach, *rules, on_read=reader.note_still))

        yield from portion(graph.visit(frames[-1:], read_still), 0.9, 0.95)
    obstacles = yield from portion(_obstacles(cast, still, reach), 0.95, 1)
    notes = reader.materials.notes()
    if scene.render.use_border:
        notes.append("The shot is framed for the whole picture, of which Render Region shows only a part.")
    bystanders = bystanders_within(reach, cast.heads, reader.still_heads.paths(1), len(frames))
    shot = replace(shot, bystanders=bystanders, notes=tuple(notes))
    return Snapshot(shot, guide, obstacles, cast.trees, track, focal, reach, cast.closer_parts)


def shot_with_settings(
    read: Shot,
    track: CameraTrack,
    stored: CamOnShot,
    subject_rows: settings.Records,
    shot_rows: settings.Records,
    directions: Directions,
    keeps_lens: bool = False,
) -> tuple[Shot, float | None]:
    """Join what was read of the scene with the stored settings. Also returns the `Snapshot.lens_setting`."""
    is_orthographic = read.lens.parallel_depth is not None
    focal = None if keeps_lens or is_orthographic else _focal_length(stored, track, directions)
    motion = replace(settings.motion_of(stored, directions.rail or read.motion.rail, focal), leader=directions.leader)
    shot = replace(
        read,
        subjects=_with_goals(read.subjects, subject_rows),
        lens=replace(read.lens, zoom=track.lens(focal).zoom),
        motion=replace(motion, kind=MOTIONS["CURVE"]) if directions.rail else motion,
        seed=stored.seed,
        follow=settings.follow_rules(stored, shot_rows),
        goals=settings.goal_values(shot_rows, SHOT_GOALS),
        limits=Limits(*settings.height_limits(stored), read.limits.fences),
        pins=directions.pins,
        cut=directions.cut,
        holds=directions.holds,
        lets_enter=directions.lets_enter,
        lets_leave=directions.lets_leave,
        may_mirror=stored.may_mirror,
        longest_on_front=stored.static_pick == "LONGEST",
        focal_length=(focal or track.frames[0].lens_setting) if stored.use_zoom or stored.opening == "CUT" else None,
        rough=directions.rough,
    )
    if is_orthographic:
        shot = replace(shot, focal_length=None)
        return (shot, None) if keeps_lens or not asks_for_size(shot) else _with_fitting_scale(shot, track)
    if directions.leader and not (focal or keeps_lens) and asks_for_size(shot):
        return _with_fitting_lens(shot, track, directions.leader.poses.eyes)
    return shot, focal


def _with_fitting_scale(shot: Shot, track: CameraTrack) -> tuple[Shot, float]:
    shot = with_fitting_scale(replace(shot, lens=replace(shot.lens, zoom=track.lens(1.0).zoom)))
    return shot, float(track.frames[0].lens_setting * track.lens().magnification[0] / shot.lens.magnification[0])


def _with_fitting_lens(shot: Shot, track: CameraTrack, eyes: Floats) -> tuple[Shot, float]:
    def with_lens(focal: float) -> Shot:
        return replace(shot, lens=replace(shot.lens, zoom=track.lens(focal).zoom), focal_length=None)

    focal = TRIAL_LENS
    for _ in range(2):  # a body's own depth makes the distance not quite proportional to the lens
        focal = round(max(1.0, focal * fitting_factor(with_lens(focal), eyes)), 1)
    return with_lens(focal), focal


def _read_settings(
    stored: CamOnShot, view_layer: ViewLayer, frames: range, track: CameraTrack, guides: "_Guides", posed: bool
) -> Work[tuple[settings.Records, settings.Records]]:
    """Read the goals, the camera and the guides, in an emptied scene. If none is animated, one frame is enough."""
    scene, index, subject_rows, shot_rows, changes = scene_of(stored), index_of(stored), [], [], []
    with render_graph(scene, view_layer) as graph:
        twin = graph.scene.camera = graph.twin(track.camera, posed)
        stand_ins = [graph.stand_in(obj) for obj in guides.objects]

        def record(depsgraph: Depsgraph) -> None:
            animated = scene_settings(present(depsgraph.scene_eval)).shots[index]
            subject_rows.append([settings.subject_values(subject) for subject in animated.subjects])
            shot_rows.append(settings.shot_values(animated))
            track.record(depsgraph, twin)
            guides.matrices.append([to_array(each.evaluated_get(depsgraph).matrix_world) for each in stand_ins])
            changes.extend(present(update.id).original in (twin, twin.data, *stand_ins) for update in depsgraph.updates)

        with graph.showing_only(set(stand_ins)):
            yield from graph.visit(frames[:1], record)
            if scene.animation_data or any(changes):
                yield from graph.visit(frames[1:], record)
            else:
                for rows in (guides.matrices, track.frames):
                    rows *= len(frames)
    copies = len(frames) // len(shot_rows)
    # Without a type, numpy compares those of all the records, which is slow.
    of_subjects, of_shot = np.array(subject_rows, subject_rows[0][0].dtype), np.array(shot_rows, shot_rows[0].dtype)
    return of_subjects.repeat(copies, axis=0), of_shot.repeat(copies, axis=0)


def _obstacles(cast: SceneMotion, still: dict[bool, list[PlacedMesh]], reach: Floats) -> Work[list[Obstacle]]:
    whole, origin = np.array([reach[:, 0].min(axis=0), reach[:, 1].max(axis=0)]), cast.bodies[0].outline[0, 0]
    found = [mover for mover in cast.movers if overlap(mover.bounds, whole).any()]
    for opaque, placed in still.items():
        for chunk in still_chunks([*placed, *cast.resting[opaque]], whole, opaque, origin):
            yield Progress(1, "Collecting obstacles")
            found.append(chunk)
    return cast.trees.with_known_meshes(found)


class _Guides:
    """The shot's volumes and its curve, with their matrices on each frame."""

    def __init__(self, stored: CamOnShot, view_layer: ViewLayer) -> None:
        self._stored = stored
        self._meshes = [volume_mesh(limit.volume, view_layer) for limit in stored.volume_limits]
        self._rail = rail_points(stored.curve) if MOTIONS[stored.motion].uses_curve else None
        self.objects = [present(limit.volume) for limit in stored.volume_limits]
        if self._rail:
            self.objects.append(present(stored.curve))
        self.matrices: list[list[Floats]] = []

    def rail(self) -> CameraCurve | None:
        return self._rail and CameraCurve(*self._rail, np.array(self.matrices)[:, -1], self._stored.end_to_end)

    def fences(self) -> tuple[Fence, ...]:
        stored, matrices = self._stored, np.array(self.matrices)
        return tuple(
            Fence(
                placed_volume(self.objects[index].name, self._meshes[index], matrices[:, index]), limit.mode == "INSIDE"
            )
            for index, limit in enumerate(stored.volume_limits)
        )


def _with_goals(subjects: tuple[Subject, ...], rows: settings.Records) -> tuple[Subject, ...]:
    if not rows["weight"].any():
        raise CamOnError("Every subject has a weight of zero. Give one of them a weight.")
    rows["weight"] /= rows["weight"].max()  # subjects' weights only compare them with each other
    return tuple(
        subject.with_goals(own["weight"], settings.goal_values(own, SUBJECT_GOALS))
        for subject, own in zip(subjects, rows.T, strict=True)
    )


def _focal_length(stored: CamOnShot, track: CameraTrack, directions: Directions) -> float | None:
    if directions.zoom is None:
        return settings.focal_length(stored)
    matched = float(np.float32(directions.zoom / track.lens(1.0).zoom[0, 1]))
    return float(np.clip(matched, stored.lens_min, stored.lens_max)) if stored.use_zoom else round(matched, 3)


def _clipped_for(subjects: tuple[Subject, ...], lens: Lens) -> Lens:
    sizes = [float(length(np.ptp(subject.outline, axis=1)).max()) for subject in subjects]
    near, far = min(0.04 * min(sizes), max(0.1, 0.001 * min(sizes))), max(1000.0, 200 * max(sizes))
    return replace(lens, near=np.full_like(lens.near, np.float32(near)), far=np.full_like(lens.far, np.float32(far)))
