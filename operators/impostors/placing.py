"""Putting baked impostors in the scene: a stand-in, a crowd, or replacements for placed copies."""

from ...camon_addon.blender import lazy_imports
from ...camon_addon.blender.data.fields import float_field, int_field
from ...camon_addon.blender.data.narrowing import Context, present
from ...camon_addon.blender.impostors import selection
from ...camon_addon.blender.impostors.sources import baked_sources, members_of
from ...camon_addon.blender.properties.access import bake_settings
from ...camon_addon.core.errors import CamOnError
from ...camon_addon.impostors.limits import HIGHEST_SEED, MOST_IN_A_CROWD
from .. import polls
from ..base import Quick, select_only
from .rendering import has_bake


class CAMON_OT_create_impostor(Quick):
    """Add a card that faces the scene's camera, picks its own view and frame, and takes the scene's light"""

    bl_idname = "camon.create_impostor"
    bl_label = "Create Impostor"
    bl_options = {"REGISTER", "UNDO"}
    condition = staticmethod(has_bake)

    def run(self, context: Context) -> None:
        source = present(selection.baked_source(context))
        select_only(context, [lazy_imports.cards.stand_ins.create_stand_in(context.scene, source)])


class CAMON_OT_create_crowd(Quick):
    """Scatter the baked source on the other selected mesh, or send it along the other selected curve"""

    bl_idname = "camon.create_crowd"
    bl_label = "Create Crowd"
    bl_options = {"REGISTER", "UNDO"}
    condition = staticmethod(has_bake)

    count = int_field(
        name="Count", description="How many there are", default=100, min=1, max=MOST_IN_A_CROWD, soft_max=10_000
    )
    seed = int_field(name="Seed", description="Another seed gives another crowd", min=0, max=HIGHEST_SEED)
    tint = float_field(name="Tint", description="How much colours vary", default=0.6, min=0, max=1, subtype="FACTOR")

    def run(self, context: Context) -> None:
        source, stand_ins = present(selection.baked_source(context)), lazy_imports.cards.stand_ins
        members, selected = set(members_of(source)), context.view_layer.objects.selected
        others = (obj for obj in selected if obj not in members and not bake_settings(obj).is_stand_in)
        ground = next((obj for obj in others if obj.type in stand_ins.GROUND_TYPES), None)
        select_only(context, [stand_ins.create_crowd(context.scene, source, ground, self.count, self.seed, self.tint)])


class CAMON_OT_find_obstacles(Quick):
    """Keep the active crowd out of the buildings as they stand now"""

    bl_idname = "camon.find_obstacles"
    bl_label = "Find Obstacles"
    condition = staticmethod(polls.in_object_mode)

    def run(self, context: Context) -> None:
        if context.active_object is None:
            raise CamOnError("Nothing is active. Select a crowd.")
        lazy_imports.cards.stand_ins.find_obstacles(context.scene, context.active_object)


class CAMON_OT_replace_with_impostors(Quick):
    """Swap every placed copy of the selected baked sources by distance. With none selected, do so for all"""

    bl_idname = "camon.replace_with_impostors"
    bl_label = "Replace With Impostors"
    condition = staticmethod(polls.in_object_mode)

    def run(self, context: Context) -> None:
        chosen = [source for source in selection.selected_sources(context) if bake_settings(source).result.path]
        sources = chosen or baked_sources()
        count = lazy_imports.cards.stand_ins.replace_copies(context.scene, sources)
        self.report({"INFO"}, f"Replaced {count} copies. Restore Meshes brings them back.")


class CAMON_OT_restore_meshes(Quick):
    """Bring back all that Replace With Impostors has hidden"""

    bl_idname = "camon.restore_meshes"
    bl_label = "Restore Meshes"
    condition = staticmethod(polls.in_object_mode)

    def run(self, context: Context) -> None:
        lazy_imports.cards.stand_ins.restore_copies(context.scene)


CLASSES = (
    CAMON_OT_create_impostor,
    CAMON_OT_create_crowd,
    CAMON_OT_find_obstacles,
    CAMON_OT_replace_with_impostors,
    CAMON_OT_restore_meshes,
)
