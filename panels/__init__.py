"""The sidebar's CamOn tab and the viewport overlay."""

import bpy

from . import jobs, levels
from .impostors import baking
from .shots import alternatives, directing, follow, goals, outdated, path_overlay, result, settings, shot_list, solve

# In the order in which they stand in the sidebar.
CLASSES = (
    *(*jobs.CLASSES, *solve.CLASSES, *shot_list.CLASSES, *result.CLASSES, *goals.CLASSES, *alternatives.CLASSES),
    *(*directing.CLASSES, *follow.CLASSES, *settings.CLASSES, *levels.CLASSES, *baking.CLASSES),
)


def register() -> None:
    for panel in CLASSES:
        bpy.utils.register_class(panel)
    path_overlay.register()
    outdated.register()
    levels.register()


def unregister() -> None:
    alternatives.forget_thumbnails()
    levels.unregister()
    outdated.unregister()
    path_overlay.unregister()
    for panel in reversed(CLASSES):
        bpy.utils.unregister_class(panel)
