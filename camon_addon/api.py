"""CamOn for scripts. Everything in `__all__` is public and stays compatible; docs/reference.md describes it."""

import atexit
from collections.abc import Callable, Sequence
from typing import Any

import bpy

from .blender import properties, requests
from .errors import CamOnError
from .progress import Progress, drain
from .shots.report import Report

__all__ = ["CamOnError", "Report", "add_shot", "solve_camera", "solve_shot"]

ProgressCallback = Callable[[Progress], object]

if not properties.is_registered():
    properties.register()
    atexit.register(properties.unregister)  # bpy 4.5 hangs at exit while classes are registered


def solve_camera(
    subject: Any,
    *,
    size: float = 0.5,
    view: str | Sequence[float] | None = None,
    at: Sequence[float] | None = None,
    solver: str = "hybrid",
    frames: Sequence[int] | None = None,
    seed: int = 0,
    scene: Any = None,
    on_progress: ProgressCallback | None = None,
) -> Report:
    """Animate the scene's camera to film a subject, or a list of subjects, and store the shot."""
    scene = scene or bpy.context.scene
    request = requests.Request(_as_list(subject), size, view, at, solver, frames, seed)
    return drain(requests.solve_request(scene, _view_layer(scene), request), on_progress)


def add_shot(subject: Any, *, scene: Any = None) -> Any:
    """Store a shot with default settings, to be changed through its properties and passed to `solve_shot`."""
    with requests.new_shot(scene or bpy.context.scene, requests.Request(_as_list(subject))) as shot:
        return shot


def solve_shot(shot: Any, *, on_progress: ProgressCallback | None = None) -> Report:
    """Solve one of `scene.camon.shots`."""
    return drain(requests.solve_stored(shot, _view_layer(shot.id_data)), on_progress)


def _as_list(subject: Any) -> list[Any]:
    return list(subject) if isinstance(subject, list | tuple) else [subject]


def _view_layer(scene: Any) -> Any:
    return bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
