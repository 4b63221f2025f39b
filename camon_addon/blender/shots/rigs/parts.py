"""The parts that rigs are made of. Each names the channels to key, and how to measure the joint that they move."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from bpy.types import FollowPathConstraint

from ....core.progress import Work
from ....geometry.arrays import Floats
from .controls import Channel, Control

if TYPE_CHECKING:  # these need scipy, and panels ask about rigs
    from ....shots.rigging.joints import Joint
    from .joint_reader import JointReader


class Part(NamedTuple):
    """Channels, in the order of their joint's values."""

    channels: list[Channel]
    read: Callable[[JointReader], Work[Joint]]


def placing(control: Control) -> Part:
    return Part(control.channels("location"), lambda reader: reader.slide(control))


def turning(control: Control, camera_rotation: Floats, is_on_path: bool) -> Part:
    return Part(control.rotation_channels(), lambda reader: reader.turn(control, camera_rotation, is_on_path))


def aiming(target: Control, uses_target_z: bool) -> Part:
    return Part(target.channels("location"), lambda reader: reader.aim(target, uses_target_z))


def swinging(arm: Control) -> Part:
    tilt, _, pan = arm.rotation_channels()[-3:]
    return Part([tilt, pan, arm.channels("scale")[1]], lambda reader: reader.swing(arm))


def riding(rider: Control, constraint: FollowPathConstraint) -> Part:
    position = constraint.path_from_id("offset_factor" if constraint.use_fixed_location else "offset")
    return Part([Channel(rider.obj, position)], lambda reader: reader.ride(rider, constraint))


def agreeing(part: Part) -> Part:
    return Part(part.channels, lambda reader: reader.agreeing(part))
