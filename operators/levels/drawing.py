"""Clicking out zones and rails in the viewport."""

from itertools import pairwise

import bpy
from bpy.types import Event, Object
from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.drawing import draw_lines, draw_points, main_region, view_3d
from ...camon_addon.blender.data.fields import Field, bool_field, float_field, list_field, vector_field
from ...camon_addon.blender.data.narrowing import Context, instance_of, present, typed_context
from ...camon_addon.blender.data.units import metres_per_unit
from ...camon_addon.blender.properties.access import part_settings
from ...camon_addon.blender.scene.viewport import first_seen
from ...camon_addon.core.errors import CamOnError
from ..failures import Status, failed
from ..long_running import NAVIGATION, show_status
from .base import Adding, give_camera, selected_parts

UP = Vector((0, 0, 1))
SNAP_PIXELS = 12
PIXELS_TO_DOUBLE = 150
COLOUR = (1.0, 0.75, 0.2, 1.0)
FINISH = ("RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE")
HINT = "Click points on the floor. Enter, right-click or the first point ends; Backspace undoes; Esc cancels."


class CamOnDrawnPoint(bpy.types.PropertyGroup):
    """A clicked point, kept so that the operator can be redone."""

    location = vector_field(name="Location", description="In the world", subtype="TRANSLATION")


class _Drawing(Adding):
    """A modal tool: the user clicks out an outline, then drags its height. The scene changes only at the end."""

    least_points: int
    is_flat: bool
    height: Field[float]
    points = list_field(CamOnDrawnPoint, "Points", "On the floor", options={"HIDDEN", "SKIP_SAVE"})
    closed = bool_field(name="Closed", description="The last point leads to the first", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        if self.points:
            return self.execute(context)
        typed = typed_context(context)
        if not (typed.area and typed.area.type == "VIEW_3D"):
            return failed(self, CamOnError("Drawing needs a 3D viewport. Start it from one."))
        if not self.properties.is_property_set("height"):
            self.height /= metres_per_unit(typed.scene)
        self._area, self._region = typed.area, main_region(typed.area)
        self._view = instance_of(bpy.types.RegionView3D, self._region.data)
        self._placed: list[Vector] = []
        self._hover: Vector | None = None
        self._raising_from: tuple[float, float] | None = None  # the mouse's y and the height, once the outline is done
        self._handler = bpy.types.SpaceView3D.draw_handler_add(self._draw, (), "WINDOW", "POST_VIEW")
        typed.window_manager.modal_handler_add(self)
        present(typed.window).cursor_modal_set("CROSSHAIR")
        show_status(HINT)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: Event) -> Status:
        mouse = Vector((event.mouse_x - self._region.x, event.mouse_y - self._region.y))
        pressed = event.type if event.value in ("PRESS", "DOUBLE_CLICK") else ""
        self._area.tag_redraw()
        if pressed == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if self._raising_from and pressed in ("LEFTMOUSE", *FINISH):
            self.cancel(context)
            for point in self._placed:
                self.points.add().location = point[:]
            return self.execute(context)
        if self._raising_from:
            self.height = self._raising_from[1] * 2 ** ((mouse.y - self._raising_from[0]) / PIXELS_TO_DOUBLE)
            metres = self.height * typed_context(context).scene.unit_settings.scale_length
            shown = bpy.utils.units.to_string("METRIC", "LENGTH", metres)
            show_status(f"Height {shown}. Move the mouse up or down, then click. Esc cancels.")
        else:
            self._outline(typed_context(context), mouse, pressed)
        navigates = event.type.startswith(NAVIGATION) and not pressed.endswith("ENTER")
        return {"PASS_THROUGH"} if navigates else {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self._handler, "WINDOW")
        present(typed_context(context).window).cursor_modal_restore()
        show_status(None)

    def _outline(self, context: Context, mouse: Vector, pressed: str) -> None:
        def is_at(point: Vector) -> bool:
            on_screen = location_3d_to_region_2d(self._region, self._view, point)
            return on_screen is not None and (on_screen - mouse).length < reach

        reach = SNAP_PIXELS * context.preferences.system.ui_scale
        self._hover, placed = self._floor_under(context, mouse), self._placed
        closes = pressed == "LEFTMOUSE" and len(placed) > 2 and is_at(placed[0])
        repeats = pressed == "LEFTMOUSE" and bool(placed) and is_at(placed[-1])
        if (closes or repeats or pressed in FINISH) and len(placed) >= self.least_points:
            self.closed, self._hover, self._raising_from = closes, None, (mouse.y, max(self.height, 0.01))
        elif pressed == "LEFTMOUSE" and self._hover is not None and not repeats:
            placed.append(self._hover)
        elif pressed == "BACK_SPACE" and placed:
            placed.pop()

    def _floor_under(self, context: Context, mouse: Vector) -> Vector | None:
        """Return the point under the mouse: on a surface, or else at the height of the last point or the 3D cursor."""
        view = self._region, self._view, mouse[:]
        origin, direction = region_2d_to_origin_3d(*view), region_2d_to_vector_3d(*view)
        if not (self.is_flat and self._placed):
            depsgraph, space = context.evaluated_depsgraph_get(), view_3d(self._area.spaces.active)
            if (place := first_seen(context.scene, depsgraph, space, self._view, origin, direction)) is not None:
                return place
        level = self._placed[-1] if self._placed else context.scene.cursor.location
        place = intersect_line_plane(origin, origin + direction, level, UP)
        return place if place is not None and (place - origin).dot(direction) > 0 else None

    def _draw(self) -> None:
        floor = self._placed if self._hover is None else [*self._placed, self._hover]
        ring = floor + floor[:1] if self.is_flat or self.closed else floor
        lines = [end for pair in pairwise(ring) for end in pair]
        if self._raising_from:
            lift = self.height * UP
            lines += [point + lift for point in lines] + [end for point in floor for end in (point, point + lift)]
        draw_lines(lines, [COLOUR] * len(lines), 2)
        draw_points(floor, COLOUR, 8)


