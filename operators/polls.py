"""Conditions that several operators share. Each says why a button is greyed out."""

from typing import Any

from ..camon_addon.blender.properties import scene_checks, shot_queries
from ..camon_addon.blender.scene import members
from ..camon_addon.blender.shots.cameras import existing_camera
from ..camon_addon.core.errors import CamOnError
from .long_running import LongRunning


def require(operator: Any, condition: object, reason: str) -> bool:
    if not condition:
        operator.poll_message_set(reason)
    return bool(condition)


def can_edit(operator: Any, context: Any) -> bool:
    try:
        scene_checks.check_scene(context.scene)
    except CamOnError as error:
        return require(operator, False, str(error))
    return require(operator, LongRunning.running is None, "Wait for CamOn to finish, or press Esc")


def has_shot(operator: Any, context: Any) -> bool:
    return can_edit(operator, context) and require(
        operator, shot_queries.active_shot(context.scene), "There is no shot yet"
    )


def has_subject(operator: Any, context: Any) -> bool:
    subject = shot_queries.active_subject(shot_queries.active_shot(context.scene))
    return has_shot(operator, context) and require(operator, subject, "The shot has no subject yet")


def has_camera(operator: Any, context: Any) -> bool:
    if not has_shot(operator, context):
        return False
    camera = existing_camera(shot_queries.active_shot(context.scene))
    return require(operator, camera and camera.is_editable, "The shot needs a camera: pick one, or solve it once")


def selected_characters(context: Any) -> list[Any]:
    """The active object's first."""
    objects = context.view_layer.objects
    return members.characters_among(sorted(objects.selected, key=lambda obj: obj != objects.active))


def in_object_mode(operator: Any, context: Any) -> bool:
    return can_edit(operator, context) and require(operator, context.mode == "OBJECT", "Go to Object Mode")
