"""Adding and removing Blender's application handlers and timers."""

from collections.abc import Callable, Mapping

import bpy

Handlers = Mapping[str, Callable[..., None]]  # by the name of their list in `bpy.app.handlers`


def add_handlers(handlers: Handlers) -> None:
    for event, handler in handlers.items():
        getattr(bpy.app.handlers, event).append(handler)


def remove_handlers(handlers: Handlers) -> None:
    for event, handler in handlers.items():
        getattr(bpy.app.handlers, event).remove(handler)


def cancel_timer(timer: Callable[[], float | None]) -> None:
    if bpy.app.timers.is_registered(timer):
        bpy.app.timers.unregister(timer)
