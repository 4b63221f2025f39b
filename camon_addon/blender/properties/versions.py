"""The version of the data stored in .blend files."""

from typing import Any

from ...core.errors import CamOnError

FORMAT_VERSION = 1
TOO_NEW = "This file's CamOn data comes from a newer version, and was left as it is. Update CamOn to use it."


def stamp(group: Any) -> Any:
    group.format_version = FORMAT_VERSION
    return group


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


def check_group(group: Any) -> None:
    if group.format_version > FORMAT_VERSION:
        raise CamOnError(TOO_NEW)
