"""Writing to a level so that a failure leaves the scene as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..transaction import Transaction, transaction
from ..undoing import removed_on_error
from .layout import Layout
from .transfer import resize


@contextmanager
def level_edit(layout: Layout) -> Iterator[Transaction]:
    """Covers new data, the scene's level settings and the ids. For other settings, call `keep` first."""
    settings = layout.scene.camon.level
    heat_map = settings.floor.heat_map
    with transaction() as changes, removed_on_error():
        keep(changes, settings)
        for obj in layout.own_ids:
            keep(changes, obj.camon.part, "format_version", "id", "id_owner", "label")
        yield changes
    if heat_map and not heat_map.users:
        bpy.data.meshes.remove(heat_map)


def keep(changes: Transaction, owner: Any, *names: str) -> None:
    """On failure these get their present values back. Without names, all of a property group does."""
    changes.on_failure(owner.id_data, _put_back, owner, _values_of(owner, names))


def _values_of(owner: Any, names: tuple[str, ...] = ()) -> dict[str, Any]:
    def value_of(rna: Any) -> Any:
        value = getattr(owner, rna.identifier)
        if rna.type == "COLLECTION":
            return [_values_of(row) for row in value]
        return _values_of(value) if isinstance(value, bpy.types.PropertyGroup) else _plain(value)

    properties = owner.bl_rna.properties
    return {name: value_of(properties[name]) for name in names or properties.keys() if name != "rna_type"}


def _plain(value: Any) -> Any:
    return tuple(value) if hasattr(value, "__len__") and not isinstance(value, str) else value


def _put_back(owner: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        now = getattr(owner, name)
        if isinstance(value, dict):
            _put_back(now, value)
        elif isinstance(value, list):
            resize(now, len(value))
            for row, row_values in zip(now, value, strict=True):
                _put_back(row, row_values)
        elif _plain(now) != value:
            setattr(owner, name, value)
