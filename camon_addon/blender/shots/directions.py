"""What other shots and the artist's pins lay down for a shot."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mathutils import Quaternion

from ...core.errors import CamOnError
from ...core.progress import Work
from ...geometry.arrays import Floats
from ...geometry.rotations import nearest_rotation
from ...shots.editing.continuity import reverse_pose, side_of_line
from ...shots.model import CutRule, Pin
from ...shots.report import frames_label
from ..data.keyframes import Span
from ..properties import shot_queries
from ..properties.stored_report import stored_report
from ..scene.characters.subject_track import Body, Casting
from ..scene.quick_read import glimpse

LOOSE_PIN_GAP = 15  # frames that an alternative's pins keep from the artist's


@dataclass(frozen=True)
class Directions:
    span: Span
    pins: tuple[Pin, ...] = ()
    cut: CutRule | None = None
    zoom: float | None = None  # the vertical `Lens.zoom` that the lens must match


def directions_for(shot: Any, camera: Any, view_layer: Any, part: tuple[int, int] | None) -> Work[Directions]:
    first, last = whole = shot_queries.frame_range(shot)
    pins, covering = _stored_pins(shot, *(part or whole)), shot if part else _covering(shot, camera)
    if covering:
        span = _joined_span(covering, *(part or whole))
        pins = (yield from _join_pins(camera, view_layer, span)) + pins
    else:
        span = Span(first, last)
    directions = Directions(span)
    if span.first == first and not shot.from_arguments:
        directions = yield from _opening(shot, view_layer, span)
    elif shot.opening != "CUT":
        directions = replace(directions, zoom=(yield from _opening(shot, view_layer, Span(first, last))).zoom)
    return replace(directions, pins=_merged([*directions.pins, *pins]))


def _stored_pins(shot: Any, first: int, last: int) -> list[Pin]:
    start, end = shot_queries.frame_range(shot)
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
        )
        for pin in shot.pins
        if first <= pin.frame <= last
    ]


def _merged(pins: list[Pin]) -> tuple[Pin, ...]:
    """In order of time, one for each frame. Earlier ones in the list win."""
    strict = {pin.frame: pin for pin in reversed(pins) if pin.strict}
    loose = {p.frame: p for p in pins if not p.strict and all(abs(p.frame - frame) > LOOSE_PIN_GAP for frame in strict)}
    return tuple(pin for _, pin in sorted({**loose, **strict}.items()))


def _covering(shot: Any, camera: Any) -> Any:
    """The solved shot of which a command's shot re-solves a part."""
    if not (shot.from_arguments and shot.solver == "HYBRID" and shot.motion == "FREE"):
        return None
    first, last = shot_queries.frame_range(shot)
    for other in shot_queries.in_order(shot.id_data.camon.shots):
        start, end = shot_queries.frame_range(other)
        same_cast = list(map(shot_queries.subject_name, other.subjects)) == list(
            map(shot_queries.subject_name, shot.subjects)
        )
        if other.camera == camera and same_cast and start <= first < last - 3 and last <= end and stored_report(other):
            return other if (start, end) != (first, last) else None
    return None


def _joined_span(covering: Any, first: int, last: int) -> Span:
    start, end = shot_queries.frame_range(covering)
    report = stored_report(covering)
    cuts = set(report.cuts if report else ())
    return Span(
        first, last, start < first and not {first, first + 1} & cuts, last < end and not {last, last + 1} & cuts
    )


def _join_pins(camera: Any, view_layer: Any, span: Span) -> Work[list[Pin]]:
    """Two frames at each end fix the speed as well as the place."""
    frames = [span.first, span.first + 1] * span.joins_before + [span.last - 1, span.last] * span.joins_after
    if not frames:
        return []
    eyes, rotations = (yield from glimpse(view_layer, frames, cameras=[camera])).cameras[0].poses()
    poses = zip(frames, eyes, rotations, strict=True)
    return [Pin(frame - span.first, eye, rotation, f"the join at frame {frame}") for frame, eye, rotation in poses]


