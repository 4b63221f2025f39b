"""Changes to the scene that are taken back together if the work fails or is cancelled."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import bpy

from .keyframes import KeyWriter


class Transaction:
    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo
        self.keys = KeyWriter(undo)
        self.created: list[Any] = []

    def set(self, owner: Any, **values: Any) -> None:
        for name, value in values.items():
            old = getattr(owner, name)
            self._undo.callback(setattr, owner, name, old.copy() if name.startswith("matrix") else old)
            setattr(owner, name, value)


@contextmanager
def transaction() -> Iterator[Transaction]:
    undo = ExitStack()
    changes = Transaction(undo)
    try:
        yield changes
    except BaseException:
        with suppress(ReferenceError):  # another file was opened meanwhile
            undo.close()
            bpy.data.batch_remove(changes.created)
        raise
    changes.keys.commit()
