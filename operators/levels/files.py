"""Export to Godot."""

from typing import Any

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import PATH, bool_field, text_field
from ...camon_addon.core.progress import Work
from ..base import Lengthy
from ..polls import in_object_mode
from . import preview_session


class CAMON_OT_godot_export(Lengthy):
    """Write a Godot project in which to walk through the level. An existing project gets only CamOn's own files"""

    bl_idname = "camon.godot_export"
    bl_label = "Export to Godot"
    condition = staticmethod(in_object_mode)

    directory = text_field(
        name="Folder",
        description="A Godot project, or where to make one",
        subtype="DIR_PATH",
        options=PATH | {"SKIP_SAVE"},
    )
    filter_folder = bool_field(name="Folders", description="List only folders", default=True, options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> Any:
        if self.directory:
            return super().invoke(context, event)
        self.directory = context.scene.camon.level.godot_folder
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def work(self, context: Any) -> Work[Any]:
        preview_session.stop()
        folder = self.directory or context.scene.camon.level.godot_folder
        return lazy_imports.godot.export.export_project(context.view_layer, folder)

    def finished(self, result: Any) -> None:
        then = "Import it in Godot and press F5." if result.is_new else f"Run {result.scene} in Godot."
        words = [f"Exported to {result.folder}.", then, *(problem.message for problem in result.problems[:1])]
        words += [f"The CamOn tab lists {len(result.problems) - 1} more."] * (len(result.problems) > 1)
        self.report({"WARNING" if result.problems else "INFO"}, " ".join(words))


CLASSES = (CAMON_OT_godot_export,)
