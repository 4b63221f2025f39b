"""CamOn for scripts. Everything in `__all__` is public and stays compatible; docs/reference.md describes it."""

from __future__ import annotations

import atexit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bpy.types import Action, Collection, Object, Scene, ViewLayer

from .blender import properties
from .blender.data.blend_files import resolved
from .blender.data.narrowing import present, typed_context
from .blender.lazy_imports import cards, coverage, editorial, floors, godot, impostors, levels, shots
from .blender.properties.access import level_settings, scene_of
from .core.errors import CamOnError, unknown_name
from .core.progress import Progress, drain
from .levels.problem import Problem
from .shots.report import Outcome, Report

if TYPE_CHECKING:  # most of these need scipy, which is imported on first use
    from .blender.floors.place_cameras import PlacementResult
    from .blender.impostors.baking import Bakes
    from .blender.impostors.job import Comparison
    from .blender.levels.play import Played
    from .blender.properties.shot import CamOnShot
    from .floors.audit.report import AuditReport

__all__ = [
    "CamOnError",
    "Outcome",
    "Problem",
    "Report",
    "add_format",
    "add_game_camera",
    "add_rail",
    "add_shot",
    "add_third_person",
    "add_zone",
    "audit_level",
    "bake_impostor",
    "check_level",
    "compare_impostor",
    "cover_scene",
    "create_crowd",
    "create_impostor",
    "export_godot",
    "export_level",
    "export_otio",
    "import_level",
    "place_cameras",
    "play_level",
    "playblast",
    "replace_with_impostors",
    "restore_meshes",
    "send_to_sequencer",
    "solve_all",
    "solve_camera",
    "solve_shot",
]

Target = Object | Collection | str  # a subject or a source, or its name
OnProgress = Callable[[Progress], object] | None

if not properties.is_registered():
    properties.register()
    atexit.register(properties.unregister)  # bpy 4.5 hangs at exit while classes are registered


def solve_camera(
    subject: Target | Sequence[Target],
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
    keep_move: bool = False,
    on_copy: bool = False,
    scene: Scene | None = None,
    on_progress: OnProgress = None,
) -> Report:
    """Animate the scene's camera to film a subject, or a list of subjects, and store the shot."""
    scene = _scene(scene)
    request = shots.requests.ShotRequest(
        _as_list(subject), size, view, at, solver, frames, seed, motion, preset, front, keep_move, on_copy
    )
    return drain(shots.requests.solve_request(scene, _view_layer(scene), request), on_progress)


def add_shot(
    subject: Target | Sequence[Target],
    *,
    preset: str | None = None,
    frames: Sequence[int] | None = None,
    scene: Scene | None = None,
) -> CamOnShot:
    """Store a shot, to be changed through its properties and then solved."""
    request = shots.requests.ShotRequest(_as_list(subject), frames=frames, preset=preset)
    with shots.requests.new_shot(_scene(scene), request) as shot:
        return shot


def solve_shot(
    shot: CamOnShot,
    *,
    frames: tuple[int, int] | None = None,
    warm: bool = False,
    on_copy: bool = False,
    on_progress: OnProgress = None,
) -> Report:
    """Solve one of `scene.camon.shots`; with `frames`, only that part of it; with `warm`, from its present move."""
    return drain(shots.requests.solve_stored(shot, _view_layer(scene_of(shot)), frames, warm, on_copy), on_progress)


def solve_all(*, scene: Scene | None = None, on_progress: OnProgress = None) -> list[Outcome]:
    """Solve every shot that is not locked, and bind the cameras to markers."""
    scene = _scene(scene)
    return drain(shots.sequence.solve_all(scene, _view_layer(scene)), on_progress)


def cover_scene(
    cast: Object | str | Sequence[Object | str] | None = None,
    *,
    lines: str | Path | None = None,
    pace: float | None = None,
    scene: Scene | None = None,
    on_progress: OnProgress = None,
) -> list[Outcome]:
    """Find set-ups for a cast and cut them into shots. `lines` is a subtitle file. None keeps what is stored."""
    given = [cast] if isinstance(cast, Object | str) else cast
    characters = None if given is None else [present(_object(scene, each)) for each in given]
    return drain(coverage.covering.cover_with(_view_layer(scene), characters, lines, pace), on_progress)


