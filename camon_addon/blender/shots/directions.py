"""The constraints on a shot that come from the artist's pins and holds, and from the shots before it."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Collection, Object, ViewLayer
from mathutils import Quaternion

from ...core.errors import CamOnError
from ...core.progress import Work
from ...geometry.arrays import Floats
from ...geometry.rotations import nearest_rotation
from ...shots.editing.continuity import reverse_pose, side_of_line
from ...shots.model import CameraCurve, CutRule, Pin, RoughMove
from ...shots.motions import MOTIONS
from ...shots.report import frames_label
from ..data.keys.keyframes import Span
from ..data.narrowing import present
from ..properties import shot_queries
from ..properties.access import scene_of
from ..properties.shot import CamOnShot
from ..properties.shot_queries import frame_range, is_shot_ready, shot_before
from ..properties.stored_report import stored_report
from ..scene.characters.subject_track import Body, SubjectSource
from ..scene.quick_read import read_quickly
from .rigs.probing import Prober
from .rigs.reading import read_move
from .rigs.rig import Rig
from .stored.holds import holds_in
from .stored.pins import has_left_set_up

LOOSE_PIN_GAP = 15  # frames that an alternative's pins keep from the artist's


@dataclass(frozen=True)
class Directions:
    """The frames to solve, the poses to pass through, where to be still, and the rules for the cut into the shot."""

    span: Span
    pins: tuple[Pin, ...] = ()
    cut: CutRule | None = None
    zoom: float | None = None  # the vertical `Lens.zoom` that the lens must match
    holds: tuple[tuple[int, int], ...] = ()  # these three are as in `Shot`
    lets_enter: bool = False
    lets_leave: bool = False
    inherited: tuple[Pin, ...] = ()  # the pins that come from the opening and the joins
    rough: RoughMove | None = None  # the move to keep
    leader: RoughMove | None = None  # that of the camera to go with
    rail: CameraCurve | None = None  # the path that the camera's rig keeps it on


def directions_for(shot: CamOnShot, rig: Rig, view_layer: ViewLayer, part: tuple[int, int] | None) -> Work[Directions]:
    first, last = whole = frame_range(shot)
    span = Span(first, last)
    if covering := shot if part else _covering(shot, rig.camera):
        span = _joined_span(covering, *(part or whole))
    elif shot.use_rough_move and shot.from_arguments:  # the artist's move goes on beyond these frames
        span = Span(first, last, first > scene_of(shot).frame_start, last < scene_of(shot).frame_end)
    joins = yield from _join_pins(rig, view_layer, span)
    directions = Directions(span)
    if span.first == first and not shot.from_arguments:
        directions = yield from _opening(shot, view_layer, span)
    elif shot.opening != "CUT":
        directions = replace(directions, zoom=(yield from _opening(shot, view_layer, Span(first, last))).zoom)
    if MOTIONS[shot.motion].has_leader:
        track, _ = yield from Prober(present(shot.leader), view_layer, span.frames).play(lambda _: [])
        directions = replace(directions, leader=RoughMove(track.poses()))
    return with_own_directions(shot, replace(directions, inherited=(*directions.pins, *joins)))


def with_own_directions(shot: CamOnShot, directions: Directions) -> Directions:
    """Put in the shot's own pins and holds as they are now. Unlike the rest, they need no look at the scene."""
    span, (first, last) = directions.span, frame_range(shot)
    return replace(
        directions,
        pins=_merged([*directions.inherited, *_stored_pins(shot, span.first, span.last)]),
        holds=holds_in(shot, span),
        lets_enter=shot.let_enter and span.first == first,
        lets_leave=shot.let_leave and span.last == last,
    )


def _stored_pins(shot: CamOnShot, first: int, last: int) -> list[Pin]:
    (start, end), is_released = frame_range(shot), has_left_set_up(shot)
    for pin in shot.pins:
        if not (pin.from_alternative or start <= pin.frame <= end):
            raise CamOnError(f"The pin at frame {pin.frame} is outside {frames_label(start, end)}. Move or remove it.")
    return [
        Pin(
            pin.frame - first,
            np.array(pin.location, dtype=float),
            np.array(Quaternion(pin.rotation).normalized().to_matrix(), dtype=float),
            f"the pin at frame {pin.frame}",
            strict=not pin.from_alternative,
            aims_itself=pin.aims_itself,
        )
        for pin in shot.pins
        if first <= pin.frame <= last and not (pin.from_alternative and is_released)
    ]


def _merged(pins: list[Pin]) -> tuple[Pin, ...]:
    """Sort the pins by frame, and keep one for each. The first strict pin in the list wins."""
    strict = {pin.frame: pin for pin in reversed(pins) if pin.strict}
    loose = {p.frame: p for p in pins if not p.strict and all(abs(p.frame - frame) > LOOSE_PIN_GAP for frame in strict)}
    return tuple(pin for _, pin in sorted({**loose, **strict}.items()))


def _covering(shot: CamOnShot, camera: Object) -> CamOnShot | None:
    """For a shot made from a command's arguments: the solved shot that it replaces a part of, if any."""
    if not (shot.from_arguments and shot_queries.can_solve_part(shot)):
        return None
    (first, last), names = frame_range(shot), list(map(shot_queries.subject_name, shot.subjects))
    for other in shot_queries.in_order(shot_queries.shots_of(scene_of(shot))):
        start, end = frame_range(other)
        same_subjects = list(map(shot_queries.subject_name, other.subjects)) == names
        if (
            other.camera == camera
            and same_subjects
            and start <= first < last - 3
            and last <= end
            and stored_report(other)
        ):
            return other if (start, end) != (first, last) else None
    return None


