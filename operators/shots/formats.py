"""The buttons that add another format of the sequence, and switch between formats."""

from typing import Literal

import bpy
from bpy.types import Scene

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import Field, choice_field, text_field
from ...camon_addon.blender.data.narrowing import Context, typed_context
from ...camon_addon.core.errors import unknown_name
from ...camon_addon.core.progress import Work
from .. import polls
from ..base import Lengthy, Quick


def _show(context: Context, scene: Scene) -> None:
    scene.frame_current = context.scene.frame_current
    if context.window:
        context.window.scene = scene


class CAMON_OT_format_add(Lengthy[Scene]):
    """Reframe the solved shots for another aspect ratio, with the same cuts and cameras of its own"""

    bl_idname = "camon.format_add"
    bl_label = "Add Format"
    condition = staticmethod(polls.has_shot)

    aspect: Field[Literal["9:16", "1:1", "4:5", "16:9"]] = choice_field(
        "Aspect",
        "Width to height",
        ("9:16", "9:16", "Upright, for phones"),
        ("1:1", "1:1", "Square"),
        ("4:5", "4:5", "A little taller than wide"),
        ("16:9", "16:9", "Wide"),
    )

    def work(self, context: Context) -> Work[Scene]:
        return lazy_imports.shots.formats.add_format(context.view_layer, self.aspect)

    def finished(self, result: Scene) -> None:
        _show(typed_context(), result)
        self.report({"INFO"}, f"Added the scene {result.name!r}. Switch between formats under Formats.")


class CAMON_OT_format_show(Quick):
    """Show this format, on the same frame"""

    bl_idname = "camon.format_show"
    bl_label = "Show Format"

    scene = text_field(name="Scene", description="The name of the format's scene")

    def run(self, context: Context) -> None:
        if (scene := bpy.data.scenes.get(self.scene)) is None:
            raise unknown_name("scene", self.scene, bpy.data.scenes.keys())
        _show(context, scene)


CLASSES = (CAMON_OT_format_add, CAMON_OT_format_show)
