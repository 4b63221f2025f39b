"""Auto Solve: notices a changed setting, shows the current frame at once, and solves the rest in slices on a timer.

Nothing but the camera's pose changes until the end, when an operator of `auto_keying` writes the keys.
"""

import time
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING

import bpy
from bpy.app.handlers import persistent

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.drawing import redraw_viewports
from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.data.property_values import values_of
from ...camon_addon.blender.properties import scene_checks, shot_queries
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.shots.fingerprint import settings_digest
from ...camon_addon.blender.shots.live import kept_scene
from ...camon_addon.core.progress import Work
from ...camon_addon.shots.goals import SUBJECT_GOALS
from ...camon_addon.shots.report import Report
from ..callbacks import cancel_timer
from ..failures import message_of
from ..long_running import LongRunning
from .live_session import is_live

if TYPE_CHECKING:
    from ...camon_addon.blender.shots.live.warm_solve import WarmSolve

SLICE_SECONDS, BETWEEN_SLICES, WAITING = 0.012, 0.002, 0.05
# A slider gives no sign of being let go, so a change counts as over after so many seconds without another.
QUIET_BEFORE_KEYING, QUIET_BEFORE_READING = 0.2, 0.7
SUBJECT_GOAL_VALUES = tuple(name for goal in SUBJECT_GOALS for name in (goal.switch, *goal.wanted))
DRAG_STEP = "Direct Shot"  # the name of a drag's undo step


@dataclass
class _Change:
    """A change of settings that is not keyed yet."""

    at: float
    is_from_drag: bool
    needs_reading: bool
    solve: "WarmSolve | None" = None
    work: Work[bool] | None = None  # None again once it is done


@dataclass
class _Watch:
    """The active shot as it was last seen. It holds no pointer to Blender's data."""

    identity: tuple[int, int]
    result: str
    settings: str
    framing: object  # see `_framing_settings`
    change: _Change | None = None
    error: str = ""
    is_dragged: bool = False
    is_touched: bool = False  # Blender reported some update since the last look


_watches: list[_Watch] = []  # one at most


def status() -> tuple[bool, str]:
    """Return whether a change is being solved, and why the last one failed."""
    return (_watches[0].change is not None, _watches[0].error) if _watches else (False, "")


def finished_solve() -> "WarmSolve | None":
    """The solve of the newest change, once it only waits to be keyed."""
    change = _watches[0].change if _watches else None
    return change.solve if change and change.solve and change.solve.solution and not change.needs_reading else None


def unkeyed_report() -> Report | None:
    """The move that a drag has led to so far."""
    return present(solve.solution).report if (solve := finished_solve()) else None


def follow_drag(context: Context, is_over: bool, turns_only: bool) -> None:
    """Answer a drag's newest settings. The move is keyed only when the drag is over."""
    if (shot := _watched_shot(context)) and (watch := _watch_of(shot)):
        watch.is_dragged = not is_over
        if is_over and watch.change and watch.settings == settings_digest(shot):
            return
        _answer(context, shot, watch, is_from_drag=True, turns_only=turns_only)


def reset() -> None:
    """Drop any unkeyed change, and take the settings as they are now for the ones that were solved."""
    had_change = status()[0]
    stop()
    if shot := _watched_shot(typed_context()):
        _watch_of(shot)
        if had_change:
            _show_keys(shot)


def stop() -> None:
    _watches.clear()
    cancel_timer(_tick)


def _watched_shot(context: Context) -> CamOnShot | None:
    scene = context.scene
    if bpy.app.background or not scene_settings(scene).auto_solve or scene_checks.is_too_new(scene) or is_live():
        return None
    shot = shot_queries.active_shot(scene)
    return shot if shot and shot.result.digest and shot.camera and not shot.locked else None


def _watch_of(shot: CamOnShot) -> _Watch:
    """Start afresh if another shot has become active, or something else has solved this one."""
    now = shot_queries.identity_of(shot), shot.result.digest
    if not _watches or (_watches[0].identity, _watches[0].result) != now:
        _watches[:] = [_Watch(*now, settings_digest(shot), _framing_settings(shot))]
    return _watches[0]


