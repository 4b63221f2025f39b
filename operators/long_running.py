"""Running a generator of work as an operator: in one go for scripts, in slices for the window."""

import time
from collections.abc import Callable
from typing import Generic

import bpy
from bpy.types import Event, Operator

from ..camon_addon.blender.data.deleted_data import DeletionGuard
from ..camon_addon.blender.data.drawing import viewports
from ..camon_addon.blender.data.narrowing import Context, typed_context
from ..camon_addon.core.progress import Progress, Result, Work, drain
from .failures import Status, failed

SLICE_SECONDS = 0.08
NAVIGATION = ("MIDDLEMOUSE", "MOUSEMOVE", "INBETWEEN_MOUSEMOVE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "NDOF", "NUMPAD")


def show_status(text: str | None) -> None:
    """Show a text in the status bar, or with None give the bar back to Blender."""
    if workspace := typed_context().workspace:
        workspace.status_text_set(text)


class _Run:
    """One operator's work between its slices. It is kept apart from the operator, which Blender may free."""

    def __init__(self, work: Work[object], context: Context, survives_saving: bool) -> None:
        self._work, self._deletions, self.survives_saving = work, DeletionGuard(context.scene), survives_saving
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        self.is_in_slice, self.interruption = False, ""
        _runs.append(self)
        self._show(Progress(0, "Starting"))

    def advance(self) -> None:
        """Work for one slice of time. When the work is done, StopIteration is raised with its result."""
        self._deletions.check()
        deadline, self.is_in_slice = time.monotonic() + SLICE_SECONDS, True
        try:
            progress = next(self._work)
            while time.monotonic() < deadline:
                progress = next(self._work)
        finally:
            self.is_in_slice = False
        self._show(progress)

    def end(self) -> None:
        """Stop the timer and close the work, which undoes its changes if it is unfinished."""
        if self not in _runs:
            return
        _runs.remove(self)
        try:
            self._work.close()
        finally:
            typed_context().window_manager.event_timer_remove(self._timer)
            self._show(None)

    def _show(self, progress: Progress | None) -> None:
        LongRunning.running = progress
        show_status(progress and f"{progress.stage}: {progress.fraction:.0%}. Esc cancels.")
        for region in (region for area in viewports() for region in area.regions):
            if region.type == "UI" or progress is None:  # redrawing a heavy scene would take longer than the work
                region.tag_redraw()


_runs: list[_Run] = []
before_work: list[Callable[[], None]] = []  # handlers that are called before any work starts


def interrupt(cause: str, is_saving: bool = False) -> None:
    """Stop all running work, before Blender frees or saves the data that it uses."""
    for run in list(_runs):
        if not (run.is_in_slice or (is_saving and run.survives_saving)):
            run.interruption = f"CamOn stopped because {cause}. Nothing was changed."
            print(run.interruption)  # the operator may not live to report it
            run.end()


class LongRunning(Operator, Generic[Result]):
    """An operator that runs the generator from `work`, and hands its result to `finished`."""

    running: Progress | None = None  # the progress of the operator that is running, for the panels to draw
    survives_saving = False  # most work keeps scratch data in the file while it runs

    def work(self, context: Context) -> Work[Result]:
        raise NotImplementedError

    def finished(self, result: Result) -> None:
        raise NotImplementedError

    def _start(self, context: bpy.types.Context) -> Work[Result]:
        for handler in before_work:
            handler()
        return self.work(typed_context(context))

    def execute(self, context: bpy.types.Context) -> Status:
        try:
            result = drain(self._start(context))
        except Exception as error:
            return failed(self, error)
        self.finished(result)
        return {"FINISHED"}

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        try:
            work = self._start(context)
        except Exception as error:
            return failed(self, error)
        self._run = _Run(work, typed_context(context), self.survives_saving)
        typed_context(context).window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: Event) -> Status:
        if self._run.interruption:
            self.report({"WARNING"}, self._run.interruption)
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC":
            self._run.end()
            self.report({"INFO"}, "Cancelled. Nothing was changed.")
            return {"CANCELLED"}
        if event.type != "TIMER":
            # With Ctrl or Alt, the same keys edit values and change the frame.
            navigates = event.type.startswith(NAVIGATION) and not (event.ctrl or event.alt)
            return {"PASS_THROUGH"} if navigates else {"RUNNING_MODAL"}
        try:
            self._run.advance()
        except StopIteration as done:
            self._run.end()
            self.finished(done.value)
            return {"FINISHED"}
        except Exception as error:
            self._run.end()
            return failed(self, error)
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when the window closes, and also for a file browser that is dismissed."""
        if run := getattr(self, "_run", None):
            run.end()
