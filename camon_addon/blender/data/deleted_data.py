"""Noticing that a script or another window has deleted something while long work was paused."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import ID, Object, Scene, bpy_prop_collection

from ...core.errors import CamOnError
from ...geometry.arrays import Ints

KINDS = ("scenes", "collections", "objects", "actions")


class DeletionGuard:
    """A record of the data-blocks that exist when long work starts. Using a deleted one can crash Blender."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._layers = scene, set(scene.view_layers.keys())
        self._blocks, self._members = _blocks(), _uids(scene.objects)

    def check(self) -> None:
        """Raise if any is gone. An object that left the scene counts: Delete only unlinks one that a shot points at."""
        if not (
            np.isin(self._blocks, _blocks()).all()
            and np.isin(self._members, _uids(self._scene.objects)).all()
            and self._layers.issubset(self._scene.view_layers.keys())
        ):
            raise CamOnError("Something was deleted while CamOn was at work, so it changed nothing. Start it again.")


def _blocks() -> Ints:
    return np.concatenate([_uids(getattr(bpy.data, kind)) for kind in KINDS])


def _uids(blocks: "bpy_prop_collection[Object]") -> Ints:
    uids = np.empty(len(blocks), dtype=np.int32)
    blocks.foreach_get("session_uid", uids)
    return uids


def exists(block: ID) -> bool:
    try:
        return block.name is not None
    except ReferenceError:
        return False


def remove_blocks(blocks: Iterable[ID]) -> None:
    """Delete those of the data-blocks that still exist."""
    bpy.data.batch_remove(list(filter(exists, blocks)))
