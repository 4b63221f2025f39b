"""CamOn for scripts. Everything in `__all__` is public and stays compatible; docs/reference.md describes it."""

import atexit
from collections.abc import Callable, Sequence
from typing import Any

import bpy

from .blender import properties, requests
from .errors import CamOnError
from .progress import Progress, drain
from .shots.report import Outcome, Report

__all__ = ["CamOnError", "Outcome", "Report", "add_shot", "solve_all", "solve_camera", "solve_shot"]

ProgressCallback = Callable[[Progress], object]

if not properties.is_registered():
    properties.register()
    atexit.register(properties.unregister)  # bpy 4.5 hangs at exit while classes are registered


def solve_camera(
    subject: Any,
    *,
    size: float | None = None,
    view: str | Sequence[float] | None = None,
    at: Sequence[float] | None = None,
    solver: str = "hybrid",
    frames: Sequence[int] | None = None,
    seed: int = 0,
    motion: str | None = None,
    preset: str | None = None,
    scene: Any = None,
    on_progress: ProgressCallback | None = None,
) -> Report:
    """Animate the scene's camera to film a subject, or a list of subjects, and store the shot."""
    scene = scene or bpy.context.scene
    request = requests.Request(_as_list(subject), size, view, at, solver, frames, seed, motion, preset)
    return drain(requests.solve_request(scene, _view_layer(scene), request), on_progress)


def add_shot(subject: Any, *, preset: str | None = None, frames: Sequence[int] | None = None, scene: Any = None) -> Any:
    """Store a shot, to be changed through its properties and then solved."""
    request = requests.Request(_as_list(subject), frames=frames, preset=preset)
    with requests.new_shot(scene or bpy.context.scene, request) as shot:
        return shot


def solve_shot(
    shot: Any, *, frames: tuple[int, int] | None = None, on_progress: ProgressCallback | None = None
) -> Report:
    """Solve one of `scene.camon.shots`; with `frames`, only that part of it."""
    return drain(requests.solve_stored(shot, _view_layer(shot.id_data), frames), on_progress)


def solve_all(*, scene: Any = None, on_progress: ProgressCallback | None = None) -> list[Outcome]:
    """Solve every shot that is not locked, and bind the cameras to markers."""
    scene = scene or bpy.context.scene
    return drain(requests.heavy("sequence").solve_all(scene, _view_layer(scene)), on_progress)


def _as_list(subject: Any) -> list[Any]:
    return list(subject) if isinstance(subject, list | tuple) else [subject]


def _view_layer(scene: Any) -> Any:
    return bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
