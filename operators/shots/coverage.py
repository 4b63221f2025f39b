"""The buttons of Cover Scene: its cast, its lines, covering, and stepping through set-ups."""

from typing import Literal

import bpy
from bpy.types import Event

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import PATH, Field, choice_field, int_field, text_field
from ...camon_addon.blender.data.narrowing import Context, present, typed_context
from ...camon_addon.blender.data.units import frame_rate
from ...camon_addon.blender.data.versions import stamp
from ...camon_addon.blender.properties import shot_queries
from ...camon_addon.blender.properties.access import coverage_settings
from ...camon_addon.core.progress import Work
from ...camon_addon.shots.report import Outcome
from .. import polls
from ..base import Lengthy, Quick, remove_active
from ..failures import Status
from .solve import show_first_result

NEW_LINE_SECONDS = 2


def _add_selected(context: Context) -> int:
    settings = stamp(coverage_settings(context.scene))
    listed = [member.object for member in settings.cast]
    added = [obj for obj in polls.selected_characters(context) if obj not in listed]
    for character in added:
        stamp(settings.cast.add()).object = character
    return len(added)


class CAMON_OT_cast_add(Quick):
    """Add the selected characters to the cast, or an empty row to fill in"""

    bl_idname = "camon.cast_add"
    bl_label = "Add to Cast"

    def run(self, context: Context) -> None:
        if not _add_selected(context):
            stamp(coverage_settings(context.scene).cast.add())


class CAMON_OT_cast_remove(Quick):
    """Take the character out of the cast"""

    bl_idname = "camon.cast_remove"
    bl_label = "Remove from Cast"

    def run(self, context: Context) -> None:
        remove_active(coverage_settings(context.scene), "cast", "active_member")


class CAMON_OT_line_add(Quick):
    """Add a line from the current frame, for the active character of the cast"""

    bl_idname = "camon.line_add"
    bl_label = "Add Line"

    def run(self, context: Context) -> None:
        scene, settings = context.scene, stamp(coverage_settings(context.scene))
        place = sum(line.frame_start <= scene.frame_current for line in settings.lines)
        line = stamp(settings.lines.add())
        line.frame_start, line.frame_end = (
            scene.frame_current,
            scene.frame_current + round(NEW_LINE_SECONDS * frame_rate(scene)),
        )
        if settings.active_member < len(settings.cast):
            line.speaker = settings.cast[settings.active_member].object
        settings.lines.move(len(settings.lines) - 1, place)
        settings.active_line = place


class CAMON_OT_line_remove(Quick):
    """Remove the line"""

    bl_idname = "camon.line_remove"
    bl_label = "Remove Line"

    def run(self, context: Context) -> None:
        remove_active(coverage_settings(context.scene), "lines", "active_line")


class CAMON_OT_lines_read(Quick):
    """Replace the list of lines"""

    bl_idname = "camon.lines_read"
    bl_label = "Read Lines"

    source: Field[Literal["SUBTITLES", "SOUND", "MARKERS"]] = choice_field(
        "From",
        "What tells who speaks when",
        ("SUBTITLES", "Subtitles", "An SRT, WebVTT or ASS file that names the speakers"),
        ("SOUND", "Sound Strips", "Strips whose name, channel or file has a character's name"),
        ("MARKERS", "Markers", "Markers named after who speaks from there"),
        options={"HIDDEN"},
    )
    filepath = text_field(name="File", description="The subtitles", subtype="FILE_PATH", options={*PATH, "SKIP_SAVE"})
    filter_glob = text_field(
        name="Filter", description="The files to list", default="*.srt;*.vtt;*.ass;*.ssa", options={"HIDDEN"}
    )

    def invoke(self, context: bpy.types.Context, event: Event) -> Status:
        if self.source != "SUBTITLES" or self.filepath:
            return self.execute(context)
        typed_context(context).window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        scene, lines = context.scene, lazy_imports.coverage.lines
        if self.source == "SUBTITLES":
            found = lines.from_subtitles(scene, self.filepath)
        else:
            found = lines.from_markers(scene) if self.source == "MARKERS" else lines.from_sound_strips(scene)
        lines.set_lines(scene, found)
        self.report({"INFO"}, f"Read {len(found)} lines.")


class CAMON_OT_cover_scene(Lengthy[list[Outcome]]):
    """Find set-ups for the cast and cut them together. This replaces the shots that are not locked"""

    bl_idname = "camon.cover_scene"
    bl_label = "Cover Scene"

    def work(self, context: Context) -> Work[list[Outcome]]:
        cast = None if coverage_settings(context.scene).cast else polls.selected_characters(context)
        return lazy_imports.coverage.covering.cover_with(context.view_layer, cast, None, None)

    def finished(self, result: list[Outcome]) -> None:
        made = sum(bool(outcome.report) for outcome in result)
        kept = f", and kept {len(result) - made}" if made < len(result) else ""
        self.report({"INFO"}, f"Cut {made} shots{kept}.")
        if not bpy.app.background:
            show_first_result(typed_context())


class CAMON_OT_set_up_step(Lengthy[tuple[int, int]]):
    """Show this shot from another of the scene's set-ups"""

    bl_idname = "camon.set_up_step"
    bl_label = "Other Set-Up"
    condition = staticmethod(polls.has_shot)

    step = int_field(
        name="Step", description="1 for the next best, and -1 for the one before", min=-1, max=1, default=1
    )

    def work(self, context: Context) -> Work[tuple[int, int]]:
        shot = present(shot_queries.active_shot(context.scene))
        return lazy_imports.coverage.covering.step_set_up(shot, context.view_layer, self.step)

    def finished(self, result: tuple[int, int]) -> None:
        shot = present(shot_queries.active_shot(typed_context().scene))
        self.report({"INFO"}, f"Set-up {result[0]} of {result[1]}: {shot.name}")


CLASSES = (
    CAMON_OT_cast_add,
    CAMON_OT_cast_remove,
    CAMON_OT_line_add,
    CAMON_OT_line_remove,
    CAMON_OT_lines_read,
    CAMON_OT_cover_scene,
    CAMON_OT_set_up_step,
)
