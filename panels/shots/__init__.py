"""The panels, the overlay and the gizmos of Solve Camera."""

from . import (
    alternatives,
    coverage,
    directing,
    follow,
    formats,
    frame_handles,
    goals,
    outdated,
    overview,
    path_handles,
    path_overlay,
    result,
    settings,
    shot_list,
)

IN_SIDEBAR_ORDER = (
    overview,
    goals,
    shot_list,
    settings,
    directing,
    alternatives,
    follow,
    formats,
    coverage,
    result,
)  # its length varies most
CLASSES = tuple(panel for module in (*IN_SIDEBAR_ORDER, frame_handles, path_handles) for panel in module.CLASSES)


def register() -> None:
    path_overlay.register()
    outdated.register()


def unregister() -> None:
    alternatives.forget_thumbnails()
    outdated.unregister()
    path_overlay.unregister()
