"""The motion that the last solve read. It holds no reference to Blender's data, so undo cannot spoil it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .motion_reading import SceneMotion

# The scene's own settings that decide what moves how.
SCENE_SETTINGS = (
    *("frame_start", "frame_end", "render.frame_map_old", "render.frame_map_new", "render.use_simplify"),
    *("render.simplify_subdivision_render", "render.simplify_child_particles_render"),
)

entries: dict[object, "SceneMotion"] = {}  # one at most


def forget() -> None:
    entries.clear()
