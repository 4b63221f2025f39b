"""CamOn's operators. Each checks that it can run, calls `camon_addon` to do the work, and reports the result."""

import bpy

from ..camon_addon.blender.shots.stored.presets import BUNDLED
from . import impostors, interruptions, levels, shortcuts, shots

CLASSES = (*shots.CLASSES, *levels.CLASSES, *impostors.CLASSES)


def register() -> None:
    for operator in CLASSES:
        bpy.utils.register_class(operator)
    bpy.utils.register_preset_path(str(BUNDLED))
    interruptions.register()
    shortcuts.register()


def unregister() -> None:
    shortcuts.unregister()
    interruptions.unregister()
    bpy.utils.unregister_preset_path(str(BUNDLED))
    for operator in reversed(CLASSES):
        bpy.utils.unregister_class(operator)
