"""The level in the viewport. Sketching reads the scene, which a draw callback may not, so a timer does it."""

import time
from contextlib import suppress
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.app.handlers import persistent

from ...camon_addon.blender import drawing
from ...camon_addon.blender.levels.heat_map import triangles_of
from ...camon_addon.blender.levels.roles import WIRE, role_of, show_faces_while_painting
from ...camon_addon.errors import CamOnError
from ...operators.levels import preview_session
from ...operators.levels.base import levels
from ...operators.long_running import LongRunning
from . import heads_up

MOST_LABELS = 40
DOLLY_COLOUR = (1.0, 0.9, 0.2, 1.0)
REST = 2  # times as long as the last sketch took, so that a large level leaves time for the user


class _State:
    def __init__(self) -> None:
        self.sketcher: Any = None
        self.sketch: Any = None
        self.batches: list[tuple[Any, float | None]] | None = None
        self.heat_map: tuple[int, Any] = 0, None  # its mesh's session id, and its batch
        self.layer, self.is_stale, self.next_at = 0, True, 0.0


_state = _State()
_handlers: list[Any] = []


def _wanted(context: Any) -> bool:
    has_level = context.scene.camon.level.format_version or WIRE in bpy.data.node_groups
    return has_level and context.scene.camon.level.show_overlay and context.space_data.overlay.show_overlays


def refresh() -> None:
    context: Any = bpy.context
    if LongRunning.running or bpy.app.is_job_running("RENDER"):
        return
    began, _state.sketch, _state.batches = time.monotonic(), None, None
    with suppress(CamOnError):  # Check Level reports it
        _state.sketcher = _state.sketcher or levels("sketch").Sketcher()
        _state.sketch = _state.sketcher.sketch(context.view_layer)
    context.view_layer.update()  # what sketching itself changed is no edit
    _state.layer, _state.is_stale = context.view_layer.as_pointer(), False
    _state.next_at = time.monotonic() + REST * (time.monotonic() - began)
    drawing.redraw_viewports()


def _draw_shapes() -> None:
    context: Any = bpy.context
    if not _wanted(context):
        return
    if (_state.is_stale or _state.layer != context.view_layer.as_pointer()) and not bpy.app.timers.is_registered(
        refresh
    ):
        bpy.app.timers.register(refresh, first_interval=max(0.0, _state.next_at - time.monotonic()))
    if (sketch := _state.sketch) is None:
        return
    if _state.batches is None:
        kinds = (("TRIS", sketch.faces, None), ("LINES", sketch.lines, 2.0))
        joined = ((kind, np.concatenate(rows), width) for kind, rows, width in kinds if rows)
        _state.batches = [
            (drawing.batch_of(kind, r[:, :3].copy(), r[:, 3:].copy()), width) for kind, r, width in joined
        ]
    gpu.state.depth_test_set("LESS_EQUAL")
    is_filming = heads_up.follows_preview(context) or context.region_data.view_perspective == "CAMERA"
    for batch, width in _state.batches:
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
    for update in depsgraph.updates:
        block = update.id.original
        _state.is_stale |= isinstance(block, bpy.types.Object | bpy.types.Collection | bpy.types.Scene)
        if isinstance(block, bpy.types.Object) and role_of(block) != "NONE":
            show_faces_while_painting(block)
            if update.is_updated_geometry and _state.sketcher:
                _state.sketcher.forget(block)


@persistent
def _on_frame(*_event: Any) -> None:
    _state.is_stale |= bool(_state.sketch and _state.sketch.moves)


@persistent
def _start_afresh(*_event: Any) -> None:
    _state.sketcher, _state.sketch, _state.batches, _state.is_stale = None, None, None, True
    _state.heat_map = 0, None


@persistent
def _before_saving(*_event: Any) -> None:
    """Which of two duplicates is the older is not saved, so their ids are settled now."""
    if WIRE in bpy.data.node_groups:
        with suppress(CamOnError):
            levels("layout").Layout(bpy.context.view_layer).settle_ids()


EVENTS = (
    ("depsgraph_update_post", _on_edit),
    ("frame_change_post", _on_frame),
    ("save_pre", _before_saving),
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
