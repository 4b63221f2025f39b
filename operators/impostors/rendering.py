"""Bake Impostor and Compare, which render in a child process."""

from typing import TYPE_CHECKING

import bpy
from bpy.types import Operator, SpaceImageEditor

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data import versions
from ...camon_addon.blender.data.narrowing import Context, instance_of, present, typed_context
from ...camon_addon.blender.impostors import selection
from ...camon_addon.blender.impostors.settings import is_too_new
from ...camon_addon.blender.properties.access import bake_settings, scene_bake_settings
from ...camon_addon.core.progress import Work
from .. import polls
from ..base import Lengthy
from ..failures import message_of

if TYPE_CHECKING:
    from ...camon_addon.blender.impostors.baking import Bakes

LINKED = "It is linked from a library. Use an instance or an override"


def has_source(operator: type[Operator], context: Context) -> bool:
    source = selection.active_source(context)
    return (
        polls.can_edit(operator, context)
        and polls.require(operator, source, "Select a character, building or tree")
        and polls.require(operator, not is_too_new(present(source)), versions.TOO_NEW)
        and polls.require(operator, present(source).is_editable, LINKED)
    )


def has_bake(operator: type[Operator], context: Context) -> bool:
    source = selection.baked_source(context)
    return polls.in_object_mode(operator, context) and polls.require(operator, source, "Select a baked source")


def _runs_scripts(context: Context) -> bool:
    return context.preferences.filepaths.use_scripts_auto_execute and not bpy.app.autoexec_fail


class CAMON_OT_bake_impostor(Lengthy["Bakes"]):
    """Bake sprite atlases of the selected characters, buildings or trees, and put a stand-in beside each"""

    bl_idname = "camon.bake_impostor"
    bl_label = "Bake Impostor"
    condition = staticmethod(has_source)
    survives_saving = True  # the child has its own copy of the file

    def work(self, context: Context) -> Work["Bakes"]:
        scene, sources, requests = context.scene, selection.selected_sources(context), lazy_imports.impostors.requests
        settings, scripts = scene_bake_settings(scene), _runs_scripts(context)
        return requests.bake_request(
            scene, sources, requests.BakeRequest(), settings.folder, settings.shared_name, scripts, adds_stand_ins=True
        )

    def finished(self, result: "Bakes") -> None:
        names = ", ".join(file.name for file in result.files[:3])
        summary = f"Baked {names} and more." if len(result.files) > 3 else f"Baked {names}."
        summary += " Stand-ins show in Material Preview, and face the scene's camera."
        self.report({"WARNING" if result.notes else "INFO"}, " ".join([summary, *result.notes]))


class CAMON_OT_compare_impostor(Lengthy[tuple[str, str, list[str]]]):
    """Render the mesh and its impostor from views that were not baked, and measure how they differ"""

    bl_idname = "camon.compare_impostor"
    bl_label = "Compare"
    condition = staticmethod(has_bake)
    survives_saving = True

    def work(self, context: Context) -> Work[tuple[str, str, list[str]]]:
        source, notes, compare = present(selection.baked_source(context)), [], lazy_imports.impostors.baking.compare
        found = yield from compare(context.scene, source, views=6, runs_scripts=_runs_scripts(context), notes=notes)
        figures = f"Overlap {found.overlap:.3f}, colour error {found.colour_error:.1f} of 255"
        bake_settings(source).result.comparison = figures
        return found.picture, figures, notes

    def finished(self, result: tuple[str, str, list[str]]) -> None:
        picture, figures, notes = result
        try:
            _open_picture(picture)
        except Exception as error:  # the comparison is whole, and stored
            self.report({"WARNING"}, f"{figures}. {picture!r} could not be opened. {message_of(error)}")
        else:
            summary = f"{figures}. The rows show the mesh, the impostor, and their outlines."
            self.report({"WARNING" if notes else "INFO"}, " ".join([summary, *notes]))


def _open_picture(path: str) -> None:
    image = bpy.data.images.load(path, check_existing=True)
    image.reload()
    if bpy.app.background:
        return
    windows = typed_context().window_manager.windows
    areas = (area for window in windows for area in window.screen.areas)
    if (area := next((area for area in areas if area.type == "IMAGE_EDITOR"), None)) is None:
        bpy.ops.wm.window_new()
        area = windows[-1].screen.areas[0]
        area.type = "IMAGE_EDITOR"
    instance_of(SpaceImageEditor, area.spaces.active).image = image


CLASSES = (CAMON_OT_bake_impostor, CAMON_OT_compare_impostor)
