"""Adding and removing a shot's pins."""

from collections.abc import Callable, Sequence

from bpy.types import Object

from ....core.errors import CamOnError
from ....shots.goals import SUBJECT_GOALS
from ....shots.report import frames_label
from ...data.versions import stamp
from ...properties.camera_layer import pose_without_layer
from ...properties.shot import CamOnShot
from ...properties.shot_options import CamOnPin
from ...properties.shot_queries import frame_range, subject_name
from ...properties.stored_report import PinPose
from ...scene.changes.digest import Digest, hash_of


def pin_camera(shot: CamOnShot, camera: Object, frame: int) -> None:
    first, last = frame_range(shot)
    if not first <= frame <= last:
        raise CamOnError(f"Frame {frame} is not in {shot.name}. Go to one of {frames_label(first, last)}.")
    location, rotation, _ = pose_without_layer(camera).decompose()
    remove_pins(shot, lambda pin: pin.frame == frame)
    _add_pin(shot, (frame, location[:], rotation[:]), from_alternative=False)


def pin_place(shot: CamOnShot, frame: int, location: Sequence[float]) -> None:
    """Pin the camera's place on a frame, and leave its aim to the solver."""
    if not any(pin.frame == frame for pin in shot.pins):
        _add_pin(stamp(shot), (frame, location, (1, 0, 0, 0)), from_alternative=False)
    pin = next(pin for pin in shot.pins if pin.frame == frame)
    pin.location, pin.aims_itself, pin.from_alternative = location, True, False


def remove_pins(shot: CamOnShot, unwanted: Callable[[CamOnPin], bool]) -> None:
    for index in reversed(range(len(shot.pins))):
        if unwanted(shot.pins[index]):
            shot.pins.remove(index)


def pin_set_up(shot: CamOnShot, poses: Sequence[PinPose]) -> None:
    """Hold a shot on a set-up, until its goals are changed."""
    swap_alternative(shot, poses)
    shot.result.set_up_goals = _goals_digest(shot)


def has_left_set_up(shot: CamOnShot) -> bool:
    return shot.result.set_up_goals not in ("", _goals_digest(shot))


def _goals_digest(shot: CamOnShot) -> str:
    names = [name for goal in SUBJECT_GOALS for name in (goal.switch, *goal.wanted)]
    owned = [(shot, ("motion", "use_lens", "lens", "use_group", "group_size"))]
    owned += [(subject, ("part", "anchor", "weight", *names)) for subject in shot.subjects]
    return hash_of([list(map(subject_name, shot.subjects)), *(Digest().describe_part(*each) for each in owned)])


def swap_alternative(shot: CamOnShot, poses: Sequence[PinPose]) -> list[PinPose]:
    """Pin these poses in place of an earlier alternative's, which are returned."""
    earlier: list[PinPose] = [
        (pin.frame, pin.location[:], pin.rotation[:]) for pin in shot.pins if pin.from_alternative
    ]
    remove_pins(shot, lambda pin: pin.from_alternative)
    shot.result.set_up_goals = ""
    for pose in poses:
        _add_pin(shot, pose, from_alternative=True)
    return earlier


def _add_pin(shot: CamOnShot, pose: PinPose, from_alternative: bool) -> None:
    pin = stamp(shot.pins.add())
    pin.frame, pin.location, pin.rotation, pin.from_alternative = *pose, from_alternative
    shot.pins.move(len(shot.pins) - 1, sum(other.frame < pin.frame for other in shot.pins))
