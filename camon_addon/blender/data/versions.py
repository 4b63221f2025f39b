"""The format version that every group of CamOn's stored properties carries."""

from typing import TypeVar

import bpy

from ...core.errors import CamOnError
from .fields import int_field

FORMAT_VERSION = 1
SHOT_FORMAT_VERSION = 2  # of a shot and its result, which gained holds and the picture goals
LEVEL_FORMAT_VERSION = 2  # of a level and its parts, which gained orbits, walls and the least shot
TOO_NEW = "This file's CamOn data comes from a newer version, and was left as it is. Update CamOn to use it."


class Versioned(bpy.types.PropertyGroup):
    """The base of CamOn's stored property groups."""

    # Blender does not store defaults, so the default must never be a real version.
    format_version = int_field(name="Format", description="Version of the stored data", options={"HIDDEN"})
    newest_version = FORMAT_VERSION  # only a group that has changed goes up, so older releases can use the others

    @property
    def is_too_new(self) -> bool:
        return self.format_version > self.newest_version


Group = TypeVar("Group", bound=Versioned)


def stamp(group: Group) -> Group:
    """Mark a group as written by this version, and return it."""
    group.format_version = group.newest_version
    return group


def check_group(group: Versioned) -> None:
    if group.is_too_new:
        raise CamOnError(TOO_NEW)
