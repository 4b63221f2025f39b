"""Changes to the scene that are taken back together if the work fails or is cancelled."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import bpy

from .deleted_data import exists
from .keyframes import KeyWriter
from .property_values import put_back, values_of

NEW_DATA = ("objects", "meshes", "curves", "cameras", "actions", "collections", "node_groups", "materials", "images")


class Transaction:
    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo
        self.keys = KeyWriter(undo)

    def set(self, owner: Any, **values: Any) -> None:
        for name, value in values.items():
            self.keep(owner, name)
            setattr(owner, name, value)

    def keep(self, owner: Any, *names: str) -> None:
        """On failure these get their present values back. Without names, all of a property group does."""
        self.on_failure(owner.id_data, put_back, owner, values_of(owner, names))

    def on_failure(self, block: Any, take_back: Callable[..., object], *arguments: Any) -> None:
        """For any other change to a data-block."""

        @self._undo.callback
        def _() -> None:
            if exists(block):  # Blender itself does not notice when a part of a deleted block is used
                with suppress(ReferenceError):  # an argument was deleted
                    take_back(*arguments)


@contextmanager
def transaction(removes_new_data: bool = False) -> Iterator[Transaction]:
    """With `removes_new_data`, a failure also removes every data-block that was made meanwhile."""
    undo, before = ExitStack(), set(_data_blocks()) if removes_new_data else None
    changes = Transaction(undo)
    try:
        yield changes
    except BaseException:
        if before is not None:  # first, since a new block may hold a name that is to be given back
            bpy.data.batch_remove([block for block in _data_blocks() if block not in before])
        undo.close()
        raise
    changes.keys.commit()


def _data_blocks() -> Iterator[bpy.types.ID]:
    return (block for kind in NEW_DATA for block in getattr(bpy.data, kind))