class CAMON_OT_zone_draw(_Drawing):
    """Click out a zone's outline on the floor, then its height. It uses the selected game camera, or gets a new one"""

    bl_idname = "camon.zone_draw"
    bl_label = "Draw Zone"
    least_points, is_flat = 3, True

    height = float_field(name="Height", description="Of the zone", default=3, min=0.001, subtype="DISTANCE")

    def draw(self, context: bpy.types.Context) -> None:
        present(self.layout).prop(self, "height")

    def add(self, context: Context) -> list[Object]:
        outline = [point.location[:] for point in self.points]
        zone = lazy_imports.levels.creating.new_prism(context.scene, "Zone", "ZONE", outline, self.height)
        give_camera(context, zone)
        return [zone]


class CAMON_OT_rail_draw(_Drawing):
    """Click out a rail over the floor, then its height. It gets a camera, which the selected zones take as theirs"""

    bl_idname = "camon.rail_draw"
    bl_label = "Draw Rail"
    least_points, is_flat = 2, False

    height = float_field(name="Height", description="Above the clicked points", default=2.2, subtype="DISTANCE")

    def add(self, context: Context) -> list[Object]:
        creating = lazy_imports.levels.creating
        points = [(Vector(point.location) + self.height * UP)[:] for point in self.points]
        rail = creating.new_rail(context.scene, "Rail", points, self.closed)
        camera = creating.camera_on(context.scene, rail, points)
        for zone in selected_parts(context, "ZONE"):
            if zone.is_editable:
                part_settings(zone).region.camera = camera
                self.report({"INFO"}, f"The selected zone {zone.name!r} now uses the rail's camera.")
        return [rail]


CLASSES = (CamOnDrawnPoint, CAMON_OT_zone_draw, CAMON_OT_rail_draw)