def playblast(
    path: str | Path, *, per_shot: bool = False, scene: Scene | None = None, on_progress: OnProgress = None
) -> list[Path]:
    """Render the sequence in solid shading as an .mp4 with its sound, or as one for each shot. Returns the files."""
    return drain(editorial.playblast.playblast(_view_layer(scene), path, per_shot), on_progress)


def export_otio(path: str | Path, *, scene: Scene | None = None) -> None:
    """Write the cut as OpenTimelineIO."""
    editorial.cut.export_otio(_scene(scene), path)


def send_to_sequencer(*, scene: Scene | None = None) -> Scene:
    """Return a new scene whose sequencer has a scene strip for each shot."""
    return editorial.scene_strips.send_to_sequencer(_scene(scene))


def add_format(aspect: str, *, scene: Scene | None = None, on_progress: OnProgress = None) -> Scene:
    """Reframe the solved shots for an aspect ratio such as "9:16", in a linked copy of the scene, and return that."""
    return drain(shots.formats.add_format(_view_layer(scene), aspect), on_progress)


def add_game_camera(
    kind: str,
    eye: Sequence[float],
    look_at: Sequence[float],
    *,
    rail: Object | str | None = None,
    name: str = "Game Camera",
    scene: Scene | None = None,
) -> Object:
    """Add a "fixed", "animated", "dynamic" or "orbit" camera. Its settings are in `camon.part.camera`."""
    return levels.requests.add_camera(_scene(scene), name, kind, eye, look_at, _object(scene, rail))


def add_zone(
    outline: Sequence[Sequence[float]],
    height: float,
    *,
    camera: Object | str | None = None,
    name: str = "Zone",
    scene: Scene | None = None,
) -> Object:
    """Add a zone with these corners on the floor. Without a camera, it gets one that pans."""
    return levels.requests.add_zone(_scene(scene), name, outline, height, _object(scene, camera))


def add_rail(
    points: Sequence[Sequence[float]], *, closed: bool = False, name: str = "Rail", scene: Scene | None = None
) -> Object:
    """Add a smooth rail through the points."""
    return levels.requests.add_rail(_scene(scene), name, points, closed)


def add_third_person(
    player: Object | str | None = None, *, scene: Scene | None = None, on_progress: OnProgress = None
) -> Object:
    """Add an orbit camera that avoids walls, and make it the level's default camera."""
    return drain(levels.third_person.add_third_person(_view_layer(scene), _object(scene, player)), on_progress)


def check_level(*, scene: Scene | None = None, on_progress: OnProgress = None) -> list[Problem]:
    """Return what is wrong with the scene's game cameras, errors first."""
    return drain(levels.checking.check(_view_layer(scene)), on_progress)


def export_level(
    path: str | Path, *, axes: str | None = None, scene: Scene | None = None, on_progress: OnProgress = None
) -> list[Problem]:
    """Check the level and write it. Returns the warnings. Without `axes`, those of the last export are used."""
    scene = _scene(scene)
    work = levels.exporting.export(_view_layer(scene), path, axes or level_settings(scene).axes)
    return drain(work, on_progress)


def import_level(path: str | Path, *, scene: Scene | None = None, on_progress: OnProgress = None) -> None:
    """Build a level file's objects, or update those that are in the scene already."""
    drain(levels.importing.import_file(_view_layer(scene), path), on_progress)


def play_level(
    player: Object | str | None = None, *, scene: Scene | None = None, on_progress: OnProgress = None
) -> Played:
    """Bake the game cameras to the scene's camera. The result has `camera`, `cuts` and `notes`."""
    return drain(levels.play.bake(_view_layer(scene), _object(scene, player)), on_progress)


def audit_level(
    player: Object | str | None = None,
    *,
    report: str | Path | None = None,
    picture: str | Path | None = None,
    scene: Scene | None = None,
    on_progress: OnProgress = None,
) -> AuditReport:
    """Check the level, and play its cameras on all of the floor. The result has `problems` and `good_share`."""
    files = (resolved(path) if path else None for path in (report, picture))
    return drain(floors.auditing.audit(_view_layer(scene), _object(scene, player), *files), on_progress)


