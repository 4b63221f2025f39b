"""Baking impostors, and using them."""

from typing import Any

import bpy

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data import versions
from ...camon_addon.blender.data.fields import enum_field, float_field, int_field
from ...camon_addon.blender.impostors import selection
from ...camon_addon.blender.impostors import settings as recipes
from ...camon_addon.core.errors import CamOnError
from ...camon_addon.core.progress import Work
from ...camon_addon.impostors.limits import HIGHEST_SEED, MOST_IN_A_CROWD
from .. import polls
from ..base import Lengthy, Quick, remove_active, select_only
from ..failures import message_of
from ..polls import in_object_mode

PRESETS = (
    ("automatic", "Automatic", "Chosen from the source"),
    ("crowd", "Crowd Character", "Three rings of 16 views, 10 frames, a tint mask, and mirrored if symmetric"),
    ("building", "Building", "A hemisphere of 12 × 12 large views"),
    ("tree", "Tree", "A hemisphere of 8 × 8 large views, with many samples for the leaves"),
    ("godot", "Godot Octahedral", "A plain 16 × 16 grid, for the Octahedral Impostors add-on of Godot 3"),
    ("handheld", "Handheld", "16 views × 10 frames, mirrored, albedo only, in 4 MiB of 128 px TGA pages"),
)


def has_source(operator: Any, context: Any) -> bool:
    source = selection.active_source(context)
    return (
        polls.can_edit(operator, context)
        and polls.require(operator, source, "Select a character, building or tree")
        and polls.require(operator, source.camon.impostor.format_version <= versions.FORMAT_VERSION, versions.TOO_NEW)
        and polls.require(operator, source.is_editable, "It is linked from a library. Use an instance or an override")
    )


def has_bake(operator: Any, context: Any) -> bool:
    return in_object_mode(operator, context) and polls.require(
        operator, selection.baked_source(context), "Select a baked source"
    )


def _runs_scripts(context: Any) -> bool:
    return context.preferences.filepaths.use_scripts_auto_execute and not bpy.app.autoexec_fail


class _Rendering(Lengthy):
    survives_saving = True  # the child has its own copy of the file


class CAMON_OT_bake_impostor(_Rendering):
    """Bake sprite atlases of the selected characters, buildings or trees, and put a stand-in beside each"""

    bl_idname = "camon.bake_impostor"
    bl_label = "Bake Impostor"
    condition = staticmethod(has_source)

    def work(self, context: Any) -> Work[Any]:
        scene, sources, requests = context.scene, selection.selected_sources(context), lazy_imports.impostors.requests
        settings, scripts = scene.camon.impostors, _runs_scripts(context)
        return requests.bake_request(
            scene, sources, requests.BakeRequest(), settings.folder, settings.shared_name, scripts, adds_stand_ins=True
        )

    def finished(self, result: Any) -> None:
        summary = f"Baked {', '.join(file.name for file in result.files[:3])}{' and more' * (len(result.files) > 3)}."
        summary += " Stand-ins show in Material Preview, and face the scene's camera."
        self.report({"WARNING" if result.notes else "INFO"}, " ".join([summary, *result.notes]))


class CAMON_OT_compare_impostor(_Rendering):
    """Render the mesh and its impostor from views that were not baked, and measure how they differ"""

    bl_idname = "camon.compare_impostor"
    bl_label = "Compare"
    condition = staticmethod(has_bake)

    def work(self, context: Any) -> Work[Any]:
        source, notes = selection.baked_source(context), []
        found = yield from lazy_imports.impostors.baking.compare(
            context.scene, source, views=6, runs_scripts=_runs_scripts(context), notes=notes
        )
        source.camon.impostor.result.comparison = (
            f"Overlap {found.overlap:.3f}, colour error {found.colour_error:.1f} of 255"
        )
        return found, source.camon.impostor.result.comparison, notes

    def finished(self, result: Any) -> None:
        found, figures, notes = result
        try:
            _open_picture(found.picture)
        except Exception as error:  # the comparison is whole, and stored
            self.report({"WARNING"}, f"{figures}. {found.picture!r} could not be opened. {message_of(error)}")
        else:
            summary = f"{figures}. The rows show the mesh, the impostor, and their outlines."
            self.report({"WARNING" if notes else "INFO"}, " ".join([summary, *notes]))


def _open_picture(path: str) -> None:
    context: Any = bpy.context
    image = bpy.data.images.load(path, check_existing=True)
    image.reload()
    if bpy.app.background:
        return
    areas = (area for window in context.window_manager.windows for area in window.screen.areas)
    if (area := next((area for area in areas if area.type == "IMAGE_EDITOR"), None)) is None:
        bpy.ops.wm.window_new()
        area = context.window_manager.windows[-1].screen.areas[0]
        area.type = "IMAGE_EDITOR"
    area.spaces.active.image = image


class _Placing(Quick):
    bl_options = {"REGISTER", "UNDO"}
    condition = staticmethod(has_bake)

    def run(self, context: Any) -> None:
        select_only(context, [self.place(context, selection.baked_source(context))])

    def place(self, context: Any, source: Any) -> Any:
        raise NotImplementedError


