"""The operators of game cameras."""

from . import adding, drawing, editing, files, floors, running

CLASSES = (*adding.CLASSES, *drawing.CLASSES, *editing.CLASSES, *running.CLASSES, *floors.CLASSES, *files.CLASSES)