def place_cameras(
    player: Object | str | None = None,
    *,
    zone: Object | str | None = None,
    scene: Scene | None = None,
    on_progress: OnProgress = None,
) -> PlacementResult:
    """Add zones and cameras for the floor that lies in no zone, or find the camera for one zone."""
    view_layer, player = _view_layer(scene), _object(scene, player)
    if zone and (zone := _object(scene, zone)):
        return drain(floors.place_cameras.place_one(view_layer, zone, player), on_progress)
    return drain(floors.place_cameras.place_all(view_layer, player), on_progress)


def export_godot(folder: str | Path, *, scene: Scene | None = None, on_progress: OnProgress = None) -> list[Problem]:
    """Write a Godot project, or CamOn's own files into one. Returns the warnings."""
    work = godot.export.export_project(_view_layer(scene), folder)
    return drain(work, on_progress).problems


def bake_impostor(
    source: Target | Sequence[Target],
    folder: str | Path,
    *,
    preset: str | None = None,
    layout: str | None = None,
    views: int | None = None,
    actions: Sequence[Action | str] | None = None,
    frames: int | None = None,
    cell: int | None = None,
    mirror: bool | None = None,
    front: str | None = None,
    shared_name: str = "",
    run_scripts: bool = False,
    scene: Scene | None = None,
    on_progress: OnProgress = None,
) -> Bakes:
    """Bake an object, a collection or a list of them, and store the settings. The result has `files` and `notes`."""
    request = impostors.requests.BakeRequest(preset, layout, views, actions, frames, cell, mirror, front)
    work = impostors.requests.bake_request(_scene(scene), _as_list(source), request, folder, shared_name, run_scripts)
    return drain(work, on_progress)


def compare_impostor(
    source: Target,
    *,
    at_baked_views: bool = False,
    views: int = 8,
    seed: int = 0,
    run_scripts: bool = False,
    scene: Scene | None = None,
    on_progress: OnProgress = None,
) -> Comparison:
    """Render a source and its impostor. The result has `overlap`, `least_overlap`, `colour_error` and `picture`."""
    work = impostors.baking.compare(
        _scene(scene), impostors.requests.find_source(source), at_baked_views, views, seed, run_scripts
    )
    return drain(work, on_progress)


def create_impostor(source: Target, *, scene: Scene | None = None) -> Object:
    """Add an object that shows a baked source, and return it."""
    return cards.stand_ins.create_stand_in(_scene(scene), impostors.requests.find_source(source))


def create_crowd(
    source: Target, on: Object | str, *, count: int = 100, seed: int = 0, tint: float = 0.6, scene: Scene | None = None
) -> Object:
    """Add a crowd of a baked source on a mesh or along curves, and return it."""
    return cards.stand_ins.create_crowd(
        _scene(scene), impostors.requests.find_source(source), impostors.requests.find_source(on), count, seed, tint
    )


def replace_with_impostors(source: Target | Sequence[Target] | None = None, *, scene: Scene | None = None) -> int:
    """Swap the placed copies of baked sources, by default of all, and return how many."""
    sources = (
        impostors.sources.baked_sources()
        if source is None
        else list(map(impostors.requests.find_source, _as_list(source)))
    )
    return cards.stand_ins.replace_copies(_scene(scene), sources)


def restore_meshes(*, scene: Scene | None = None) -> None:
    """Undo `replace_with_impostors`."""
    cards.stand_ins.restore_copies(_scene(scene))


def _scene(scene: Scene | None) -> Scene:
    return scene or typed_context().scene


def _view_layer(scene: Scene | None) -> ViewLayer:
    return scene.view_layers[0] if scene and scene != typed_context().scene else typed_context().view_layer


def _object(scene: Scene | None, given: Object | str | None) -> Object | None:
    objects = _scene(scene).objects
    if not isinstance(given, Object | str | None):
        raise CamOnError(f"{given!r} is no object. Give an object, or its name.")
    if isinstance(given, str) and given not in objects:
        raise unknown_name("object", given, objects.keys())
    return objects[given] if isinstance(given, str) else given


def _as_list(given: Target | Sequence[Target]) -> list[Target]:
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
