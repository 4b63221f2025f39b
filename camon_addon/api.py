"""CamOn for scripts. Everything in `__all__` is public and stays compatible; docs/reference.md describes it."""

import atexit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bpy

from .blender import lazy_imports, properties
from .blender.data.blend_files import resolved
from .core.errors import CamOnError, unknown_name
from .core.progress import Progress, drain
from .levels.problem import Problem
from .shots.report import Outcome, Report

__all__ = [
    "CamOnError",
    "Outcome",
    "Problem",
    "Report",
    "add_shot",
    "audit_level",
    "bake_impostor",
    "check_level",
    "compare_impostor",
    "create_crowd",
    "create_impostor",
    "export_godot",
    "export_level",
    "import_level",
    "place_cameras",
    "play_level",
    "replace_with_impostors",
    "restore_meshes",
    "solve_all",
    "solve_camera",
    "solve_shot",
]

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
    front: str | None = None,
    scene: Any = None,
    on_progress: ProgressCallback | None = None,
) -> Report:
    """Animate the scene's camera to film a subject, or a list of subjects, and store the shot."""
    scene = scene or bpy.context.scene
    request = lazy_imports.shots.requests.ShotRequest(
        _as_list(subject), size, view, at, solver, frames, seed, motion, preset, front
    )
    return drain(lazy_imports.shots.requests.solve_request(scene, _view_layer(scene), request), on_progress)


def add_shot(subject: Any, *, preset: str | None = None, frames: Sequence[int] | None = None, scene: Any = None) -> Any:
    """Store a shot, to be changed through its properties and then solved."""
    request = lazy_imports.shots.requests.ShotRequest(_as_list(subject), frames=frames, preset=preset)
    with lazy_imports.shots.requests.new_shot(scene or bpy.context.scene, request) as shot:
        return shot


def solve_shot(
    shot: Any, *, frames: tuple[int, int] | None = None, on_progress: ProgressCallback | None = None
) -> Report:
    """Solve one of `scene.camon.shots`; with `frames`, only that part of it."""
    return drain(lazy_imports.shots.requests.solve_stored(shot, _view_layer(shot.id_data), frames), on_progress)


def solve_all(*, scene: Any = None, on_progress: ProgressCallback | None = None) -> list[Outcome]:
    """Solve every shot that is not locked, and bind the cameras to markers."""
    scene = scene or bpy.context.scene
    return drain(lazy_imports.shots.sequence.solve_all(scene, _view_layer(scene)), on_progress)


def check_level(*, scene: Any = None, on_progress: ProgressCallback | None = None) -> list[Problem]:
    """What is wrong with the scene's game cameras, errors first."""
    return drain(lazy_imports.levels.checking.check(_view_layer(scene or bpy.context.scene)), on_progress)


def export_level(
    path: str | Path, *, axes: str | None = None, scene: Any = None, on_progress: ProgressCallback | None = None
) -> list[Problem]:
    """Check the level and write it. Returns the warnings. Without `axes`, those of the last export are used."""
    scene = scene or bpy.context.scene
    work = lazy_imports.levels.exporting.export(_view_layer(scene), path, axes or scene.camon.level.axes)
    return drain(work, on_progress)


def import_level(path: str | Path, *, scene: Any = None, on_progress: ProgressCallback | None = None) -> None:
    """Build a level file's objects, or update those that are in the scene already."""
    drain(lazy_imports.levels.importing.import_file(_view_layer(scene or bpy.context.scene), path), on_progress)


def play_level(player: Any = None, *, scene: Any = None, on_progress: ProgressCallback | None = None) -> Any:
    """Bake the director to the scene's camera. The result has `camera`, `cuts` and `notes`."""
    scene = scene or bpy.context.scene
    return drain(lazy_imports.levels.play.bake(_view_layer(scene), _object(scene, player)), on_progress)


def audit_level(
    player: Any = None,
    *,
    report: str | Path | None = None,
    picture: str | Path | None = None,
    scene: Any = None,
    on_progress: ProgressCallback | None = None,
) -> Any:
    """Check the level, and play its cameras on all of the floor. The result has `problems` and `good_share`."""
    scene = scene or bpy.context.scene
    files = (resolved(path) if path else None for path in (report, picture))
    return drain(lazy_imports.floors.auditing.audit(_view_layer(scene), _object(scene, player), *files), on_progress)


