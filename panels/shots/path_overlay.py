"""The solved path in the viewport, coloured by quality."""

from typing import Any

import bpy

from ...camon_addon.blender.data import drawing
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.stored_report import stored_report
from ...camon_addon.shots.report import Report

LINE_WIDTH = 3
WEAK, GOOD = 0.5, 0.95  # the qualities drawn in pure red and pure green

_handlers: list[Any] = []
_batches: dict[str, Any] = {}


def colour_of(quality: float) -> tuple[float, float, float, float]:
    share = min(1.0, max(0.0, (quality - WEAK) / (GOOD - WEAK)))
    return min(1.0, 2.1 - 2 * share), min(0.9, 0.1 + 1.6 * share), 0.1, 1.0


def segments(report: Report) -> list[tuple[int, int]]:
    """Pairs of path indices. No line crosses a cut."""
    return [(index - 1, index) for index in range(1, len(report.path)) if report.first_frame + index not in report.cuts]


def _draw() -> None:
    context: Any = bpy.context
    shot = shot_queries.active_shot(context.scene)
    wanted = context.scene.camon.show_path and context.space_data.overlay.show_overlays
    if not (shot and wanted) or context.region_data.view_perspective == "CAMERA":
        return
    report = stored_report(shot)
    if report is None or len(report.path) < 2:
        return
    if shot.result.digest not in _batches:
        colours = [colour_of(quality) for quality in report.frame_quality]
        _batches.clear()
        _batches[shot.result.digest] = drawing.batch_of("LINES", report.path, colours, segments(report))
    drawing.draw_batch(_batches[shot.result.digest], LINE_WIDTH)


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    _batches.clear()
