"""Drawing the level's parts and heat map in the viewport.

A draw callback may not read the scene, so a timer builds the sketch that it draws.
"""

import math
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import bpy
import gpu
import numpy as np
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene, ViewLayer
from gpu.types import GPUBatch

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data import drawing
from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.floors.heat_map import triangles_of
from ...camon_addon.blender.properties.access import level_settings
from ...camon_addon.blender.properties.part_roles import WIRE, show_faces_while_painting
from ...camon_addon.core.errors import CamOnError
from ...camon_addon.geometry.arrays import Floats
from ...operators.callbacks import add_handlers, cancel_timer, remove_handlers
from ...operators.levels import preview_session
from ...operators.long_running import LongRunning
from . import heads_up

if TYPE_CHECKING:
    from ...camon_addon.blender.levels.viewport.sketch import Sketch
    from ...camon_addon.blender.levels.viewport.sketcher import Sketcher

MOST_LABELS = 40
DOLLY_COLOUR = (1.0, 0.9, 0.2, 1.0)
SLICE_SECONDS = 0.02
PAUSE_SECONDS = 0.2  # after the last edit, until the whole level is sketched again

Batches = list[tuple[GPUBatch, float | None]]  # each with its line width, or None for faces


class _State:
    def __init__(self) -> None:
        self.reset()

    def reset(self, layer: int = 0) -> None:
        self.layer = layer  # the address of the view layer that is sketched
        self.sketcher: Sketcher | None = None
        self.batches: tuple[Sketch | None, Batches] = None, []  # with the sketch that they show
        self.heat_map: tuple[int, GPUBatch] | None = None  # its mesh's session id, and its batch
        self.edited: set[int] = set()
        self.is_new_frame, self.survey_at = False, 0.0
        self.update: Iterator[None] | None = None
        self.survey: Iterator[None] | None = None

    @property
    def sketch(self) -> "Sketch | None":
        return self.sketcher.sketch if self.sketcher else None

    @property
    def is_behind(self) -> bool:
        return bool(self.edited or self.is_new_frame or self.update)

    @property
    def has_work(self) -> bool:
        return self.is_behind or self.survey is not None or self.survey_at < math.inf


_state = _State()
_handlers: list[object] = []


def _wanted(context: Context) -> bool:
    level = level_settings(context.scene)
    has_level = level.format_version > 0 or WIRE in bpy.data.node_groups
    return has_level and level.show_overlay and drawing.shows_overlays(context)


def refresh() -> float | None:
    """Sketch for one slice of time. Return the seconds until the next slice, or None when all is done."""
    context = typed_context()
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


def _advance(view_layer: ViewLayer) -> None:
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
    """Run steps for one slice of time, and return those that are left."""
    deadline = time.monotonic() + SLICE_SECONDS
    return steps if any(time.monotonic() > deadline for _ in steps or ()) else None


def _batches_of(sketch: "Sketch") -> Batches:
    if _state.batches[0] is not sketch:
        faces = [(_batch_of("TRIS", sketch.faces), None)] if sketch.faces else []
        lines = [(_batch_of("LINES", sketch.lines), 2.0)] if sketch.lines else []
        _state.batches = sketch, [*faces, *lines]
    return _state.batches[1]


def _batch_of(kind: drawing.Primitive, shapes: Sequence[Floats]) -> GPUBatch:
    points = np.concatenate(shapes)  # each row is a position and a colour
    return drawing.batch_of(kind, points[:, :3].copy(), points[:, 3:].copy())


def _draw_shapes() -> None:
    context = typed_context()
    if not _wanted(context):
        return
    if _state.has_work or _state.layer != context.view_layer.as_pointer():
        cancel_timer(refresh)  # it may be waiting for a pause
        bpy.app.timers.register(refresh)
    if (sketch := _state.sketch) is None:
        return
    gpu.state.depth_test_set("LESS_EQUAL")
    is_filming = heads_up.follows_preview(context) or context.region_data.view_perspective == "CAMERA"
    for batch, width in _batches_of(sketch):
        if width or not (is_filming or _shown_heat_map(context)):  # faces would tint the whole picture
            drawing.draw_batch(batch, width)
    gpu.state.depth_test_set("NONE")
    session = preview_session.current()
    if session is None:
        drawing.draw_points(sketch.dollies, DOLLY_COLOUR, 10)
    elif not heads_up.follows_preview(context):
        dollies = [np.divide(dolly, session.preview.reading.metres) for dolly in session.still.dollies]
        drawing.draw_points(dollies, DOLLY_COLOUR, 10)
        heads_up.draw_frustum(session)


def _shown_heat_map(context: Context) -> bpy.types.Mesh | None:
    floor = level_settings(context.scene).floor
    return floor.heat_map if floor.show_heat_map and drawing.shows_overlays(context) else None


def _draw_heat_map() -> None:
    if mesh := _shown_heat_map(typed_context()):
        if _state.heat_map is None or _state.heat_map[0] != mesh.session_uid:
            _state.heat_map = mesh.session_uid, drawing.batch_of("TRIS", *triangles_of(mesh))
        gpu.state.depth_test_set("LESS_EQUAL")
        drawing.draw_batch(_state.heat_map[1])
        gpu.state.depth_test_set("NONE")


def _draw_labels() -> None:
    context = typed_context()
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
def _on_edit(_scene: Scene, depsgraph: Depsgraph) -> None:
    for update in () if depsgraph.mode == "RENDER" else depsgraph.updates:  # a render has its own thread
        block = present(update.id).original
        if isinstance(block, bpy.types.Object | bpy.types.Collection | bpy.types.Scene):
            _state.survey, _state.survey_at = None, time.monotonic() + PAUSE_SECONDS
        if isinstance(block, bpy.types.Object):
            _state.edited.add(block.session_uid)
            show_faces_while_painting(block)
            if update.is_updated_geometry and _state.sketcher:
                _state.sketcher.forget_shape(block)


@persistent
def _on_frame(*_event: object) -> None:
    _state.is_new_frame |= bool(_state.sketcher and _state.sketcher.moves)


@persistent
def _start_afresh(*_event: object) -> None:
    _state.reset()


HANDLERS = {"depsgraph_update_post": _on_edit, "frame_change_post": _on_frame}
HANDLERS |= dict.fromkeys(("load_post", "undo_post", "redo_post"), _start_afresh)


def register() -> None:
    for callback, stage in ((_draw_heat_map, "POST_VIEW"), (_draw_shapes, "POST_VIEW"), (_draw_labels, "POST_PIXEL")):
        _handlers.append(bpy.types.SpaceView3D.draw_handler_add(callback, (), "WINDOW", stage))
    add_handlers(HANDLERS)


def unregister() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
    remove_handlers(HANDLERS)
    cancel_timer(refresh)
    _start_afresh()
