"""Adding and removing a shot's pins."""

from collections.abc import Callable, Sequence
from typing import Any

from ...core.errors import CamOnError
from ...shots.report import frames_label
from ..data.versions import stamp
from ..properties import shot_queries
from ..properties.camera_layer import pose_without_layer


def pin_camera(shot: Any, camera: Any, frame: int) -> None:
    first, last = shot_queries.frame_range(shot)
    if not first <= frame <= last:
        raise CamOnError(f"Frame {frame} is not in {shot.name}. Go to one of {frames_label(first, last)}.")
    location, rotation, _ = pose_without_layer(camera).decompose()
    remove_pins(shot, lambda pin: pin.frame == frame)
    _add(shot, frame, location, rotation, from_alternative=False)


def remove_pins(shot: Any, unwanted: Callable[[Any], bool]) -> None:
    for index in reversed(range(len(shot.pins))):
        if unwanted(shot.pins[index]):
            shot.pins.remove(index)


def swap_alternative(shot: Any, poses: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
    """Pin these (frame, location, rotation) poses in place of an earlier alternative's, which are returned."""
    earlier = [(pin.frame, pin.location[:], pin.rotation[:]) for pin in shot.pins if pin.from_alternative]
    remove_pins(shot, lambda pin: pin.from_alternative)
    for frame, location, rotation in poses:
        _add(shot, frame, location, rotation, from_alternative=True)
    return list(earlier)


def _add(shot: Any, frame: int, location: Any, rotation: Any, from_alternative: bool) -> None:
    pin = stamp(shot.pins.add())
    pin.frame, pin.location, pin.rotation, pin.from_alternative = frame, location, rotation, from_alternative
    shot.pins.move(len(shot.pins) - 1, sum(other.frame < frame for other in shot.pins))
