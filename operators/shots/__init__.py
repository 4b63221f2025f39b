"""The operators of Solve Camera."""

from . import auto_keying, directing, editing, frame_drag, path_drag, presets, solve

MODULES = (solve, auto_keying, editing, directing, frame_drag, path_drag, presets)
CLASSES = tuple(operator for module in MODULES for operator in module.CLASSES)
