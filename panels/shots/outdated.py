"""Which shots to mark as Outdated. Checking reads the whole scene, so it waits until editing pauses."""

import bpy
from bpy.app.handlers import persistent

from ...camon_addon.blender.data.drawing import redraw_viewports
from ...camon_addon.blender.properties.shot import CamOnShot
from ...camon_addon.blender.properties.shot_queries import identity_of
from ...camon_addon.blender.shots.fingerprint import is_outdated, replace_old_checksums

PAUSE_SECONDS = 0.5

_known: dict[tuple[int, int], bool] = {}


def is_marked(shot: CamOnShot) -> bool:
    key = identity_of(shot)
    if key not in _known:
        _known[key] = is_outdated(shot)
    return _known[key]


@persistent
def _changed(*_event: object) -> None:
    if _known:
        _cancel()
        bpy.app.timers.register(_forget, first_interval=PAUSE_SECONDS, persistent=True)


@persistent
def _loaded(*_event: object) -> None:
    _upgrade_shots()
    _changed()


def _upgrade_shots() -> None:
    for scene in bpy.data.scenes:
        replace_old_checksums(scene)


def _forget() -> None:
    _upgrade_shots()  # those that were appended, or were open before the add-on was enabled
    _known.clear()
    redraw_viewports()


def _cancel() -> None:
    if bpy.app.timers.is_registered(_forget):
        bpy.app.timers.unregister(_forget)


HANDLERS = {"depsgraph_update_post": _changed, "load_post": _loaded, "undo_post": _loaded, "redo_post": _loaded}


def register() -> None:
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    _cancel()
    _known.clear()
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
