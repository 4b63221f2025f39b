"""The level in the viewport. Sketching reads the scene, which a draw callback may not, so a timer does it."""

import math
import time
from collections.abc import Iterator
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.app.handlers import persistent

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data import drawing
from ...camon_addon.blender.floors.heat_map import triangles_of
from ...camon_addon.blender.properties.part_roles import WIRE, show_faces_while_painting
from ...camon_addon.core.errors import CamOnError
from ...operators.levels import preview_session
from ...operators.long_running import LongRunning
from . import heads_up

MOST_LABELS = 40
DOLLY_COLOUR = (1.0, 0.9, 0.2, 1.0)
SLICE_SECONDS = 0.02
PAUSE_SECONDS = 0.2  # after the last edit, until the whole level is surveyed


class _State:
    def __init__(self) -> None:
        self.reset()

    def reset(self, layer: int = 0) -> None:
        self.layer = layer  # the address of the view layer that is sketched
        self.sketcher: Any = None
        self.batches: tuple[Any, list[tuple[Any, float | None]]] = None, []  # with the sketch that they show
        self.heat_map: tuple[int, Any] = 0, None  # its mesh's session id, and its batch
        self.edited: set[int] = set()
        self.is_new_frame, self.survey_at = False, 0.0
        self.update: Iterator[None] | None = None
        self.survey: Iterator[None] | None = None

    @property
    def sketch(self) -> Any:
        return self.sketcher and self.sketcher.sketch

    @property
    def is_behind(self) -> bool:
        return bool(self.edited or self.is_new_frame or self.update)

    @property
    def has_work(self) -> bool:
        return self.is_behind or self.survey is not None or self.survey_at < math.inf


_state = _State()
_handlers: list[Any] = []


def _wanted(context: Any) -> bool:
    has_level = context.scene.camon.level.format_version or WIRE in bpy.data.node_groups
    return has_level and context.scene.camon.level.show_overlay and context.space_data.overlay.show_overlays


def refresh() -> float | None:
    """One slice of sketching. Returns the seconds until the next."""
    context: Any = bpy.context
    if LongRunning.running or bpy.app.is_job_running("RENDER"):
        return None
    if _state.layer != context.view_layer.as_pointer():
        _state.reset(context.view_layer.as_pointer())
    was_behind = _state.is_behind
    try:
        _advance(context.view_layer)
    except ReferenceError:  # an object was deleted since the last slice
        _state.update, _state.survey, _state.survey_at = None, None, 0.0
    except CamOnError:  # Check Level reports it
        _state.reset(_state.layer)
        _state.survey_at = math.inf
        drawing.redraw_viewports()
    if was_behind or _state.is_behind or _state.survey:  # one edit or frame is often followed by another
        return 0.0
    return max(0.0, _state.survey_at - time.monotonic()) if _state.has_work else None


def _advance(view_layer: Any) -> None:
    sketcher = _state.sketcher = _state.sketcher or lazy_imports.level_viewport.sketcher.Sketcher(view_layer)
    shown, dollies = sketcher.sketch, sketcher.sketch.dollies
    if _state.update is None:
        if _state.edited:  # counted from here, or a slow redraw would pass for a pause
            _state.survey_at = time.monotonic() + PAUSE_SECONDS
        elif time.monotonic() >= _state.survey_at:
            _state.survey, _state.survey_at = sketcher.survey(), math.inf
        if _state.is_behind:
            _state.update = sketcher.update(_state.edited, _state.is_new_frame)
            _state.edited, _state.is_new_frame = set(), False
    _state.update, _state.survey = _run_a_slice(_state.update), _run_a_slice(_state.survey)
    if sketcher.sketch is not shown or not np.array_equal(dollies, shown.dollies):
        drawing.redraw_viewports()


def _run_a_slice(steps: Iterator[None] | None) -> Iterator[None] | None:
    """Returns what is left."""
    deadline = time.monotonic() + SLICE_SECONDS
    return steps if any(time.monotonic() > deadline for _ in steps or ()) else None


def _batches_of(sketch: Any) -> list[tuple[Any, float | None]]:
    if _state.batches[0] is not sketch:
        kinds = (("TRIS", sketch.faces, None), ("LINES", sketch.lines, 2.0))
        joined = ((kind, np.concatenate(rows), width) for kind, rows, width in kinds if rows)
        _state.batches = sketch, [(drawing.batch_of(k, r[:, :3].copy(), r[:, 3:].copy()), w) for k, r, w in joined]
    return _state.batches[1]


