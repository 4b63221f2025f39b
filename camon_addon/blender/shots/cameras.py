"""Which camera a shot uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..data.deleted_data import remove_blocks
from ..data.transaction import Transaction
from ..properties import shot_queries

NEW_CAMERA_LENS = 24  # millimetres: wide enough for rooms


def existing_camera(shot: Any) -> Any:
    """None if the shot needs a new one."""
    scene, source = shot.id_data, shot_queries.source_of(shot)
    if shot.camera or (shot.opening == "FLOW" and source and source.camera):
        return shot.camera or source.camera
    cameras = sorted((obj for obj in scene.objects if obj.type == "CAMERA"), key=lambda obj: obj.name)
    camera = next((obj for obj in (scene.camera, *cameras) if obj and obj.camon.part.role == "NONE"), None)
    is_taken = any(other.camera == camera for other in scene.camon.shots)
    return None if is_taken and not shot.from_arguments else camera


@contextmanager
def camera_for(shot: Any, changes: Transaction | None) -> Iterator[Any]:
    """A new camera stays only if the block succeeds, and is given `changes` to stay with."""
    if camera := existing_camera(shot):
        yield camera
        return
    scene, name = shot.id_data, f"{shot.name} Camera" if shot.id_data.camera else "Camera"
    if scene.camera and scene.camera.type == "CAMERA" and scene.camera.data.type == "PERSP":
        data = scene.camera.data.copy()
        data.animation_data_clear()
        data.name, data.dof.focus_object = name, None
    else:
        data = bpy.data.cameras.new(name)
        data.lens = NEW_CAMERA_LENS
    camera = bpy.data.objects.new(name, data)
    scene.collection.objects.link(camera)
    kept = False
    try:
        yield camera
        if changes:
            changes.on_failure(scene, remove_blocks, [camera, data])
            kept = True
    finally:
        if not kept:
            remove_blocks([camera, data])
