"""A scene's units of length and time."""

from bpy.types import Scene


def metres_per_unit(scene: Scene) -> float:
    return scene.unit_settings.scale_length if scene.unit_settings.system != "NONE" else 1.0


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base
