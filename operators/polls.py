"""Conditions that several operators share. Each says why a button is greyed out."""

from bpy.types import Object, Operator

from ..camon_addon.blender.data.narrowing import Context, present
from ..camon_addon.blender.properties import scene_checks, shot_queries
from ..camon_addon.blender.scene import members
from ..camon_addon.blender.shots.cameras import existing_camera
from ..camon_addon.core.errors import CamOnError
from .long_running import LongRunning


def require(operator: type[Operator], condition: object, reason: str) -> bool:
    """Return whether the condition holds. If not, the button's tooltip shows the reason."""
    if not condition:
        operator.poll_message_set(reason)
    return bool(condition)


def can_edit(operator: type[Operator], context: Context) -> bool:
    try:
        scene_checks.check_scene(context.scene)
    except CamOnError as error:
        return require(operator, False, str(error))
    return require(operator, LongRunning.running is None, "Wait for CamOn to finish, or press Esc")


def has_shot(operator: type[Operator], context: Context) -> bool:
    shot = shot_queries.active_shot(context.scene)
    return can_edit(operator, context) and require(operator, shot, "There is no shot yet")


def has_subject(operator: type[Operator], context: Context) -> bool:
    subject = shot_queries.active_subject(shot_queries.active_shot(context.scene))
    return has_shot(operator, context) and require(operator, subject, "The shot has no subject yet")


def has_camera(operator: type[Operator], context: Context) -> bool:
    if not has_shot(operator, context):
        return False
    camera = existing_camera(present(shot_queries.active_shot(context.scene)))
    return require(operator, camera and camera.is_editable, "The shot needs a camera: pick one, or solve it once")


def selected_characters(context: Context) -> list[Object]:
    """Return the characters that the selected objects belong to, starting with the active object's."""
    objects = context.view_layer.objects
    return members.characters_among(sorted(objects.selected, key=lambda obj: obj != objects.active))


def in_object_mode(operator: type[Operator], context: Context) -> bool:
    return can_edit(operator, context) and require(operator, context.mode == "OBJECT", "Go to Object Mode")
