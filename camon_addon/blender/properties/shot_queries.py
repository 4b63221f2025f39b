"""Questions about the shots stored on a scene: their subjects, frame ranges and order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import bpy
from bpy.types import Collection, Object, Scene

from ...shots.motions import MOTIONS
from ...shots.solvers import SOLVERS
from ..data.fields import Group, Rows
from ..data.keys.clock import Clock
from .access import scene_of, scene_settings

if TYPE_CHECKING:  # the property classes import this module
    from .shot import CamOnShot
    from .shot_options import CamOnBound
    from .subject import CamOnSubject


def shots_of(scene: Scene) -> Rows[CamOnShot]:
    return scene_settings(scene).shots


def other_shots(shot: CamOnShot) -> list[CamOnShot]:
    return [other for other in shots_of(scene_of(shot)) if other != shot]


def active_shot(scene: Scene) -> CamOnShot | None:
    return _active(shots_of(scene), scene_settings(scene).active_shot)


def active_subject(shot: CamOnShot | None) -> CamOnSubject | None:
    return _active(shot.subjects, shot.active_subject) if shot else None


def _active(rows: Rows[Group], index: int) -> Group | None:
    return rows[min(index, len(rows) - 1)] if len(rows) else None


def ready_shots(scene: Scene) -> list[CamOnShot]:
    return list(filter(is_shot_ready, shots_of(scene)))


def index_of(shot: CamOnShot) -> int:
    return list(shots_of(scene_of(shot))).index(shot)


def identity_of(shot: CamOnShot) -> tuple[int, int]:
    """Return numbers that stand for the shot until another file is opened. Unlike the shot, they survive undo."""
    return scene_of(shot).session_uid, shot.uid


def subject_target(subject: CamOnSubject) -> Object | Collection | None:
    return subject.collection if subject.kind == "COLLECTION" else subject.object


def subject_bone(subject: CamOnSubject) -> str:
    return subject.bone if subject.kind == "OBJECT" else ""


def subject_name(subject: CamOnSubject) -> str:
    target, bone = subject_target(subject), subject_bone(subject)
    return "(none)" if target is None else f"{target.name}:{bone}" if bone else target.name


def frame_range(shot: CamOnShot) -> tuple[int, int]:
    """The frames that render. In a sequence under Time Stretching, each cut waits until a marker can make it."""
    scene, (first, last) = scene_of(shot), asked_range(shot)
    clock = Clock.of(scene)
    if clock.step >= 1 or shot.from_arguments or all(other.from_arguments for other in other_shots(shot)):
        return first, last
    return (
        clock.next_cut(first) if first > scene.frame_start else first,
        min(clock.next_cut(last + 1) - 1, scene.frame_end) if last < scene.frame_end else last,
    )


def asked_range(shot: CamOnShot) -> tuple[int, int]:
    """The range that the shot's settings ask for, unless the artist has dragged the marker of one of its cuts."""
    (first, last), (start, end) = _set_range(shot), moved_cuts(shot)
    return first if start is None else start, last if end is None else end - 1


def moved_cuts(shot: CamOnShot) -> list[int | None]:
    """The frames to which the cuts into and out of the shot were dragged, or None for one that is where it was."""
    result, scene = shot.result, scene_of(shot)
    if not result.is_property_set("marker_frames"):
        return [None, None]
    markers = (scene.timeline_markers.get(name) if name else None for name in (result.marker, result.end_marker))
    return [
        Clock.of(scene).first_frame_from(marker.frame) if marker and marker.frame != placed else None
        for marker, placed in zip(markers, result.marker_frames, strict=True)
    ]


def _set_range(shot: CamOnShot) -> tuple[int, int]:
    """An event counts at the frame where the last solve found it."""
    scene = scene_of(shot)
    if not shot.use_range:
        return scene.frame_start, scene.frame_end

    def frame_of(bound: CamOnBound, plain: int, shift: int) -> int:
        if bound.kind == "MARKER":
            marker = scene.timeline_markers.get(bound.marker)
            return Clock.of(scene).first_frame_from(marker.frame) + shift if marker else plain
        return plain if bound.kind == "FRAME" else bound.event_frame + shift

    return frame_of(shot.start, shot.frame_start, 0), frame_of(shot.end, shot.frame_end, -1)


def in_order(shots: Iterable[CamOnShot]) -> list[CamOnShot]:
    """Sort shots by their first frame. A shot comes before those that re-solve part of it."""
    return sorted(shots, key=lambda shot: (frame_range(shot)[0], -frame_range(shot)[1]))


def sets_lens(shot: CamOnShot) -> bool:
    return shot.use_lens or shot.use_zoom or shot.opening != "CUT"


def can_solve_part(shot: CamOnShot) -> bool:
    return SOLVERS[shot.solver].takes_pins and (MOTIONS[shot.motion].is_free or shot.use_rough_move)


def is_shot_ready(shot: CamOnShot) -> bool:
    """Whether the shot has a camera, and is solved or locked."""
    return shot.camera is not None and (shot.locked or bool(shot.result.digest))


def shot_at(scene: Scene, frame: int) -> CamOnShot | None:
    """The shot that has this frame. If several have it and one of them is active, that one."""
    shots = filter(None, [active_shot(scene), *shots_of(scene)])
    return next((shot for shot in shots if frame_range(shot)[0] <= frame <= frame_range(shot)[1]), None)


def shot_before(shot: CamOnShot) -> CamOnShot | None:
    first = frame_range(shot)[0]
    earlier = [other for other in other_shots(shot) if frame_range(other)[1] < first]
    return max(earlier, key=lambda other: frame_range(other)[1], default=None)


def flows_on(scene: Scene, frame: int, shot: CamOnShot, camera: Object) -> bool:
    """Whether one shot flows into another at this frame, and both have keys on the camera once `shot` is solved."""
    for later in shots_of(scene):
        if later.opening == "FLOW" and frame_range(later)[0] == frame and (source := shot_before(later)):
            are_keyed = all(each == shot or (each.camera == camera and each.result.digest) for each in (source, later))
            return are_keyed and frame_range(source)[1] == frame - 1
    return False


def source_of(shot: CamOnShot) -> CamOnShot | None:
    """The earlier shot that this one flows on from, reuses or reverses."""
    if shot.opening == "FLOW":
        return shot_before(shot)
    sources = (other for other in other_shots(shot) if other.uid == shot.source_uid)
    return next(sources, None) if shot.opening != "CUT" else None


def formats_of(scene: Scene) -> list[Scene]:
    """The scene with the original sequence, and then those that reframe it."""
    original = scene_settings(scene).format_of or scene
    return [original, *(each for each in bpy.data.scenes if scene_settings(each).format_of == original != each)]


def helper_objects(scene: Scene) -> set[Object]:
    """The volumes and curves that shots use as guides. They are no obstacles, even if they render."""
    helpers: set[Object | None] = set()
    for shot in shots_of(scene):
        helpers |= {limit.volume for limit in shot.volume_limits}
        helpers |= {bound.volume for bound in (shot.start, shot.end) if bound.kind == "ENTERS"}
        helpers |= {shot.curve} if MOTIONS[shot.motion].uses_curve else set()
    return set(filter(None, helpers))
