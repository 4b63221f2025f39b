"""Changes to the scene that are taken back together if the work fails or is cancelled."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from .keyframes import KeyWriter
from .undoing import exists, remove_blocks


class Transaction:
    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo
        self.keys = KeyWriter(undo)
        self.created: list[Any] = []

    def set(self, owner: Any, **values: Any) -> None:
        for name, value in values.items():
            old = getattr(owner, name)
            self._undo.callback(_put_back, owner.id_data, owner, name, old.copy() if name.startswith("matrix") else old)
            setattr(owner, name, value)


def _put_back(block: Any, owner: Any, name: str, value: Any) -> None:
    if exists(block):  # Blender itself does not notice when a part of a deleted block is used
        with suppress(ReferenceError):  # the value was deleted
            setattr(owner, name, value)


@contextmanager
def transaction() -> Iterator[Transaction]:
    undo = ExitStack()
    changes = Transaction(undo)
    try:
        yield changes
    except BaseException:
        undo.close()
        remove_blocks(changes.created)
        raise
    changes.keys.commit()
