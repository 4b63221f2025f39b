"""Keeping a preview running. It moves the viewport alone, so it leaves nothing in the scene or the undo history."""

import math
import time
from contextlib import suppress
from typing import Any

import bpy

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.clock import Clock
from ...camon_addon.blender.data.drawing import redraw_viewports
from ...camon_addon.blender.data.units import frame_rate
from ...camon_addon.core.errors import CamOnError
from ..failures import message_of
from ..long_running import LongRunning

TICK_SECONDS = 1 / 30
PAUSE_SECONDS = 0.15  # after the last edit, until the level is read again
SLICE_SECONDS, MANY_ITEMS = 0.05, 200  # a level of more items is read again in slices
VIEW = ("view_perspective", "view_distance", "view_rotation", "view_location")


def aspect_of(area: Any, scene: Any) -> float:
    region = area and next(region for region in area.regions if region.type == "WINDOW")
    follows = region and region.height > 1 and scene.camon.level.view_follows
    return region.width / region.height if follows else scene.camon.level.aspect


class Session:
    def __init__(self, preview: Any, area: Any) -> None:
        self.preview, self.still, self.error = preview, preview.on_frame(), ""
        self._scene_uid, self._area = preview.reading.layout.scene.session_uid, area and area.as_pointer()
        self._own_view: tuple[float, list[Any]] | None = None
        self._settings, self._ticked_at = self._current_settings(), time.monotonic()
        self._shown: Any = None
        self.edited_at, self.is_reading = math.inf, False
        self.needs_recording, self.was_edited = False, False
        self.rereading: Any = None

    @property
    def area(self) -> Any:
        """Found anew each time, since the user may close it."""
        context: Any = bpy.context
        windows = context.window_manager.windows
        areas = (area for window in windows for area in window.screen.areas if area.type == "VIEW_3D")
        return next((area for area in areas if area.as_pointer() == self._area), None)

    def tick(self, is_playing: bool) -> None:
        scene: Any = bpy.context.scene
        now = time.monotonic()
        seconds, self._ticked_at = min(now - self._ticked_at, 0.1), now
        if scene is None or scene.session_uid != self._scene_uid:
            stop()
        elif (
            now - self.edited_at > PAUSE_SECONDS and not _is_dragging()
        ) or self._settings != self._current_settings():
            self._read_again()
        elif self.rereading:
            if self.edited_at == math.inf:  # or else it is about to start over
                self._read_on()
        elif not is_playing:
            self.show(lambda: self.preview.on_tick(seconds))

    def show(self, compute: Any) -> None:
        if self.error:
            return
        try:
            still = compute()
        except (ReferenceError, CamOnError):  # something was deleted, and the level is about to be read again
            self.edited_at, self.needs_recording = min(self.edited_at, time.monotonic()), True
            return
        except Exception as error:  # or else it would fail again on every tick
            self.error = message_of(error)
            return
        if (still, self._settings) != self._shown:  # an idle preview must not keep the viewport redrawing
            self.still, self._shown = still, (still, self._settings)
            self._steer_view()
            redraw_viewports()

    def restore_view(self) -> None:
        if self._own_view and self.area:
            space = self.area.spaces.active
            space.lens = self._own_view[0]
            for name, value in zip(VIEW, self._own_view[1], strict=True):
                setattr(space.region_3d, name, value)
        self._own_view = None

    def _steer_view(self) -> None:
        area, scene = self.area, self.preview.reading.layout.scene
        if not (area and scene.camon.level.view_follows):
            self.restore_view()
            return
        space = area.spaces.active
        if self._own_view is None:
            values = (getattr(space.region_3d, name) for name in VIEW)
            self._own_view = space.lens, [value.copy() if hasattr(value, "copy") else value for value in values]
        lazy_imports.level_viewport.game_view.show_view(
            space, self.preview.playback.aspect, self.still.view, self.preview.reading.metres
        )

    def _current_settings(self) -> tuple[Any, ...]:
        scene: Any = bpy.context.scene
        level, timing = scene.camon.level, (scene.frame_start, scene.frame_end, frame_rate(scene), Clock.of(scene))
        return (
            level.player and level.player.session_uid,
            level.aspect,
            level.respawn_jump,
            level.view_follows,
            aspect_of(self.area, scene),
            timing,
        )

    def _read_again(self) -> None:
        context: Any = bpy.context
        self.edited_at, self._settings = math.inf, self._current_settings()
        earlier = None if self.needs_recording or self.error else self.preview
        aspect = aspect_of(self.area, context.scene)
        self.rereading = lazy_imports.level_viewport.preview.Preview.start(context.view_layer, aspect, earlier)
        self._read_on()

    def _read_on(self) -> None:
        context: Any = bpy.context
        work, self.rereading, self.is_reading = self.rereading, None, True
        deadline = time.monotonic() + (
            SLICE_SECONDS if len(self.preview.reading.layout.items) > MANY_ITEMS else math.inf
        )
        try:
            # The render graph must not stay open between ticks.
            while next(work).stage == "Reading the scene" or time.monotonic() < deadline:
                pass
            self.rereading = work
            return
        except StopIteration as finished:
            self.preview, self.error, self.needs_recording = finished.value, "", False
        except Exception as error:
            self.error = message_of(error)
        finally:
            context.view_layer.update()  # what reading itself changed is no edit
            self.is_reading = False
        redraw_viewports()


