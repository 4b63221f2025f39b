"""The format version that every group of CamOn's stored properties carries."""

from typing import TypeVar

import bpy

from ...core.errors import CamOnError
from .fields import int_field

FORMAT_VERSION = 1
TOO_NEW = "This file's CamOn data comes from a newer version, and was left as it is. Update CamOn to use it."


class Versioned(bpy.types.PropertyGroup):
    """The base of CamOn's stored property groups."""

    # Blender does not store defaults, so the default must never be a real version.
    format_version = int_field(name="Format", description="Version of the stored data", options={"HIDDEN"})


Group = TypeVar("Group", bound=Versioned)


def stamp(group: Group) -> Group:
    """Mark a group as written by this version, and return it."""
    group.format_version = FORMAT_VERSION
    return group


def check_group(group: Versioned) -> None:
    if group.format_version > FORMAT_VERSION:
        raise CamOnError(TOO_NEW)