def _framing_settings(shot: CamOnShot) -> object:
    """The settings whose change shows on a single frame. A pin or the smoothness does not."""
    return [values_of(each, SUBJECT_GOAL_VALUES) for each in shot.subjects], values_of(
        shot, ("lens", "use_group", "group_size")
    )


def _answer(context: Context, shot: CamOnShot, watch: _Watch, is_from_drag: bool, turns_only: bool = False) -> None:
    """Replace any older change by this one, and pose the camera for it."""
    watch.settings, watch.error = settings_digest(shot), ""
    earlier, watch.framing = watch.framing, _framing_settings(shot)
    try:
        if (kept := kept_scene.kept_for(shot, context.view_layer)) and watch.framing != earlier:
            lazy_imports.live_shots.warm_solve.show_frame(shot, kept, context.scene.frame_current, turns_only)
        watch.change = _Change(time.monotonic(), is_from_drag, needs_reading=kept is None)
    except Exception as error:
        _fail(shot, watch, message_of(error))
    _wake()
    redraw_viewports()


def _fail(shot: CamOnShot, watch: _Watch, message: str) -> None:
    watch.change, watch.error = None, message
    _show_keys(shot)


def _show_keys(shot: CamOnShot) -> None:
    present(shot.camera).update_tag(refresh={"TIME"})
    redraw_viewports()


def _wake() -> None:
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick)


def _tick() -> float | None:
    context = typed_context()
    if LongRunning.running or bpy.app.is_job_running("RENDER"):
        return WAITING
    if (shot := _watched_shot(context)) is None:
        _watches.clear()
        return None
    watch = _watch_of(shot)
    is_touched, watch.is_touched = watch.is_touched, False
    if is_touched and not watch.is_dragged and watch.settings != settings_digest(shot):
        _answer(context, shot, watch, is_from_drag=False)
        return BETWEEN_SLICES
    try:
        return watch.change and _advance(context, shot, watch, watch.change)
    except Exception as error:
        _fail(shot, watch, message_of(error))
        return None


def _advance(context: Context, shot: CamOnShot, watch: _Watch, change: _Change) -> float | None:
    if change.solve is None and not change.needs_reading:
        change.solve = lazy_imports.shots.sequence.start_warm(shot, context.view_layer)
        change.work, change.needs_reading = change.solve and change.solve.compute(), change.solve is None
        return BETWEEN_SLICES
    if change.work:
        deadline = time.monotonic() + SLICE_SECONDS
        try:
            while time.monotonic() < deadline:
                next(change.work)
        except StopIteration as done:
            change.work, change.needs_reading = None, not done.value
            redraw_viewports()
        return BETWEEN_SLICES
    quiet = 0 if change.is_from_drag else QUIET_BEFORE_READING if change.needs_reading else QUIET_BEFORE_KEYING
    window = context.window_manager.windows[0]
    if watch.is_dragged or time.monotonic() < change.at + quiet or _is_busy(context):
        return WAITING
    if watch.settings != settings_digest(shot):  # Blender does not report what a script sets
        _answer(context, shot, watch, is_from_drag=False)
        return BETWEEN_SLICES
    # The scene may have been edited meanwhile.
    change.needs_reading |= kept_scene.kept_for(shot, context.view_layer) is None
    operator = attrgetter("camon.settle_drag" if change.is_from_drag else "camon.auto_solve")(bpy.ops)
    with context.temp_override(window=context.window or window):
        operator("INVOKE_DEFAULT" if change.needs_reading else "EXEC_DEFAULT", True)
    watch.change = None
    redraw_viewports()
    return WAITING


def _is_busy(context: Context) -> bool:
    """Tell whether the user is in the middle of something, such as moving an object."""
    running = (each for window in context.window_manager.windows for each in window.modal_operators)
    return any(each and each.bl_options & {"UNDO", "BLOCKING"} for each in running)


@persistent
def notice_update(*_event: object) -> None:
    if _watches or _watched_shot(typed_context()):
        for watch in _watches:
            watch.is_touched = True
        _wake()


@persistent
def after_undo_or_loading(*_event: object) -> None:
    """Solving now would take away what Redo needs."""
    kept_scene.doubt()
    reset()
