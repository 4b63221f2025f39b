"""Operators are thin: they poll, call camon_addon, and report."""

import bpy

from ..camon_addon.blender.presets import BUNDLED
from . import directing, editing, impostors, levels, live_session, presets, solve
from .levels import preview_session

CLASSES = (*solve.CLASSES, *editing.CLASSES, *directing.CLASSES, *presets.CLASSES, *levels.CLASSES, *impostors.CLASSES)


def register() -> None:
    for operator in CLASSES:
        bpy.utils.register_class(operator)
    bpy.utils.register_preset_path(str(BUNDLED))


def unregister() -> None:
    live_session.stop_live()
    preview_session.stop()
    bpy.utils.unregister_preset_path(str(BUNDLED))
    for operator in reversed(CLASSES):
        bpy.utils.unregister_class(operator)
