"""The operators that run the level's cameras: Preview, Bake and Check Level."""

from typing import TYPE_CHECKING

import bpy
from bpy.types import Event

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.narrowing import Context
from ...camon_addon.core.progress import Work
from ...camon_addon.levels.problem import Problem
from ..base import Lengthy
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
        aspect = preview_session.aspect_of(self._area, context.scene)
        return lazy_imports.level_viewport.preview.Preview.start(context.view_layer, aspect)

    def finished(self, result: "Preview") -> None:
        preview_session.start(result, self._area)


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


CLASSES = (CAMON_OT_level_preview, CAMON_OT_level_bake, CAMON_OT_level_check)
