"""The buttons that hand the sequence to an editor."""

from operator import attrgetter
from pathlib import Path

import bpy
from bpy.types import Event, Operator

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import PATH, bool_field, text_field
from ...camon_addon.blender.data.narrowing import Context, typed_context
from ...camon_addon.core.progress import Work
from .. import polls
from ..base import Lengthy, Quick
from ..failures import Status
from ..long_running import LongRunning


class _WritesFile(Operator):
    suffix: str

    filepath = text_field(
        name="File", description="The file to write", subtype="FILE_PATH", options={*PATH, "SKIP_SAVE"}
    )
    check_existing = bool_field(
        name="Check Existing", description="Warn of overwriting", default=True, options={"HIDDEN"}
    )

    def browse(self, context: bpy.types.Context) -> Status:
        self.filepath = f"{Path(bpy.data.filepath).stem or 'cut'}{self.suffix}"
        typed_context(context).window_manager.fileselect_add(self)
        self._is_browsing = True
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """Add the suffix in the file browser, so that it shows the name that will be written."""
        before, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, self.suffix)
        return before != self.filepath


class CAMON_OT_playblast(_WritesFile, Lengthy[list[Path]]):
    """Render the sequence in solid shading, as a movie with its sound"""

    bl_idname = "camon.playblast"
    bl_label = "Playblast"
    bl_options = set()
    condition = staticmethod(polls.has_shot)
    suffix = ".mp4"

    per_shot = bool_field(name="One File a Shot", description="Add each shot's number and name to the file's")

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        return LongRunning.invoke(self, context, event) if self.filepath else self.browse(context)

    def execute(self, context: bpy.types.Context) -> Status:
        if not getattr(self, "_is_browsing", False):
            return super().execute(context)
        # The file browser would run it in one go, with no progress and no Esc.
        attrgetter("camon.playblast")(bpy.ops)("INVOKE_DEFAULT", filepath=self.filepath, per_shot=self.per_shot)
        return {"FINISHED"}

    def work(self, context: Context) -> Work[list[Path]]:
        return lazy_imports.editorial.playblast.playblast(context.view_layer, self.filepath, self.per_shot)

    def finished(self, result: list[Path]) -> None:
        self.report({"INFO"}, f"Wrote {result[0].name}" + (f" and {len(result) - 1} more." if result[1:] else "."))


class CAMON_OT_otio_export(_WritesFile, Quick):
    """Write the cut as OpenTimelineIO, with a clip for each shot"""

    bl_idname = "camon.otio_export"
    bl_label = "Export OpenTimelineIO"
    bl_options = set()
    condition = staticmethod(polls.has_shot)
    suffix = ".otio"

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        return self.execute(context) if self.filepath else self.browse(context)

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Wrote {lazy_imports.editorial.cut.export_otio(context.scene, self.filepath).name}.")


class CAMON_OT_send_to_sequencer(Quick):
    """Make a scene with a strip for each shot, and with the sound"""

    bl_idname = "camon.send_to_sequencer"
    bl_label = "Send to Sequencer"
    condition = staticmethod(polls.has_shot)

    def run(self, context: Context) -> None:
        edit = lazy_imports.editorial.scene_strips.send_to_sequencer(context.scene)
        self.report({"INFO"}, f"The strips are in the scene {edit.name!r}. Pick it in a Video Sequencer.")


CLASSES = (CAMON_OT_playblast, CAMON_OT_otio_export, CAMON_OT_send_to_sequencer)
