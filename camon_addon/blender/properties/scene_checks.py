"""Refusing a scene that a newer CamOn has written to, or that cannot be edited."""

from typing import Any

from ...core.errors import CamOnError
from ..data.versions import FORMAT_VERSION, TOO_NEW


def is_too_new(scene: Any) -> bool:
    groups = [scene.camon, scene.camon.level, scene.camon.level.floor, scene.camon.impostors]
    for shot in scene.camon.shots:
        groups += [shot, shot.result, shot.start, shot.end, shot.follow]
        groups += [*shot.subjects, *shot.obstacle_rules, *shot.pins, *shot.volume_limits]
    return any(group.format_version > FORMAT_VERSION for group in groups)


def check_scene(scene: Any) -> None:
    if is_too_new(scene):
        raise CamOnError(TOO_NEW)
    if not scene.is_editable:
        raise CamOnError(f"Scene {scene.name!r} is linked from a library. Open that file, or make the scene local.")
