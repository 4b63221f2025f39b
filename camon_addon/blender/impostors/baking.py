"""Bake Impostor and Compare: checking the request, handing it to the child process, and publishing the result."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Scene

from ...core.errors import CamOnError
from ...core.files import check_writable, publish
from ...core.json_files import refuse_newer
from ...core.progress import Progress, Work, portion
from ...impostors.advice import switch_distance
from ...impostors.file_layout import expected_frames, expected_pages
from ...impostors.limits import HIGHEST_SEED, MOST_COMPARED, check_memory, check_recipe, check_within
from ...impostors.metadata import SUFFIX, VERSION, Impostor, read_impostor
from ..data.blend_files import resolved
from ..data.matrices import world_matrix
from ..data.units import metres_per_unit
from ..data.versions import stamp
from ..properties.access import bake_settings, scene_bake_settings
from ..properties.scene_checks import check_scene
from . import launcher
from .bake_folder import BakeFolder, check_picture_free, draft_folder
from .cards.stand_ins import showing_bakes
from .devices import gpus_for
from .front import YAWS
from .job import ChildJob, Comparison, SourceSpec
from .model_space import z_rotation
from .settings import check_source, recipe_of, screen_of
from .sources import Source, baked_file, file_name_for, file_names_of, ground_matrix_of, members_of

SHARED_SETTINGS = ("maps", "packing", "page_size", "file_format")


class Bakes(NamedTuple):
    """The result of a bake."""

    files: list[Path]  # the metadata of each distinct source
    notes: list[str]


def source_for_child(source: Source, name: str) -> SourceSpec:
    members = members_of(source)
    check_source(source, members)
    for obj in members:
        obj.update_from_editmode()
    root, origin = (
        ("", source.instance_offset[:]) if isinstance(source, Collection) else (source.name_full, (0.0, 0.0, 0.0))
    )
    replaced = tuple(obj.name_full for obj in members if bake_settings(obj).is_replaced)
    names, front = tuple(obj.name_full for obj in members), bake_settings(source).front
    recipe = recipe_of(source, members)
    return SourceSpec(name, source.name, names, replaced, root, origin, recipe, YAWS.get(front, 0.0), front == "AUTO")


def bake(
    scene: Scene,
    sources: Sequence[Source],
    folder: str | Path,
    shared_name: str,
    runs_scripts: bool,
    adds_stand_ins: bool,
) -> Work[Bakes]:
    """Bake the sources into the folder. Files and cards are replaced together or not at all."""
    check_scene(scene)
    if not sources:
        raise CamOnError("Nothing to bake is selected. Select a character, building or tree.")
    if not str(folder):
        raise CamOnError("The bake has no folder. Choose one under Files.")
    target, shared_name = resolved(folder), shared_name and file_name_for(shared_name)
    described = [source_for_child(source, name) for source, name in zip(sources, file_names_of(sources), strict=True)]
    if shared_name:
        described = _sharing_pages(described)
    for source in described:
        check_recipe(source.recipe)
    for together in [described] if shared_name else [[source] for source in described]:
        check_memory([source.recipe for source in together])
    paths = [target / f"{source.name}{SUFFIX}" for source in described]
    check_writable(paths[0])
    for path in paths:
        refuse_newer(path, VERSION)
    destination = BakeFolder(target, [source.name for source in described])
    yield from destination.find_own_files()
    destination.check_free(_expected_files(described, shared_name))
    with draft_folder(target) as drafts:
        job = _job(scene, described, drafts, runs_scripts)._replace(shared_name=shared_name)
        answer = yield from portion(launcher.run(job), 0, 0.98)
        yield Progress(0.98, "Publishing")
        unsaved = [image.name for image in bpy.data.images if image.is_dirty and image.users]
        notes = [*answer.notes, *(f"The image {name!r} has unsaved changes, which the bake lacks." for name in unsaved)]
        with showing_bakes(scene, sources, adds_stand_ins, [drafts / path.name for path in paths], notes):
            baked = [read_impostor(drafts / path.name) for path in paths]
            destination.publish(drafts)
    for source, item, impostor in zip(sources, described, baked, strict=True):
        _record(source, item.name, str(folder if str(folder).startswith("//") else target), impostor)
    return Bakes(paths, notes)


def _expected_files(sources: Sequence[SourceSpec], shared_name: str) -> Iterator[str]:
    if shared_name:
        yield from expected_pages(shared_name, [source.recipe for source in sources])
    for source in sources:
        yield source.name + SUFFIX
        yield from expected_frames(source.name, source.recipe)
        if not shared_name:
            yield from expected_pages(source.name, [source.recipe])


def _job(scene: Scene, sources: Sequence[SourceSpec], drafts: Path, runs_scripts: bool) -> ChildJob:
    gpus = gpus_for(scene, scene_bake_settings(scene).device)
    return ChildJob(tuple(sources), scene.name_full, metres_per_unit(scene), str(drafts), "", runs_scripts, gpus)


def _record(source: Source, name: str, folder: str, impostor: Impostor) -> None:
    stamp(bake_settings(source)).file_name, result = name, stamp(bake_settings(source).result)
    pose = (
        np.eye(4) if isinstance(source, Collection) else np.linalg.inv(ground_matrix_of(source)) @ world_matrix(source)
    )
    result.path, result.owner = posixpath.join(folder, name + SUFFIX), source.name
    result.pose, result.comparison = (z_rotation(-impostor.source_yaw) @ pose).ravel().tolist(), ""
    result.video_bytes = impostor.video_bytes


def _sharing_pages(sources: list[SourceSpec]) -> list[SourceSpec]:
    """Give all sources the first one's page settings, or refuse those that cannot share pages."""
    first = sources[0].recipe
    if any(source.recipe.budget for source in sources):
        raise CamOnError("A memory budget is for one source's own pages. Clear it, or turn Shared Pages off.")
    if first.fills_page and any((s.recipe.layout == "ring", s.recipe.views) != (False, first.views) for s in sources):
        raise CamOnError("Godot Octahedral sources share pages only with equal grids. Give them the same Views.")
    common = {name: getattr(first, name) for name in SHARED_SETTINGS} | {"mip_levels": first.mips}
    common |= {"cell": first.cell} if first.packing == "grid" else {}
    shared = []
    for source in sources:
        tint = first.tint if "off" in (first.tint, source.recipe.tint) else source.recipe.tint
        shared.append(source._replace(recipe=source.recipe._replace(tint=tint, **common)))
    return shared


def compare(
    scene: Scene,
    source: Source,
    at_baked_views: bool = False,
    views: int = 8,
    seed: int = 0,
    runs_scripts: bool = False,
    notes: list[str] | None = None,
) -> Work[Comparison]:
    """Measure how an impostor differs from its mesh, and write `NAME_compare.png`. Warnings go into `notes`."""
    check_within("views", views, 1, MOST_COMPARED)
    check_within("seed", seed, 0, HIGHEST_SEED)
    path, impostor = baked_file(source)
    distance = 0.0 if at_baked_views else switch_distance(impostor.texel, screen_of(scene))
    picture = path.with_name(f"{path.name.removesuffix(SUFFIX)}_compare.png")
    check_picture_free(picture)
    with draft_folder(path.parent) as drafts:
        job = _job(scene, [source_for_child(source, impostor.name)], drafts, runs_scripts)
        job = job._replace(compares=str(path), distance=distance, view_count=views, seed=seed)
        answer = yield from launcher.run(job)
        check_picture_free(picture)
        publish({picture: drafts / "compare.png"})
    if notes is not None:
        notes += answer.notes
    return answer.comparisons[0]._replace(picture=str(picture))
