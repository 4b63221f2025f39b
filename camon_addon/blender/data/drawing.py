"""Lines, points, faces and text in the viewport."""

from collections.abc import Sequence
from typing import Any

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

Colour = Sequence[float]


def redraw_viewports() -> None:
    context: Any = bpy.context
    for area in (area for window in context.window_manager.windows for area in window.screen.areas):
        if area.type == "VIEW_3D":
            area.tag_redraw()


def batch_of(kind: Any, points: Any, colours: Any, indices: Any = None) -> Any:
    """Of "LINES" or "TRIS", to be drawn again and again."""
    content: Any = {"pos": points, "color": colours}
    return batch_for_shader(_shader(kind), kind, content, indices=indices)


def _shader(kind: str) -> Any:
    return gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR" if kind == "LINES" else "SMOOTH_COLOR")


def draw_batch(batch: Any, line_width: float | None = None) -> None:
    """Faces, or with a width lines."""
    context: Any = bpy.context
    shader = _shader("LINES" if line_width else "TRIS")
    shader.bind()
    if line_width:
        shader.uniform_float("viewportSize", (context.region.width, context.region.height))
        shader.uniform_float("lineWidth", line_width * context.preferences.system.pixel_size)
    gpu.state.blend_set("ALPHA")
    batch.draw(shader)
    gpu.state.blend_set("NONE")


def draw_lines(ends: Sequence[Any], colours: Sequence[Colour], width: float) -> None:
    if ends:
        draw_batch(batch_of("LINES", ends, colours), width)


def draw_points(points: Sequence[Any], colour: Colour, size: float) -> None:
    """As squares of that many pixels. A short, wide line is one, and needs no point shader."""
    context: Any = bpy.context
    view = context.region_data
    right, pixel = view.view_matrix.inverted().col[0].xyz, 2 / (view.window_matrix[0][0] * context.region.width)
    ends = []
    for point in map(Vector, points):
        depth = (view.perspective_matrix @ point.to_4d()).w
        reach = right * (pixel * depth * size * context.preferences.system.pixel_size / 2)
        ends += [point - reach, point + reach]
    draw_lines(ends, [colour] * len(ends), size)


def draw_text(text: str, x: float, y: float, colour: Colour = (1, 1, 1, 1), is_centred: bool = False) -> None:
    context: Any = bpy.context
    blf.size(0, 12 * context.preferences.system.ui_scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    blf.color(0, *colour)
    blf.position(0, x - is_centred * blf.dimensions(0, text)[0] / 2, y, 0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
