"""What the selection means as sources."""

from typing import Any

from ..scene.members import characters_among, instanced_collection, lineage


def source_of(obj: Any) -> Any:
    """A bare collection instance stands for its collection, unless that is linked and cannot hold settings."""
    collection = instanced_collection(obj)
    return collection if collection and collection.is_editable and not obj.children else obj


def _sources_among(objects: Any) -> list[Any]:
    """A click on part of a rig or of a baked source means the whole."""
    wholes = []
    for obj in objects:
        baked = (ancestor for ancestor in lineage(obj) if ancestor.camon.impostor.result.path)
        wholes += [] if obj.camon.impostor.is_stand_in else [next(baked, obj)]
    return list(dict.fromkeys(map(source_of, characters_among(wholes))))


def selected_sources(context: Any) -> list[Any]:
    """The active object's first."""
    if context.scene.camon.impostors.source == "COLLECTION":
        collection = context.view_layer.active_layer_collection.collection
        return [] if collection == context.scene.collection else [collection]
    objects = context.view_layer.objects
    return _sources_among(sorted(objects.selected, key=lambda obj: obj != objects.active))


def active_source(context: Any) -> Any:
    active = context.view_layer.objects.active
    if context.scene.camon.impostors.source == "OBJECTS" and active and active.select_get():
        return next(iter(_sources_among([active]) or selected_sources(context)), None)
    return next(iter(selected_sources(context)), None)


def baked_source(context: Any) -> Any:
    return next((source for source in selected_sources(context) if source.camon.impostor.result.path), None)
