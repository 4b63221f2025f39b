"""The operators that run the level's cameras: Preview, Bake and Check Level."""

from typing import TYPE_CHECKING

import bpy
from bpy.types import Event, Operator

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.narrowing import Context, typed_context
from ...camon_addon.blender.properties.access import level_settings
from ...camon_addon.core.progress import Work
from ...camon_addon.levels.problem import Problem
from ..base import CamOnOperator, Lengthy
from ..failures import Status
from . import preview_session
from .base import report_problems

if TYPE_CHECKING:
    from ...camon_addon.blender.levels.play import Played
    from ...camon_addon.blender.levels.viewport.preview import Preview


class CAMON_OT_level_preview(Lengthy["Preview"]):
    """Follow the game's camera while you drag the player or play the timeline. Press again to stop"""

    bl_idname = "camon.level_preview"
    bl_label = "Preview"
    bl_options = set()

    def execute(self, context: bpy.types.Context) -> Status:
        return {"FINISHED"} if preview_session.stop() else super().execute(context)

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        return {"FINISHED"} if preview_session.stop() else super().invoke(context, event)

    def work(self, context: Context) -> Work["Preview"]:
        self._area = context.area if context.area and context.area.type == "VIEW_3D" else None
        return lazy_imports.level_viewport.preview.Preview.start(context.view_layer)

    def finished(self, result: "Preview") -> None:
        preview_session.start(result, self._area)


class CAMON_OT_level_orbit(CamOnOperator):
    """Turn the previewed orbit camera with the mouse, as the player would"""

    bl_idname = "camon.level_orbit"
    bl_label = "Orbit the Game Camera"
    bl_options = {"INTERNAL", "GRAB_CURSOR", "BLOCKING"}

    @staticmethod
    def condition(operator: type[Operator], context: Context) -> bool:
        session = preview_session.current()
        is_shown = session and session.area == context.area and level_settings(context.scene).view_follows
        return bool(session and is_shown and session.is_orbiting)

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        self._button, self._last = event.type, (event.mouse_x, event.mouse_y)
        typed_context(context).window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: Event) -> Status:
        session = preview_session.current()
        if session is None or event.type == "ESC" or (event.type == self._button and event.value == "RELEASE"):
            return {"FINISHED"}
        if event.type == "MOUSEMOVE" and session.is_orbiting:
            (x, y), self._last = self._last, (event.mouse_x, event.mouse_y)
            per_pixel = typed_context(context).preferences.inputs.view_rotate_sensitivity_turntable
            session.preview.turn(per_pixel * (x - event.mouse_x), per_pixel * (event.mouse_y - y))
        return {"RUNNING_MODAL"}


class CAMON_OT_level_bake(Lengthy["Played"]):
    """Play the timeline through the level's cameras, and key the result on a camera. Cuts become markers"""

    bl_idname = "camon.level_bake"
    bl_label = "Bake"

    def work(self, context: Context) -> Work["Played"]:
        preview_session.stop()
        return lazy_imports.levels.play.bake(context.view_layer)

    def finished(self, result: "Played") -> None:
        summary = f"Baked to {result.camera.name!r}. Cuts: {len(result.cuts)}."
        self.report({"WARNING" if result.notes else "INFO"}, " ".join([summary, *result.notes]))


class CAMON_OT_level_check(Lengthy[list[Problem]]):
    """Look for zones without a camera, open zones, empty rails and fields, and fragile or blocked blends"""

    bl_idname = "camon.level_check"
    bl_label = "Check Level"

    def work(self, context: Context) -> Work[list[Problem]]:
        return lazy_imports.levels.checking.check(context.view_layer)

    def finished(self, result: list[Problem]) -> None:
        report_problems(self, "Checked." if result else "Checked: no problems.", result)


CLASSES = (CAMON_OT_level_preview, CAMON_OT_level_orbit, CAMON_OT_level_bake, CAMON_OT_level_check)
