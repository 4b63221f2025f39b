"""The box round each subject in camera view, with its handles for size and view angle."""

from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Gizmo

from ...camon_addon.blender.data import drawing
from ...camon_addon.blender.data.narrowing import Context, instance_of
from ...camon_addon.blender.properties.access import scene_settings
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.scene.viewport import CameraFrame, camera_frame
from ...camon_addon.blender.shots.live.framing import framing_of
from ...camon_addon.geometry.arrays import Floats
from ...operators.shots.dragging import Drag
from ...operators.shots.editing import GRID_LINES
from ...operators.shots.frame_drag import CAMON_OT_frame_drag
from .handles import ACTIVE, IDLE, Handles, move_to

CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
SWING_HANDLE = 24  # pixels beside the box
OVERHANG = 0.03  # of the frame: handles of a cropped subject stay within reach


class CAMON_GT_subject_box(Gizmo):
    """A rectangle that can be taken anywhere inside. While it is dragged, it shows the lines that it snaps to."""

    bl_idname = "CAMON_GT_subject_box"
    __slots__ = ("corners", "frame")
    corners: Floats
    frame: CameraFrame

    def draw(self, context: bpy.types.Context) -> None:
        if self.is_modal:
            ends = [end for at in GRID_LINES for end in ((at, 0), (at, 1), (0, at), (1, at))]
            _draw_lines(self.frame.pixels_of(np.array(ends)), (1, 1, 1, 0.35), 1)
        colour = ACTIVE if self.is_highlight or self.is_modal else IDLE
        _draw_lines(self.corners[[0, 1, 1, 2, 2, 3, 3, 0]], (*colour, 0.9), 1.5)

    def test_select(self, context: bpy.types.Context, location: Iterable[int]) -> int:
        mouse = np.array([*location])
        return 0 if ((self.corners[0] <= mouse) & (mouse <= self.corners[2])).all() else -1


def _draw_lines(ends: Floats, colour: drawing.Colour, width: float) -> None:
    drawing.draw_lines([(x, y, 0) for x, y in ends], [colour] * len(ends), width)


class _SubjectHandles(NamedTuple):
    corners: list[Gizmo]
    swing: Gizmo
    box: CAMON_GT_subject_box


class CAMON_GGT_frame(Handles):
    bl_idname = "CAMON_GGT_frame"
    bl_label = "CamOn Subject Boxes"

    @classmethod
    def applies_to(cls, context: Context, shot: CamOnShot) -> bool:
        is_through_it = drawing.view_3d(context.space_data).camera == shot.camera
        return scene_settings(context.scene).show_boxes and is_through_it and camera_frame(context) is not None

    def setup(self, context: bpy.types.Context) -> None:
        self._handles: list[_SubjectHandles] = []

    def place(self, context: Context, shot: CamOnShot) -> None:
        while len(self._handles) < len(shot.subjects):
            self._handles.append(self._add_handles(len(self._handles)))
        frame = camera_frame(context)
        for index, (corners, swing, box) in enumerate(self._handles):
            bounds = _bounds(context, shot, index)
            if frame is None or bounds is None:
                for gizmo in (*corners, swing, box):
                    gizmo.hide = True
                continue
            low, high = np.clip(bounds, -OVERHANG, 1 + OVERHANG)
            box.hide, box.frame, box.corners = False, frame, frame.pixels_of(low + CORNERS * (high - low))
            for corner, pixel in zip(corners, box.corners, strict=True):
                move_to(corner, pixel)
            move_to(
                swing, box.corners[1:3].mean(axis=0) + np.array([SWING_HANDLE * context.preferences.system.ui_scale, 0])
            )

    def _add_handles(self, index: int) -> _SubjectHandles:
        operator = CAMON_OT_frame_drag.bl_idname
        corners = [self.add_button(operator, 6, index=index, goal="size") for _ in CORNERS]
        swing = self.add_button(operator, 13, "ORIENTATION_GIMBAL", index=index, goal="view")
        # Last, since the first gizmo under the mouse is taken, and the corners lie partly inside the box.
        box = self.add_gizmo(CAMON_GT_subject_box.bl_idname, operator, index=index, goal="position")
        return _SubjectHandles(corners, swing, instance_of(CAMON_GT_subject_box, box))


def _bounds(context: Context, shot: CamOnShot, index: int) -> tuple[Floats, Floats] | None:
    """The box follows the mouse during a drag, and the subject otherwise."""
    drag = Drag.running
    if isinstance(drag, CAMON_OT_frame_drag) and drag.index == index and drag.goal != "view":
        return drag.wanted_box
    is_filmed = index < len(shot.subjects) and shot.subjects[index].weight > 0
    framing = framing_of(shot, index, context.view_layer) if is_filmed else None
    return framing and (framing.low, framing.high)


CLASSES = (CAMON_GT_subject_box, CAMON_GGT_frame)
