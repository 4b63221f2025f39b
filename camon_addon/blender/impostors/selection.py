"""Which sources the user has selected."""

from collections.abc import Iterable

from bpy.types import NodesModifier, Object

from ..data.narrowing import Context, present
from ..properties.access import bake_settings, scene_bake_settings
from ..scene.members import characters_among, instanced_collection, lineage
from .sources import Source


def source_of(obj: Object) -> Source:
    """Return the object, or the collection that it merely instances. A linked one cannot hold settings."""
    collection = instanced_collection(obj)
    return collection if collection and collection.is_editable and not obj.children else obj


def _sources_among(objects: Iterable[Object]) -> list[Source]:
    """Return the sources that the objects belong to. A click on part of a rig or a baked source means the whole."""
    wholes = []
    for obj in objects:
        baked = (ancestor for ancestor in lineage(obj) if bake_settings(ancestor).result.path)
        if not bake_settings(obj).is_stand_in:
            wholes.append(next(baked, obj))
    return list(dict.fromkeys(map(source_of, characters_among(wholes))))


def selected_sources(context: Context) -> list[Source]:
    """Return the selected sources, starting with the active object's."""
    if scene_bake_settings(context.scene).source == "COLLECTION":
        collection = present(context.view_layer.active_layer_collection).collection
        return [] if collection == context.scene.collection else [collection]
    objects = context.view_layer.objects
    return _sources_among(sorted(objects.selected, key=lambda obj: obj != objects.active))


def active_source(context: Context) -> Source | None:
    active = context.view_layer.objects.active
    if scene_bake_settings(context.scene).source == "OBJECTS" and active and active.select_get():
        return next(iter(_sources_among([active]) or selected_sources(context)), None)
    return next(iter(selected_sources(context)), None)


def baked_source(context: Context) -> Source | None:
    return next((source for source in selected_sources(context) if bake_settings(source).result.path), None)


def is_crowd(obj: Object) -> bool:
    groups = (each.node_group for each in obj.modifiers if isinstance(each, NodesModifier) and each.node_group)
    return any("Spacing" in present(group.interface).items_tree for group in groups)