class CAMON_OT_create_impostor(_Placing):
    """Add a card that faces the scene's camera, picks its own view and frame, and takes the scene's light"""

    bl_idname = "camon.create_impostor"
    bl_label = "Create Impostor"

    def place(self, context: Any, source: Any) -> Any:
        return lazy_imports.cards.stand_ins.create_stand_in(context.scene, source)


class CAMON_OT_create_crowd(_Placing):
    """Scatter the baked source on the other selected mesh, or send it along the other selected curve"""

    bl_idname = "camon.create_crowd"
    bl_label = "Create Crowd"

    count = int_field(
        name="Count", description="How many there are", default=100, min=1, max=MOST_IN_A_CROWD, soft_max=10_000
    )
    seed = int_field(name="Seed", description="Another seed gives another crowd", min=0, max=HIGHEST_SEED)
    tint = float_field(name="Tint", description="How much colours vary", default=0.6, min=0, max=1, subtype="FACTOR")

    def place(self, context: Any, source: Any) -> Any:
        members = set(lazy_imports.impostors.sources.members_of(source))
        others = (
            obj
            for obj in context.view_layer.objects.selected
            if obj not in members and not obj.camon.impostor.is_stand_in
        )
        ground = next((obj for obj in others if obj.type in lazy_imports.cards.stand_ins.GROUND_TYPES), None)
        return lazy_imports.cards.stand_ins.create_crowd(
            context.scene, source, ground, self.count, self.seed, self.tint
        )


class CAMON_OT_replace_with_impostors(Quick):
    """Swap every placed copy of the selected baked sources by distance. With none selected, do so for all"""

    bl_idname = "camon.replace_with_impostors"
    bl_label = "Replace With Impostors"
    condition = staticmethod(in_object_mode)

    def run(self, context: Any) -> None:
        chosen = [source for source in selection.selected_sources(context) if source.camon.impostor.result.path]
        count = lazy_imports.cards.stand_ins.replace_copies(
            context.scene, chosen or lazy_imports.impostors.baking.baked_sources()
        )
        self.report({"INFO"}, f"Replaced {count} copies. Restore Meshes brings them back.")


class CAMON_OT_restore_meshes(Quick):
    """Bring back all that Replace With Impostors has hidden"""

    bl_idname = "camon.restore_meshes"
    bl_label = "Restore Meshes"
    condition = staticmethod(in_object_mode)

    def run(self, context: Any) -> None:
        lazy_imports.cards.stand_ins.restore_copies(context.scene)


class _Setting(Quick):
    condition = staticmethod(has_source)

    def run(self, context: Any) -> None:
        source = selection.active_source(context)
        self.change(context, source, versions.stamp(source.camon.impostor))

    def change(self, context: Any, source: Any, settings: Any) -> None:
        raise NotImplementedError


class CAMON_OT_impostor_preset(_Setting):
    """Give the selected sources the settings of a preset"""

    bl_idname = "camon.impostor_preset"
    bl_label = "Preset"

    preset = enum_field(name="Preset", description="A kind of source, or of game", items=PRESETS)

    def change(self, context: Any, source: Any, settings: Any) -> None:
        for each in selection.selected_sources(context):
            if each.is_editable and each.camon.impostor.format_version <= versions.FORMAT_VERSION:
                recipes.apply_preset(each.camon.impostor, self.preset)


class CAMON_OT_impostor_clip_add(_Setting):
    """Add an action to bake"""

    bl_idname = "camon.impostor_clip_add"
    bl_label = "Add Clip"

    def change(self, context: Any, source: Any, settings: Any) -> None:
        versions.stamp(settings.clips.add())
        settings.active_clip = len(settings.clips) - 1


class CAMON_OT_impostor_clip_remove(_Setting):
    """Remove the active clip"""

    bl_idname = "camon.impostor_clip_remove"
    bl_label = "Remove Clip"

    def change(self, context: Any, source: Any, settings: Any) -> None:
        remove_active(settings, "clips", "active_clip")


class CAMON_OT_impostor_fit(_Setting):
    """Set the cell size and the number of views that this distance calls for"""

    bl_idname = "camon.impostor_fit"
    bl_label = "Use These"

    def change(self, context: Any, source: Any, settings: Any) -> None:
        advice = lazy_imports.impostors.advice.advise(source, context.scene)
        if advice.switch_distance <= 0:
            raise CamOnError(f"{source.name!r} has no size. Choose a source with a surface.")
        settings.cell, settings.views, settings.budget = advice.wanted_cell, advice.wanted_views, 0


CLASSES = (
    *(CAMON_OT_bake_impostor, CAMON_OT_compare_impostor, CAMON_OT_create_impostor, CAMON_OT_create_crowd),
    *(CAMON_OT_replace_with_impostors, CAMON_OT_restore_meshes, CAMON_OT_impostor_preset, CAMON_OT_impostor_fit),
    *(CAMON_OT_impostor_clip_add, CAMON_OT_impostor_clip_remove),
)
