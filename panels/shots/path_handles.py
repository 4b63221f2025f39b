"""The handles on the solved path in the 3D view: the point under the mouse, and each pin with its remove button."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Gizmo
from mathutils import Vector

from ...camon_addon.blender.data import drawing
from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.stored_report import stored_report
from ...camon_addon.blender.scene.viewport import region_pixels
from ...camon_addon.shots.solvers import SOLVERS
from ...operators.shots.path_drag import frame_under
from .handles import ACTIVE, Handles, move_to
from .path_overlay import shows_path


class CAMON_GT_path(Gizmo):
    """The whole path as one handle. It marks the point that a drag would take."""

    bl_idname = "CAMON_GT_path"
    __slots__ = ("frame",)
    frame: int | None

    def test_select(self, context: bpy.types.Context, location: Iterable[int]) -> int:
        typed = typed_context(context)
        self.frame = frame_under(typed, present(shot_queries.active_shot(typed.scene)), Vector([*location]))
        if self.frame is None:
            return -1
        typed.region.tag_redraw()
        return 0

    def draw(self, context: bpy.types.Context) -> None:
        typed = typed_context(context)
        report = stored_report(present(shot_queries.active_shot(typed.scene)))
        if not (self.is_highlight and report and self.frame is not None) or self.is_modal:
            return
        row = self.frame - report.first_frame
        for x, y in region_pixels(typed, np.array(report.path[row : row + 1]).reshape(-1, 3)):
            drawing.draw_lines([(x - 5, y, 0), (x + 5, y, 0)], [(*ACTIVE, 1)] * 2, 10)
            drawing.draw_text(str(self.frame), x + 10, y + 8)


class _PathHandles(Handles):
    """Handles with a button for each pin. Subclasses define `add_pin_button`."""

    offset = (0, 0)  # pixels from the pin

    @classmethod
    def applies_to(cls, context: Context, shot: CamOnShot) -> bool:
        return shows_path(context) and SOLVERS[shot.solver].takes_pins

    def setup(self, context: bpy.types.Context) -> None:
        self._buttons: list[Gizmo] = []

    def place(self, context: Context, shot: CamOnShot) -> None:
        while len(self._buttons) < len(shot.pins):
            self._buttons.append(self.add_pin_button(len(self._buttons)))
        offset = np.array(self.offset) * context.preferences.system.ui_scale
        for index, button in enumerate(self._buttons):
            pin = shot.pins[index] if index < len(shot.pins) else None
            pixel = region_pixels(context, np.array([pin.location]))[0] if pin and not pin.from_alternative else None
            move_to(button, None if pixel is None or np.isnan(pixel).any() else pixel + offset)

    def add_pin_button(self, index: int) -> Gizmo:
        raise NotImplementedError


class CAMON_GGT_path(_PathHandles):
    bl_idname = "CAMON_GGT_path"
    bl_label = "CamOn Path"

    def setup(self, context: bpy.types.Context) -> None:
        super().setup(context)
        self.add_gizmo(CAMON_GT_path.bl_idname, "camon.path_drag", pin=-1)

    def add_pin_button(self, index: int) -> Gizmo:
        return self.add_button("camon.path_drag", 11, "PINNED", pin=index)


class CAMON_GGT_pin_removers(_PathHandles):
    """A group of their own, since these take a click and the others a drag."""

    bl_idname = "CAMON_GGT_pin_removers"
    bl_label = "CamOn Pin Buttons"
    takes = "PRESS"
    offset = (19, 15)

    def add_pin_button(self, index: int) -> Gizmo:
        return self.add_button("camon.pin_remove", 8, "X", index=index)


CLASSES = (CAMON_GT_path, CAMON_GGT_path, CAMON_GGT_pin_removers)
