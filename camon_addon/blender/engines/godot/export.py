"""Export to Godot: a project that runs as it is, or our own files in an existing one."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Scene, ViewLayer

from ....core.errors import CamOnError
from ....core.progress import Progress, Work, portion
from ....engines.godot.level_scene import LEVEL_FILE, PLAYER_FILE, SCENE_FILE, SCENERY_FILE, level_scene
from ....engines.godot.project import Project
from ....levels.level_file import level_bytes
from ....levels.problem import Problem
from ...data.blend_files import resolved
from ...data.versions import stamp
from ...impostors.sources import baked_file, baked_sources
from ...levels.checking import NO_LEVEL, store_problems
from ...levels.exporting import read_for_export
from ...levels.poses import render_aspect
from ...properties.access import level_settings, scene_of
from .meshes import SceneFreezer
from .models import Models


class Exported(NamedTuple):
    """The result of Export to Godot."""

    folder: Path
    scene: str  # the scene to run, from res:// on
    is_new: bool  # the folder was no project before
    problems: list[Problem]  # warnings


def export_project(view_layer: ViewLayer, folder: str | Path) -> Work[Exported]:
    """Export the level. Files are written in one go at the end, so stopping earlier changes nothing."""
    scene = scene_of(view_layer)
    if not str(folder).strip():
        raise CamOnError("Export to Godot has no folder. Choose an empty one, or that of a Godot project.")
    if view_layer.objects.active and view_layer.objects.active.mode != "OBJECT":
        raise CamOnError("Export to Godot works in Object Mode. Go there first.")
    project = Project(resolved(folder), _title(scene))
    reading, problems = yield from portion(read_for_export(view_layer), 0, 0.4)
    if not reading.level.cameras:
        raise CamOnError(NO_LEVEL)
    if reading.layout.player is None:
        raise CamOnError("The level has no player to walk with. Choose one in the CamOn tab.")
    with ExitStack() as cleanup:
        frozen = SceneFreezer(cleanup)
        yield from portion(frozen.read(view_layer), 0.4, 0.5)
        models = Models(reading, frozen, reading.layout.player.part)
        yield Progress(0.5, "Exporting the scenery")
        files = {SCENERY_FILE: models.scenery_file()}
        yield Progress(0.85, "Exporting the player")
        files[PLAYER_FILE] = models.player_file()
        files[SCENE_FILE] = level_scene(project.level_folder, models.player, models.backdrop()).encode()
    files[LEVEL_FILE] = level_bytes(reading.level, "gltf")
    notes = [
        f"{name!r} was left out: impostor cards and point clouds are no meshes. Add it again in Godot."
        for name in sorted(frozen.left_out)
    ]
    yield Progress(0.95, "Writing the project")
    files |= _impostor_files(notes)
    problems += [Problem("godot", "warning", note) for note in notes]
    with reading.layout.editing():
        store_problems(reading, problems)
        reading.layout.settle_ids()
        stamp(level_settings(scene)).godot_folder = str(folder)
        project.write(files, render_aspect(scene))
    return Exported(project.folder, project.scene, project.is_new, problems)


def _title(scene: Scene) -> str:
    """Return the level's name: the .blend file's, and the scene's too if other scenes have levels."""
    stem = Path(bpy.data.filepath).stem or "level"
    return f"{stem} {scene.name}" if sum(bool(level_settings(other).player) for other in bpy.data.scenes) > 1 else stem


def _impostor_files(notes: list[str]) -> dict[str, bytes]:
    """Return the baked impostors' files. One that cannot be copied adds a note, and the level runs without it."""
    files: dict[str, bytes] = {}
    for source in baked_sources():
        try:
            path, impostor = baked_file(source)
            names = [path.name, *(file.file for page in impostor.pages for file in page.files)]
            own = {f"impostors/{name}": path.with_name(name).read_bytes() for name in names}
        except (CamOnError, OSError):
            notes.append(f"The impostor of {source.name!r} was not copied: its files cannot be read. Bake it again.")
            continue
        if any(files.get(name, content) != content for name, content in own.items()):
            notes.append(f"The impostor of {source.name!r} was not copied: another has its file name. Rename one.")
        else:
            files |= own
    return files
