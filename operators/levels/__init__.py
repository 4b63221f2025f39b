"""The operators of game cameras."""

from . import adding, drawing, editing, floors, godot, running

CLASSES = (*adding.CLASSES, *drawing.CLASSES, *editing.CLASSES, *running.CLASSES, *floors.CLASSES, *godot.CLASSES)
