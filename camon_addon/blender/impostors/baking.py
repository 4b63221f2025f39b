"""Bake Impostor and Compare, as the parent process sees them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...errors import CamOnError
from ...files import check_writable, publish
from ...impostors.advice import Screen, switch_distance
from ...impostors.limits import check_memory, check_recipe
from ...impostors.metadata import SUFFIX, VERSION, Impostor, read_impostor
from ...json_files import refuse_newer
from ...progress import Progress, Work, portion
from ..blend_files import resolved
from ..formats import check_scene, stamp
from ..units import metres_per_unit
from . import launcher
from .job import Comparison, Job, Source
from .publishing import drafts_for, publish_bake
from .sources import (
    check_source,
    file_name_for,
    footing_of,
    is_collection,
    members_of,
    recipe_of,
    world_matrix,
)

SHARED_SETTINGS = ("maps", "tint", "packing", "page_size", "file_format")


class Bakes(NamedTuple):
    files: list[Path]  # the metadata of each distinct source
    notes: list[str]
    sources: list[Any]


def screen_of(scene: Any) -> Screen:
    settings = scene.camon.impostors
    return Screen(settings.screen_height, settings.vertical_fov, settings.pixels_per_texel)


def _all_sources() -> list[Any]:
    return [*bpy.data.objects, *bpy.data.collections]


def baked_sources() -> list[Any]:
    return [source for source in _all_sources() if source.camon.impostor.result.path]


def baked_file(source: Any) -> tuple[Path, Impostor]:
    stored = source.camon.impostor.result.path
    if not stored:
        raise CamOnError(f"{source.name!r} has no impostor yet. Click Bake Impostor first.")
    path = resolved(bpy.path.abspath(stored, library=source.library) if source.library else stored)
    return path, read_impostor(path)


def _described(source: Any, name: str) -> Source:
    members = members_of(source)
    check_source(source, members)
    for obj in members:
        obj.update_from_editmode()
    root, origin = ("", tuple(source.instance_offset)) if is_collection(source) else (source.name_full, (0.0, 0.0, 0.0))
    replaced = tuple(obj.name_full for obj in members if obj.camon.impostor.is_replaced)
    return Source(
        name, source.name, tuple(obj.name_full for obj in members), replaced, root, origin, recipe_of(source, members)
    )


def _names(sources: Sequence[Any]) -> list[str]:
    """A source keeps its file name. A duplicate that has inherited one gets its own."""
    holders = [other for other in _all_sources() if other.camon.impostor.file_name]
    holders.sort(key=lambda other: (other.camon.impostor.result.owner != other.name, other.session_uid), reverse=True)
    owners = {file_name_for(other.camon.impostor.file_name).casefold(): other for other in holders}
    names = []
    for source in sources:
        own = file_name_for(source.camon.impostor.file_name or source.name)
        names.append(own if owners.get(own.casefold(), source) == source else file_name_for(source.name, owners))
        owners[names[-1].casefold()] = source
    return names


def bake(
    scene: Any, sources: Sequence[Any], folder: str | Path, shared_name: str = "", runs_scripts: bool = False
) -> Work[Bakes]:
    check_scene(scene)
    if not sources:
        raise CamOnError("Nothing to bake is selected. Select a character, building or tree.")
    target = resolved(folder)
    described = [_described(source, name) for source, name in zip(sources, _names(sources), strict=True)]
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
    job = Job(
        tuple(described),
        scene.name_full,
        metres_per_unit(scene),
        "",
        shared_name and file_name_for(shared_name),
        runs_scripts,
    )
    with drafts_for(target) as drafts:
        answer = yield from portion(launcher.run(job._replace(folder=str(drafts))), 0, 0.98)
        yield Progress(0.98, "Publishing")
        publish_bake(drafts, target, paths)
    for source, item, path in zip(sources, described, paths, strict=True):
        settings = stamp(source.camon.impostor)
        if file_name_for(settings.file_name) != item.name:  # a duplicate must not change its original's cards
            settings.result.cards = None
        settings.file_name, settings.result.owner = item.name, source.name
        stamp(settings.result).path = (
            f"{str(folder).rstrip('/')}/{path.name}".replace("///", "//") if str(folder).startswith("//") else str(path)
        )
        pose = np.eye(4) if is_collection(source) else np.linalg.inv(footing_of(source)) @ world_matrix(source)
        settings.result.pose, settings.result.comparison = pose.ravel(), ""
    unsaved = [image.name for image in bpy.data.images if image.is_dirty and image.users]
    return Bakes(
        paths,
        [*answer.notes, *(f"The image {name!r} has unsaved changes, which the bake lacks." for name in unsaved)],
        list(sources),
    )


def _sharing_pages(sources: list[Source]) -> list[Source]:
    first = sources[0].recipe
    if any(source.recipe.budget for source in sources):
        raise CamOnError("A memory budget is for one source's own pages. Clear it, or turn Shared Pages off.")
    common = {name: getattr(first, name) for name in SHARED_SETTINGS} | {"mip_levels": first.mips}
    common |= {"cell": first.cell} if first.packing == "grid" else {}
    shared = [source._replace(recipe=source.recipe._replace(**common)) for source in sources]
    own_tints = (
        source.recipe.tint if "tint" in first.maps and source.recipe.tint != "off" else first.tint for source in sources
    )
    return [
        source._replace(recipe=source.recipe._replace(tint=tint))
        for source, tint in zip(shared, own_tints, strict=True)
    ]


def compare(
    scene: Any, source: Any, at_baked_views: bool = False, views: int = 8, seed: int = 0, runs_scripts: bool = False
) -> Work[Comparison]:
    """Writes `NAME_compare.png` beside the metadata."""
    path, impostor = baked_file(source)
    distance = 0.0 if at_baked_views else switch_distance(impostor.texel, screen_of(scene))
    job = Job((_described(source, impostor.name),), scene.name_full, metres_per_unit(scene), "", "", runs_scripts)
    with drafts_for(path.parent) as drafts:
        answer = yield from launcher.run(
            job._replace(folder=str(drafts), compares=str(path), distance=distance, view_count=views, seed=seed)
        )
        picture = path.with_name(f"{path.name.removesuffix(SUFFIX)}_compare.png")
        publish({picture: drafts / "compare.png"})
    return answer.comparisons[0]._replace(picture=str(picture))
