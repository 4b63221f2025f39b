"""The handlers that stop running work and previews before Blender replaces, saves or renders the scene,
and those that let Auto Solve and the shot list follow edits and the playhead.

They stay registered while the add-on is enabled: one that removed itself would make Blender skip the next.
"""

from contextlib import suppress

import bpy
from bpy.app.handlers import persistent

from ..camon_addon.blender import lazy_imports
from ..camon_addon.blender.data.narrowing import typed_context
from ..camon_addon.blender.properties.part_roles import WIRE
from ..camon_addon.blender.scene import motion_cache
from ..camon_addon.blender.shots.live import kept_scene
from ..camon_addon.core.errors import CamOnError
from . import base, long_running
from .callbacks import add_handlers, remove_handlers
from .levels import preview_session
from .shots import auto_solve, dragging, playhead
from .shots.live_session import stop_for_render, stop_live


def _stop_all(cause: str) -> None:
    long_running.interrupt(cause)
    stop_live()
    preview_session.stop()
    dragging.abandon()
    auto_solve.stop()
    motion_cache.forget()
    kept_scene.forget()


@persistent
def _before_undo(*_event: object) -> None:
    long_running.interrupt("of Undo or Redo")
    stop_live()
    dragging.abandon()
    auto_solve.stop()
    preview_session.forget_scene()


@persistent
def _before_loading(*_event: object) -> None:
    _stop_all("another file was opened")


@persistent
def _before_saving(*_event: object) -> None:
    long_running.interrupt("the file was saved", is_saving=True)
    stop_live()
    if WIRE in bpy.data.node_groups:  # the file does not store which of two duplicated parts is the older
        with suppress(CamOnError):
            lazy_imports.level_reading.layout.Layout(typed_context().view_layer).settle_ids()


HANDLERS = {
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "load_pre": _before_loading,
    "save_pre": _before_saving,
    "render_init": stop_for_render,
    **dict.fromkeys(("undo_post", "redo_post", "load_post"), auto_solve.after_undo_or_loading),
    "depsgraph_update_post": auto_solve.notice_update,
    "frame_change_post": playhead.pick_shot,
}


def register() -> None:
    add_handlers(HANDLERS)
    long_running.before_work.append(stop_live)
    base.after_edit.append(auto_solve.notice_update)


def unregister() -> None:
    _stop_all("the add-on was disabled")
    long_running.before_work.remove(stop_live)
    base.after_edit.remove(auto_solve.notice_update)
    remove_handlers(HANDLERS)
