"""The scene as the last solve read it, so that a change of goals can be solved without reading it again.

It holds no pointer to Blender's data that is used again, so undo cannot spoil it.
"""

from __future__ import annotations

import atexit
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import bpy
from bpy.types import Action, Camera, Depsgraph, Object, Scene, ViewLayer

from ...data.keys.animation import driven_paths, moving_paths
from ...data.narrowing import present
from ...properties.access import scene_of
from ...properties.shot import CamOnShot
from ...properties.shot_queries import identity_of
from ..fingerprint import reading_digest, scenery_digest

if TYPE_CHECKING:  # these need scipy, and panels import this module
    from ....shots.scene import ShotScene
    from ..directions import Directions
    from ..snapshot import Snapshot


@dataclass
class KeptScene:
    """What one solve hands on to the next."""

    snapshot: Snapshot
    directions: Directions
    scene: ShotScene  # with its search trees
    owner: tuple[int, int] = (0, 0)
    reading: str = ""  # the digests of the settings that decided what was read, and of the scenery
    scenery: Sequence[object] = ()
    is_in_doubt: bool = False  # something was edited since, which may or may not matter


_kept: list[KeptScene] = []  # one at most


def keep(kept: KeptScene, shot: CamOnShot, view_layer: ViewLayer) -> None:
    """Call this once the shot's camera is keyed, and `kept.scenery` is set."""
    view_layer.update()  # so that our own changes are not taken for edits
    kept.owner, kept.reading, kept.is_in_doubt = identity_of(shot), reading_digest(shot, view_layer), False
    _kept[:] = [kept]
    if _notice_edits not in bpy.app.handlers.depsgraph_update_post:
        bpy.app.handlers.depsgraph_update_post.append(_notice_edits)


def kept_for(shot: CamOnShot, view_layer: ViewLayer) -> KeptScene | None:
    """Return the kept scene if it is that of this shot, and still true."""
    view_layer.update()
    if not (_kept and shot.camera and shot.result.digest) or _kept[0].reading != reading_digest(shot, view_layer):
        return None
    if _has_indirect_keys(shot):
        return None
    if _kept[0].is_in_doubt and _kept[0].scenery != scenery_digest(shot):
        forget()
        return None
    _kept[0].is_in_doubt = False
    return _kept[0]


def last_kept(shot: CamOnShot) -> KeptScene | None:
    """Return the shot's kept scene without a check, unless something was edited since. This is quick enough to draw."""
    return next((kept for kept in _kept if kept.owner == identity_of(shot) and not kept.is_in_doubt), None)


def doubt() -> None:
    for kept in _kept:
        kept.is_in_doubt = True


@atexit.register  # the `bpy` module of Blender 4.5 hangs at exit while a handler is left
def forget() -> None:
    _kept.clear()
    if _notice_edits in bpy.app.handlers.depsgraph_update_post:
        bpy.app.handlers.depsgraph_update_post.remove(_notice_edits)


def _has_indirect_keys(shot: CamOnShot) -> bool:
    """Tell whether drivers or NLA strips move its goals, which can then be read only by playing the scene."""
    scene = scene_of(shot)
    has_strips = bool(scene.animation_data and scene.animation_data.nla_tracks)
    paths = moving_paths(scene) if has_strips else driven_paths(scene)
    return any(path.startswith(shot.path_from_id()) for path in paths)


def _notice_edits(_scene: Scene, depsgraph: Depsgraph) -> None:
    """A digest of the scenery takes longer than a warm solve, so it is taken only after an edit."""
    for block in (present(update.id) for update in depsgraph.updates):
        if not (isinstance(block, Scene | Camera | Action) or (isinstance(block, Object) and block.type == "CAMERA")):
            doubt()
            return
