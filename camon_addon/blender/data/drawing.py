"""Finding the 3D viewports, and drawing lines, points, faces and text in them."""

from collections.abc import Sequence
from typing import Any, Literal

import blf
import gpu
from bpy.types import Area, Region, Space, SpaceView3D
from gpu.types import GPUBatch, GPUShader
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ...geometry.arrays import Floats
from .narrowing import Context, instance_of, typed_context

Colour = Sequence[float]
Points = Sequence[Sequence[float] | Vector | Floats] | Floats
Primitive = Literal["LINES", "TRIS"]


def viewports() -> list[Area]:
    """Return the 3D viewports of all windows."""
    windows = typed_context().window_manager.windows
    return [area for window in windows for area in window.screen.areas if area.type == "VIEW_3D"]


def main_region(area: Area) -> Region:
    return next(region for region in area.regions if region.type == "WINDOW")


def view_3d(space: Space | None) -> SpaceView3D:
    return instance_of(SpaceView3D, space)


def shows_overlays(context: Context) -> bool:
    return view_3d(context.space_data).overlay.show_overlays


def redraw_viewports() -> None:
    for area in viewports():
        area.tag_redraw()


def is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in typed_context().window_manager.windows)


def batch_of(
    kind: Primitive, points: Points, colours: Points, indices: Sequence[Sequence[int]] | None = None
) -> GPUBatch:
    """Upload lines or triangles with a colour at each point, for `draw_batch`."""
    content: Any = {"pos": points, "color": colours}  # the stub does not allow arrays
    return batch_for_shader(_shader(kind), kind, content, indices=indices)


def _shader(kind: Primitive) -> GPUShader:
    return gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR" if kind == "LINES" else "SMOOTH_COLOR")


def draw_batch(batch: GPUBatch, line_width: float | None = None) -> None:
    """Draw a batch of triangles, or of lines if a width is given."""
    context = typed_context()
    shader = _shader("LINES" if line_width else "TRIS")
    shader.bind()
    if line_width:
        shader.uniform_float("viewportSize", (context.region.width, context.region.height))
        shader.uniform_float("lineWidth", line_width * context.preferences.system.pixel_size)
    gpu.state.blend_set("ALPHA")
    batch.draw(shader)
    gpu.state.blend_set("NONE")


def draw_lines(ends: Sequence[Vector | Sequence[float]], colours: Sequence[Colour], width: float) -> None:
    if ends:
        draw_batch(batch_of("LINES", ends, colours), width)


def draw_points(points: Points, colour: Colour, size: float) -> None:
    """Draw points as squares of `size` pixels. Each is a short, wide line, which needs no point shader."""
    context = typed_context()
    view = context.region_data
    right, pixel = view.view_matrix.inverted().col[0].xyz, 2 / (view.window_matrix[0][0] * context.region.width)
    ends = []
    for point in (Vector((point[0], point[1], point[2])) for point in points):
        depth = (view.perspective_matrix @ point.to_4d()).w
        reach = right * (pixel * depth * size * context.preferences.system.pixel_size / 2)
        ends += [point - reach, point + reach]
    draw_lines(ends, [colour] * len(ends), size)


def draw_text(text: str, x: float, y: float, colour: Colour = (1, 1, 1, 1), is_centred: bool = False) -> None:
    blf.size(0, 12 * typed_context().preferences.system.ui_scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    blf.color(0, *colour)
    blf.position(0, x - blf.dimensions(0, text)[0] / 2 if is_centred else x, y, 0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
