"""Operators are thin: they poll, call camon_addon, and report."""

import bpy

from ..camon_addon.blender.presets import BUNDLED
from . import directing, editing, impostors, interruptions, levels, presets, solve

CLASSES = (*solve.CLASSES, *editing.CLASSES, *directing.CLASSES, *presets.CLASSES, *levels.CLASSES, *impostors.CLASSES)


def register() -> None:
    for operator in CLASSES:
        bpy.utils.register_class(operator)
    bpy.utils.register_preset_path(str(BUNDLED))
    interruptions.register()


def unregister() -> None:
    interruptions.unregister()
    bpy.utils.unregister_preset_path(str(BUNDLED))
    for operator in reversed(CLASSES):
        bpy.utils.unregister_class(operator)
