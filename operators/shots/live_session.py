"""Running Follow Live: the camera steps on each frame during playback, and on a timer otherwise.

A modal operator would block autosave for as long as it ran, so this uses a handler and a timer.
"""

import threading
import time
from contextlib import suppress

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene, ViewLayer

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.drawing import is_playing
from ...camon_addon.blender.data.narrowing import present
from ...camon_addon.blender.data.units import frame_rate
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.access import scene_of
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.core.errors import CamOnError
from ..callbacks import cancel_timer
from ..failures import message_of

TICK_SECONDS = 1 / 30
LONGEST_STEP = 0.5  # seconds of the timeline; beyond that the camera starts afresh


class _Session:
    def __init__(self, shot: CamOnShot, view_layer: ViewLayer) -> None:
        view_layer.update()
        self.scene, self._layer_name, self._uid = scene_of(shot), view_layer.name, shot.uid
        self.follow = lazy_imports.live_shots.live_follow.LiveFollow(shot, present(view_layer.depsgraph))
        self.frame, self.stepped_at = self.scene.frame_current, time.monotonic()
        self.is_over = False  # a render has begun, and the main thread has yet to put the camera back

    def step(self, seconds: float) -> None:
        self.stepped_at = time.monotonic()
        try:
            shot = shot_queries.active_shot(self.scene)
            if shot is None or shot.uid != self._uid:
                raise CamOnError("Another shot is active.")
            if self._layer_name not in self.scene.view_layers:
                raise CamOnError("Its view layer is gone.")
            self.follow.step(shot, present(self.scene.view_layers[self._layer_name].depsgraph), seconds)
        except Exception as error:  # or else it would fail again on every frame
            stop_live()
            print(f"Follow Live has stopped. {message_of(error)}")


_sessions: list[_Session] = []


def is_live() -> bool:
    return bool(_sessions)


def start_live(shot: CamOnShot, view_layer: ViewLayer) -> None:
    _sessions.append(_Session(shot, view_layer))
    bpy.app.handlers.frame_change_post.append(_on_frame)
    bpy.app.timers.register(on_tick)
    _sessions[0].step(TICK_SECONDS)


def stop_live() -> None:
    if not _sessions:
        return
    session = _sessions.pop()
    bpy.app.handlers.frame_change_post.remove(_on_frame)
    cancel_timer(on_tick)
    with suppress(ReferenceError):
        session.follow.stop()


@persistent
def stop_for_render(*_event: object) -> None:
    """Stop before a render. A render's own thread must not change Blender's data, so it leaves that to the timer."""
    if _is_main_thread():
        stop_live()
    for session in _sessions:
        session.is_over = True


def _is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def _on_frame(scene: Scene, _depsgraph: Depsgraph | None = None) -> None:
    if not _is_main_thread():
        return
    session = _sessions[0]
    if session.is_over or scene != session.scene:
        return
    seconds = (scene.frame_current - session.frame) / frame_rate(scene)
    session.frame = scene.frame_current
    if not 0 <= seconds <= LONGEST_STEP:
        session.follow.restart()
    session.step(seconds if seconds > 0 else TICK_SECONDS)


def on_tick() -> float | None:
    if bpy.app.is_job_running("RENDER"):
        return TICK_SECONDS
    if _sessions and _sessions[0].is_over:
        stop_live()
    if _sessions and not is_playing():
        _sessions[0].step(min(max(time.monotonic() - _sessions[0].stepped_at, TICK_SECONDS), 0.1))
    return TICK_SECONDS if _sessions else None
