"""The operators of game cameras."""

from . import adding, drawing, editing, running

CLASSES = (*adding.CLASSES, *drawing.CLASSES, *editing.CLASSES, *running.CLASSES)
