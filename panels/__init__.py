"""The sidebar's CamOn tab and the viewport overlay."""

import bpy

from . import goals, path_overlay, result, settings, solve

CLASSES = (*solve.CLASSES, *result.CLASSES, *goals.CLASSES, *settings.CLASSES)


def register() -> None:
    for panel in CLASSES:
        bpy.utils.register_class(panel)
    path_overlay.register()


def unregister() -> None:
    path_overlay.unregister()
    for panel in reversed(CLASSES):
        bpy.utils.unregister_class(panel)
