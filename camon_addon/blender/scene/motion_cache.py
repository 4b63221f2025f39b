"""The motion that the last solve read. It holds no reference to Blender's data, so undo cannot spoil it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .motion_reading import SceneMotion

entries: dict[object, "SceneMotion"] = {}  # one at most


def forget() -> None:
    entries.clear()
