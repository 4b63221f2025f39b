"""Noticing that a script or another window has deleted something while long work was paused."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...core.errors import CamOnError
from ...geometry.arrays import Ints

KINDS = ("scenes", "collections", "objects", "actions")


class Census:
    """Work holds references into these data-blocks, and one into a deleted block can crash Blender."""

    def __init__(self, scene: Any) -> None:
        self._scene, self._layers = scene, set(scene.view_layers.keys())
        self._blocks, self._members = _blocks(), _uids(scene.objects)

    def check(self) -> None:
        """The Delete key only takes an object out of its scene if a shot still points at it."""
        if not (
            np.isin(self._blocks, _blocks()).all()
            and np.isin(self._members, _uids(self._scene.objects)).all()
            and self._layers.issubset(self._scene.view_layers.keys())
        ):
            raise CamOnError("Something was deleted while CamOn was at work, so it changed nothing. Start it again.")


def _blocks() -> Ints:
    return np.concatenate([_uids(getattr(bpy.data, kind)) for kind in KINDS])


def _uids(blocks: Any) -> Ints:
    uids = np.empty(len(blocks), dtype=np.int32)
    blocks.foreach_get("session_uid", uids)
    return uids


def exists(block: Any) -> bool:
    try:
        return block.name is not None
    except ReferenceError:
        return False


def remove_blocks(blocks: Iterable[Any]) -> None:
    """Some may have been deleted meanwhile."""
    bpy.data.batch_remove(list(filter(exists, blocks)))
