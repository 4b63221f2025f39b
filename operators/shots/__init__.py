"""The operators of Solve Camera."""

from . import auto_keying, directing, editing, formats, frame_drag, path_drag, presets, solve

MODULES = (solve, auto_keying, editing, directing, formats, frame_drag, path_drag, presets)
CLASSES = tuple(operator for module in MODULES for operator in module.CLASSES)
