"""The panels and the overlay of Solve Camera."""

from . import alternatives, directing, follow, goals, outdated, path_overlay, result, settings, shot_list

IN_SIDEBAR_ORDER = (shot_list, result, goals, alternatives, directing, follow, settings)
CLASSES = tuple(panel for module in IN_SIDEBAR_ORDER for panel in module.CLASSES)


def register() -> None:
    path_overlay.register()
    outdated.register()


def unregister() -> None:
    alternatives.forget_thumbnails()
    outdated.unregister()
    path_overlay.unregister()
