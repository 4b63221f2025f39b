"""Export to Godot: a project that runs as it is, or our own files in an existing one."""

import math
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Camera, Scene, ViewLayer

from ....core.errors import CamOnError
from ....core.files import write_together
from ....core.json_files import to_bytes
from ....core.progress import Progress, Work, portion
from ....engines.godot.crowds import Crowd
from ....engines.godot.level_scene import (
    CUTS_FILE,
    LEVEL_FILE,
    PLAYER_FILE,
    SCENE_FILE,
    SCENERY_FILE,
    LevelBackdrop,
    level_scene,
    pose_matrix,
    viewing_scene,
)
from ....engines.godot.project import Project
from ....engines.godot.receipts import Identity
from ....geometry.glb import TO_Y_UP
from ....levels import cut_list
from ....levels.level_file import level_bytes
from ....levels.problem import Problem
from ...data.blend_files import resolved
from ...data.matrices import to_array
from ...data.narrowing import present
from ...data.units import frame_rate, metres_per_unit
from ...data.versions import stamp
from ...impostors.sources import baked_sources
from ...levels.checking import NO_LEVEL, store_problems
from ...levels.cut_export import read_cuts, solved_shots
from ...levels.exporting import read_for_export
from ...levels.poses import render_aspect
from ...levels.reading.reader import Reading
from ...properties.access import level_settings, scene_bake_settings, scene_of
from .impostors import export_impostors
from .meshes import SceneFreezer
from .models import Models, still_scenery_file

USUAL_VIEWPOINT = (0, -30, 3)


class Exported(NamedTuple):
    """The result of Export to Godot."""

    folder: Path
    scene: str  # the scene to run, from res:// on
    is_new: bool  # the folder was no project before
    problems: list[Problem]  # warnings


def export_project(view_layer: ViewLayer, folder: str | Path) -> Work[Exported]:
    """Export the level and the impostors. Files are written at the very end, so stopping changes nothing."""
    scene = scene_of(view_layer)
    if not str(folder).strip():
        raise CamOnError("Export to Godot has no folder. Choose an empty one, or that of a Godot project.")
    if view_layer.objects.active and view_layer.objects.active.mode != "OBJECT":
        raise CamOnError("Export to Godot works in Object Mode. Go there first.")
    project = Project(resolved(folder), _title(scene), _identity(scene))
    reading, problems = yield from portion(read_for_export(view_layer), 0, 0.4)
    if not (reading.level.cameras or baked_sources()):
        raise CamOnError(NO_LEVEL)
    if reading.level.cameras and reading.layout.player is None:
        raise CamOnError("The level has no player to walk with. Choose one in the CamOn tab.")
    impostors = yield from portion(export_impostors(view_layer), 0.4, 0.45)
    with ExitStack() as cleanup:
        frozen = SceneFreezer(cleanup)
        yield from portion(frozen.read(view_layer), 0.45, 0.5)
        notes = [
            f"{name!r} was left out: point clouds and instanced cards are no meshes. Add it again in Godot."
            for name in sorted(frozen.left_out)
        ]
        if reading.level.cameras:
            level = _level_files(view_layer, reading, project, frozen, impostors.crowds, notes)
            files = yield from portion(level, 0.5, 0.95)
        else:
            yield Progress(0.5, "Exporting the scenery")
            files = _viewing_files(scene, project, frozen, impostors.crowds)
    yield Progress(0.95, "Writing the project")
    plan = project.plan(files | impostors.files, impostors.page_maps, render_aspect(scene))
    problems += [Problem("godot", "warning", note) for note in (*plan.notes, *notes, *impostors.notes)]
    with reading.layout.editing():
        store_problems(reading, problems)
        reading.layout.settle_ids()
        stamp(level_settings(scene)).godot_folder = str(folder)
        level_settings(scene).uid = project.identity.uid
        write_together(plan.files)
    return Exported(project.folder, project.scene, project.is_new, problems)


def _level_files(
    view_layer: ViewLayer,
    reading: Reading,
    project: Project,
    frozen: SceneFreezer,
    crowds: list[Crowd],
    notes: list[str],
) -> Work[dict[str, bytes]]:
    scene, models = scene_of(view_layer), Models(reading, frozen, present(reading.layout.player).part)
    yield from portion(models.read_motion(view_layer), 0, 0.4)
    if models.motion.is_cut_short:
        notes.append(
            f"So much moves that only {len(models.motion.moments)} frames of it were exported. Shorten the scene."
        )
    yield Progress(0.4, "Exporting the scenery")
    files = {SCENERY_FILE: models.scenery_file(), LEVEL_FILE: level_bytes(reading.level, "gltf")}
    yield Progress(0.75, "Exporting the player")
    files[PLAYER_FILE], backdrop = models.player_file(), LevelBackdrop(frozen.light, crowds, models.lowest())
    files[SCENE_FILE] = level_scene(project.level_folder, models.player, backdrop).encode()
    if shots := solved_shots(scene):
        files[CUTS_FILE] = to_bytes((yield from portion(read_cuts(view_layer, shots), 0.9, 1))[0])
    elif project.has(CUTS_FILE):
        files[CUTS_FILE] = to_bytes(cut_list.CutList(cut_list.FORMAT, cut_list.VERSION, "", frame_rate(scene), ()))
    return files


def _viewing_files(scene: Scene, project: Project, frozen: SceneFreezer, crowds: list[Crowd]) -> dict[str, bytes]:
    """Return the files for a scene that has impostors and no level. It is seen from its camera, if it has one."""
    metres, pose, fov = metres_per_unit(scene), pose_matrix(USUAL_VIEWPOINT), scene_bake_settings(scene).vertical_fov
    if scene.camera and isinstance(scene.camera.data, Camera):
        pose = to_array(scene.camera.matrix_world.normalized()) @ TO_Y_UP  # Blender's cameras look down their Z
        pose[:3, 3] *= metres
        corner = scene.camera.data.view_frame(scene=scene)[0]
        fov = 2 * math.atan(abs(corner.y / corner.z))
    text = viewing_scene(project.level_folder, LevelBackdrop(frozen.light, crowds), pose, fov)
    return {SCENERY_FILE: still_scenery_file(frozen, metres), SCENE_FILE: text.encode()}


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
