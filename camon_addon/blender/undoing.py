"""Taking back what a failed edit has added to the file."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

DATA = ("objects", "meshes", "curves", "cameras", "actions", "collections", "node_groups", "materials", "images")


@contextmanager
def removed_on_error() -> Iterator[None]:
    before = {block for kind in DATA for block in getattr(bpy.data, kind)}
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([block for kind in DATA for block in getattr(bpy.data, kind) if block not in before])
        raise
