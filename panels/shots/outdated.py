"""Which shots the scene has outdated. Checking reads the whole scene, so it waits until editing pauses."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...camon_addon.blender.data.drawing import redraw_viewports
from ...camon_addon.blender.shots.fingerprint import is_outdated

PAUSE_SECONDS = 0.5
EVENTS = ("depsgraph_update_post", "load_post", "undo_post", "redo_post")

_known: dict[tuple[int, int], bool] = {}


def is_marked(shot: Any) -> bool:
    key = (shot.id_data.session_uid, shot.uid)
    if key not in _known:
        _known[key] = is_outdated(shot)
    return _known[key]


@persistent
def _changed(*_event: Any) -> None:
    if _known:
        _cancel()
        bpy.app.timers.register(_forget, first_interval=PAUSE_SECONDS, persistent=True)


def _forget() -> None:
    _known.clear()
    redraw_viewports()


def _cancel() -> None:
    if bpy.app.timers.is_registered(_forget):
        bpy.app.timers.unregister(_forget)


def register() -> None:
    for event in EVENTS:
        getattr(bpy.app.handlers, event).append(_changed)


def unregister() -> None:
    _cancel()
    _known.clear()
    for event in EVENTS:
        getattr(bpy.app.handlers, event).remove(_changed)
