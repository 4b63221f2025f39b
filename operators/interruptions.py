"""Ending what is under way before Blender replaces, saves or renders the scene.

These handlers stay for as long as the add-on does: one that removed itself would make Blender skip the next.
"""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..camon_addon.blender.scene import motion_cache
from . import long_running
from .levels import preview_session
from .shots.live_session import stop_for_render, stop_live


def _stop_all(cause: str) -> None:
    long_running.interrupt(cause)
    stop_live()
    preview_session.stop()
    motion_cache.forget()


@persistent
def _before_undo(*_event: Any) -> None:
    long_running.interrupt("of Undo or Redo")
    stop_live()
    preview_session.forget_scene()


@persistent
def _before_loading(*_event: Any) -> None:
    _stop_all("another file was opened")


@persistent
def _before_saving(*_event: Any) -> None:
    long_running.interrupt("the file was saved", is_saving=True)
    stop_live()


@persistent
def _before_rendering(*_event: Any) -> None:
    stop_for_render()


HANDLERS = (
    ("undo_pre", _before_undo),
    ("redo_pre", _before_undo),
    ("load_pre", _before_loading),
    ("save_pre", _before_saving),
    ("render_init", _before_rendering),
)


def register() -> None:
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    _stop_all("the add-on was disabled")
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
