"""Changes to the scene that are taken back together if the work fails or is cancelled."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import bpy
from bpy.types import ID, bpy_struct

from .deleted_data import exists, remove_blocks
from .keys.keyframes import KeyWriter
from .narrowing import present
from .property_values import put_back, values_of

NEW_DATA = ("objects", "meshes", "curves", "cameras", "actions", "collections", "node_groups", "materials", "images")


class Transaction:
    """Makes changes to the scene, and remembers how to take each one back."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo
        self.keys = KeyWriter(undo)

    @contextmanager
    def attempt(self) -> Iterator["Transaction"]:
        """Make changes that are taken back if the block raises, and otherwise become part of this transaction."""
        with ExitStack() as undo:
            yield (inner := Transaction(undo))
            self._undo.push(undo.pop_all())
        self.keys.later.append(inner.keys)

    def take_back(self) -> None:
        """Take all changes so far back, as a failure would."""
        self._undo.close()

    def set(self, owner: bpy_struct, **values: object) -> None:
        for name, value in values.items():
            self.keep(owner, name)
            setattr(owner, name, value)

    def keep(self, owner: bpy_struct, *names: str) -> None:
        """On failure, give these properties their present values back. Without names, all of a property group."""
        self.on_failure(present(owner.id_data), put_back, owner, values_of(owner, names))

    def remove_on_failure(self, *blocks: ID) -> None:
        self._undo.callback(remove_blocks, blocks)

    def on_failure(self, block: ID, take_back: Callable[..., object], *arguments: object) -> None:
        """On failure, call `take_back` to undo some other change to the data-block."""

        @self._undo.callback
        def _() -> None:
            if exists(block):  # Blender itself does not notice when a part of a deleted block is used
                with suppress(ReferenceError):  # an argument was deleted
                    take_back(*arguments)


@contextmanager
def transaction(removes_new_data: bool = False) -> Iterator[Transaction]:
    """Take the changes back if the block raises. `removes_new_data` then also removes all data-blocks made in it."""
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


def _data_blocks() -> Iterator[ID]:
    return (block for kind in NEW_DATA for block in getattr(bpy.data, kind))
