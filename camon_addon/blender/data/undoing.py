"""Taking back what a failed edit has added to the file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

DATA = ("objects", "meshes", "curves", "cameras", "actions", "collections", "node_groups", "materials", "images")


def exists(block: Any) -> bool:
    try:
        return block.name is not None
    except ReferenceError:
        return False


def remove_blocks(blocks: Iterable[Any]) -> None:
    """Some may have been deleted meanwhile."""
    bpy.data.batch_remove(list(filter(exists, blocks)))


@contextmanager
def removed_on_error() -> Iterator[None]:
    before = {block for kind in DATA for block in getattr(bpy.data, kind)}
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([block for kind in DATA for block in getattr(bpy.data, kind) if block not in before])
        raise