def place_cameras(
    player: Any = None, *, zone: Any = None, scene: Any = None, on_progress: ProgressCallback | None = None
) -> Any:
    """For the floor in no zone, or for one zone. The result has `cameras`, `zones`, `rails` and `good_share`."""
    scene, placing = scene or bpy.context.scene, lazy_imports.floors.place_cameras
    view_layer, player = _view_layer(scene), _object(scene, player)
    work = (
        placing.place_one(view_layer, _object(scene, zone), player) if zone else placing.place_all(view_layer, player)
    )
    return drain(work, on_progress)


def export_godot(
    folder: str | Path, *, scene: Any = None, on_progress: ProgressCallback | None = None
) -> list[Problem]:
    """Write a Godot project, or CamOn's own files into one. Returns the warnings."""
    work = lazy_imports.godot.export.export_project(_view_layer(scene or bpy.context.scene), folder)
    return drain(work, on_progress).problems


def bake_impostor(
    source: Any,
    folder: str | Path,
    *,
    preset: str | None = None,
    layout: str | None = None,
    views: int | None = None,
    actions: Sequence[Any] | None = None,
    frames: int | None = None,
    cell: int | None = None,
    mirror: bool | None = None,
    front: str | None = None,
    shared_name: str = "",
    run_scripts: bool = False,
    scene: Any = None,
    on_progress: ProgressCallback | None = None,
) -> Any:
    """Bake an object, a collection or a list of them, and store the settings. The result has `files` and `notes`."""
    impostors = lazy_imports.impostors.requests
    request = impostors.BakeRequest(preset, layout, views, actions, frames, cell, mirror, front)
    work = impostors.bake_request(
        scene or bpy.context.scene, _as_list(source), request, folder, shared_name, run_scripts
    )
    return drain(work, on_progress)


def compare_impostor(
    source: Any,
    *,
    at_baked_views: bool = False,
    views: int = 8,
    seed: int = 0,
    run_scripts: bool = False,
    scene: Any = None,
    on_progress: ProgressCallback | None = None,
) -> Any:
    """Render a source and its impostor. The result has `overlap`, `least_overlap`, `colour_error` and `picture`."""
    work = lazy_imports.impostors.baking.compare(
        scene or bpy.context.scene, _source(source), at_baked_views, views, seed, run_scripts
    )
    return drain(work, on_progress)


def create_impostor(source: Any, *, scene: Any = None) -> Any:
    """Add an object that shows a baked source, and return it."""
    return lazy_imports.cards.stand_ins.create_stand_in(scene or bpy.context.scene, _source(source))


def create_crowd(source: Any, on: Any, *, count: int = 100, seed: int = 0, tint: float = 0.6, scene: Any = None) -> Any:
    """Add a crowd of a baked source on a mesh or along curves, and return it."""
    return lazy_imports.cards.stand_ins.create_crowd(
        scene or bpy.context.scene, _source(source), _source(on), count, seed, tint
    )


def replace_with_impostors(source: Any = None, *, scene: Any = None) -> int:
    """Swap the placed copies of baked sources, by default of all, and return how many."""
    sources = lazy_imports.impostors.baking.baked_sources() if source is None else list(map(_source, _as_list(source)))
    return lazy_imports.cards.stand_ins.replace_copies(scene or bpy.context.scene, sources)


def restore_meshes(*, scene: Any = None) -> None:
    """Undo `replace_with_impostors`."""
    lazy_imports.cards.stand_ins.restore_copies(scene or bpy.context.scene)


def _object(scene: Any, given: Any) -> Any:
    if isinstance(given, str) and given not in scene.objects:
        raise unknown_name("object", given, scene.objects.keys())
    return scene.objects[given] if isinstance(given, str) else given


def _source(source: Any) -> Any:
    return lazy_imports.impostors.requests.find_source(source)


def _as_list(subject: Any) -> list[Any]:
    return list(subject) if isinstance(subject, list | tuple) else [subject]


def _view_layer(scene: Any) -> Any:
    return bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
