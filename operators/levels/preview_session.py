"""Running the preview of game cameras. It moves only the viewport, so the scene and undo history stay untouched."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import bpy
from bpy.types import Area, Depsgraph, Scene

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.drawing import is_playing, main_region, redraw_viewports, view_3d, viewports
from ...camon_addon.blender.data.keys.clock import Clock
from ...camon_addon.blender.data.narrowing import present, typed_context
from ...camon_addon.blender.data.units import frame_rate
from ...camon_addon.blender.properties.access import level_settings
from ...camon_addon.core.errors import CamOnError
from ...camon_addon.core.progress import Work
from ..callbacks import add_handlers, cancel_timer, remove_handlers
from ..failures import message_of
from ..long_running import LongRunning

if TYPE_CHECKING:
    from ...camon_addon.blender.levels.viewport.preview import Preview
    from ...camon_addon.levels.director.playback import PreviewFrame

TICK_SECONDS = 1 / 30
PAUSE_SECONDS = 0.15  # after the last edit, until the level is read again
SLICE_SECONDS, MANY_ITEMS = 0.05, 200  # a level of more items is read again in slices
VIEW = ("view_perspective", "view_distance", "view_rotation", "view_location")


def aspect_of(area: Area | None, scene: Scene) -> float:
    """Return the viewport's aspect ratio, or the level's if there is none."""
    region = main_region(area) if area else None
    return region.width / region.height if region and region.height > 1 else level_settings(scene).aspect


class Session:
    """A running preview. It shows each frame, and reads the level again after edits."""

    def __init__(self, preview: "Preview", area: Area | None) -> None:
        self.preview, self.still, self.error = preview, preview.on_frame(), ""
        self._scene_uid, self._area = preview.reading.layout.scene.session_uid, area and area.as_pointer()
        self._own_view: tuple[float, list[object]] | None = None  # the user's lens and view, to put back
        self._settings, self._ticked_at = self._current_settings(), time.monotonic()
        self._shown: object = None
        self.edited_at, self.is_reading = math.inf, False
        self.needs_recording, self.was_edited = False, False
        self.rereading: Work[Preview] | None = None

    @property
    def area(self) -> Area | None:
        """The viewport that the preview was started in, unless the user has closed it."""
        return next((area for area in viewports() if area.as_pointer() == self._area), None)

    @property
    def is_orbiting(self) -> bool:
        cameras = self.preview.playback.level.cameras
        return not self.error and any(each.id == self.still.view.camera and each.kind == "orbit" for each in cameras)

    def is_wall(self, block: bpy.types.ID | None) -> bool:
        recording = self.preview.reading.recording
        is_object = recording.has_walls and isinstance(block, bpy.types.Object)
        return is_object and any(each.name == present(block).name for each in recording.scenery)

    def tick(self) -> None:
        scene, now = typed_context().scene, time.monotonic()
        seconds, self._ticked_at = min(now - self._ticked_at, 0.1), now
        has_paused = now - self.edited_at > PAUSE_SECONDS
        if scene is None or scene.session_uid != self._scene_uid:
            stop()
        elif (has_paused and not _is_dragging()) or self._settings != self._current_settings():
            self._read_again()
        elif self.rereading:
            if self.edited_at == math.inf:  # or else it is about to start over
                self._read_on(self.rereading)
        elif not is_playing():
            self.show(lambda: self.preview.on_tick(seconds))

    def show(self, compute: Callable[[], "PreviewFrame"]) -> None:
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
            space = view_3d(self.area.spaces.active)
            space.lens = self._own_view[0]
            for name, value in zip(VIEW, self._own_view[1], strict=True):
                setattr(space.region_3d, name, value)
        self._own_view = None

    def _steer_view(self) -> None:
        area, scene = self.area, self.preview.reading.layout.scene
        if not (area and level_settings(scene).view_follows):
            self.restore_view()
            return
        space = view_3d(area.spaces.active)
        if self._own_view is None:
            values = (getattr(space.region_3d, name) for name in VIEW)
            self._own_view = space.lens, [value.copy() if hasattr(value, "copy") else value for value in values]
        aspects, metres = (aspect_of(area, scene), self.preview.playback.aspect), self.preview.reading.metres
        lazy_imports.level_viewport.game_view.show_view(space, *aspects, self.still.view, metres)

    def _current_settings(self) -> tuple[object, ...]:
        """Return the settings that the preview depends on, and whose changes Blender does not report."""
        scene = typed_context().scene
        level, timing = level_settings(scene), (scene.frame_start, scene.frame_end, frame_rate(scene), Clock.of(scene))
        player = level.player and level.player.session_uid
        rules = (
            level.aspect,
            level.respawn_jump,
            level.least_shot,
            level.default_camera and level.default_camera.session_uid,
        )
        return player, rules, level.view_follows, aspect_of(self.area, scene), timing

    def _read_again(self) -> None:
        context = typed_context()
        self.edited_at, self._settings = math.inf, self._current_settings()
        earlier = None if self.needs_recording or self.error else self.preview
        self._read_on(lazy_imports.level_viewport.preview.Preview.start(context.view_layer, earlier))

    def _read_on(self, work: Work["Preview"]) -> None:
        """Read for one slice of time, or to the end if the level is small."""
        self.rereading, self.is_reading = None, True
        is_large = len(self.preview.reading.layout.items) > MANY_ITEMS
        deadline = time.monotonic() + SLICE_SECONDS if is_large else math.inf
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
            typed_context().view_layer.update()  # so that what reading changed is not taken for an edit
            self.is_reading = False
        redraw_viewports()


_sessions: list[Session] = []


def current() -> Session | None:
    return _sessions[0] if _sessions else None


def start(preview: "Preview", area: Area | None) -> None:
    _sessions.append(Session(preview, area))
    add_handlers(HANDLERS)
    bpy.app.timers.register(on_tick)
    _sessions[0].show(preview.on_frame)
    redraw_viewports()


def stop() -> bool:
    """Stop the preview, and return whether one was running."""
    if not _sessions:
        return False
    with suppress(ReferenceError):
        _sessions.pop().restore_view()
    remove_handlers(HANDLERS)
    cancel_timer(on_tick)
    redraw_viewports()
    return True


def forget_scene() -> None:
    """Make the preview read the level again, since an undo has freed all that it refers to."""
    for session in _sessions:
        session.error, session.edited_at = "Reading the level", 0.0


def on_tick() -> float | None:
    if _sessions and LongRunning.running is None and not bpy.app.is_job_running("RENDER"):
        _sessions[0].tick()
    return TICK_SECONDS if _sessions else None


def _is_dragging() -> bool:
    operators = (operator for window in typed_context().window_manager.windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith("TRANSFORM_OT") for operator in operators)


def _on_frame(scene: Scene, depsgraph: Depsgraph | None = None) -> None:
    session, is_render = _sessions[0], depsgraph and depsgraph.mode == "RENDER"
    if scene != typed_context().scene or session.is_reading or session.rereading or is_render:
        return
    session.show(session.preview.on_frame)
    if session.was_edited and not session.error:
        with suppress(ReferenceError):
            if not session.preview.is_as_recorded():  # an edit has changed a track, as by a constraint
                session.needs_recording, session.edited_at = True, 0.0
    session.was_edited = False


def _on_edit(_scene: Scene, depsgraph: Depsgraph) -> None:
    session = _sessions[0]
    for update in () if session.is_reading else depsgraph.updates:
        is_keying = isinstance(update.id, bpy.types.Action)
        is_reshaped = update.is_updated_transform or update.is_updated_geometry
        if is_keying or is_reshaped or isinstance(update.id, bpy.types.Collection):
            session.edited_at, session.was_edited = time.monotonic(), True
            session.needs_recording |= is_keying or (is_reshaped and session.is_wall(update.id))


HANDLERS = {"frame_change_post": _on_frame, "depsgraph_update_post": _on_edit}
