"""Adding, moving and removing the shots and subjects stored on a scene."""

import re
from collections.abc import Callable, Sequence

from bpy.types import Collection, Object, Scene

from ....shots.goals import PICTURE_GOALS
from ...data.fields import Group, Rows
from ...data.keys.animation import channelbag
from ...data.keys.clock import Clock
from ...data.keys.markers import remove_marker
from ...data.property_values import put_back, values_of
from ...data.transaction import Transaction
from ...data.versions import stamp
from ...properties.access import scene_of, scene_settings
from ...properties.scene_checks import check_scene
from ...properties.shot import CamOnShot
from ...properties.shot_queries import frame_range, in_order, shots_of
from ...properties.subject import CamOnSubject
from ..cameras import removable_marker

# What identifies a shot, and what belongs to its frames.
NOT_DUPLICATED = {
    *(
        "name",
        "uid",
        "camera",
        "locked",
        "result",
        "from_arguments",
        "format_version",
        "opening",
        "source",
        "source_uid",
    ),
    *("use_range", "frame_start", "frame_end", "start", "end", "pins", "holds", "part_start", "part_end"),
}


def add_shot(scene: Scene) -> CamOnShot:
    check_scene(scene)
    shots = stamp(scene_settings(scene)).shots
    taken = {shot.name for shot in shots}
    shot = stamp(shots.add())
    shot.name = next(name for number in range(1, len(shots) + 1) if (name := f"Shot {number}") not in taken)
    scene_settings(scene).last_uid = shot.uid = scene_settings(scene).last_uid + 1
    for group in (shot.start, shot.end, shot.follow, shot.result):
        stamp(group)
    for goal in PICTURE_GOALS:
        setattr(shot, goal.switch, True)
    shot.frame_start, shot.frame_end = scene.frame_start, scene.frame_end
    scene_settings(scene).active_shot = len(shots) - 1
    return shot


def store_result(shot: CamOnShot, changes: Transaction, **values: str) -> None:
    """Write to a shot's result. That makes it a shot of this version, since an older CamOn could not read it."""
    changes.set(shot, format_version=shot.newest_version)
    changes.set(shot.result, format_version=shot.result.newest_version, **values)


def add_subject(shot: CamOnShot, target: Object | Collection | None, bone: str = "") -> CamOnSubject:
    subject = stamp(shot.subjects.add())
    if isinstance(target, Collection):
        subject.kind, subject.collection = "COLLECTION", target
    else:
        subject.object, subject.bone = target, bone
    shot.active_subject = len(shot.subjects) - 1
    return subject


def add_subjects(shot: CamOnShot, targets: Sequence[Object | Collection]) -> None:
    for target in targets:
        add_subject(shot, target)
    if len(targets) > 1:
        frame_as_group(shot)


def frame_as_group(shot: CamOnShot) -> None:
    """Frame the subjects together, the default for several: sizes of their own would pull against each other."""
    shot.use_group = True
    for subject in shot.subjects:
        subject.use_size = False


def keep_move(shot: CamOnShot) -> None:
    """Switch Keep My Move on, and off the goals that a new shot has without being asked."""
    stamp(shot).use_rough_move, shot.use_group, shot.motion = True, False, "FREE"
    for goal in PICTURE_GOALS:
        setattr(shot, goal.switch, False)
    for subject in shot.subjects:
        subject.use_size = False


def remove_shot(scene: Scene, index: int, changes: Transaction | None = None) -> None:
    """With `changes`, its marker comes back on failure. The caller has to keep the list itself."""
    marker = removable_marker(shots_of(scene)[index])
    _remove(scene, shots_of(scene), index)
    if marker and changes:
        remove_marker(marker, changes)
    elif marker:
        scene.timeline_markers.remove(marker)
    if scene_settings(scene).active_shot >= index:
        scene_settings(scene).active_shot -= 1


def sort_shots(scene: Scene) -> None:
    """Put the list in order of time."""
    shots = shots_of(scene)
    for place, uid in enumerate([shot.uid for shot in in_order(shots)]):
        _move(scene, shots, next(index for index in range(place, len(shots)) if shots[index].uid == uid), place)


def remove_subject(shot: CamOnShot, index: int) -> None:
    _remove(scene_of(shot), shot.subjects, index)
    shot.active_subject = min(index, len(shot.subjects) - 1)


