"""What the shots stored on a scene say: their subjects, ranges and order."""

from collections.abc import Iterable
from typing import Any

from ..data.clock import Clock


def active_shot(scene: Any) -> Any:
    return _active(scene.camon.shots, scene.camon.active_shot)


def active_subject(shot: Any) -> Any:
    return _active(shot.subjects, shot.active_subject) if shot else None


def _active(items: Any, index: int) -> Any:
    return items[min(index, len(items) - 1)] if len(items) else None


def ready_shots(scene: Any) -> list[Any]:
    return list(filter(is_shot_ready, scene.camon.shots))


def index_of(shot: Any) -> int:
    return list(shot.id_data.camon.shots).index(shot)


def subject_target(subject: Any) -> Any:
    return subject.collection if subject.kind == "COLLECTION" else subject.object


def subject_bone(subject: Any) -> str:
    return subject.bone if subject.kind == "OBJECT" else ""


def subject_name(subject: Any) -> str:
    target, bone = subject_target(subject), subject_bone(subject)
    return "(none)" if target is None else f"{target.name}:{bone}" if bone else target.name


def frame_range(shot: Any) -> tuple[int, int]:
    """The frames that render. In a sequence under Time Stretching, each cut waits until a marker can make it."""
    scene, (first, last) = shot.id_data, asked_range(shot)
    clock = Clock.of(scene)
    if (
        clock.step >= 1
        or shot.from_arguments
        or all(other.from_arguments for other in scene.camon.shots if other != shot)
    ):
        return first, last
    return (
        clock.next_cut(first) if first > scene.frame_start else first,
        min(clock.next_cut(last + 1) - 1, scene.frame_end) if last < scene.frame_end else last,
    )


def asked_range(shot: Any) -> tuple[int, int]:
    """As far as it is known without playing the scene: events count as they fell at the last solve."""
    scene = shot.id_data
    if not shot.use_range:
        return scene.frame_start, scene.frame_end

    def frame_of(bound: Any, plain: int, shift: int) -> int:
        if bound.kind == "MARKER":
            marker = scene.timeline_markers.get(bound.marker)
            return Clock.of(scene).first_frame_from(marker.frame) + shift if marker else plain
        return plain if bound.kind == "FRAME" else bound.event_frame + shift

    return frame_of(shot.start, shot.frame_start, 0), frame_of(shot.end, shot.frame_end, -1)


def in_order(shots: Iterable[Any]) -> list[Any]:
    """By start; a shot comes before those that re-solve part of it."""
    return sorted(shots, key=lambda shot: (frame_range(shot)[0], -frame_range(shot)[1]))


def sets_lens(shot: Any) -> bool:
    return shot.use_lens or shot.use_zoom or shot.opening != "CUT"


def is_shot_ready(shot: Any) -> bool:
    """Whether its camera shows what the shot is meant to."""
    return shot.camera is not None and (shot.locked or bool(shot.result.digest))


def shot_before(shot: Any) -> Any:
    first = frame_range(shot)[0]
    earlier = [other for other in shot.id_data.camon.shots if other != shot and frame_range(other)[1] < first]
    return max(earlier, key=lambda other: frame_range(other)[1], default=None)


def flows_on(scene: Any, frame: int, shot: Any, camera: Any) -> bool:
    """Whether one shot flows into another at this frame, and both have keys on the camera once `shot` is solved."""
    for later in scene.camon.shots:
        if later.opening == "FLOW" and frame_range(later)[0] == frame and (source := shot_before(later)):
            are_keyed = all(each == shot or (each.camera == camera and each.result.digest) for each in (source, later))
            return are_keyed and frame_range(source)[1] == frame - 1
    return False


def source_of(shot: Any) -> Any:
    """The shot whose camera this one's opening is taken from."""
    if shot.opening == "FLOW":
        return shot_before(shot)
    sources = (other for other in shot.id_data.camon.shots if other.uid == shot.source_uid and other != shot)
    return next(sources, None) if shot.opening != "CUT" else None


def helper_objects(scene: Any) -> set[Any]:
    """The volumes and curves that shots use as guides. They are no obstacles, even if they render."""
    helpers = set()
    for shot in scene.camon.shots:
        helpers |= {limit.volume for limit in shot.volume_limits}
        helpers |= {bound.volume for bound in (shot.start, shot.end) if bound.kind == "ENTERS"}
        helpers |= {shot.curve} if shot.motion == "CURVE" else set()
    return helpers - {None}
