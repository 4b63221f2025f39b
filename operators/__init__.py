"""Operators are thin: they poll, call camon_addon, and report."""

import bpy

from . import editing, solve

CLASSES = (*solve.CLASSES, *editing.CLASSES)


def register() -> None:
    for operator in CLASSES:
        bpy.utils.register_class(operator)


def unregister() -> None:
    for operator in reversed(CLASSES):
        bpy.utils.unregister_class(operator)
