"""Changing a source's bake settings: presets, clips, and following the advice."""

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data import versions
from ...camon_addon.blender.data.fields import enum_field
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.impostors import selection
from ...camon_addon.blender.impostors.settings import apply_preset, is_too_new
from ...camon_addon.blender.impostors.sources import Source
from ...camon_addon.blender.properties.access import bake_settings
from ...camon_addon.blender.properties.impostor import CamOnImpostor
from ...camon_addon.core.errors import CamOnError
from ..base import Quick, remove_active
from .rendering import has_source

PRESETS = (
    ("automatic", "Automatic", "Chosen from the source"),
    ("crowd", "Crowd Character", "Three rings of 16 views, 10 frames, a tint mask, and mirrored if symmetric"),
    ("building", "Building", "A hemisphere of 12 × 12 large views"),
    ("tree", "Tree", "A hemisphere of 8 × 8 large views, with many samples for the leaves"),
    ("godot", "Godot Octahedral", "A plain 16 × 16 grid, for the Octahedral Impostors add-on of Godot 3"),
    ("handheld", "Handheld", "16 views × 10 frames, mirrored, albedo only, in 4 MiB of 128 px TGA pages"),
)


class _SourceEdit(Quick):
    """A quick operator that changes the active source's settings. Subclasses define `change`."""

    condition = staticmethod(has_source)

    def run(self, context: Context) -> None:
        source = present(selection.active_source(context))
        self.change(context, source, versions.stamp(bake_settings(source)))

    def change(self, context: Context, source: Source, settings: CamOnImpostor) -> None:
        raise NotImplementedError


class CAMON_OT_impostor_preset(_SourceEdit):
    """Give the selected sources the settings of a preset"""

    bl_idname = "camon.impostor_preset"
    bl_label = "Preset"

    preset = enum_field(name="Preset", description="A kind of source, or of game", items=PRESETS)

    def change(self, context: Context, source: Source, settings: CamOnImpostor) -> None:
        for each in selection.selected_sources(context):
            if each.is_editable and not is_too_new(each):
                apply_preset(bake_settings(each), self.preset)


class CAMON_OT_impostor_clip_add(_SourceEdit):
    """Add an action to bake"""

    bl_idname = "camon.impostor_clip_add"
    bl_label = "Add Clip"

    def change(self, context: Context, source: Source, settings: CamOnImpostor) -> None:
        versions.stamp(settings.clips.add())
        settings.active_clip = len(settings.clips) - 1


class CAMON_OT_impostor_clip_remove(_SourceEdit):
    """Remove the active clip"""

    bl_idname = "camon.impostor_clip_remove"
    bl_label = "Remove Clip"

    def change(self, context: Context, source: Source, settings: CamOnImpostor) -> None:
        remove_active(settings, "clips", "active_clip")


class CAMON_OT_impostor_fit(_SourceEdit):
    """Set the cell size and the number of views that this distance calls for"""

    bl_idname = "camon.impostor_fit"
    bl_label = "Use These"

    def change(self, context: Context, source: Source, settings: CamOnImpostor) -> None:
        advice = lazy_imports.impostors.advice.advise(source, context.scene)
        if advice.switch_distance <= 0:
            raise CamOnError(f"{source.name!r} has no size. Choose a source with a surface.")
        settings.cell, settings.views, settings.budget = advice.wanted_cell, advice.wanted_views, 0


CLASSES = (CAMON_OT_impostor_preset, CAMON_OT_impostor_fit, CAMON_OT_impostor_clip_add, CAMON_OT_impostor_clip_remove)