def _draw_shapes() -> None:
    context: Any = bpy.context
    if not _wanted(context):
        return
    if _state.has_work or _state.layer != context.view_layer.as_pointer():
        if bpy.app.timers.is_registered(refresh):  # it may be waiting for a pause
            bpy.app.timers.unregister(refresh)
        bpy.app.timers.register(refresh)
    if (sketch := _state.sketch) is None:
        return
    gpu.state.depth_test_set("LESS_EQUAL")
    is_filming = heads_up.follows_preview(context) or context.region_data.view_perspective == "CAMERA"
    for batch, width in _batches_of(sketch):
        if width or not (is_filming or _shows_heat_map(context)):  # faces would tint the whole picture
            drawing.draw_batch(batch, width)
    gpu.state.depth_test_set("NONE")
    session = preview_session.current()
    if session is None:
        drawing.draw_points(sketch.dollies, DOLLY_COLOUR, 10)
    elif not heads_up.follows_preview(context):
        dollies = [np.divide(dolly, session.preview.reading.metres) for dolly in session.still.dollies]
        drawing.draw_points(dollies, DOLLY_COLOUR, 10)
        heads_up.draw_frustum(session)


def _shows_heat_map(context: Any) -> bool:
    floor = context.scene.camon.level.floor
    return floor.heat_map and floor.show_heat_map and context.space_data.overlay.show_overlays


def _draw_heat_map() -> None:
    context: Any = bpy.context
    floor = context.scene.camon.level.floor
    if _shows_heat_map(context):
        if _state.heat_map[0] != floor.heat_map.session_uid:
            _state.heat_map = floor.heat_map.session_uid, drawing.batch_of("TRIS", *triangles_of(floor.heat_map))
        gpu.state.depth_test_set("LESS_EQUAL")
        drawing.draw_batch(_state.heat_map[1])
        gpu.state.depth_test_set("NONE")


def _draw_flat() -> None:
    context: Any = bpy.context
    if _wanted(context) and _state.sketch and _state.sketch.labels:
        labels, region = _state.sketch.labels, context.region
        matrix = np.array(context.region_data.perspective_matrix)
        clip = np.array([place for place, _, _ in labels]) @ matrix[:, :3].T + matrix[:, 3]
        seen = np.flatnonzero((np.abs(clip[:, :2]) < clip[:, 3:]).all(axis=1))
        for index in seen[np.argsort(clip[seen, 2] / clip[seen, 3], kind="stable")][:MOST_LABELS]:
            x, y = (clip[index, :2] / clip[index, 3] + 1) / 2 * (region.width, region.height)
            drawing.draw_text(labels[index][1], x, y, labels[index][2], is_centred=True)
    heads_up.draw(context, _wanted(context))


@persistent
def _on_edit(_scene: Any, depsgraph: Any) -> None:
    for update in () if depsgraph.mode == "RENDER" else depsgraph.updates:  # a render has its own thread
        block = update.id.original
        if isinstance(block, bpy.types.Object | bpy.types.Collection | bpy.types.Scene):
            _state.survey, _state.survey_at = None, time.monotonic() + PAUSE_SECONDS
        if isinstance(block, bpy.types.Object):
            _state.edited.add(block.session_uid)
            show_faces_while_painting(block)
            if update.is_updated_geometry and _state.sketcher:
                _state.sketcher.forget_shape(block)


@persistent
def _on_frame(*_event: Any) -> None:
    _state.is_new_frame |= bool(_state.sketcher and _state.sketcher.moves)


@persistent
def _start_afresh(*_event: Any) -> None:
    _state.reset()


EVENTS = (
    ("depsgraph_update_post", _on_edit),
    ("frame_change_post", _on_frame),
    *((event, _start_afresh) for event in ("load_post", "undo_post", "redo_post")),
)


def register() -> None:
    for callback, stage in ((_draw_heat_map, "POST_VIEW"), (_draw_shapes, "POST_VIEW"), (_draw_flat, "POST_PIXEL")):
        _handlers.append(bpy.types.SpaceView3D.draw_handler_add(callback, (), "WINDOW", stage))
    for event, handler in EVENTS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    for event, handler in EVENTS:
        getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(refresh):
        bpy.app.timers.unregister(refresh)
    _start_afresh()
