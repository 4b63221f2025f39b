"""Writing to a level so that a failure leaves the scene as it was."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..data.transaction import Transaction, transaction
from ..data.undoing import removed_on_error
from .reading.layout import Layout


@contextmanager
def level_edit(layout: Layout) -> Iterator[Transaction]:
    """Covers new data, the scene's level settings and the ids. For other settings, call the transaction's `keep`."""
    settings = layout.scene.camon.level
    heat_map = settings.floor.heat_map
    with transaction() as changes, removed_on_error():
        changes.keep(settings)
        for obj in layout.own_ids:
            changes.keep(obj.camon.part, "format_version", "id", "id_owner", "label")
        yield changes
    layout.note_references()
    if heat_map and not heat_map.users:
        bpy.data.meshes.remove(heat_map)
