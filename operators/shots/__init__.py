"""The operators of Solve Camera."""

from . import directing, editing, presets, solve

CLASSES = (*solve.CLASSES, *editing.CLASSES, *directing.CLASSES, *presets.CLASSES)
