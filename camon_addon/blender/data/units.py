"""A scene's units of length and time."""

from typing import Any


def metres_per_unit(scene: Any) -> float:
    return scene.unit_settings.scale_length if scene.unit_settings.system != "NONE" else 1.0


def frame_rate(scene: Any) -> float:
    return scene.render.fps / scene.render.fps_base
