"""The solved path in the viewport, coloured by quality, and beside it the rough move that it started from."""

import bpy
from gpu.types import GPUBatch

from ...camon_addon.blender.data import drawing
from ...camon_addon.blender.data.narrowing import Context, typed_context
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.stored_report import StoredMove, stored_report, stored_rough_move
from ...camon_addon.shots.report import Report
from ...operators.shots import auto_solve

LINE_WIDTH, ROUGH_WIDTH = 3, 1.5
ROUGH_COLOUR = 0.75, 0.8, 1.0, 1.0
WEAK, GOOD = 0.5, 0.95  # the qualities drawn in pure red and pure green

_handlers: list[object] = []
_batches: list[tuple[Report, GPUBatch]] = []  # one at most
_rough_batches: list[tuple[StoredMove, GPUBatch]] = []


def colour_of(quality: float) -> tuple[float, float, float, float]:
    share = min(1.0, max(0.0, (quality - WEAK) / (GOOD - WEAK)))
    return min(1.0, 2.1 - 2 * share), min(0.9, 0.1 + 1.6 * share), 0.1, 1.0


def segments(report: Report) -> list[tuple[int, int]]:
    """Return the pairs of path indices to join with lines, leaving a gap at each cut."""
    return [(index - 1, index) for index in range(1, len(report.path)) if report.first_frame + index not in report.cuts]


def shows_path(context: Context) -> bool:
    is_wanted = scene_settings(context.scene).show_path and drawing.shows_overlays(context)
    return is_wanted and context.region_data.view_perspective != "CAMERA"


def _draw() -> None:
    context = typed_context()
    shot = shot_queries.active_shot(context.scene)
    report = (auto_solve.unkeyed_report() or stored_report(shot)) if shot and shows_path(context) else None
    if report is None or len(report.path) < 2:
        return
    if not _batches or _batches[0][0] is not report:
        colours = [colour_of(quality) for quality in report.frame_quality]
        _batches[:] = [(report, drawing.batch_of("LINES", report.path, colours, segments(report)))]
    drawing.draw_batch(_batches[0][1], LINE_WIDTH)
    if shot and shot.use_rough_move and (move := stored_rough_move(shot)):
        _draw_rough(move)


def _draw_rough(move: StoredMove) -> None:
    if not _rough_batches or _rough_batches[0][0] is not move:
        path = [row[:3] for row in move["rough"]]
        dashes = [(index - 1, index) for index in range(1, len(path)) if index % 6 < 4]
        _rough_batches[:] = [(move, drawing.batch_of("LINES", path, [ROUGH_COLOUR] * len(path), dashes))]
    drawing.draw_batch(_rough_batches[0][1], ROUGH_WIDTH)


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    _batches.clear()
    _rough_batches.clear()