def _opening(shot: Any, view_layer: Any, span: Span) -> Work[Directions]:
    if shot.opening == "CUT":
        return Directions(span, cut=(yield from _cut(shot, view_layer, span.first)))
    source = _ready_source(shot)
    end = span.first - 1 if shot.opening == "FLOW" else shot_queries.frame_range(source)[1]
    castings = _reverse_castings(shot, source) if shot.opening == "REVERSE" else []
    seen = yield from glimpse(view_layer, [end - 1, end, span.first], castings, [source.camera])
    (eyes, rotations), label = seen.cameras[0].poses(), f"the set-up taken from {source.name!r}"
    poses = [(eyes[1], rotations[1])]
    if shot.opening == "REVERSE":
        filmed, other = map(_middle, seen.bodies)
        poses = [reverse_pose(eyes[1], rotations[1], filmed[1], other[1], other[2])]
    elif shot.opening == "FLOW" and shot.motion == "FREE":
        turn = rotations[1] @ rotations[0].T
        ahead = [nearest_rotation(np.linalg.matrix_power(turn, steps) @ rotations[1]) for steps in (1, 2)]
        poses = [(eyes[1] + steps * (eyes[1] - eyes[0]), ahead[steps - 1]) for steps in (1, 2)]
    pins = [Pin(frame, *pose, label) for frame, pose in enumerate(poses[: span.last - span.first + 1])]
    return Directions(span, tuple(pins), zoom=float(seen.cameras[0].lens().zoom[1, 1]))


def _ready_source(shot: Any) -> Any:
    source = shot_queries.source_of(shot)
    if source is None or shot_queries.frame_range(source)[1] >= shot_queries.frame_range(shot)[0]:
        raise CamOnError("It has no earlier shot to take its opening from. Pick one under Cut, or open with a cut.")
    if not shot_queries.is_shot_ready(source):
        raise CamOnError(f"It takes its opening from {source.name!r}, which is not solved. Solve that first.")
    return source


def _reverse_castings(shot: Any, source: Any) -> list[Casting]:
    filmed, other = (Casting.of(each.subjects[0]) if each.subjects else None for each in (source, shot))
    if filmed is None or other is None or filmed.target == other.target:
        raise CamOnError(f"A reverse of {source.name!r} needs another main subject. Put the other character first.")
    return [filmed, other._replace(part=filmed.part, needs_eyes=filmed.needs_eyes)]


def _middle(body: Body) -> Floats:
    return body.points.mean(axis=1) if body.anchor is None else body.anchor


def _cut(shot: Any, view_layer: Any, first: int) -> Work[CutRule | None]:
    before = shot_queries.shot_before(shot)
    if before is None or not shot_queries.is_shot_ready(before) or not (shot.keep_line or shot.avoid_jump_cut):
        return None
    pair = _pair_on_line(shot) if shot.keep_line else []
    try:
        seen = yield from glimpse(view_layer, [first - 1], [Casting(each.name, each) for each in pair], [before.camera])
    except CamOnError:  # one of the pair has left the stage, and the line with it
        seen = yield from glimpse(view_layer, [first - 1], cameras=[before.camera])
    (eye,), (rotation,) = seen.cameras[0].poses()
    point, normal = eye, np.zeros(3)
    if seen.bodies:
        ends = [_middle(body)[0] for body in seen.bodies]
        point, normal = (ends[0] + ends[1]) / 2, side_of_line(ends[0], ends[1], eye)
    return CutRule(eye, -rotation[:, 2], float(seen.cameras[0].lens().zoom[0, 1]), shot.avoid_jump_cut, point, normal)


def _pair_on_line(shot: Any) -> list[Any]:
    """The first two characters met in this shot and then, going back, in those before."""
    found: dict[Any, None] = {}
    while shot and len(found) < 2:
        found.update(dict.fromkeys(filter(None, map(shot_queries.subject_target, shot.subjects))))
        earlier = shot_queries.shot_before(shot)
        shot = earlier if earlier and shot_queries.frame_range(earlier)[0] < shot_queries.frame_range(shot)[0] else None
    return list(found)[:2] if len(found) > 1 else []
