"""Refusing a scene that a newer CamOn has written to, or that cannot be edited."""

from bpy.types import Scene

from ...core.errors import CamOnError
from ..data.versions import TOO_NEW
from .access import scene_settings


def is_too_new(scene: Scene) -> bool:
    settings = scene_settings(scene)
    groups = [settings, settings.level, settings.level.floor, settings.impostors]
    groups += [settings.coverage, *settings.coverage.cast, *settings.coverage.lines]
    for shot in settings.shots:
        groups += [shot, shot.result, shot.start, shot.end, shot.follow]
        groups += [*shot.subjects, *shot.obstacle_rules, *shot.pins, *shot.holds, *shot.volume_limits]
    return any(group.is_too_new for group in groups)


def check_scene(scene: Scene) -> None:
    if is_too_new(scene):
        raise CamOnError(TOO_NEW)
    if not scene.is_editable:
        raise CamOnError(f"Scene {scene.name!r} is linked from a library. Open that file, or make the scene local.")
