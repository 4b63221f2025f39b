"""What lies flat on the viewport: the safe zone, and a preview's submission and blend lists."""

import math
from typing import Any

from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from ...camon_addon.blender.data import drawing
from ...camon_addon.blender.properties.part_roles import role_of
from ...operators.levels import preview_session

SAFE_COLOUR, HEADING, WHITE = (0.3, 1.0, 0.5, 0.9), (1.0, 0.8, 0.3, 1.0), (1.0, 1.0, 1.0, 1.0)
CORNERS = ((-1, -1), (1, -1), (1, -1), (1, 1), (1, 1), (-1, 1), (-1, 1), (-1, -1))
LINE_HEIGHT, MOST_LINES = 18, 10


def follows_preview(context: Any) -> bool:
    session = preview_session.current()
    return bool(session and context.scene.camon.level.view_follows and session.area == context.area)


def draw(context: Any, shows_safe_zone: bool) -> None:
    session, region = preview_session.current(), context.region
    if session:
        _draw_lists(context, session)
    if not shows_safe_zone:
        return
    if session and follows_preview(context):
        camera = next((c for c in session.preview.reading.level.cameras if c.id == session.still.view.camera), None)
        if camera and camera.kind == "dynamic":
            _draw_safe_zone(camera.dynamics, Vector((0, 0)), Vector((region.width, region.height)))
    elif context.region_data.view_perspective == "CAMERA":
        camera = context.space_data.camera or context.scene.camera
        if role_of(camera) == "CAMERA" and camera.type == "CAMERA" and camera.camon.part.camera.kind == "DYNAMIC":
            frame = (
                camera.matrix_world.normalized() @ corner for corner in camera.data.view_frame(scene=context.scene)
            )
            high, _, low, _ = (location_3d_to_region_2d(region, context.region_data, corner) for corner in frame)
            if low and high:
                _draw_safe_zone(camera.camon.part.camera.dynamics, low, high - low)


def _draw_safe_zone(zone: Any, low: Any, size: Any) -> None:
    half_width, half_height = max(zone.safe_width * size.x / 2, 3), max(zone.safe_height * size.y / 2, 3)
    x, y = low.x + zone.safe_x * size.x, low.y + zone.safe_y * size.y
    ends = [(x + right * half_width, y + up * half_height, 0) for right, up in CORNERS]
    drawing.draw_lines(ends, [SAFE_COLOUR] * len(ends), 1.5)


def _draw_lists(context: Any, session: Any) -> None:
    lists = {"Submissions": session.still.submissions, "Blends": session.still.blends}
    lines = [(session.error, HEADING)] if session.error else []
    for heading, rows in () if session.error else lists.items():
        lines += [(heading, HEADING), *((f"  {row}", WHITE) for row in rows[:MOST_LINES])]
    scale, tools = context.preferences.system.ui_scale, next(r for r in context.area.regions if r.type == "TOOLS")
    for index, (text, colour) in enumerate(lines):
        drawing.draw_text(
            text, tools.width + 12 * scale, context.region.height - (130 + LINE_HEIGHT * index) * scale, colour
        )


def draw_frustum(session: Any) -> None:
    """The game's camera, for viewports that do not follow it."""
    view, metres = session.still.view, session.preview.reading.metres
    eye, forward, up = (Vector(vector) / metres for vector in view[:3])
    slope, right = math.tan(math.radians(view.vertical_fov) / 2), forward.cross(up) * metres
    rim = [eye + forward + slope * (x * session.preview.playback.aspect * right + y * up) for x, y in CORNERS]
    ends = rim + [end for corner in rim[::2] for end in (eye, corner)]
    drawing.draw_lines(ends, [WHITE] * len(ends), 2)