def _joined_span(covering: CamOnShot, first: int, last: int) -> Span:
    start, end = frame_range(covering)
    report = stored_report(covering)
    cuts = set(report.cuts if report else ())
    return Span(
        first, last, start < first and not {first, first + 1} & cuts, last < end and not {last, last + 1} & cuts
    )


def _join_pins(rig: Rig, view_layer: ViewLayer, span: Span) -> Work[list[Pin]]:
    """Pin the present camera on two frames at each joined end, which fixes its speed as well as its place."""
    frames = [span.first, span.first + 1] if span.joins_before else []
    frames += [span.last - 1, span.last] if span.joins_after else []
    if not frames:
        return []
    eyes, rotations = (yield from read_move(rig, view_layer, frames))[0]
    poses = zip(frames, eyes, rotations, strict=True)
    return [Pin(frame - span.first, eye, rotation, f"the join at frame {frame}") for frame, eye, rotation in poses]


def _opening(shot: CamOnShot, view_layer: ViewLayer, span: Span) -> Work[Directions]:
    if shot.opening == "CUT":
        return Directions(span, cut=(yield from _cut(shot, view_layer, span.first)))
    source = _ready_source(shot)
    end = span.first - 1 if shot.opening == "FLOW" else frame_range(source)[1]
    sources = _reverse_sources(shot, source) if shot.opening == "REVERSE" else []
    seen = yield from read_quickly(view_layer, [end - 1, end, span.first], sources, [present(source.camera)])
    (eyes, rotations), label = seen.cameras[0].poses(), f"the set-up taken from {source.name!r}"
    poses = [(eyes[1], rotations[1])]
    if shot.opening == "REVERSE":
        filmed, other = map(_middle, seen.bodies)
        poses = [reverse_pose(eyes[1], rotations[1], filmed[1], other[1], other[2])]
    elif shot.opening == "FLOW" and MOTIONS[shot.motion].is_free:
        turn = rotations[1] @ rotations[0].T
        ahead = [nearest_rotation(np.linalg.matrix_power(turn, steps) @ rotations[1]) for steps in (1, 2)]
        poses = [(eyes[1] + steps * (eyes[1] - eyes[0]), ahead[steps - 1]) for steps in (1, 2)]
    pins = [Pin(frame, *pose, label) for frame, pose in enumerate(poses[: span.last - span.first + 1])]
    return Directions(span, tuple(pins), zoom=float(seen.cameras[0].lens().zoom[1, 1]))


def _ready_source(shot: CamOnShot) -> CamOnShot:
    source = shot_queries.source_of(shot)
    if source is None or frame_range(source)[1] >= frame_range(shot)[0]:
        raise CamOnError("It has no earlier shot to take its opening from. Pick one under Cut, or open with a cut.")
    if not is_shot_ready(source):
        raise CamOnError(f"It takes its opening from {source.name!r}, which is not solved. Solve that first.")
    return source


def _reverse_sources(shot: CamOnShot, source: CamOnShot) -> list[SubjectSource]:
    filmed, other = (SubjectSource.of(each.subjects[0]) if each.subjects else None for each in (source, shot))
    if filmed is None or other is None or filmed.target == other.target:
        raise CamOnError(f"A reverse of {source.name!r} needs another main subject. Put the other character first.")
    return [filmed, other._replace(part=filmed.part, needs_eyes=filmed.needs_eyes)]


def _middle(body: Body) -> Floats:
    return body.points.mean(axis=1) if body.anchor is None else body.anchor


def _cut(shot: CamOnShot, view_layer: ViewLayer, first: int) -> Work[CutRule | None]:
    before = shot_before(shot)
    if before is None or not is_shot_ready(before) or not (shot.keep_line or shot.avoid_jump_cut):
        return None
    pair, camera = _pair_on_line(shot) if shot.keep_line else [], present(before.camera)
    try:
        seen = yield from read_quickly(
            view_layer, [first - 1], [SubjectSource(each.name, each) for each in pair], [camera]
        )
    except CamOnError:  # one of the two has left the scene, so there is no line of action
        seen = yield from read_quickly(view_layer, [first - 1], cameras=[camera])
    (eye,), (rotation,) = seen.cameras[0].poses()
    point, normal = eye, np.zeros(3)
    if seen.bodies:
        ends = [_middle(body)[0] for body in seen.bodies]
        point, normal = (ends[0] + ends[1]) / 2, side_of_line(ends[0], ends[1], eye)
    return CutRule(eye, -rotation[:, 2], float(seen.cameras[0].lens().zoom[0, 1]), shot.avoid_jump_cut, point, normal)


def _pair_on_line(shot: CamOnShot | None) -> list[Object | Collection]:
    """The two subjects that make the line of action: the first two in this shot, or else in those before it."""
    found: dict[Object | Collection, None] = {}
    while shot and len(found) < 2:
        found.update(dict.fromkeys(filter(None, map(shot_queries.subject_target, shot.subjects))))
        earlier = shot_before(shot)
        shot = earlier if earlier and frame_range(earlier)[0] < frame_range(shot)[0] else None
    return list(found)[:2] if len(found) > 1 else []