_sessions: list[Session] = []


def current() -> Session | None:
    return _sessions[0] if _sessions else None


def start(preview: Any, area: Any) -> None:
    _sessions.append(Session(preview, area))
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    bpy.app.timers.register(on_tick)
    _sessions[0].show(preview.on_frame)
    redraw_viewports()


def stop() -> bool:
    """Returns whether a preview was running."""
    if not _sessions:
        return False
    with suppress(ReferenceError):
        _sessions.pop().restore_view()
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(on_tick):
        bpy.app.timers.unregister(on_tick)
    redraw_viewports()
    return True


def forget_scene() -> None:
    """After an undo, every reference to the scene is void until it is read again."""
    for session in _sessions:
        session.error, session.edited_at = "Reading the level", 0.0


def on_tick() -> float | None:
    context: Any = bpy.context
    if _sessions and LongRunning.running is None and not bpy.app.is_job_running("RENDER"):
        _sessions[0].tick(any(window.screen.is_animation_playing for window in context.window_manager.windows))
    return TICK_SECONDS if _sessions else None


def _is_dragging() -> bool:
    context: Any = bpy.context
    operators = (operator for window in context.window_manager.windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith("TRANSFORM_OT") for operator in operators)


def _on_frame(scene: Any, depsgraph: Any = None) -> None:
    session = _sessions[0]
    if (
        scene != bpy.context.scene
        or session.is_reading
        or session.rereading
        or (depsgraph and depsgraph.mode == "RENDER")
    ):
        return
    session.show(session.preview.on_frame)
    if session.was_edited and not session.error:
        with suppress(ReferenceError):
            if not session.preview.is_as_recorded():  # an edit has changed a track, as by a constraint
                session.needs_recording, session.edited_at = True, 0.0
    session.was_edited = False


def _on_edit(_scene: Any, depsgraph: Any) -> None:
    session = _sessions[0]
    for update in () if session.is_reading else depsgraph.updates:
        is_keying = isinstance(update.id, bpy.types.Action)
        if (
            is_keying
            or update.is_updated_transform
            or update.is_updated_geometry
            or isinstance(update.id, bpy.types.Collection)
        ):
            session.edited_at, session.was_edited = time.monotonic(), True
            session.needs_recording |= is_keying


HANDLERS = (("frame_change_post", _on_frame), ("depsgraph_update_post", _on_edit))
