"""The copies that impostors have replaced, for work that needs their meshes."""

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import Scene

from ...data.deleted_data import exists
from ...properties.access import bake_settings


@contextmanager
def replaced_copies_shown(scene: Scene) -> Iterator[None]:
    """Let the meshes that cards replace render again for a while."""
    replaced = (obj for obj in scene.objects if bake_settings(obj).is_replaced and not bake_settings(obj).is_stand_in)
    hidden = [obj for obj in replaced if obj.hide_render and obj.is_editable]
    try:
        for obj in hidden:
            obj.hide_render = False
        yield
    finally:
        for obj in filter(exists, hidden):
            obj.hide_render = True
