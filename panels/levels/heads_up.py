"""Drawing a game camera's safe zone, and the preview's mask, frustum and lists of submissions and blends."""

import math

from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from ...camon_addon.blender.data import drawing
from ...camon_addon.blender.data.narrowing import Context, camera_data, instance_of, present
from ...camon_addon.blender.properties.access import level_settings, part_settings
from ...camon_addon.blender.properties.game_camera import CamOnDynamics
from ...camon_addon.levels.model import Dynamics
from ...operators.levels import preview_session
from .camera import is_game_camera

SAFE_COLOUR, HEADING, WHITE = (0.3, 1.0, 0.5, 0.9), (1.0, 0.8, 0.3, 1.0), (1.0, 1.0, 1.0, 1.0)
MASK = (0.0, 0.0, 0.0, 0.85)
CORNERS = ((-1, -1), (1, -1), (1, -1), (1, 1), (1, 1), (-1, 1), (-1, 1), (-1, -1))
LINE_HEIGHT, MOST_LINES = 18, 10


def follows_preview(context: Context) -> bool:
    """Return whether this viewport shows the previewed camera's view."""
    session = preview_session.current()
    return bool(session and level_settings(context.scene).view_follows and session.area == context.area)


def draw(context: Context, shows_safe_zone: bool) -> None:
    session, region = preview_session.current(), context.region
    if session and follows_preview(context):
        _draw_mask(Vector((region.width, region.height)), *_game_frame(context, session))
    if session:
        _draw_lists(context, session)
    if not shows_safe_zone:
        return
    if session and follows_preview(context):
        camera = next((c for c in session.preview.reading.level.cameras if c.id == session.still.view.camera), None)
        if camera and camera.kind == "dynamic":
            _draw_safe_zone(camera.dynamics, *_game_frame(context, session))
    elif context.region_data.view_perspective == "CAMERA":
        camera = drawing.view_3d(context.space_data).camera or context.scene.camera
        if camera and is_game_camera(camera, ("DYNAMIC",)):
            corners = camera_data(camera).view_frame(scene=context.scene)
            frame = (camera.matrix_world.normalized() @ corner for corner in corners)
            high, _, low, _ = (location_3d_to_region_2d(region, context.region_data, corner) for corner in frame)
            if low and high:
                _draw_safe_zone(part_settings(camera).camera.dynamics, low, high - low)


def _game_frame(context: Context, session: preview_session.Session) -> tuple[Vector, Vector]:
    """Return the corner and the size of the game's screen in the viewport."""
    whole, aspect = Vector((context.region.width, context.region.height)), session.preview.playback.aspect
    size = Vector((aspect, 1)) * min(whole.y, whole.x / aspect)
    return (whole - size) / 2, size


def _draw_mask(whole: Vector, low: Vector, size: Vector) -> None:
    rings = ((Vector((0, 0)), whole), (low, size))
    points = [
        (at.x + x * span.x, at.y + y * span.y, 0) for at, span in rings for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))
    ]
    sides = [(side, (side + 1) % 4) for side in range(4)]
    triangles = [triangle for a, b in sides for triangle in ((a, b, b + 4), (a, b + 4, a + 4))]
    drawing.draw_batch(drawing.batch_of("TRIS", points, [MASK] * len(points), triangles))


def _draw_safe_zone(zone: Dynamics | CamOnDynamics, low: Vector, size: Vector) -> None:
    half_width, half_height = max(zone.safe_width * size.x / 2, 3), max(zone.safe_height * size.y / 2, 3)
    x, y = low.x + zone.safe_x * size.x, low.y + zone.safe_y * size.y
    ends = [(x + right * half_width, y + up * half_height, 0) for right, up in CORNERS]
    drawing.draw_lines(ends, [SAFE_COLOUR] * len(ends), 1.5)


def _draw_lists(context: Context, session: preview_session.Session) -> None:
    lists = {"Submissions": session.still.submissions, "Blends": session.still.blends}
    lines = [(session.error, HEADING)] if session.error else []
    for heading, rows in () if session.error else lists.items():
        lines += [(heading, HEADING), *((f"  {row}", WHITE) for row in rows[:MOST_LINES])]
    lines += [("Drag with the middle button to orbit", HEADING)] * (session.is_orbiting and follows_preview(context))
    tools = next(region for region in present(context.area).regions if region.type == "TOOLS")
    scale, top = context.preferences.system.ui_scale, context.region.height
    for index, (text, colour) in enumerate(lines):
        drawing.draw_text(text, tools.width + 12 * scale, top - (130 + LINE_HEIGHT * index) * scale, colour)


def draw_frustum(session: preview_session.Session) -> None:
    """Draw the previewed camera, in a viewport that does not look through it."""
    view, metres = session.still.view, session.preview.reading.metres
    eye, forward, up = (Vector(vector) / metres for vector in view[:3])
    slope, right = math.tan(math.radians(view.vertical_fov) / 2), instance_of(Vector, forward.cross(up)) * metres
    rim = [eye + forward + slope * (x * session.preview.playback.aspect * right + y * up) for x, y in CORNERS]
    ends = rim + [end for corner in rim[::2] for end in (eye, corner)]
    drawing.draw_lines(ends, [WHITE] * len(ends), 2)
