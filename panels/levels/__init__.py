"""The panels, menus and overlay of game cameras."""

from . import camera, floor, level, menus, overlay, parts

CLASSES = (  # in the sidebar's order
    *(menus.CAMON_MT_add, level.CAMON_PT_level, floor.CAMON_PT_heat_map),
    *(level.CAMON_UL_problems, level.CAMON_PT_level_problems),
    *(*parts.CLASSES, *camera.CLASSES, *floor.CLASSES, level.CAMON_PT_level_settings),
)


def register() -> None:
    menus.register()
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    menus.unregister()
