"""The operators of Solve Camera."""

from . import auto_keying, coverage, directing, editing, editorial, formats, frame_drag, path_drag, presets, solve

MODULES = (solve, auto_keying, coverage, editorial, editing, directing, formats, frame_drag, path_drag, presets)
CLASSES = tuple(operator for module in MODULES for operator in module.CLASSES)
