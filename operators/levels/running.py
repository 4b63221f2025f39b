"""Preview, Bake, Check Level, Export and Import."""

from pathlib import Path
from typing import Any

import bpy

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import PATH, bool_field, enum_field, text_field
from ...camon_addon.blender.properties.level import AXES
from ...camon_addon.core.progress import Work
from ...camon_addon.levels.level_file import SUFFIX
from ..base import Lengthy
from ..polls import in_object_mode
from . import preview_session


def _report_problems(operator: Any, done: str, problems: list[Any]) -> None:
    more = f" The CamOn tab lists {len(problems) - 1} more." if len(problems) > 1 else ""
    operator.report({"WARNING" if problems else "INFO"}, f"{done} {problems[0].message}{more}" if problems else done)


class CAMON_OT_level_preview(Lengthy):
    """Follow the game's camera while you drag the player or play the timeline. Press again to stop"""

    bl_idname = "camon.level_preview"
    bl_label = "Preview"
    bl_options = set()

    def execute(self, context: Any) -> Any:
        return {"FINISHED"} if preview_session.stop() else super().execute(context)

    def invoke(self, context: Any, event: Any) -> Any:
        return {"FINISHED"} if preview_session.stop() else super().invoke(context, event)

    def work(self, context: Any) -> Work[Any]:
        self._area = context.area if context.area and context.area.type == "VIEW_3D" else None
        return lazy_imports.level_viewport.preview.Preview.start(
            context.view_layer, preview_session.aspect_of(self._area, context.scene)
        )

    def finished(self, result: Any) -> None:
        preview_session.start(result, self._area)


class CAMON_OT_level_bake(Lengthy):
    """Play the timeline through the level's cameras, and key the result on a camera. Cuts become markers"""

    bl_idname = "camon.level_bake"
    bl_label = "Bake"

    def work(self, context: Any) -> Work[Any]:
        preview_session.stop()
        return lazy_imports.levels.play.bake(context.view_layer)

    def finished(self, result: Any) -> None:
        summary = f"Baked to {result.camera.name!r}. Cuts: {len(result.cuts)}."
        self.report({"WARNING" if result.notes else "INFO"}, " ".join([summary, *result.notes]))


class CAMON_OT_level_check(Lengthy):
    """Look for zones without a camera, open zones, empty rails and fields, and fragile or blocked blends"""

    bl_idname = "camon.level_check"
    bl_label = "Check Level"

    def work(self, context: Any) -> Work[Any]:
        return lazy_imports.levels.checking.check(context.view_layer)

    def finished(self, result: Any) -> None:
        _report_problems(self, "Checked." if result else "Checked: no problems.", result)


class _WithFile(Lengthy):
    filepath = text_field(name="File", description="The level file", subtype="FILE_PATH", options=PATH | {"SKIP_SAVE"})
    filter_glob = text_field(name="Filter", description="The files to list", default="*.json", options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> Any:
        if self.filepath:
            return super().invoke(context, event)
        self.filepath = context.scene.camon.level.export_path or f"{Path(bpy.data.filepath).stem or 'level'}{SUFFIX}"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class CAMON_OT_level_export(_WithFile):
    """Check the level and write it for a game, with the solved shots beside it"""

    bl_idname = "camon.level_export"
    bl_label = "Export Level"

    axes = enum_field(name="Axes", description="The engine's axes", items=AXES, options={"SKIP_SAVE"})
    check_existing = bool_field(
        name="Check Existing", description="Warn of overwriting", default=True, options={"HIDDEN"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        self.axes = self._axes(context)
        return super().invoke(context, event)

    def check(self, context: Any) -> bool:
        """The file browser shows the name that will be written."""
        is_bare = Path(self.filepath).name and not self.filepath.endswith((SUFFIX, "/", "\\"))
        if is_bare:
            self.filepath = self.filepath.removesuffix(".json").removesuffix(".camon") + SUFFIX
        return bool(is_bare)

    def work(self, context: Any) -> Work[Any]:
        path = self.filepath or context.scene.camon.level.export_path
        return lazy_imports.levels.exporting.export(context.view_layer, path, self._axes(context))

    def finished(self, result: Any) -> None:
        scene: Any = bpy.context.scene
        _report_problems(self, f"Exported {bpy.path.basename(scene.camon.level.export_path)}.", result)

    def _axes(self, context: Any) -> str:
        return self.axes if self.properties.is_property_set("axes") else context.scene.camon.level.axes


class CAMON_OT_level_import(_WithFile):
    """Build a level file's zones, cameras, rails and fields. Those already in the scene are updated"""

    bl_idname = "camon.level_import"
    bl_label = "Import Level"
    condition = staticmethod(in_object_mode)

    def work(self, context: Any) -> Work[Any]:
        return lazy_imports.levels.importing.import_file(context.view_layer, self.filepath)

    def finished(self, result: Any) -> None:
        self.report({"INFO"}, f"Imported {result} items.")


CLASSES = (
    CAMON_OT_level_preview,
    CAMON_OT_level_bake,
    CAMON_OT_level_check,
    CAMON_OT_level_export,
    CAMON_OT_level_import,
)
