"""The panels, menus and overlay of game cameras."""

from . import camera, level, menus, overlay, parts

CLASSES = (*menus.CLASSES, *level.CLASSES, *parts.CLASSES, *camera.CLASSES, *level.LAST_CLASSES)


def register() -> None:
    menus.register()
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    menus.unregister()
