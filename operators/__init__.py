"""Operators are thin: they poll, call camon_addon, and report."""

import bpy

from ..camon_addon.blender.shots.presets import BUNDLED
from . import interruptions, levels
from .impostors import baking
from .levels.saving import settle_ids
from .shots import directing, editing, presets, solve

CLASSES = (*solve.CLASSES, *editing.CLASSES, *directing.CLASSES, *presets.CLASSES, *levels.CLASSES, *baking.CLASSES)


def register() -> None:
    for operator in CLASSES:
        bpy.utils.register_class(operator)
    bpy.utils.register_preset_path(str(BUNDLED))
    interruptions.register()
    bpy.app.handlers.save_pre.append(settle_ids)


def unregister() -> None:
    bpy.app.handlers.save_pre.remove(settle_ids)
    interruptions.unregister()
    bpy.utils.unregister_preset_path(str(BUNDLED))
    for operator in reversed(CLASSES):
        bpy.utils.unregister_class(operator)