def move_subject(shot: CamOnShot, index: int, to: int) -> None:
    _move(scene_of(shot), shot.subjects, index, to)
    shot.active_subject = to


def _move(scene: Scene, rows: Rows[Group], index: int, to: int) -> None:
    order = list(range(len(rows)))
    order.insert(to, order.pop(index))
    _renumber(scene, rows, lambda old: order.index(old) if old in order else old)
    rows.move(index, to)


def _remove(scene: Scene, rows: Rows[Group], index: int) -> None:
    rows.remove(index)
    _renumber(scene, rows, lambda old: None if old == index else old - (old > index))


def _renumber(scene: Scene, rows: Rows[Group], new_index: Callable[[int], int | None]) -> None:
    """Update the F-curves and drivers of a list's rows, whose data paths hold each row's position."""
    pattern = re.compile(re.escape(rows.path_from_id()) + r"\[(\d+)\]")
    animation = scene.animation_data
    bag = channelbag(animation)
    for curves in filter(None, [bag.fcurves if bag else None, animation.drivers if animation else None]):
        for curve in list(curves):
            if not (match := pattern.match(curve.data_path)):
                continue
            if (index := new_index(int(match[1]))) is None:
                curves.remove(curve)
            else:
                curve.data_path = f"{rows.path_from_id()}[{index}]{curve.data_path[match.end() :]}"


def add_following_shot(scene: Scene) -> CamOnShot:
    """Add a shot on the frames after the others or, if none are left, split the shot under the playhead."""
    ranges = [frame_range(shot) for shot in shots_of(scene)]
    shot = add_shot(scene)
    if not ranges:
        return shot
    shot.use_range, shot.frame_start = True, max(last for _, last in ranges) + 1
    shot.frame_end = shot.frame_start + 2 * scene.render.fps if shot.frame_start > scene.frame_end else scene.frame_end
    for other, (first, last) in zip(shots_of(scene), ranges, strict=False):
        plain_end = not other.use_range or other.end.kind == "FRAME"
        if shot.frame_start > scene.frame_end and first < scene.frame_current <= last and plain_end:
            if not other.use_range:
                other.use_range, other.frame_start, other.start.kind, other.end.kind = True, first, "FRAME", "FRAME"
            other.frame_end, shot.frame_start, shot.frame_end = scene.frame_current - 1, scene.frame_current, last
    return shot


def duplicate_shot(original: CamOnShot) -> None:
    """Add a shot with the same settings, on frames of its own as `add_following_shot` finds them."""
    names = tuple(each.identifier for each in original.bl_rna.properties if each.identifier not in NOT_DUPLICATED)
    values, name = values_of(original, names), original.name
    shot = add_following_shot(scene_of(original))  # which may move the original in memory
    put_back(shot, values)
    taken = shots_of(scene_of(shot))
    shot.name = next(each for number in range(1, len(taken) + 1) if not taken.get(each := f"{name}.{number:03}"))


def add_shots_from_markers(scene: Scene, subjects: Sequence[Object | Collection]) -> int:
    """Add a shot from each marker to the next, unless one starts there already. Returns how many were added."""
    frame_of = Clock.of(scene).first_frame_from
    by_frame = {frame_of(m.frame): m for m in sorted(scene.timeline_markers, key=lambda m: (bool(m.camera), m.frame))}
    markers = [marker for frame, marker in sorted(by_frame.items()) if frame <= scene.frame_end]
    starts = {frame_range(shot)[0] for shot in shots_of(scene)}
    names = scene.timeline_markers.keys()
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        if frame_of(marker.frame) in starts:
            continue
        shot = add_shot(scene)
        shot.name, shot.camera, shot.use_range = marker.name, marker.camera, True
        shot.frame_start = frame_of(marker.frame)
        shot.frame_end = frame_of(following.frame) - 1 if following else scene.frame_end
        for bound, at in ((shot.start, marker), (shot.end, following)):
            if at and names.count(at.name) == 1:  # markers are found by name, so namesakes stay plain frames
                bound.kind, bound.marker = "MARKER", at.name
        add_subjects(shot, subjects)
    return sum(frame_of(marker.frame) not in starts for marker in markers)
