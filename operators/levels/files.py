"""The operators that export and import a level file, and export a Godot project."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.types import Event

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import PATH, bool_field, enum_field, text_field
from ...camon_addon.blender.data.narrowing import Context, typed_context
from ...camon_addon.blender.properties.access import level_settings
from ...camon_addon.blender.properties.level import AXES
from ...camon_addon.core.progress import Result, Work
from ...camon_addon.levels.level_file import SUFFIX
from ...camon_addon.levels.problem import Problem
from ..base import Lengthy
from ..failures import Status
from ..polls import in_object_mode
from . import preview_session
from .base import report_problems

if TYPE_CHECKING:
    from ...camon_addon.blender.engines.godot.export import Exported


class _WithFile(Lengthy[Result]):
    filepath = text_field(name="File", description="The level file", subtype="FILE_PATH", options={*PATH, "SKIP_SAVE"})
    filter_glob = text_field(name="Filter", description="The files to list", default="*.json", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        if self.filepath:
            return super().invoke(context, event)
        stored = level_settings(typed_context(context).scene).export_path
        self.filepath = stored or f"{Path(bpy.data.filepath).stem or 'level'}{SUFFIX}"
        typed_context(context).window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class CAMON_OT_level_export(_WithFile[list[Problem]]):
    """Check the level and write it for a game, with the solved shots beside it"""

    bl_idname = "camon.level_export"
    bl_label = "Export Level"

    axes = enum_field(name="Axes", description="The engine's axes", items=AXES, options={"SKIP_SAVE"})
    check_existing = bool_field(
        name="Check Existing", description="Warn of overwriting", default=True, options={"HIDDEN"}
    )

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        self.axes = self._axes(typed_context(context))
        return super().invoke(context, event)

    def check(self, context: bpy.types.Context) -> bool:
        """Add the suffix in the file browser, so that it shows the name that will be written."""
        is_bare = Path(self.filepath).name and not self.filepath.endswith((SUFFIX, "/", "\\"))
        if is_bare:
            self.filepath = self.filepath.removesuffix(".json").removesuffix(".camon") + SUFFIX
        return bool(is_bare)

    def work(self, context: Context) -> Work[list[Problem]]:
        path = self.filepath or level_settings(context.scene).export_path
        return lazy_imports.levels.exporting.export(context.view_layer, path, self._axes(context))

    def finished(self, result: list[Problem]) -> None:
        path = level_settings(typed_context().scene).export_path
        report_problems(self, f"Exported {bpy.path.basename(path)}.", result)

    def _axes(self, context: Context) -> str:
        return self.axes if self.properties.is_property_set("axes") else level_settings(context.scene).axes


class CAMON_OT_level_import(_WithFile[int]):
    """Build a level file's zones, cameras, rails and fields. Those already in the scene are updated"""

    bl_idname = "camon.level_import"
    bl_label = "Import Level"
    condition = staticmethod(in_object_mode)

    def work(self, context: Context) -> Work[int]:
        return lazy_imports.levels.importing.import_file(context.view_layer, self.filepath)

    def finished(self, result: int) -> None:
        self.report({"INFO"}, f"Imported {result} items.")


class CAMON_OT_godot_export(Lengthy["Exported"]):
    """Write a Godot project with the level and the impostors. An existing project gets only CamOn's own files"""

    bl_idname = "camon.godot_export"
    bl_label = "Export to Godot"
    condition = staticmethod(in_object_mode)

    directory = text_field(
        name="Folder",
        description="A Godot project, or where to make one",
        subtype="DIR_PATH",
        options={*PATH, "SKIP_SAVE"},
    )
    filter_folder = bool_field(name="Folders", description="List only folders", default=True, options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        if self.directory:
            return super().invoke(context, event)
        self.directory = level_settings(typed_context(context).scene).godot_folder
        typed_context(context).window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def work(self, context: Context) -> Work["Exported"]:
        preview_session.stop()
        folder = self.directory or level_settings(context.scene).godot_folder
        return lazy_imports.godot.export.export_project(context.view_layer, folder)

    def finished(self, result: "Exported") -> None:
        then = "Import it in Godot and press F5." if result.is_new else f"Run {result.scene} in Godot."
        report_problems(self, f"Exported to {result.folder}. {then}", result.problems)


CLASSES = (CAMON_OT_level_export, CAMON_OT_level_import, CAMON_OT_godot_export)
