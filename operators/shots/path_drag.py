"""Directing on the path: dragging a point of it in the 3D view pins the camera there."""

import numpy as np
from bpy_extras.view3d_utils import region_2d_to_location_3d, region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ...camon_addon.blender.data.fields import int_field
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.stored_report import stored_report
from ...camon_addon.blender.scene.viewport import region_pixels
from ...camon_addon.blender.shots.stored.pins import pin_place
from ...camon_addon.core.errors import CamOnError
from .dragging import Drag

REACH_PIXELS = 9
FROM_ABOVE = 0.4  # the sine of the view's tilt from which a drag keeps the height


def frame_under(context: Context, shot: CamOnShot, mouse: Vector) -> int | None:
    """Return the frame whose point of the path is under the mouse. In a hold, the one nearest to the playhead."""
    if (report := stored_report(shot)) is None:
        return None
    gaps = np.nan_to_num(np.linalg.norm(region_pixels(context, np.array(report.path)) - mouse[:], axis=1), nan=np.inf)
    frames = report.first_frame + np.flatnonzero(gaps <= gaps.min() + 1e-3)
    is_near = gaps.min() <= REACH_PIXELS * (context.preferences.system.ui_scale or 1)
    return int(frames[np.abs(frames - context.scene.frame_current).argmin()]) if is_near else None


class CAMON_OT_path_drag(Drag):
    """Drag to pin the camera's place on this frame. Seen from above it keeps its height"""

    bl_idname = "camon.path_drag"
    changes = ("pins", "format_version")
    hint = "Look from the side to change the height."

    pin = int_field(
        name="Pin", description="Position in the list, or -1 for the path under the mouse", default=-1, min=-1
    )

    def begin(self, context: Context, shot: CamOnShot, mouse: Vector) -> None:
        if 0 <= self.pin < len(shot.pins):
            self._frame, self._place = shot.pins[self.pin].frame, Vector(shot.pins[self.pin].location)
        elif (frame := frame_under(context, shot, mouse)) is not None:
            report = present(stored_report(shot))
            self._frame, self._place = frame, Vector(report.path[frame - report.first_frame])
        else:
            raise CamOnError("The mouse is not on the path. Solve the shot, and drag a point of its path.")
        self._grip = self._place - self._under(context, mouse)

    def drag(self, context: Context, shot: CamOnShot, mouse: Vector, snaps: bool) -> None:
        pin_place(shot, self._frame, (self._under(context, mouse) + self._grip)[:])

    def _under(self, context: Context, mouse: Vector) -> Vector:
        view = context.region, context.region_data
        origin, ray = region_2d_to_origin_3d(*view, mouse[:]), region_2d_to_vector_3d(*view, mouse)
        is_from_above = abs(context.region_data.view_matrix[2][2]) > FROM_ABOVE
        on_level = intersect_line_plane(origin, origin + ray, self._place, Vector((0, 0, 1))) if is_from_above else None
        return on_level or region_2d_to_location_3d(*view, mouse, self._place)


CLASSES = (CAMON_OT_path_drag,)
