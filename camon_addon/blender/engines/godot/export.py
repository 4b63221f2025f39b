"""Export to Godot: a project that runs as it is, or our own files in an existing one."""

import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Scene, ViewLayer

from ....core.errors import CamOnError
from ....core.files import write_together
from ....core.json_files import to_bytes
from ....core.progress import Progress, Work, portion
from ....engines.godot.level_scene import CUTS_FILE, LEVEL_FILE, PLAYER_FILE, SCENE_FILE, SCENERY_FILE, level_scene
from ....engines.godot.project import Project
from ....engines.godot.receipts import Identity
from ....levels import cut_list
from ....levels.level_file import level_bytes
from ....levels.problem import Problem
from ...data.blend_files import resolved
from ...data.units import frame_rate
from ...data.versions import stamp
from ...impostors.sources import baked_file, baked_sources
from ...levels.checking import NO_LEVEL, store_problems
from ...levels.cut_export import read_cuts, solved_shots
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
    project = Project(resolved(folder), _title(scene), _identity(scene))
    reading, problems = yield from portion(read_for_export(view_layer), 0, 0.4)
    if not reading.level.cameras:
        raise CamOnError(NO_LEVEL)
    if reading.layout.player is None:
        raise CamOnError("The level has no player to walk with. Choose one in the CamOn tab.")
    with ExitStack() as cleanup:
        frozen = SceneFreezer(cleanup)
        yield from portion(frozen.read(view_layer), 0.4, 0.5)
        models = Models(reading, frozen, reading.layout.player.part)
        yield from portion(models.read_motion(view_layer), 0.5, 0.7)
        yield Progress(0.7, "Exporting the scenery")
        files = {SCENERY_FILE: models.scenery_file()}
        yield Progress(0.85, "Exporting the player")
        files[PLAYER_FILE] = models.player_file()
        files[SCENE_FILE] = level_scene(project.level_folder, models.player, models.backdrop()).encode()
    files[LEVEL_FILE] = level_bytes(reading.level, "gltf")
    notes = [
        f"{name!r} was left out: impostor cards and point clouds are no meshes. Add it again in Godot."
        for name in sorted(frozen.left_out)
    ]
    if models.motion.is_cut_short:
        notes.append(
            f"So much moves that only {len(models.motion.moments)} frames of it were exported. Shorten the scene."
        )
    if (shots := solved_shots(scene)) or project.has(CUTS_FILE):
        no_cuts = cut_list.CutList(cut_list.FORMAT, cut_list.VERSION, "", frame_rate(scene), ())
        files[CUTS_FILE] = to_bytes(
            (yield from portion(read_cuts(view_layer, shots), 0.9, 0.95))[0] if shots else no_cuts
        )
    yield Progress(0.95, "Writing the project")
    files |= _impostor_files(notes)
    plan = project.plan(files, render_aspect(scene))
    problems += [Problem("godot", "warning", note) for note in (*plan.notes, *notes)]
    with reading.layout.editing():
        store_problems(reading, problems)
        reading.layout.settle_ids()
        stamp(level_settings(scene)).godot_folder = str(folder)
        level_settings(scene).uid = project.identity.uid
        write_together(plan.files)
    return Exported(project.folder, project.scene, project.is_new, problems)


def _title(scene: Scene) -> str:
    """Return the level's name: the given one, or the .blend file's with the scene's if other scenes have levels."""
    stem = Path(bpy.data.filepath).stem or "level"
    return level_settings(scene).godot_name.strip() or (f"{stem} {scene.name}" if _has_other_levels() else stem)


def _has_other_levels() -> bool:
    return sum(bool(level_settings(scene).player) for scene in bpy.data.scenes) > 1


def _identity(scene: Scene) -> Identity:
    settings = level_settings(scene)
    names = scene.name, Path(bpy.data.filepath).name
    return Identity(settings.uid or uuid.uuid4().hex, *names, bool(settings.godot_name.strip()), _has_other_levels())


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
