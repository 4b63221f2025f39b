"""Running a generator of work as an operator: in one go for scripts, in slices for the window."""

import time
import traceback
from typing import Any

from ..camon_addon.errors import CamOnError
from ..camon_addon.progress import Progress, Work, drain
from .live_session import stop_live

SLICE_SECONDS = 0.08
NAVIGATION = ("MIDDLEMOUSE", "MOUSEMOVE", "INBETWEEN_MOUSEMOVE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "NDOF", "NUMPAD")


class LongRunning:
    """Mixed into an operator that defines `work` and `finished`."""

    running: Progress | None = None  # of whichever such operator is at work, for the panels to draw
    running_job = ""
    job = "shots"  # the panel that shows its progress
    report: Any

    def work(self, context: Any) -> Work[Any]:
        raise NotImplementedError

    def finished(self, result: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        stop_live()
        try:
            result = drain(self.work(context))
        except Exception as error:
            return self._failed(error)
        self.finished(result)
        return {"FINISHED"}

    def invoke(self, context: Any, event: Any) -> Any:
        stop_live()
        try:
            self._work = self.work(context)
        except CamOnError as error:
            return self._failed(error)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        LongRunning.running_job = self.job
        _show(context, Progress(0, "Starting"))
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled. Nothing was changed.")
            return {"CANCELLED"}
        if event.type != "TIMER":
            # With Ctrl or Alt, the same keys edit values and change the frame.
            navigates = event.type.startswith(NAVIGATION) and not (event.ctrl or event.alt)
            return {"PASS_THROUGH"} if navigates else {"RUNNING_MODAL"}
        deadline = time.monotonic() + SLICE_SECONDS
        try:
            progress = next(self._work)
            while time.monotonic() < deadline:
                progress = next(self._work)
        except StopIteration as done:
            self.cancel(context)
            self.finished(done.value)
            return {"FINISHED"}
        except Exception as error:
            self.cancel(context)
            return self._failed(error)
        _show(context, progress)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        try:
            self._work.close()
        finally:
            context.window_manager.event_timer_remove(self._timer)
            _show(context, None)

    def _failed(self, error: Exception) -> Any:
        if isinstance(error, CamOnError):
            self.report({"ERROR"}, str(error))
        else:
            traceback.print_exception(error)
            self.report({"ERROR"}, f"CamOn hit a fault of its own and changed nothing: {error!r}. Please report it.")
        return {"CANCELLED"}


def _show(context: Any, progress: Progress | None) -> None:
    LongRunning.running = progress
    if context.workspace:
        context.workspace.status_text_set(progress and f"{progress.stage}: {progress.fraction:.0%}. Esc cancels.")
    areas = (area for window in context.window_manager.windows for area in window.screen.areas)
    for region in (region for area in areas if area.type == "VIEW_3D" for region in area.regions):
        if region.type == "UI" or progress is None:  # redrawing a heavy scene would take longer than the work
            region.tag_redraw()
