"""Making the shot under the playhead the active one."""

import threading

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene

from ...camon_addon.blender.data.narrowing import typed_context
from ...camon_addon.blender.properties import scene_checks, shot_queries
from ...camon_addon.blender.properties.access import scene_settings
from ..long_running import LongRunning
from . import auto_solve
from .dragging import Drag
from .live_session import is_live


@persistent
def pick_shot(scene: Scene, *_event: object) -> None:
    """Scripts without a window, renders and CamOn's own work change frames too, and must not change the shot."""
    if bpy.app.background or threading.current_thread() is not threading.main_thread():
        return
    is_at_work = LongRunning.running or Drag.running or is_live() or auto_solve.status()[0]
    if is_at_work or scene != typed_context().scene or not scene.is_editable or scene_checks.is_too_new(scene):
        return
    if (shot := shot_queries.shot_at(scene, scene.frame_current)) and shot != shot_queries.active_shot(scene):
        scene_settings(scene).active_shot = shot_queries.index_of(shot)
        auto_solve.reset()
